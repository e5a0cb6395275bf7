//! A device whose failures become errors, where wgpu would panic.

use crate::loss::Loss;
use ludus_core::{Error, ErrorCode, Result};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
use wgpu::{BufferUsages, Limits};

pub const RAY_QUERIES: wgpu::Features = wgpu::Features::EXPERIMENTAL_RAY_QUERY;

#[derive(Clone, Debug)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    /// The first failure since the last check.
    failure: Arc<Mutex<Option<Error>>>,
    loss: Loss,
    is_out_of_memory: Arc<AtomicBool>,
}

pub(crate) fn device_error(reason: impl std::fmt::Display) -> Error {
    let help = "close other programs that use it, update its driver, or use --device cpu";
    Error::new(ErrorCode::Device, format!("the GPU failed: {reason}"), help)
}

impl Gpu {
    /// Opens the adapter with the largest buffers, and the most of them, that it allows.
    pub async fn new(adapter: &wgpu::Adapter) -> Result<Self> {
        Self::with_limits(adapter, adapter.limits()).await
    }

    pub async fn with_limits(adapter: &wgpu::Adapter, limits: Limits) -> Result<Self> {
        let (device, queue) = adapter.request_device(&Self::descriptor(adapter, limits)).await.map_err(device_error)?;
        Ok(Self::adopted(device, queue))
    }

    pub fn descriptor(adapter: &wgpu::Adapter, required_limits: Limits) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor {
            label: Some("ludus"),
            required_limits,
            required_features: adapter.features() & (RAY_QUERIES | wgpu::Features::TIMESTAMP_QUERY),
            // SAFETY: this accepts that wgpu's ray queries may have faults. Only the native traversal calls them.
            #[allow(unsafe_code)]
            experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
            ..Default::default()
        }
    }

    /// Takes over a device's handlers of failure.
    pub fn adopted(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let gpu = Self::borrowed(&device, &queue);
        let (failure, is_out_of_memory) = (gpu.failure.clone(), gpu.is_out_of_memory.clone());
        gpu.loss.watch(&device);
        device.on_uncaptured_error(Arc::new(move |error| {
            let error = match error {
                wgpu::Error::OutOfMemory { .. } => {
                    is_out_of_memory.store(true, Relaxed);
                    let help = "close other programs that use it, render a smaller image or scene, or use --device cpu";
                    Error::new(ErrorCode::Capacity, "the GPU is out of memory", help)
                }
                other => device_error(other),
            };
            failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
        }));
        gpu
    }

    /// A host's own device. Its failures go to the host's handlers, as they did before.
    pub fn borrowed(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let (failure, loss, is_out_of_memory) = Default::default();
        Self {
            device: device.clone(),
            queue: queue.clone(),
            info: device.adapter_info(),
            failure,
            loss,
            is_out_of_memory,
        }
    }

    pub fn loss(&self) -> Option<&Error> {
        self.loss.get()
    }

    /// Whether it has been lost, or has ever run out of memory.
    pub fn has_failed(&self) -> bool {
        self.loss().is_some() || self.is_out_of_memory.load(Relaxed)
    }

    /// Reports the device's loss, or else the first failure since the last check.
    pub fn check(&self) -> Result<()> {
        let failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner).take();
        self.loss().cloned().or(failure).map_or(Ok(()), Err)
    }

    /// Lets finished work report back. Never blocks.
    pub fn poll(&self) -> Result<()> {
        self.maintain(wgpu::PollType::Poll)
    }

    fn maintain(&self, how: wgpu::PollType) -> Result<()> {
        let polled = self.loss.guard(|| self.device.poll(how))?;
        self.check()?;
        polled.map(drop).map_err(device_error)
    }

    /// Blocks until all submitted work is done. A browser cannot, and returns at once.
    pub fn wait(&self) -> Result<()> {
        self.maintain(wgpu::PollType::wait_indefinitely())
    }

    /// Blocks until submitted work has reported back. Another thread that polls the device may have taken the report,
    /// and not yet passed it on.
    pub fn wait_until(&self, has_reported: impl Fn() -> bool) -> Result<()> {
        self.wait()?;
        while cfg!(not(target_family = "wasm")) && !has_reported() {
            std::thread::yield_now();
            self.wait()?;
        }
        Ok(())
    }

    /// Asks for room in the host's memory, which is also that of a software adapter and of an integrated GPU.
    pub fn check_memory(&self, subject: &str, device_bytes: u64, host_bytes: u64) -> Result<()> {
        let is_shared = matches!(self.info.device_type, wgpu::DeviceType::Cpu | wgpu::DeviceType::IntegratedGpu);
        ludus_core::memory::check(subject, host_bytes + if is_shared { device_bytes } else { 0 })
    }

    /// The most bytes in one storage binding.
    pub fn max_binding_bytes(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
    }

    /// A buffer of zeros.
    pub fn buffer(&self, label: &str, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// A buffer that holds `bytes`. WebGPU binds no empty buffer, so it has at least one row of 16 bytes.
    pub fn upload(&self, label: &str, bytes: &[u8], usage: BufferUsages) -> wgpu::Buffer {
        let buffer = self.buffer(label, bytes.len().max(16) as u64, usage | BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, bytes);
        buffer
    }

    /// As [`Self::upload`], for a buffer that is never written to. `previous` is an earlier one with its bytes. It is
    /// returned if they are the same; otherwise the device copies it, and only the stretches that differ are sent.
    pub fn upload_after(
        &self,
        previous: Option<(&wgpu::Buffer, &[u8])>,
        label: &str,
        bytes: &[u8],
        usage: BufferUsages,
    ) -> wgpu::Buffer {
        const STRETCH: usize = 1 << 16;
        let usage = usage | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let Some((earlier, old)) = previous.filter(|(_, old)| old.len() == bytes.len()) else {
            return self.upload(label, bytes, usage);
        };
        let differs = |(_, (old, new)): &(usize, (&[u8], &[u8]))| !std::ptr::eq(*old, *new) && old != new;
        let changes = Vec::from_iter(old.chunks(STRETCH).zip(bytes.chunks(STRETCH)).enumerate().filter(differs));
        if changes.is_empty() {
            return earlier.clone();
        }
        let (buffer, mut encoder) =
            (self.buffer(label, earlier.size(), usage), self.device.create_command_encoder(&Default::default()));
        encoder.copy_buffer_to_buffer(earlier, 0, &buffer, 0, None);
        self.queue.submit([encoder.finish()]);
        for run in changes.chunk_by(|a, b| a.0 + 1 == b.0) {
            let start = run[0].0 * STRETCH;
            self.queue.write_buffer(&buffer, start as u64, &bytes[start..bytes.len().min(start + run.len() * STRETCH)]);
        }
        buffer
    }
}
