//! The command line of `bench wide`.

use crate::bench::measure::RUNS;
use crate::process::Outcome;
use std::path::{PathBuf, absolute};
use std::time::Duration;

pub const USAGE: &str = "\
cargo xtask bench wide [FILTER...] [FLAGS]

It runs the rows whose names contain any of the filters, or all of them. LUDUS_SCENES names the folder that holds pbrt/.

--list            print the rows' names, and run nothing
--scale F         multiply the triangles, objects and pixels by F; the targets are meant for 1
--runs N          take the least of N runs [default: 3]
--timeout S       stop any process after S seconds, which fails its row [default: 300]
--software        let a software adapter stand in for a GPU
--python FILE     a Python that has mitsuba and numpy [default: python3]
--program FILE    time this `ludus`, and build nothing. Python's rows then need the package in that Python
--example FILE    a build of the example `interface_bench`, for Rust's rows
--site FOLDER     a build of the site, for the page's rows. CHROMIUM names the browser";

#[derive(Default)]
pub struct Options {
    filters: Vec<String>,
    pub only_lists: bool,
    pub scale: f64,
    pub runs: usize,
    pub timeout: Duration,
    pub allows_software: bool,
    pub python: PathBuf,
    pub program: Option<PathBuf>,
    pub example: Option<PathBuf>,
    pub site: Option<PathBuf>,
}

impl Options {
    pub fn parse(arguments: &[String]) -> Outcome<Self> {
        let timeout = Duration::from_secs(300);
        let mut options = Self { scale: 1.0, runs: RUNS, timeout, python: "python3".into(), ..Self::default() };
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            let mut value = || words.next().ok_or(format!("{word} needs a value"));
            let positive = |text: &String| {
                let number = text.parse().ok().filter(|it: &f64| it.is_finite() && *it > 0.0);
                number.ok_or(format!("{word} needs a number above zero, and has {text}"))
            };
            // The rows run in a folder of their own, so paths are made absolute.
            match word.as_str() {
                "--list" => options.only_lists = true,
                "--software" => options.allows_software = true,
                "--scale" => options.scale = positive(value()?)?,
                "--runs" => options.runs = positive(value()?)? as usize,
                "--timeout" => options.timeout = Duration::try_from_secs_f64(positive(value()?)?)?,
                "--python" => options.python = value()?.into(),
                "--program" => options.program = Some(absolute(value()?)?),
                "--example" => options.example = Some(absolute(value()?)?),
                "--site" => options.site = Some(absolute(value()?)?),
                flag if flag.starts_with('-') => return Err(format!("there is no flag {flag}\n\n{USAGE}").into()),
                filter => options.filters.push(filter.into()),
            }
        }
        // A bare name is left for the system to find.
        if options.python.components().count() > 1 {
            options.python = absolute(&options.python)?;
        }
        Ok(options)
    }

    pub fn selects(&self, row: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| row.contains(filter))
    }
}
