//! `cargo xtask bench wide`: each feature through each interface, beside its target or a peer, and the worst gaps.
//!
//! A row is a name and a function that returns figures. It may be skipped or fail without stopping the others.

mod features;
mod growth;
mod inputs;
mod interfaces;
mod large;
mod mesh;
mod options;
mod race;
mod report;
mod rig;

use crate::process::Outcome;
use options::Options;
use report::{Figure, Report};
use rig::Rig;

type Figures = Outcome<Vec<Figure>>;

struct Row {
    name: String,
    measure: Box<dyn Fn(&Rig) -> Figures>,
}

impl Row {
    fn new(name: impl Into<String>, measure: impl Fn(&Rig) -> Figures + 'static) -> Self {
        Self { name: name.into(), measure: Box::new(measure) }
    }
}

pub fn run(arguments: &[String]) -> Outcome {
    if arguments.iter().any(|argument| argument == "--help") {
        println!("{}", options::USAGE);
        return Ok(());
    }
    let options = Options::parse(arguments)?;
    let all = [features::rows(), large::rows(), growth::rows(), interfaces::rows(), race::rows()];
    let rows = Vec::from_iter(all.into_iter().flatten().filter(|row| options.selects(&row.name)));
    if rows.is_empty() {
        return Err("no row matches the filter; --list prints the rows' names".into());
    }
    if options.only_lists {
        rows.iter().for_each(|row| println!("{}", row.name));
        return Ok(());
    }
    let rig = Rig::new(options)?;
    println!("{}\n", rig.describe());
    let mut report = Report::default();
    for row in rows {
        rig.clear_folder()?;
        report.add(&row.name, (row.measure)(&rig));
    }
    report.finish()
}
