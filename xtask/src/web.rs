//! The site: building it, its linters, and its tests in Chromium.

use crate::process::{Outcome, apt_install, cargo, is_installed, require_target, run, target_folder};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

const PACKAGE: &str = "crates/ludus-web";
const TARGET: &str = "wasm32-unknown-unknown";
const PORT: &str = "8000";

fn for_browsers(task: &str) -> Outcome<Command> {
    require_target(TARGET)?;
    Ok(cargo(&format!("{task} -p ludus-web --profile web --target {TARGET}")))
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
pub fn build() -> Outcome<PathBuf> {
    let (target, source) = (target_folder()?, Path::new(PACKAGE).join("site"));
    let site = target.join("site");
    run(&mut for_browsers("build")?)?;
    _ = std::fs::remove_dir_all(&site);
    let module = target.join(TARGET).join("web/ludus_web.wasm");
    run(cargo("run --quiet -p xtask --features bindgen --bin bindgen").arg(module).arg(&site))?;
    std::fs::copy(site.join("engine.d.ts"), source.join("engine.d.ts"))?;
    run(tool("tsc --outDir")?.arg(&site))?;
    std::fs::create_dir(site.join("model"))?;
    for name in ["index.html", "page.css"] {
        std::fs::copy(source.join(name), site.join(name))?;
    }
    for name in ["model/model.json", "model/encoder.llte", "model/decoder.lltd"] {
        std::fs::copy(Path::new("crates/ludus-neural").join(name), site.join(name))?;
    }
    eprintln!("the site is in {}", site.display());
    Ok(site)
}

pub fn serve(port: Option<&String>) -> Outcome {
    let site = build()?;
    // sirv puts this variable before its flag, and some shells set it to the machine's name.
    run(tool("sirv --dev --port")?.arg(port.map_or(PORT, String::as_str)).arg(site).env("HOST", "127.0.0.1"))
}

pub fn lint() -> Outcome {
    // wgpu's types can cross threads everywhere but in a browser.
    run(for_browsers("clippy")?.args(["--", "-D", "warnings", "-A", "clippy::arc_with_non_send_sync"]))?;
    build()?;
    run(&mut tool("eslint")?)?;
    run(&mut tool("prettier --check . --ignore-path ../../.gitignore")?)
}

/// `CHROMIUM` names the browser, where it is not `chromium` on the path.
pub fn test(is_full: bool, variables: &[(&str, OsString)]) -> Outcome {
    if std::env::var_os("CHROMIUM").is_none() && !is_installed("chromium") {
        apt_install("chromium")?;
    }
    let (site, command) = (build()?, target_folder()?.join(format!("debug/ludus{}", std::env::consts::EXE_SUFFIX)));
    let files: &[&str] =
        if is_full { &["tests/kept-work.test.js", "tests/templates.test.js"] } else { &["tests/page.test.js"] };
    let mut node = Command::new("node");
    node.args(["--test", "--test-reporter=spec"]).args(files).current_dir(PACKAGE).envs(variables.iter().cloned());
    run(node.env("LUDUS_SITE", site).env("LUDUS_COMMAND", command))
}
