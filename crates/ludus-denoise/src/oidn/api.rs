//! Finding the library, and the functions that we call.

use ludus_core::{Error, ErrorCode, Result};
use std::ffi::{c_char, c_int, c_void};

pub type Handle = *mut c_void;

#[derive(Debug)]
pub struct Api {
    pub new_device: unsafe extern "C" fn(c_int) -> Handle,
    pub commit_device: unsafe extern "C" fn(Handle),
    pub get_error: unsafe extern "C" fn(Handle, *mut *const c_char) -> c_int,
    pub release_device: unsafe extern "C" fn(Handle),
    pub new_filter: unsafe extern "C" fn(Handle, *const c_char) -> Handle,
    pub set_image: unsafe extern "C" fn(Handle, *const c_char, *mut c_void, c_int, usize, usize, usize, usize, usize),
    pub set_bool: unsafe extern "C" fn(Handle, *const c_char, bool),
    pub set_int: unsafe extern "C" fn(Handle, *const c_char, c_int),
    pub commit_filter: unsafe extern "C" fn(Handle),
    pub execute_filter: unsafe extern "C" fn(Handle),
    pub release_filter: unsafe extern "C" fn(Handle),
}

fn unavailable(reason: impl std::fmt::Display) -> Error {
    let help = "use the built-in denoiser, or install the library, for instance by unpacking Intel's release into DIR \
                or with `micromamba create -p DIR -c conda-forge openimagedenoise`, and set LUDUS_OIDN=DIR";
    Error::new(ErrorCode::Denoiser, format!("cannot load Intel Open Image Denoise 2: {reason}"), help)
}

#[cfg(not(any(unix, windows)))]
impl Api {
    pub fn load() -> Result<Self> {
        Err(unavailable("this platform loads no libraries"))
    }
}

#[cfg(any(unix, windows))]
impl Api {
    /// `LUDUS_OIDN` names the library, or the folder that it is installed in. Without it, the library is the active
    /// conda environment's, or else the system's.
    pub fn load() -> Result<Self> {
        use std::path::PathBuf;
        let (folders, name) = match std::env::consts::OS {
            "windows" => (["bin", "Library/bin"], "OpenImageDenoise.dll"),
            "macos" => (["lib", ""], "libOpenImageDenoise.2.dylib"),
            _ => (["lib", ""], "libOpenImageDenoise.so.2"),
        };
        let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let installed =
            |prefix: &PathBuf| folders.iter().map(|folder| prefix.join(folder).join(name)).find(|path| path.exists());
        let path = match variable("LUDUS_OIDN") {
            Some(named) if named.is_file() => named,
            Some(prefix) => installed(&prefix)
                .ok_or_else(|| unavailable(format!("LUDUS_OIDN is {prefix:?}, which has no {name}")))?,
            None => variable("CONDA_PREFIX").as_ref().and_then(installed).unwrap_or(name.into()),
        };
        let explained = |error: libloading::Error| unavailable(std::error::Error::source(&error).unwrap_or(&error));
        // SAFETY: the user chose this library, and the types are those of `oidn.h` in every version 2. The library is
        // never unloaded, so its functions stay valid, as its worker threads need.
        unsafe {
            let library: &'static _ = Box::leak(Box::new(libloading::Library::new(&path).map_err(explained)?));
            Ok(Self {
                new_device: *library.get("oidnNewDevice").map_err(explained)?,
                commit_device: *library.get("oidnCommitDevice").map_err(explained)?,
                get_error: *library.get("oidnGetDeviceError").map_err(explained)?,
                release_device: *library.get("oidnReleaseDevice").map_err(explained)?,
                new_filter: *library.get("oidnNewFilter").map_err(explained)?,
                set_image: *library.get("oidnSetSharedFilterImage").map_err(explained)?,
                set_bool: *library.get("oidnSetFilterBool").map_err(explained)?,
                set_int: *library.get("oidnSetFilterInt").map_err(explained)?,
                commit_filter: *library.get("oidnCommitFilter").map_err(explained)?,
                execute_filter: *library.get("oidnExecuteFilter").map_err(explained)?,
                release_filter: *library.get("oidnReleaseFilter").map_err(explained)?,
            })
        }
    }
}
