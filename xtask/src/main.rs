//! `cargo xtask`: tests, lints and benchmarks.

mod bench;
mod conda;
mod neural;
mod packages;
mod process;
mod python;
mod vulkan;
mod web;

use process::{Outcome, cargo, run, timed};
use std::process::ExitCode;

const USAGE: &str = "\
cargo xtask test [FILTER]      the quick tests, with the software adapters, denoiser and fonts that they need
cargo xtask full [FILTER]      the long tests: converged renders, large scenes, fuzzing, features and packages
cargo xtask lint               rustfmt, clippy, ruff, mypy, eslint and tsc
cargo xtask web [--serve [PORT]]
                               builds the viewer for browsers into the target folder's `site`, and serves it
cargo xtask dist               builds the release archive into the target folder's `dist`
cargo xtask wheel              builds the Python package into the target folder's `wheels`
cargo xtask ltc                fits the table that mesh lights are shaded and sampled with
cargo xtask train [FLAGS]      labels rooms, and trains the Light Transformer's model with PyTorch
cargo xtask train-denoiser [FLAGS]
                               renders generated scenes, and trains the built-in denoiser with PyTorch
cargo xtask bench-denoiser [--weights FOLDER] [REFERENCES SCENE...]
                               the denoiser's speed, and its error beside Open Image Denoise's
cargo xtask bench-raster       how raster scales with instances and lights
cargo xtask bench-neural [MODEL_JSON]
                               how long the Light Transformer takes to encode and to decode
cargo xtask bench-graph        how long a render graph takes to build
cargo xtask bench-passes TEMPLATE SCENE [CONFIGURATION]
                               how long each pass of a template takes
cargo xtask bench-reload [SCENE]
                               how long a saved ray shader takes to show
cargo xtask bench [SCENE...] [-- RENDER FLAGS]
                               paths a second, set-up time and bytes a triangle; with no scene, also start-up, scaling and edits
cargo xtask bench wide [FILTER...] [FLAGS]
                               every feature and interface, beside its target or Mitsuba, and the worst gaps; --help lists the flags";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.split_first().map(|(task, rest)| (task.as_str(), rest)) {
        Some(("test", filter)) => test(false, filter),
        Some(("full", filter)) => test(true, filter),
        Some(("lint", [])) => lint(),
        Some(("web", [])) => web::build(web::Profile::Small).map(drop),
        Some(("web", [flag, port @ ..])) if flag == "--serve" => web::serve(port.first()),
        Some(("train", flags)) => neural::train(flags),
        Some(("train-denoiser", flags)) => neural::train_denoiser(flags),
        Some(("bench-denoiser", rest)) => run(cargo("run --release -p ludus --example denoiser_bench --").args(rest)),
        Some(("wheel", [])) => python::wheel(&["--release"]).map(drop),
        Some(("dist", [])) => packages::archive(),
        Some(("ltc", [])) => run(&mut cargo("run --release -p ludus-math --example fit_ltc")),
        Some(("bench-raster", [])) => run(&mut cargo("run --release -p ludus --example raster_bench")),
        Some(("bench-neural", model)) => {
            run(cargo("run --release -p ludus-neural --example neural_bench --").args(model))
        }
        Some(("bench-graph", [])) => bench::graph::run(),
        Some(("bench-passes", rest)) => run(cargo("run --release -p ludus --example pass_bench --").args(rest)),
        Some(("bench-reload", scene)) => run(cargo("run --release -p ludus --example reload_bench --").args(scene)),
        Some(("bench", [first, rest @ ..])) if first == "wide" => bench::wide::run(rest),
        Some(("bench", rest)) => bench::speed::run(rest),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// The environment in which the tests find the scenes, the denoiser and fonts.
