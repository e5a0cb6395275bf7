//! Choosing and opening a device.

use crate::Result;
#[cfg(feature = "gpu")]
use ludus_gpu::{AdapterChoice, Gpu};

/// Where to render.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// A hardware GPU if there is one, and otherwise the CPU.
    #[default]
    Auto,
    /// The best adapter, even one in software.
    Gpu,
    /// The CPU tracer, on rayon's threads. It needs no driver.
    Cpu,
    /// An adapter that runs on the CPU, which is how raster renders there.
    Software,
    /// The best adapter whose name contains this text, in any case. `#0`, `#1` and so on count those of [`adapters`].
    Named(String),
}

/// A GPU, or a software stand-in for one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Adapter {
    /// The name that its driver gives it.
    pub name: String,
    /// The graphics API, such as `vulkan`.
    pub backend: String,
    /// The driver's name and version.
    pub driver: String,
    /// False if it runs on the CPU.
    pub is_hardware: bool,
    /// Whether it can run [`Traversal::Native`](crate::Traversal::Native).
    pub has_ray_queries: bool,
}

#[cfg(feature = "gpu")]
fn describe(info: &ludus_gpu::wgpu::AdapterInfo, features: ludus_gpu::wgpu::Features) -> Adapter {
    Adapter {
        name: info.name.clone(),
        backend: info.backend.to_string(),
        driver: format!("{} {}", info.driver, info.driver_info).trim().into(),
        is_hardware: ludus_gpu::is_hardware(info),
        has_ray_queries: features.contains(ludus_gpu::RAY_QUERIES),
    }
}

/// The adapters that can render, best first.
pub fn adapters() -> Vec<Adapter> {
    ludus_denoise::Oidn::load_if_named();
    #[cfg(feature = "gpu")]
    return pollster::block_on(ludus_gpu::adapters())
        .iter()
        .map(|adapter| describe(&adapter.get_info(), adapter.features()))
        .collect();
    #[cfg(not(feature = "gpu"))]
    Vec::new()
}

/// A device that is ready to render. Cloning it shares the device.
#[derive(Clone, Debug)]
pub struct Renderer {
    #[cfg(feature = "gpu")]
    pub(crate) gpu: Option<Gpu>,
    #[cfg(feature = "raster")]
    pub(crate) raster: std::sync::Arc<std::sync::OnceLock<std::sync::Arc<ludus_raster::Context>>>,
}

impl Renderer {
    /// Opens a device.
    pub fn new(device: Device) -> Result<Self> {
        pollster::block_on(Self::request(device))
    }

    /// Opens a device without blocking, as a browser requires.
    #[cfg(feature = "gpu")]
    pub async fn request(device: Device) -> Result<Self> {
        ludus_denoise::Oidn::load_if_named();
        let adapter = match &device {
            Device::Cpu => None,
            Device::Auto => AdapterChoice::Hardware.find().await.ok(),
            Device::Gpu => Some(AdapterChoice::Any.find().await?),
            Device::Software => Some(AdapterChoice::Software.find().await?),
            Device::Named(name) => Some(AdapterChoice::Named(name).find().await?),
        };
        let gpu = match adapter {
            Some(adapter) => Some(Gpu::new(&adapter).await?),
            None => None,
        };
        Ok(Self {
            gpu,
            #[cfg(feature = "raster")]
            raster: Default::default(),
        })
    }

    #[cfg(feature = "raster")]
    pub(crate) fn raster_context(&self) -> Result<std::sync::Arc<ludus_raster::Context>> {
        if let Some(context) = self.raster.get() {
            return Ok(context.clone());
        }
        let gpu = self.gpu.clone().ok_or_else(|| {
            let help = "open the renderer with Device::Gpu, which also takes a software adapter";
            crate::Error::new(crate::ErrorCode::NoAdapter, "raster needs a graphics adapter", help)
        })?;
        let context = ludus_raster::Context::new(gpu, Default::default())?;
        Ok(self.raster.get_or_init(|| context).clone())
    }

    /// Opens a device without blocking, as a browser requires.
    #[cfg(not(feature = "gpu"))]
    pub async fn request(device: Device) -> Result<Self> {
        if matches!(device, Device::Auto | Device::Cpu) {
            return Ok(Self {});
        }
        Err(crate::Error::new(
            crate::ErrorCode::NoAdapter,
            "this build cannot use a GPU",
            "enable the `ray` or `raster` feature",
        ))
    }

    /// The adapter in use, or `None` on the CPU.
    pub fn adapter(&self) -> Option<Adapter> {
        #[cfg(feature = "gpu")]
        return self.gpu.as_ref().map(|gpu| describe(&gpu.info, gpu.device.features()));
        #[cfg(not(feature = "gpu"))]
        None
    }

    pub(crate) fn has_failed(&self) -> bool {
        #[cfg(feature = "gpu")]
        return self.gpu.as_ref().is_some_and(Gpu::has_failed);
        #[cfg(not(feature = "gpu"))]
        false
    }

    #[cfg_attr(not(feature = "gpu"), allow(unused_variables))]
    pub(crate) fn check_memory(&self, subject: &str, device_bytes: u64, host_bytes: u64) -> Result<()> {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = &self.gpu {
            return gpu.check_memory(subject, device_bytes, host_bytes);
        }
        ludus_core::memory::check(subject, host_bytes)
    }
}
