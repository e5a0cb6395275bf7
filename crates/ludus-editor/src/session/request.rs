//! How one panel asks another to act without importing it.

use crate::layout::Tab;
use std::ops::Range;

/// Something for the app to do at the end of the frame.
#[derive(Debug)]
pub enum Request {
    Show(Tab),
    /// Brings the Error List forward, and leaves the keyboard where it is.
    ShowErrors,
    /// Shows a file in the Source panel. With no range, the caret stays where it was.
    Source {
        file: String,
        range: Option<Range<usize>>,
    },
    Texture(String),
    /// Fits the World's selection in the viewport.
    Frame,
    /// Has the next click in the viewport capture a pixel's rays: those of one pass, or of all.
    PickRays(Option<String>),
}
