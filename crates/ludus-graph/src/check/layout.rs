//! The rules of a configuration's layout, which only editors read.

use crate::document::place::{Faults, Place};
use crate::document::{Configuration, Frame, Point, Position, Route};
use ludus_core::ErrorCode::RenderGraphSchema;

const MAX_FRAMES: usize = 64;
const MAX_ROUTES: usize = 512;
const MAX_POINTS: usize = 16;
const MAX_CORNER: i64 = 32_768;

pub fn check(configuration: &Configuration, place: &Place, faults: &mut Faults) {
    let Some(layout) = &configuration.layout else { return };
    faults.identities(&place.at("layout/positions"), layout.positions.iter().map(|position| &position.node));
    faults.identities(&place.at("layout/frames"), layout.frames.iter().map(|frame| &frame.id));
    faults.take(place.field("layout.frames").limit("frames", layout.frames.len(), MAX_FRAMES));
    faults.take(place.field("layout.routes").limit("routes", layout.routes.len(), MAX_ROUTES));
    let mut require = |holds: bool, (what, index): (&str, usize), repair: &str| {
        let message = format_args!("this {what} is not valid");
        faults.require(holds, || {
            place.field(&format!("layout.{what}s.{index}")).fault(RenderGraphSchema, message, repair)
        });
    };
    for (index, Position { node, x, y }) in layout.positions.iter().enumerate() {
        let is_placed = configuration.position(node).is_some() && x.unsigned_abs().max(y.unsigned_abs()) <= 1_000_000;
        require(is_placed, ("position", index), "name a node of this configuration, with coordinates up to a million");
    }
    for (index, Frame { title, notes, colour, x, y, width, height, .. }) in layout.frames.iter().enumerate() {
        let [x, y, width, height] = [x, y, width, height].map(|it| i64::from(*it));
        let fits =
            width >= 160 && height >= 100 && [x, y, x + width, y + height].iter().all(|it| it.abs() <= MAX_CORNER);
        require(fits, ("frame", index), "make it at least 160 x 100, with its corners within 32,768 of zero");
        let is_titled = (1..=128).contains(&title.chars().count()) && !title.contains(['\n', '\r']);
        let repair = "give it a title of one line and up to 128 characters, and notes of up to 4,096";
        require(is_titled && notes.chars().count() <= 4096, ("frame", index), repair);
        let is_colour =
            colour.strip_prefix('#').is_some_and(|it| it.len() == 6 && it.bytes().all(|it| it.is_ascii_hexdigit()));
        require(is_colour, ("frame", index), "write its colour as #RRGGBB");
    }
    for (index, Route { from, to, points }) in layout.routes.iter().enumerate().take(MAX_ROUTES) {
        let is_first = layout.routes[..index].iter().all(|other| (&other.from, &other.to) != (from, to));
        let is_wired = configuration.wires().any(|wire| wire.from == *from && wire.to == *to);
        require(is_first && is_wired, ("route", index), "name the two ends of an edge that has no other route");
        let is_near = |Point { x, y }: &Point| i64::from(x.unsigned_abs().max(y.unsigned_abs())) <= MAX_CORNER;
        let fits = (1..=MAX_POINTS).contains(&points.len()) && points.iter().all(is_near);
        require(fits, ("route", index), "give it 1 to 16 points, within 32,768 of zero");
    }
}
