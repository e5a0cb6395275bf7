//! The `ludus` command that a benchmark times.

use crate::process::{Outcome, cargo, json, run, target_folder};
use serde_json::Value;
use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::Command;

pub struct Program {
    path: PathBuf,
    /// For inputs and outputs. It is removed with the program.
    pub folder: PathBuf,
}

impl Program {
    /// The program at `path`, or else a release build.
    pub fn new(path: Option<PathBuf>) -> Outcome<Self> {
        let path = match path {
            Some(path) if path.is_file() => path,
            Some(path) => return Err(format!("there is no program {}", path.display()).into()),
            None => {
                run(&mut cargo("build --release -p ludus-cli"))?;
                target_folder()?.join(format!("release/ludus{EXE_SUFFIX}"))
            }
        };
        let folder = std::path::absolute(std::env::temp_dir())?.join(format!("ludus-bench-{}", std::process::id()));
        // A run that was interrupted may have had the same process id.
        _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir(&folder)?;
        Ok(Self { path, folder })
    }

    /// With arguments that hold no spaces. It prints JSON.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.path);
        command.arg("--json").args(arguments.split_whitespace());
        command
    }

    /// The same, to run in the program's folder.
    pub fn in_folder(&self, arguments: &str) -> Command {
        let mut command = self.command(arguments);
        command.current_dir(&self.folder);
        command
    }

    /// Null if there is none.
    pub fn best_adapter(&self) -> Outcome<Value> {
        Ok(json(&mut self.command("adapters"))?["adapters"][0].clone())
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(&self.folder);
    }
}
