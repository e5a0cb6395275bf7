//! Denoising. A [`Network`] is a U-Net, either Ludus's own or one of Intel's, which [`CpuFilter`] and `GpuFilter` run.
//! [`Oidn`] calls Intel's library instead.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
mod network;
mod oidn;
mod quality;
mod tza;

pub use cpu::CpuFilter;
#[cfg(feature = "gpu")]
pub use gpu::{CLEAN_FORMAT, GpuFilter, Workspace};
pub use network::Network;
pub use oidn::Oidn;
pub use quality::DenoiseQuality;
