//! Running other programs.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Cargo, with arguments that hold no spaces.
pub fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args(arguments.split_whitespace());
    command
}

/// Runs one step of a task, and says how long it took.
pub fn timed<T>(step: &str, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    let (start, outcome) = (Instant::now(), work());
    eprintln!("{:5.0} s  {step}", start.elapsed().as_secs_f64());
    outcome
}

pub fn run(command: &mut Command) -> Outcome {
    if command.status()?.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}

/// What a command prints, as JSON.
pub fn json(command: &mut Command) -> Outcome<serde_json::Value> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!("{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

pub fn is_installed(program: &str) -> bool {
    Command::new(program).arg("--version").stdout(Stdio::null()).stderr(Stdio::null()).status().is_ok()
}

/// The names hold no spaces but those between them.
pub fn apt_install(packages: &str) -> Outcome {
    if !is_installed("apt-get") {
        return Err(format!("install {packages}").into());
    }
    for arguments in ["update -qq", &format!("install -y -qq {packages}")] {
        let mut command = Command::new(if is_installed("sudo") { "sudo" } else { "env" });
        run(command.arg("apt-get").args(arguments.split(' ')))?;
    }
    Ok(())
}

pub fn require_target(target: &str) -> Outcome {
    let libraries = Command::new("rustc").args(["--print", "target-libdir", "--target", target]).output()?.stdout;
    if PathBuf::from(String::from_utf8(libraries)?.trim()).is_dir() {
        return Ok(());
    }
    run(Command::new("rustup").args(["target", "add", target]))
}

pub fn target_folder() -> Outcome<PathBuf> {
    let metadata = json(&mut cargo("metadata --no-deps --format-version 1"))?;
    Ok(metadata["target_directory"].as_str().ok_or("cargo names no target folder")?.into())
}
