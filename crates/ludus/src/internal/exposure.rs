//! The exposure of a finished picture that is meant for a screen.

use super::defaults::traces_in_graph;
use crate::{Image, Import, Note};

/// An exposure that the user has asked for.
#[derive(Clone, Copy, Debug)]
pub enum Exposure {
    Stops(f32),
    Auto,
}

/// The stops by which a render of `import` is brightened. Unless the user asks for an exposure, a file that sets its own
/// keeps it.
pub fn for_render(asked: Option<Exposure>, image: &Image, import: &mut Import, note: &mut impl FnMut(Note)) -> f32 {
    let is_kept = import.is_exposed || (asked.is_none() && only_seems_white(image, import));
    choose(asked, image, is_kept, note)
}

/// The stops by which an image is brightened when its scene is not at hand.
pub fn for_image(asked: Option<Exposure>, image: &Image, note: &mut impl FnMut(Note)) -> f32 {
    choose(asked, image, false, note)
}

/// The meter takes black pixels for empty space, so a graph that leaves all but the lamps black seems mostly white.
/// Metering the scene itself shows whether it is. If the scene cannot be traced, the picture's own reading stands, since
/// an error here would lose a finished render.
fn only_seems_white(image: &Image, import: &mut Import) -> bool {
    let darkens = |stops: Option<f32>| stops.is_some_and(|it| it < 0.0);
    let is_raster = !traces_in_graph(&import.settings);
    import.settings.graph.is_some()
        && darkens(image.auto_exposure())
        && import.auto_exposure(is_raster).is_ok_and(|it| !darkens(it))
}

/// A picture that `is_kept` gets no automatic exposure. An exposure that is metered gets a note.
fn choose(asked: Option<Exposure>, image: &Image, is_kept: bool, note: &mut impl FnMut(Note)) -> f32 {
    let (stops, reason) = match asked {
        Some(Exposure::Stops(stops)) => return stops,
        Some(Exposure::Auto) => (image.metered_exposure(), "the picture is metered"),
        None => match image.auto_exposure().filter(|_| !is_kept) {
            Some(stops @ ..0.0) => (stops, "the picture would be mostly white"),
            Some(stops) => (stops, "the picture would be mostly black"),
            None => return 0.0,
        },
    };
    note(Note::new(format!("{reason}, so --exposure {stops} is used")));
    stops
}
