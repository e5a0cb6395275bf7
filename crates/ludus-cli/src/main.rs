//! The `ludus` command. It reads arguments and prints; the `ludus` library does the rest.
//!
//! Imports run one way: `arguments` imports `commands`, which import `flags`, `file_names` and `output`.

mod arguments;
mod commands;
mod file_names;
mod flags;
mod output;
mod sample_counts;

use arguments::Arguments;
use std::process::ExitCode;
use std::time::Instant;

fn main() -> ExitCode {
    let started = Instant::now();
    let arguments = match Arguments::read() {
        Ok(arguments) => arguments,
        Err(error) => return output::misuse(&error),
    };
    // A limit on the size of files then fails the write, as a full disk does, and does not end the process.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default()).expect("this signal can be caught");
    output::finish(arguments.run(started), arguments.json)
}
