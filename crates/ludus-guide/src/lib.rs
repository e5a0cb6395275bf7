//! Learning where a scene's light comes from, which lights are hidden, and where rays are worth their cost.
//!
//! A tracer hands a [`Learner`] the vertices of some paths, and gets a [`Guide`], which `ludus-shader/wgsl/guide` reads. This
//! crate traces no rays. Its results depend on neither the number of threads nor the instruction set.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

mod budget;
mod cells;
mod effort;
mod evidence;
mod learner;
mod lights;
mod lobe;
mod mixture;
mod picture;
mod rows;
mod survey;

pub use learner::{Findings, Learner, Measure};
pub use picture::{DARK_SHARE, white_of};
pub use rows::Guide;
pub use survey::{GROUP_PATHS, Survey, SurveyedPath, Visit};

#[cfg(test)]
mod tests;
