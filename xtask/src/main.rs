//! `cargo xtask`: tests, lints and benchmarks.

mod bench;
mod process;
mod vulkan;

use process::{Outcome, cargo, run};
use std::process::ExitCode;

const USAGE: &str = "\
cargo xtask test [FILTER]      the quick tests, with a software Vulkan adapter if there is no other
cargo xtask full [FILTER]      the long tests: converged renders, large scenes and fuzzing
cargo xtask lint               rustfmt, clippy, the documentation and the WebAssembly check
cargo xtask bench [SCENE...] [-- RENDER FLAGS]
                               paths a second, set-up time and bytes a triangle";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.split_first().map(|(task, rest)| (task.as_str(), rest)) {
        Some(("test", filter)) => test(&[], filter),
        Some(("full", filter)) => test(&["--ignored"], filter),
        Some(("lint", [])) => lint(),
        Some(("bench", rest)) => bench::run(rest),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn test(harness_flags: &[&str], filter: &[String]) -> Outcome {
    let mut command = cargo("test --workspace --");
    command.args(harness_flags).args(filter).envs(vulkan::provide()?);
    // Tests run in their own crates' folders.
    if let Some(scenes) = std::env::var_os("LUDUS_SCENES") {
        command.env("LUDUS_SCENES", std::path::absolute(scenes)?);
    }
    run(&mut command)
}

fn lint() -> Outcome {
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo("clippy --workspace --all-targets -- -D warnings"))?;
    run(&mut cargo("clippy -p ludus --no-default-features -- -D warnings"))?;
    run(cargo("doc -p ludus --no-deps").env("RUSTDOCFLAGS", "-D warnings"))?;
    run(&mut cargo("check -p ludus --target wasm32-unknown-unknown"))
}
