//! What every row measures with: the program, the machine's devices, Python and the scenes.

use super::options::Options;
use super::report::skip;
use crate::bench::measure::Runs;
use crate::bench::program::Program;
use crate::bench::scenes;
use crate::process::Outcome;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const DEVICES: [&str; 2] = ["cpu", "gpu"];

/// They are embedded so that the executable runs on a machine without the source.
const SCRIPTS: [(&str, &str); 5] = [
    ("interface.py", include_str!("../../../scripts/interface.py")),
    ("page.py", include_str!("../../../scripts/page.py")),
    ("peer_mesh.py", include_str!("../../../scripts/peer_mesh.py")),
    ("peer_race.py", include_str!("../../../scripts/peer_race.py")),
    ("peer_scene.py", include_str!("../../../scripts/peer_scene.py")),
];

pub struct Rig {
    pub options: Options,
    pub ludus: Program,
    adapter: Value,
}

impl Rig {
    pub fn new(options: Options) -> Outcome<Self> {
        let ludus = Program::new(options.program.clone())?;
        Ok(Self { adapter: ludus.best_adapter()?, ludus, options })
    }

    pub fn describe(&self) -> String {
        let adapter = self.adapter["name"].as_str().unwrap_or("none");
        let (scale, runs) = (self.options.scale, self.options.runs);
        format!("Threads: {}. Adapter: {adapter}. Scale of the inputs: {scale}. Runs: {runs}.", threads())
    }

    pub fn folder(&self) -> &Path {
        &self.ludus.folder
    }

    pub fn clear_folder(&self) -> Outcome {
        Ok(fs::remove_dir_all(self.folder()).and_then(|()| fs::create_dir(self.folder()))?)
    }

    /// That many of something, at the scale of the inputs.
    pub fn count(&self, full: usize) -> usize {
        ((full as f64 * self.options.scale) as usize).max(3)
    }

    /// A side of an image whose pixels are at that scale.
    pub fn side(&self, full: usize) -> usize {
        ((full as f64 * self.options.scale.sqrt()) as usize).max(16)
    }

    pub fn size(&self, [width, height]: [usize; 2]) -> String {
        format!("--size {}x{}", self.side(width), self.side(height))
    }

    pub fn has_hardware_gpu(&self) -> bool {
        self.adapter["hardware"] == true
    }

    /// For a figure that is the same on a software adapter.
    pub fn require_adapter(&self) -> Outcome {
        if self.adapter.is_null() { skip("there is no graphics adapter") } else { Ok(()) }
    }

    pub fn require_device(&self, device: &str) -> Outcome {
        match device {
            "cpu" => Ok(()),
            _ if self.has_hardware_gpu() || self.options.allows_software => self.require_adapter(),
            _ => skip("there is no hardware GPU; --software takes a software adapter"),
        }
    }

    /// Skips the row unless Python runs `code`, which shows that it has `what`.
    pub fn require_python(&self, what: &str, code: &str) -> Outcome {
        let python = &self.options.python;
        let reason = match Command::new(python).args(["-B", "-c", code]).current_dir(self.folder()).output() {
            Ok(output) if output.status.success() => return Ok(()),
            Ok(output) => String::from_utf8_lossy(&output.stderr).trim().lines().last().unwrap_or_default().to_owned(),
            Err(error) => error.to_string(),
        };
        skip(format!("{} lacks {what} ({reason}); --python names another", python.display()))
    }

    pub fn require_mitsuba(&self, variant: &str) -> Outcome {
        self.require_python(
            &format!("Mitsuba's {variant}"),
            &format!("import mitsuba; mitsuba.set_variant('{variant}')"),
        )
    }

    /// One of the embedded scripts, with arguments that hold no spaces.
    pub fn script(&self, python: &Path, arguments: &str) -> Outcome<Command> {
        for (name, source) in SCRIPTS {
            fs::write(self.folder().join(name), source)?;
        }
        let mut command = Command::new(python);
        command.arg("-B").args(arguments.split_whitespace()).current_dir(self.folder());
        Ok(command)
    }

    /// `command` is given the number of the run.
    pub fn measure(&self, command: impl FnMut(usize) -> Outcome<Command>) -> Outcome<Runs> {
        Runs::measure(self.options.runs, self.options.timeout, self.folder(), command)
    }

    pub fn measure_ludus(&self, arguments: &str) -> Outcome<Runs> {
        self.measure(|_| Ok(self.ludus.in_folder(arguments)))
    }

    pub fn once(&self, command: Command) -> Outcome<Runs> {
        Runs::once(command, self.options.timeout, self.folder())
    }

    /// The command with a scene as its last argument, since that path may hold spaces.
    pub fn on_scene(&self, arguments: &str, scene: &Path) -> Command {
        let mut command = self.ludus.in_folder(arguments);
        command.arg(scene);
        command
    }
}

pub fn threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// One of the outside scenes, or a built-in one.
pub fn scene(name: &str) -> Outcome<PathBuf> {
    if name.starts_with("builtin:") {
        return Ok(name.into());
    }
    scenes::find(name).map_or_else(|| skip(format!("LUDUS_SCENES names no folder that has pbrt/{name}")), Ok)
}
