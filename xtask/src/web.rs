//! The site: building it, its linters, and its tests in Chromium.

use crate::process::{Outcome, apt_install, cargo, is_installed, require_target, run, target_folder, timed};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

const PACKAGE: &str = "crates/ludus-web";
const TARGET: &str = "wasm32-unknown-unknown";
const PORT: &str = "8000";

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    /// What visitors download.
    Small,
    /// Unoptimised and linted, for the quick test.
    Quick,
}

/// The command that builds the WebAssembly module.
fn module_build(profile: Profile) -> Outcome<Command> {
    require_target(TARGET)?;
    let mut build = cargo(&format!("build -p ludus-web --target {TARGET}"));
    if profile == Profile::Small {
        build.args(["--profile", "web"]);
        return Ok(build);
    }
    // A profile of its own would compile every macro and build script again.
    let unoptimised = ["", "package.naga.", "package.ludus-shading."];
    for setting in unoptimised.map(|scope| format!("{scope}opt-level=0")).into_iter().chain(["debug=false".into()]) {
        build.args(["--config", &format!("profile.dev.{setting}")]);
    }
    // Clippy takes the compiler's place for our own crates, since `cargo clippy` would go through every dependency once
    // more. wgpu's types can cross threads everywhere but in a browser.
    let lints = format!("target.{TARGET}.rustflags=['-Dwarnings', '-Aclippy::arc_with_non_send_sync']");
    build.env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver").args(["--config", &lints]);
    Ok(build)
}

/// Runs one of the tools that `package.json` lists.
fn tool(arguments: &str) -> Outcome<Command> {
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    if !is_installed(npm) {
        return Err("the site is built with Node.js 20 or later: install it".into());
    }
    let record = Path::new(PACKAGE).join("node_modules/installed");
    let wanted = std::fs::read(Path::new(PACKAGE).join("package-lock.json"))?;
    if std::fs::read(&record).ok().as_ref() != Some(&wanted) {
        run(Command::new(npm).args(["ci", "--no-audit", "--no-fund"]).current_dir(PACKAGE))?;
        std::fs::write(record, wanted)?;
    }
    let mut command = Command::new(npm);
    command.args(["exec", "--no", "--"]).args(arguments.split_whitespace()).current_dir(PACKAGE);
    Ok(command)
}

/// Returns the site's folder. The type checker runs as a part of this.
pub fn build(profile: Profile) -> Outcome<PathBuf> {
    let (target, source) = (target_folder()?, Path::new(PACKAGE).join("site"));
    let site = target.join(if profile == Profile::Small { "site" } else { "quick-site" });
    run(&mut module_build(profile)?)?;
    _ = std::fs::remove_dir_all(&site);
    let module =
        target.join(TARGET).join(if profile == Profile::Small { "web" } else { "debug" }).join("ludus_web.wasm");
    run(cargo("run --quiet -p xtask --features bindgen --bin bindgen").arg(module).arg(&site))?;
    std::fs::copy(site.join("engine.d.ts"), source.join("engine.d.ts"))?;
    run(tool("tsc --outDir")?.arg(&site))?;
    std::fs::create_dir(site.join("model"))?;
    for name in ["index.html", "page.css"] {
        std::fs::copy(source.join(name), site.join(name))?;
    }
    std::fs::copy(crate::neural::DENOISER, site.join("model/denoiser.tza"))?;
    for name in ["model/model.json", "model/encoder.llte", "model/decoder.lltd"] {
        std::fs::copy(Path::new("crates/ludus-neural").join(name), site.join(name))?;
    }
    eprintln!("the site is in {}", site.display());
    Ok(site)
}

pub fn serve(port: Option<&String>) -> Outcome {
    let site = build(Profile::Small)?;
    // sirv puts this variable before its flag, and some shells set it to the machine's name.
    run(tool("sirv --dev --port")?.arg(port.map_or(PORT, String::as_str)).arg(site).env("HOST", "127.0.0.1"))
}

pub fn lint() -> Outcome {
    timed("building the site, with clippy and tsc", || build(Profile::Quick))?;
    timed("eslint", || run(&mut tool("eslint")?))
}

pub fn check_format() -> Outcome {
    run(&mut tool("prettier --check . --ignore-path ../../.gitignore")?)
}

/// `CHROMIUM` names the browser, where it is not `chromium` on the path.
pub fn provide_browser() -> Outcome {
    if std::env::var_os("CHROMIUM").is_none() && !is_installed("chromium") { apt_install("chromium") } else { Ok(()) }
}

pub fn test(is_full: bool, variables: &[(&str, OsString)]) -> Outcome {
    let (profile, files): (_, &[&str]) = match is_full {
        true => (Profile::Small, &["tests/page.test.js", "tests/kept-work.test.js", "tests/templates.test.js"]),
        false => (Profile::Quick, &["tests/quick.test.js"]),
    };
    let (site, command) =
        (build(profile)?, target_folder()?.join(format!("debug/ludus{}", std::env::consts::EXE_SUFFIX)));
    let mut node = Command::new("node");
    node.args(["--test", "--test-reporter=spec"]).args(files).current_dir(PACKAGE).envs(variables.iter().cloned());
    run(node.env("LUDUS_SITE", site).env("LUDUS_COMMAND", command))
}
