//! The `ludus` command. It reads arguments and prints; the `ludus` library does the rest.

mod advancing;
mod arguments;
mod bake;
mod check;
mod check_material;
mod debug_pixel;
mod doctor;
mod graph;
mod images;
mod import;
mod inputs;
mod inspect;
mod merge;
mod output;
mod render;
mod shell;
mod signals;
mod staging;
mod study;
mod values;

use arguments::{Arguments, Command};
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments = match Arguments::read() {
        Ok(arguments) => arguments,
        Err(error) => return output::misuse(&error),
    };
    // A limit on the size of files then fails the write, as a full disk does, and does not end the process.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default()).expect("this signal can be caught");
    let result = match &arguments.command {
        Command::Render(render) => render::run(render),
        Command::Info(scene) => inspect::info(scene),
        Command::Import(import) => import::run(import),
        Command::Bake(bake) => bake::run(bake),
        Command::RenderGraph(command) => graph::run(command, arguments.json),
        Command::Check(check) => check::graph(check),
        Command::CheckSampler(check) => check::sampler(check),
        Command::CheckMaterial(check) => check_material::run(check),
        Command::Study(study) => study::run(study),
        Command::Merge(merge) => merge::run(merge),
        Command::Adapters => Ok(inspect::adapters()),
        Command::Doctor => doctor::run(),
        Command::Completions { shell } => Ok(shell::completions(*shell)),
        Command::Manual { folder } => shell::manual(folder),
        Command::Compare(compare) => inspect::compare(compare),
    };
    output::finish(result, arguments.json)
}
