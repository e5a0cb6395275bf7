//! Makes sure that the GPU tests have an adapter.

use crate::process::{Outcome, cargo, is_installed, json, run, target_folder};
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

type Environment = Vec<(&'static str, OsString)>;

/// The environment under which the tests find an adapter. Installs Mesa's lavapipe if the machine has none.
pub fn provide() -> Outcome<Environment> {
    // Built as the tests build it, so that nothing is compiled twice.
    run(&mut cargo("test --workspace --no-run"))?;
    let target = target_folder()?;
    let has_adapter = |environment: &Environment| -> Outcome<bool> {
        let listed =
            json(Command::new(target.join("debug/ludus")).args(["--json", "adapters"]).envs(environment.clone()))?;
        Ok(listed["adapters"].as_array().is_some_and(|adapters| !adapters.is_empty()))
    };
    if has_adapter(&Vec::new())? {
        return Ok(Vec::new());
    }
    let environment = match ["micromamba", "mamba", "conda"].into_iter().find(|program| is_installed(program)) {
        Some(conda) if cfg!(target_os = "linux") => install_from_conda_forge(conda, &target.join("lavapipe"))?,
        _ if is_installed("apt-get") => install_from_apt()?,
        _ => Vec::new(),
    };
    if has_adapter(&environment)? {
        return Ok(environment);
    }
    Err("the tests need a graphics adapter: install a GPU driver, or Mesa's lavapipe".into())
}

/// Installs under the target folder, and changes nothing else on the machine.
fn install_from_conda_forge(conda: &str, prefix: &Path) -> Outcome<Environment> {
    let driver = prefix.join(format!("share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH));
    if !driver.exists() {
        eprintln!("installing lavapipe in {}", prefix.display());
        let packages = ["--override-channels", "-c", "conda-forge", "mesa-lavapipe", "libvulkan-loader"];
        run(Command::new(conda).args(["create", "-y", "-q", "-p"]).arg(prefix).args(packages))?;
    }
    // The loader gets a folder of its own, so that the prefix's other libraries do not shadow the system's.
    let loader = prefix.join("loader");
    std::fs::create_dir_all(&loader)?;
    std::fs::copy(prefix.join("lib/libvulkan.so.1"), loader.join("libvulkan.so.1"))?;
    let inherited = std::env::var_os("LD_LIBRARY_PATH");
    let libraries = std::env::join_paths([loader].into_iter().chain(inherited.iter().flat_map(std::env::split_paths)))?;
    Ok(vec![("VK_DRIVER_FILES", driver.into()), ("LD_LIBRARY_PATH", libraries)])
}

fn install_from_apt() -> Outcome<Environment> {
    eprintln!("installing lavapipe with apt-get");
    for arguments in ["update", "install -y mesa-vulkan-drivers libvulkan1"] {
        let mut command = Command::new(if is_installed("sudo") { "sudo" } else { "env" });
        run(command.arg("apt-get").args(arguments.split(' ')))?;
    }
    Ok(Vec::new())
}
