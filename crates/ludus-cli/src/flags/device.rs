//! The flags that choose a device, and opening it.

use clap::{Args, ValueEnum};
use ludus::{Device, Error, ErrorCode, Renderer, Result};
use std::thread;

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

fn choose(device: DeviceName, adapter: Option<&String>, is_traced: bool) -> Device {
    match (device, adapter) {
        (_, Some(name)) => Device::Named(name.clone()),
        (DeviceName::Auto, None) if is_traced => Device::Auto,
        (DeviceName::Cpu, None) if is_traced => Device::Cpu,
        (DeviceName::Cpu, None) => Device::Software,
        (DeviceName::Auto | DeviceName::Gpu, None) => Device::Gpu,
    }
}

/// Opens a renderer on another thread while `work` runs, since a driver takes tenths of a second to start. An error of
/// `work` comes before one of the device. `work` is given a way to ask whether the device is still opening.
pub fn open_renderer_during<T>(
    device: DeviceName,
    adapter: Option<&String>,
    is_traced: bool,
    work: impl FnOnce(&dyn Fn() -> bool) -> Result<T>,
) -> Result<(T, Renderer)> {
    let open = || open_renderer(device, adapter, is_traced);
    // The scope waits for the thread even after an error, so that the process never ends inside a driver's start.
    thread::scope(|scope| {
        let needs_driver = choose(device, adapter, is_traced) != Device::Cpu;
        // A driver gets as much stack as on the main thread.
        let spawn = || thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, open).ok();
        let opening = needs_driver.then(spawn).flatten();
        let value = work(&|| opening.as_ref().is_some_and(|it| !it.is_finished()))?;
        let renderer = match opening {
            Some(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            None => open(),
        };
        Ok((value, renderer?))
    })
}

/// `is_traced` says that only the path tracer will run. It can do without an adapter, which raster and graphs cannot.
pub fn open_renderer(device: DeviceName, adapter: Option<&String>, is_traced: bool) -> Result<Renderer> {
    let renderer = Renderer::new(choose(device, adapter, is_traced));
    renderer.map_err(|error| match error.code() {
        ErrorCode::NoAdapter if !is_traced => {
            let help = "raster and graphs need one that `ludus adapters` lists: install your GPU's driver, or a software one such as Debian's mesa-vulkan-drivers, or use --renderer path";
            Error::new(error.code(), error.message(), help)
        }
        _ => error,
    })
}
