//! The flags that choose a device, and opening it.

use clap::{Args, ValueEnum};
use ludus::{Device, Error, ErrorCode, Renderer, Result};

#[derive(Clone, Copy, ValueEnum)]
pub enum DeviceName {
    Auto,
    Gpu,
    Cpu,
}

#[derive(Args)]
pub struct AdapterFlags {
    /// Any adapter will do, and cpu takes a software one
    #[arg(long, default_value = "auto")]
    pub device: DeviceName,
    /// Use the adapter whose name or backend contains this text, or #N of `ludus adapters`
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
}

impl AdapterFlags {
    pub fn open(&self) -> Result<Renderer> {
        open_renderer(self.device, self.adapter.as_ref(), false)
    }
}

/// `is_traced` says that only the path tracer will run. It can do without an adapter, which raster and graphs cannot.
pub fn open_renderer(device: DeviceName, adapter: Option<&String>, is_traced: bool) -> Result<Renderer> {
    let renderer = Renderer::new(match (device, adapter) {
        (_, Some(name)) => Device::Named(name.clone()),
        (DeviceName::Auto, None) if is_traced => Device::Auto,
        (DeviceName::Cpu, None) if is_traced => Device::Cpu,
        (DeviceName::Cpu, None) => Device::Software,
        (DeviceName::Auto | DeviceName::Gpu, None) => Device::Gpu,
    });
    renderer.map_err(|error| match error.code() {
        ErrorCode::NoAdapter if !is_traced => {
            let help = "raster and graphs need one that `ludus adapters` lists: install your GPU's driver, or a software one such as Debian's mesa-vulkan-drivers, or use --renderer path";
            Error::new(error.code(), error.message(), help)
        }
        _ => error,
    })
}
