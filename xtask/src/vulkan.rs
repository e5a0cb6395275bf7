//! Makes sure that the GPU tests have an adapter.

use crate::conda;
use crate::process::{Outcome, apt_install, is_installed, json, target_folder};
use std::ffi::OsString;
use std::process::Command;

pub type Environment = Vec<(&'static str, OsString)>;

/// What the debug build says about the best adapter. Null if there is none, or only OpenGL, which the tests outgrow.
fn best_adapter(environment: &Environment) -> Outcome<serde_json::Value> {
    let mut command = Command::new(target_folder()?.join("debug/ludus"));
    let best = json(command.args(["--json", "adapters"]).envs(environment.clone()))?["adapters"][0].take();
    Ok(if best["backend"] == "gl" { serde_json::Value::Null } else { best })
}

/// The environment under which the tests find an adapter. Installs Mesa's lavapipe if the machine has none.
pub fn provide() -> Outcome<Environment> {
    if !best_adapter(&Vec::new())?.is_null() {
        return Ok(Vec::new());
    }
    let environment = match install_from_conda_forge()? {
        Some(environment) => environment,
        None if is_installed("apt-get") => apt_install("mesa-vulkan-drivers libvulkan1").map(|()| Vec::new())?,
        None => Vec::new(),
    };
    if best_adapter(&environment)?.is_null() {
        return Err("the tests need a graphics adapter: install a GPU driver, or Mesa's lavapipe".into());
    }
    Ok(environment)
}

/// Another environment, whose adapter has ray queries, if the usual one's has none and one can be installed.
pub fn provide_ray_queries(usual: &Environment) -> Outcome<Option<Environment>> {
    if best_adapter(usual)?["ray_queries"] == true { Ok(None) } else { install_from_conda_forge() }
}

fn install_from_conda_forge() -> Outcome<Option<Environment>> {
    let installed = if cfg!(target_os = "linux") {
        conda::install("lavapipe", &["mesa-lavapipe", "libvulkan-loader"])?
    } else {
        None
    };
    let Some(prefix) = installed else { return Ok(None) };
    let driver = prefix.join(format!("share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH));
    // The loader gets a folder of its own, so that the prefix's other libraries do not shadow the system's.
    let loader = prefix.join("loader");
    std::fs::create_dir_all(&loader)?;
    // Another task's tests may be running, and a process crashes if a library that it has mapped is written over.
    let (library, fresh) = (loader.join("libvulkan.so.1"), loader.join(std::process::id().to_string()));
    std::fs::copy(prefix.join("lib/libvulkan.so.1"), &fresh).and_then(|_| std::fs::rename(fresh, library))?;
    let inherited = std::env::var_os("LD_LIBRARY_PATH");
    let libraries = std::env::join_paths([loader].into_iter().chain(inherited.iter().flat_map(std::env::split_paths)))?;
    Ok(Some(vec![("VK_DRIVER_FILES", driver.into()), ("LD_LIBRARY_PATH", libraries)]))
}