fn install(needs_browser: bool) -> Outcome<vulkan::Environment> {
    if needs_browser {
        web::provide_browser()?;
    }
    let mut usual = Vec::new();
    // Tests run in their own crates' folders.
    if let Some(scenes) = std::env::var_os("LUDUS_SCENES") {
        usual.push(("LUDUS_SCENES", std::path::absolute(scenes)?.into()));
    }
    if std::env::var_os("LUDUS_OIDN").is_none() {
        usual.extend(conda::install("oidn", &["openimagedenoise=2"])?.map(|prefix| ("LUDUS_OIDN", prefix.into())));
    }
    if std::env::var_os("LUDUS_FONTS").is_none() {
        let fonts = conda::install("fonts", &["font-ttf-dejavu", "font-ttf-noto-cjk"])?;
        usual.extend(fonts.map(|prefix| ("LUDUS_FONTS", prefix.join("fonts").into())));
    }
    Ok(usual)
}

fn test(is_full: bool, filter: &[String]) -> Outcome {
    let (is_asked, harness_flags) =
        (|part: &str| filter.iter().all(|word| word == part), is_full.then_some("--ignored"));
    // Installing mostly waits for downloads, so it runs beside the build.
    let needs_browser = is_asked("browser");
    let installing = std::thread::spawn(move || install(needs_browser).map_err(|error| error.to_string()));
    // Finding an adapter takes the command, built as the tests build it so that nothing is compiled twice.
    // The examples are left to clippy.
    let built = timed("building the tests", || run(&mut cargo("test --workspace --tests --no-run")));
    let mut usual = installing.join().expect("an installer's failure is no panic")?;
    built?;
    usual.extend(timed("finding an adapter", vulkan::provide)?);
    if !is_full {
        // The quick tests draw little, so Mesa's software adapters take longer to optimise a shader than to run it.
        usual.push(("GALLIVM_PERF", "nopt".into()));
    }
    for (step, targets) in [("the Rust tests", "--tests"), ("the manual's code", "--doc")] {
        let mut tests = cargo(&format!("test --workspace {targets} --"));
        timed(step, || run(tests.args(harness_flags).args(filter).envs(usual.clone())))?;
    }
    if is_asked("python") {
        timed("the Python tests", || if is_full { python::test_wheel(&usual) } else { python::test(&usual) })?;
    }
    if is_asked("browser") {
        timed("the browser tests", || web::test(is_full, &usual))?;
    }
    if is_full && is_asked("features") {
        timed("clippy on the library's features", lint_features)?;
    }
    if is_full && is_asked("packages") {
        timed("the packages", || packages::test(&usual))?;
    }
    if is_full && is_asked("systems") {
        timed("the other systems", packages::check_other_systems)?;
    }
    if filter.iter().all(|word| word.contains("native"))
        && let Some(other) = vulkan::provide_ray_queries(&usual)?
    {
        let mut tests = cargo("test --workspace --tests -- native");
        timed("the tests of ray queries", || run(tests.args(harness_flags).envs(usual).envs(other)))?;
    }
    Ok(())
}

fn lint() -> Outcome {
    timed("rustfmt", || run(&mut cargo("fmt --all --check")))?;
    // These tools and their installation keep one core busy at most, so they run beside clippy.
    let scripts = std::thread::spawn(|| {
        let outcome = timed("ruff and mypy", python::lint).and_then(|()| timed("prettier", web::check_format));
        outcome.map_err(|error| error.to_string())
    });
    let rust = timed("clippy", || run(&mut cargo("clippy --workspace --all-targets -- -D warnings")));
    scripts.join().expect("a linter's failure is no panic")?;
    rust?;
    web::lint()
}

/// Each set of features has its dependencies checked anew, and so has the documentation, which is why this is slow.
fn lint_features() -> Outcome {
    for features in ["", "--features raster", "--features graph-build"] {
        run(&mut cargo(&format!("clippy -p ludus --no-default-features {features} -- -D warnings")))?;
    }
    run(cargo("doc -p ludus --no-deps").env("RUSTDOCFLAGS", "-D warnings"))
}
