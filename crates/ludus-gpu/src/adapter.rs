//! Finding adapters, and choosing one.

use ludus_core::{Error, ErrorCode, Result};
use wgpu::{Adapter, AdapterInfo, Backend, DeviceType};

/// Which adapters will do.
#[derive(Clone, Copy, Debug)]
pub enum AdapterChoice<'a> {
    Hardware,
    Software,
    /// The best there is, even in software.
    Any,
    /// The best whose name and backend contain this text, in any case.
    Named(&'a str),
}

pub fn is_hardware(info: &AdapterInfo) -> bool {
    info.device_type != DeviceType::Cpu
}

/// The adapters that can run compute shaders, best first. `WGPU_BACKEND` limits the backends.
pub async fn adapters() -> Vec<Adapter> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    ranked(instance.enumerate_adapters(wgpu::Backends::all()).await)
}

/// wgpu asks for OpenGL 3.3, and NVIDIA's driver gives no more. wgpu then takes its compute extension on trust, though
/// naga writes no compute shader before GLSL 4.2, and loses the device as it opens it.
fn can_compute(adapter: &Adapter) -> bool {
    let info = adapter.get_info();
    let is_old_gl =
        info.backend == Backend::Gl && ["3.", "4.0", "4.1"].iter().any(|it| info.driver_info.starts_with(it));
    !is_old_gl && adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
}

fn ranked(mut adapters: Vec<Adapter>) -> Vec<Adapter> {
    adapters.retain(can_compute);
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        (!is_hardware(&info), info.backend == Backend::Gl, info.device_type != DeviceType::DiscreteGpu)
    });
    adapters
}

fn label(info: &AdapterInfo) -> String {
    format!("{} ({})", info.name, info.backend)
}

impl AdapterChoice<'_> {
    pub async fn find(self) -> Result<Adapter> {
        self.among(adapters().await)
    }

    pub fn among(self, adapters: Vec<Adapter>) -> Result<Adapter> {
        let adapters = ranked(adapters);
        let fits = |&(place, adapter): &(usize, &Adapter)| match self {
            Self::Hardware => is_hardware(&adapter.get_info()),
            Self::Software => !is_hardware(&adapter.get_info()),
            Self::Any => true,
            // Two cards of one kind have one name.
            Self::Named(name) if name.starts_with('#') => name[1..].parse() == Ok(place),
            Self::Named(name) => label(&adapter.get_info()).to_lowercase().contains(&name.to_lowercase()),
        };
        adapters.iter().enumerate().find(fits).map(|it| it.1.clone()).ok_or_else(|| {
            let message = match self {
                Self::Hardware => "there is no hardware GPU".into(),
                Self::Software => "there is no software adapter".into(),
Self::Any => "there is no graphics adapter".into(),
                Self::Named(name) => format!("no adapter is named \"{name}\""),
            };
            let labels: Vec<String> = adapters.iter().map(|adapter| label(&adapter.get_info())).collect();
            let help = match &labels[..] {
                [] => "install your GPU's driver, or a software one such as Debian's mesa-vulkan-drivers, or use --device cpu".into(),
                _ => format!("use --device cpu, or one of: {}", labels.join(", ")),
            };
            Error::new(ErrorCode::NoAdapter, message, help)
        })
    }
}
