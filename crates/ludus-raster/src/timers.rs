//! What the GPU says about a frame: its passes' times, and the overflows. One frame's report is on its way at a time,
//! and nothing waits for it.

use crate::Context;
use crate::report::PassTime;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use wgpu::{BufferUsages, CommandEncoder, QuerySet};

const MAX_PASSES: usize = 12;
const TIME_BYTES: u64 = 16 * MAX_PASSES as u64;

#[derive(Debug)]
pub struct Timers {
    /// With the buffer that they are resolved into, if the device has timestamps.
    queries: Option<(QuerySet, wgpu::Buffer)>,
    arrival: wgpu::Buffer,
    /// Shared with a callback while a report is on its way.
    has_arrived: Arc<AtomicBool>,
    is_recording: bool,
    names: Vec<&'static str>,
    pub times: Vec<PassTime>,
    pub overflows: u32,
}

impl Timers {
    pub fn new(context: &Context) -> Self {
        let gpu = &context.gpu;
        let queries = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let descriptor =
                wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 * MAX_PASSES as u32 };
            (
                gpu.device.create_query_set(&descriptor),
                gpu.buffer("times", TIME_BYTES, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            )
        });
        Self {
            queries,
            arrival: gpu.buffer("frame report", TIME_BYTES + 16, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            has_arrived: Arc::default(),
            is_recording: false,
            names: Vec::with_capacity(MAX_PASSES),
            times: Vec::with_capacity(MAX_PASSES),
            overflows: 0,
        }
    }

    /// Takes in a report that has arrived, and begins the next unless one is still on its way.
    pub fn begin_frame(&mut self, context: &Context) {
        self.is_recording = Arc::get_mut(&mut self.has_arrived).is_some();
        if !self.is_recording {
            return;
        }
        if self.has_arrived.swap(false, Ordering::Relaxed) {
            if let Ok(bytes) = self.arrival.get_mapped_range(..) {
                let nanoseconds = f64::from(context.gpu.queue.get_timestamp_period());
                let time = |(&name, ticks): (&&'static str, &[u8; 16])| {
                    let [start, end]: [u64; 2] = bytemuck::cast(*ticks);
                    PassTime {
                        name,
                        time: Duration::from_nanos((end.saturating_sub(start) as f64 * nanoseconds) as u64),
                    }
                };
                self.times.clear();
                self.times.extend(self.names.iter().zip(bytes.as_chunks().0).map(time));
                self.overflows = bytemuck::pod_read_unaligned(&bytes[TIME_BYTES as usize..][..4]);
            }
            self.arrival.unmap();
        }
        self.names.clear();
    }

    fn next(&mut self, name: &'static str) -> Option<(&QuerySet, Option<u32>, Option<u32>)> {
        let (queries, _) = self.queries.as_ref().filter(|_| self.is_recording)?;
        self.names.push(name);
        let end = 2 * self.names.len() as u32;
        Some((queries, Some(end - 2), Some(end - 1)))
    }

    pub fn render(&mut self, name: &'static str) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let (query_set, beginning_of_pass_write_index, end_of_pass_write_index) = self.next(name)?;
        Some(wgpu::RenderPassTimestampWrites { query_set, beginning_of_pass_write_index, end_of_pass_write_index })
    }

    pub fn compute(&mut self, name: &'static str) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let (query_set, beginning_of_pass_write_index, end_of_pass_write_index) = self.next(name)?;
        Some(wgpu::ComputePassTimestampWrites { query_set, beginning_of_pass_write_index, end_of_pass_write_index })
    }

    pub fn end_frame(&mut self, encoder: &mut CommandEncoder, overflows: Option<&wgpu::Buffer>) {
        if !self.is_recording {
            return;
        }
        encoder.clear_buffer(&self.arrival, 0, None);
        if let Some((queries, resolved)) = &self.queries {
            encoder.resolve_query_set(queries, 0..2 * self.names.len() as u32, resolved, 0);
            encoder.copy_buffer_to_buffer(resolved, 0, &self.arrival, 0, TIME_BYTES);
        }
        if let Some(overflows) = overflows {
            encoder.copy_buffer_to_buffer(overflows, 0, &self.arrival, TIME_BYTES, 4);
        }
        let has_arrived = self.has_arrived.clone();
        let signal = move |result: Result<(), _>| has_arrived.store(result.is_ok(), Ordering::Relaxed);
        encoder.map_buffer_on_submit(&self.arrival, wgpu::MapMode::Read, .., signal);
    }
}
