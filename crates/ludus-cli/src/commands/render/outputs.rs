//! Which images a render writes, and to which files.

use super::advancing::Stop;
use super::arguments::Render;
use crate::file_names::sparing_older;
use ludus::{Note, Outputs};
use std::path::Path;

/// A file's own outputs, with what the flags change of them.
pub fn apply_flags(mut outputs: Outputs, flags: &Render) -> Outputs {
    outputs.aovs = flags.aovs().unwrap_or(outputs.aovs);
    outputs.aov_format = flags.aov_format.clone().or(outputs.aov_format);
    outputs.bit_depth = flags.look.bit_depth.or(outputs.bit_depth);
    flags.denoise.apply(&mut outputs);
    (outputs.command, outputs.cameras) = (command_line(), flags.sequence.written_cameras().map(Path::to_owned));
    outputs
}

/// The command as a shell would take it. Pictures are passed on, so the path of the user's home is left out.
fn command_line() -> Option<String> {
    let home = std::env::home_dir().map(|it| it.join("").display().to_string()).filter(|it| it.len() > 1);
    let word = |own: std::ffi::OsString| {
        home.iter().fold(own.to_string_lossy().into_owned(), |it, home| it.replace(home, "~/"))
    };
    let words = Vec::from_iter(["ludus".into()].into_iter().chain(std::env::args_os().skip(1).map(word)));
    shlex::try_join(words.iter().map(String::as_str)).ok()
}

/// Moves the outputs of a render that has stopped early to other names, if they would replace better images.
pub fn spare_older(outputs: &mut Outputs, stop: &Stop, samples: u32, note: &mut impl FnMut(Note)) {
    // The user asked for a time limit's image under this name, and its samples vary from run to run.
    let most = if matches!(stop, Stop::Time) { u32::MAX } else { samples };
    let paths_of = |first: &Path| {
        let mut moved = outputs.clone();
        moved.path = first.into();
        moved.paths()
    };
    outputs.path = sparing_older(&outputs.path, paths_of, [samples, most], note).remove(0);
}
