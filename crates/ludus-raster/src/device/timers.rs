//! What the GPU reports about a frame: its passes' times, and the number of clusters that overflowed. Only one frame's
//! report is read back at a time, and nothing waits for it.

use crate::device::Device;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use wgpu::{BufferUsages, CommandEncoder, QuerySet};

/// `N` names a pass.
#[derive(Debug)]
pub struct Timers<N = &'static str> {
    time_bytes: u64,
    /// The timestamp queries and the buffer that they are resolved into, if the device has timestamps.
    queries: Option<(QuerySet, wgpu::Buffer)>,
    arrival: wgpu::Buffer,
    /// Shared with a callback while a report is on its way.
    has_arrived: Arc<AtomicBool>,
    is_recording: bool,
    names: Vec<N>,
    pub times: Vec<(N, Duration)>,
    pub overflows: u32,
}

impl<N: Copy> Timers<N> {
    pub fn new(device: &Device, max_passes: usize) -> Self {
        let (gpu, time_bytes) = (&device.gpu, 16 * max_passes as u64);
        let queries = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let descriptor =
                wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 * max_passes as u32 };
            (
                gpu.device.create_query_set(&descriptor),
                gpu.buffer("times", time_bytes, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            )
        });
        Self {
            time_bytes,
            queries,
            arrival: gpu.buffer("frame report", time_bytes + 16, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            has_arrived: Arc::default(),
            is_recording: false,
            names: Vec::with_capacity(max_passes),
            times: Vec::with_capacity(max_passes),
            overflows: 0,
        }
    }

    /// Collects a report that has arrived, and begins the next unless one is still being read back.
    pub fn begin_frame(&mut self, device: &Device) {
        self.is_recording = Arc::get_mut(&mut self.has_arrived).is_some();
        if !self.is_recording {
            return;
        }
        if self.has_arrived.swap(false, Ordering::Relaxed) {
            if let Ok(bytes) = self.arrival.get_mapped_range(..) {
                let nanoseconds = f64::from(device.gpu.queue.get_timestamp_period());
                let time = |(&name, ticks): (&N, &[u8; 16])| {
                    let [start, end]: [u64; 2] = bytemuck::cast(*ticks);
                    (name, Duration::from_nanos((end.saturating_sub(start) as f64 * nanoseconds) as u64))
                };
                self.times.clear();
                self.times.extend(self.names.iter().zip(bytes.as_chunks().0).map(time));
                self.overflows = bytemuck::pod_read_unaligned(&bytes[self.time_bytes as usize..][..4]);
            }
            self.arrival.unmap();
        }
        self.names.clear();
    }

    fn next(&mut self, name: N) -> Option<(&QuerySet, Option<u32>, Option<u32>)> {
        let (queries, _) = self.queries.as_ref().filter(|_| self.is_recording)?;
        self.names.push(name);
        let end = 2 * self.names.len() as u32;
        Some((queries, Some(end - 2), Some(end - 1)))
    }

    pub fn render(&mut self, name: N) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let (query_set, beginning_of_pass_write_index, end_of_pass_write_index) = self.next(name)?;
        Some(wgpu::RenderPassTimestampWrites { query_set, beginning_of_pass_write_index, end_of_pass_write_index })
    }

    pub fn compute(&mut self, name: N) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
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
            encoder.copy_buffer_to_buffer(resolved, 0, &self.arrival, 0, self.time_bytes);
        }
        if let Some(overflows) = overflows {
            encoder.copy_buffer_to_buffer(overflows, 0, &self.arrival, self.time_bytes, 4);
        }
        let has_arrived = self.has_arrived.clone();
        let signal = move |result: Result<(), _>| has_arrived.store(result.is_ok(), Ordering::Relaxed);
        encoder.map_buffer_on_submit(&self.arrival, wgpu::MapMode::Read, .., signal);
    }
}
