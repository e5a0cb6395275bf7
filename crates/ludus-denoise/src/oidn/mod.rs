//! Intel Open Image Denoise 2, through its C API. The library is loaded at run time, so Ludus builds and runs without it.

// Calling a C library is this module's one job.
#![allow(unsafe_code)]

mod api;

use crate::DenoiseQuality;
use api::{Api, Handle};
use glam::Vec3;
use ludus_core::{Error, ErrorCode, Result, memory};
use ludus_scene::{Guide, RgbImage};
use std::ffi::{CStr, c_int};
use std::ptr;

const DEVICE_CPU: c_int = 1;
const FORMAT_FLOAT3: c_int = 3;
const ERROR_OUT_OF_MEMORY: c_int = 4;
/// The library filters a larger image in tiles.
const MAX_TILE_PIXELS: u64 = 2160 * 2160;

/// A device of the library, on the CPU.
#[derive(Debug)]
pub struct Oidn {
    api: Api,
    device: Handle,
}

// SAFETY: the library documents all of its calls as thread-safe.
unsafe impl Send for Oidn {}

impl Oidn {
    /// Loads the library if `LUDUS_OIDN` names it. This comes before any graphics driver is loaded: the library may bring a
    /// newer C++ runtime than the system's, and on Linux the first runtime to be loaded serves both.
    pub fn load_if_named() {
        static ONCE: std::sync::Once = std::sync::Once::new();
        if cfg!(target_os = "linux") && std::env::var_os("LUDUS_OIDN").is_some_and(|it| !it.is_empty()) {
            ONCE.call_once(|| drop(Api::load()));
        }
    }

    /// The memory that filtering takes: three images, and the network's buffers as measured with version 2.5.
    pub fn working_bytes(pixels: u64, quality: DenoiseQuality) -> u64 {
        36 * pixels + pixels.min(MAX_TILE_PIXELS) * if quality == DenoiseQuality::Fast { 340 } else { 600 }
    }

    pub fn load() -> Result<Self> {
        let api = Api::load()?;
        // SAFETY: the call takes no pointer. It returns null on failure, which `check` accepts.
        let denoiser = Self { device: unsafe { (api.new_device)(DEVICE_CPU) }, api };
        denoiser.check()?;
        // SAFETY: the device is live, since making it raised no error.
        unsafe { (denoiser.api.commit_device)(denoiser.device) };
        denoiser.check().map(|()| denoiser)
    }

    pub fn filter(&self, color: &RgbImage, guides: &[Guide], quality: DenoiseQuality) -> Result<RgbImage> {
        let (api, width, height) = (&self.api, color.width as usize, color.height as usize);
        assert_eq!([color.pixels.len(), guides.len()], [width * height; 2]);
        memory::check("denoising", Self::working_bytes(guides.len() as u64, quality))?;
        let (albedo, normal): (Vec<Vec3>, Vec<Vec3>) = guides.iter().map(|it| (it.albedo(), it.normal())).unzip();
        let mut pixels = vec![Vec3::ZERO; width * height];
        let images = [
            (c"color", color.pixels.as_ptr().cast_mut()),
            (c"albedo", albedo.as_ptr().cast_mut()),
            (c"normal", normal.as_ptr().cast_mut()),
            (c"output", pixels.as_mut_ptr()),
        ];
        // SAFETY: each image is `width * height` packed triples of floats, and outlives the filter. The library writes
        // only to the output. It reports a null filter as an error, and does not follow it.
        unsafe {
            let filter = (api.new_filter)(self.device, c"RT".as_ptr());
            for (name, data) in images {
                (api.set_image)(filter, name.as_ptr(), data.cast(), FORMAT_FLOAT3, width, height, 0, 0, 0);
            }
            (api.set_bool)(filter, c"hdr".as_ptr(), true);
            // The library numbers its qualities from 4, in our order.
            (api.set_int)(filter, c"quality".as_ptr(), 4 + quality as c_int);
            (api.commit_filter)(filter);
            (api.execute_filter)(filter);
            (api.release_filter)(filter);
        }
        self.check().map(|()| RgbImage { width: color.width, height: color.height, pixels })
    }

    fn check(&self) -> Result<()> {
        let mut message = ptr::null();
        // SAFETY: a null device asks for this thread's own error. The message lives until the next such call.
        let reason = unsafe {
            match (self.api.get_error)(self.device, &mut message) {
                0 if !self.device.is_null() => return Ok(()),
                ERROR_OUT_OF_MEMORY => {
                    let help = "use a smaller image or the built-in denoiser, or give Ludus more memory";
                    return Err(Error::new(ErrorCode::Capacity, "Open Image Denoise is out of memory", help));
                }
                _ => {}
            }
            if message.is_null() { "it has no device".into() } else { CStr::from_ptr(message).to_string_lossy() }
        };
        let help = "install a build for this processor, or use the built-in denoiser";
        Err(Error::new(ErrorCode::Denoiser, format!("Open Image Denoise failed: {reason}"), help))
    }
}

impl Drop for Oidn {
    fn drop(&mut self) {
        if !self.device.is_null() {
            // SAFETY: the device is ours, and is not used again.
            unsafe { (self.api.release_device)(self.device) }
        }
    }
}
