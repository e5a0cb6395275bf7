//! Packages from conda-forge, under the target folder. Nothing else on the machine changes.

use crate::process::{Outcome, is_installed, run, target_folder};
use std::path::PathBuf;
use std::process::Command;

/// The folder that holds the packages, or `None` if the machine has no conda tool.
pub fn install(name: &str, packages: &[&str]) -> Outcome<Option<PathBuf>> {
    let prefix = target_folder()?.join(name);
    let finished = prefix.join("installed");
    if !finished.exists() {
        let Some(conda) = ["micromamba", "mamba", "conda"].into_iter().find(|program| is_installed(program)) else {
            return Ok(None);
        };
        eprintln!("installing {name} in {}", prefix.display());
        let channel = ["--override-channels", "-c", "conda-forge"];
        run(Command::new(conda).args(["create", "-y", "-q", "-p"]).arg(&prefix).args(channel).args(packages))?;
        std::fs::write(finished, "")?;
    }
    Ok(Some(prefix))
}
