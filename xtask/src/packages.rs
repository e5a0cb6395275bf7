//! The release archive, and tests of each way to install the command and of each system's build.

use crate::process::{Outcome, cargo, json, require_target, run, target_folder};
use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const COMPLETIONS: [(&str, &str); 4] =
    [("bash", "ludus.bash"), ("zsh", "_ludus"), ("fish", "ludus.fish"), ("powershell", "ludus.ps1")];

fn emptied(folder: PathBuf) -> Outcome<PathBuf> {
    _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

fn unpack(archive: &Path, folder: &Path) -> Outcome {
    run(Command::new("tar").arg("-xf").arg(archive).arg("-C").arg(folder))
}

/// Of the programs that are in the target folder's `profile`, and the last commit's manual.
fn pack(profile: &str) -> Outcome<PathBuf> {
    let (target, name) = (target_folder()?, format!("ludus-{VERSION}-{OS}-{ARCH}"));
    let folder = emptied(target.join("dist").join(&name))?;
    for program in ["ludus", "ludus-editor"].map(|it| format!("{it}{EXE_SUFFIX}")) {
        std::fs::copy(target.join(profile).join(&program), folder.join(program))?;
    }
    let (command, manual) = (folder.join("ludus"), target.join("dist/manual.tar"));
    run(Command::new("git").args(["archive", "-o"]).arg(&manual).args(["HEAD", "README.md", "LICENSE-*", "docs"]))?;
    unpack(&manual, &folder)?;
    std::fs::remove_file(manual)?;
    run(Command::new(&command).arg("manual").arg(folder.join("man1")))?;
    let completions = emptied(folder.join("completions"))?;
    for (shell, file) in COMPLETIONS {
        run(Command::new(&command)
            .args(["completions", shell])
            .stdout(std::fs::File::create(completions.join(file))?))?;
    }
    let archive = target.join(format!("dist/{name}.{}", if cfg!(windows) { "zip" } else { "tar.gz" }));
    run(Command::new("tar").arg("-caf").arg(&archive).arg("-C").arg(target.join("dist")).arg(name))?;
    Ok(archive)
}

pub fn archive() -> Outcome {
    run(&mut cargo("build --release --locked -p ludus-cli -p ludus-editor"))?;
    eprintln!("the archive is {}", pack("release")?.display());
    Ok(())
}

/// In a folder of its own, the command renders a scene, and creates, builds and runs a template.
fn try_out(command: &Path, folder: PathBuf, variables: &[(&str, OsString)]) -> Outcome {
    let folder = emptied(folder)?;
    let ludus = |line: &str| {
        let mut command = Command::new(command);
        json(command.arg("--json").args(line.split(' ')).current_dir(&folder).envs(variables.iter().cloned()))
    };
    ludus("render builtin:cornell-box --size 32x32 --spp 64 --device cpu -o oracle.exr")?;
    ludus("render-graph new mine --template path-tracer")?;
    ludus("render-graph build mine built")?;
    ludus("render builtin:cornell-box --size 32x32 --spp 64 --graph built -o mine.exr")?;
    match ludus("compare mine.exr oracle.exr")?["compare"]["mean_ratio"].as_f64() {
        Some(ratio) if (ratio - 1.0).abs() < 0.05 => Ok(()),
        ratio => Err(format!("the template's mean is {ratio:?} of the oracle's").into()),
    }
}

/// Development builds, of the last commit for git and of the checkout for the rest.
pub fn test(variables: &[(&str, OsString)]) -> Outcome {
    let (target, checkout) = (target_folder()?, std::env::current_dir()?);
    let outside = emptied(std::env::temp_dir().join(format!("ludus-packages-{}", std::process::id())))?;
    let install = |name: &str, source: &[OsString]| {
        let mut command = cargo("install --debug --config profile.dev.debug=false --root");
        command.arg(outside.join(name)).args(source).arg("--target-dir").arg(target.join("installs"));
        run(command.current_dir(&outside))?;
        try_out(&outside.join(name).join("bin/ludus"), outside.join("work"), variables)
    };

    run(&mut cargo("build --workspace --bins --tests"))?;
    let unpacked = emptied(outside.join("archive"))?;
    unpack(&pack("debug")?, &unpacked)?;
    try_out(&unpacked.join(format!("ludus-{VERSION}-{OS}-{ARCH}/ludus")), outside.join("work"), variables)?;

    let (packaged, crates) = (emptied(target.join("package"))?, emptied(outside.join("crates"))?);
    run(&mut cargo(
        "package --workspace --no-verify --allow-dirty --exclude xtask --exclude ludus-web --exclude ludus-python --exclude ludus-spmd-check",
    ))?;
    let mut source = vec!["--path".into(), crates.join(format!("ludus-cli-{VERSION}")).into()];
    for entry in packaged.read_dir()?.flatten() {
        let Some(name) =
            entry.file_name().to_string_lossy().strip_suffix(&format!("-{VERSION}.crate")).map(String::from)
        else {
            continue;
        };
        unpack(&entry.path(), &crates)?;
        // The unpacked crates stand in for the registry.
        let path = crates.join(format!("{name}-{VERSION}"));
        source.extend(["--config".into(), format!("patch.crates-io.{name}.path='{}'", path.display()).into()]);
    }
    install("from-crates", &source)?;
    // Cargo takes what it built from one commit of a URL to serve for the next.
    for entry in target.join("installs/debug/.fingerprint").read_dir()?.flatten() {
        if entry.file_name().to_string_lossy().starts_with("ludus") {
            std::fs::remove_dir_all(entry.path())?;
        }
    }
    let url = format!("file://{}", checkout.display());
    install("from-git", &["--locked", "--git", &url, "ludus-cli"].map(OsString::from))?;
    Ok(std::fs::remove_dir_all(outside)?)
}

/// Checks types and borrows, which needs no linker of those systems.
pub fn check_other_systems() -> Outcome {
    for target in ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"] {
        require_target(target)?;
        run(cargo("clippy --workspace --all-targets --target").args([target, "--", "-D", "warnings"]))?;
    }
    // The page leaves WebAssembly's SIMD out, so nothing else compiles those lanes.
    let flags = "--config target.wasm32-unknown-unknown.rustflags=['-Ctarget-feature=+simd128'] -- -D warnings";
    require_target("wasm32-unknown-unknown")?;
    run(&mut cargo(&format!("clippy -p ludus-trace-cpu --target wasm32-unknown-unknown {flags}")))
}
