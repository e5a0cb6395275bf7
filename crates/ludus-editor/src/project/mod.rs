//! Opening, importing and saving, with the questions that keep them from losing work.

pub mod importing;
pub mod opening;
pub mod saving;
