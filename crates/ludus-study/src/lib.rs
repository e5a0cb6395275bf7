//! Which of several estimators is best on one scene, at equal samples and at equal time. `docs/study.md` has the method.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

mod entry;
mod files;
mod integral;
mod lead_in;
mod page;
mod plot;
mod reference;
mod report;
mod run;
mod study;
mod trial;

pub use entry::Entry;
pub use lead_in::LeadIn;
pub use report::{Figure, Findings, Report};
pub use study::Study;
