//! All of the Python: its linters, the package's tests, and its wheel.

use crate::process::{Outcome, cargo, run, target_folder};
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

const PACKAGE: &str = "crates/ludus-python";
const TOOLS: [&str; 8] = [
    "ruff~=0.14.0",
    "mypy~=1.18.0",
    "maturin~=1.9",
    "pytest",
    "numpy~=2.4.0",
    "tqdm",
    "types-tqdm",
    "dask[distributed]",
];

/// A virtual environment in the target folder.
struct Environment(PathBuf);

impl Environment {
    fn with(name: &str, packages: &[&str]) -> Outcome<Self> {
        let own = Self(target_folder()?.join(name));
        let (record, wanted) = (own.0.join("installed"), packages.join("\n"));
        if std::fs::read_to_string(&record).ok().as_ref() != Some(&wanted) {
            run(Command::new("python3").args(["-m", "venv"]).arg(&own.0))?;
            run(own.tool("pip").args(["install", "--quiet", "--disable-pip-version-check"]).args(packages))?;
            std::fs::write(record, wanted)?;
        }
        Ok(own)
    }

    /// For a wheel of our own, whose content changes while its name stays.
    fn fresh(name: &str, packages: &[&str]) -> Outcome<Self> {
        _ = std::fs::remove_dir_all(target_folder()?.join(name));
        Self::with(name, packages)
    }

    fn path_of(&self, tool: &str) -> PathBuf {
        self.0.join(if cfg!(windows) { "Scripts" } else { "bin" }).join(tool)
    }

    fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(self.path_of(name));
        command.env("PYTHONDONTWRITEBYTECODE", "1");
        command
    }

    /// With the command line of the tests' own build to compare with.
    fn pytest(&self) -> Outcome<Command> {
        let mut command = self.tool("pytest");
        command.args(["--quiet", "-p", "no:cacheprovider"]).arg(Path::new(PACKAGE).join("tests"));
        command.env("LUDUS_COMMAND", target_folder()?.join(format!("debug/ludus{EXE_SUFFIX}")));
        Ok(command)
    }
}

/// It needs no PyTorch.
pub fn lint() -> Outcome {
    let tools = Environment::with("python", &TOOLS)?;
    let folders = [
        (crate::neural::SCRIPTS, &["."][..]),
        (crate::neural::DENOISER_SCRIPTS, &["."]),
        ("xtask/scripts", &["."]),
        (PACKAGE, &["ludus", "benchmarks"]),
    ];
    for (folder, source) in folders {
        run(tools.tool("ruff").args(["check", "--no-cache"]).current_dir(folder))?;
        run(tools.tool("ruff").args(["format", "--no-cache", "--check"]).current_dir(folder))?;
        run(tools.tool("mypy").arg("--cache-dir").arg(tools.0.join("cache")).args(source).current_dir(folder))?;
    }
    Ok(())
}

/// On a package that is put together from the tests' own build, since a wheel would compile everything again.
pub fn test(variables: &[(&str, OsString)]) -> Outcome {
    run(&mut cargo("build --workspace --lib --tests"))?;
    let (tools, target) = (Environment::with("python", &TOOLS)?, target_folder()?);
    let (site, ending) = (target.join("python-package"), if cfg!(windows) { "pyd" } else { "so" });
    _ = std::fs::remove_dir_all(&site);
    std::fs::create_dir_all(site.join("ludus"))?;
    for file in std::fs::read_dir(Path::new(PACKAGE).join("ludus"))?.flatten().filter(|it| it.path().is_file()) {
        std::fs::copy(file.path(), site.join("ludus").join(file.file_name()))?;
    }
    let library = target.join(format!("debug/{DLL_PREFIX}ludus_python{DLL_SUFFIX}"));
    std::fs::copy(library, site.join(format!("ludus/_native.{ending}")))?;
    run(tools.pytest()?.args(["-m", "not long"]).env("PYTHONPATH", site).envs(variables.iter().cloned()))
}

/// `flags` go to maturin. Returns the wheel.
pub fn wheel(flags: &[&str]) -> Outcome<PathBuf> {
    let (tools, folder) = (Environment::with("python", &TOOLS)?, target_folder()?.join("wheels"));
    _ = std::fs::remove_dir_all(&folder);
    run(tools.tool("maturin").args(["build", "--strip", "--out"]).arg(&folder).args(flags).current_dir(PACKAGE))?;
    Ok(std::fs::read_dir(folder)?.next().ok_or("maturin made no wheel")??.path())
}

/// Returns a Python that has a release build of the package.
pub fn install_release() -> Outcome<PathBuf> {
    let wheel = wheel(&["--release"])?.display().to_string();
    Ok(Environment::fresh("python-release", &[&wheel])?.path_of("python"))
}

/// The same tests and the long ones, on a wheel that is installed into a new environment.
pub fn test_wheel(variables: &[(&str, OsString)]) -> Outcome {
    let wheel = format!("{}[distributed]", wheel(&[])?.display());
    let fresh = Environment::fresh("python-wheel", &[&wheel, "pytest"])?;
    run(fresh.pytest()?.env_remove("PYTHONPATH").envs(variables.iter().cloned()))
}
