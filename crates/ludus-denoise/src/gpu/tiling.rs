//! Cuts a picture into overlapping tiles of one size, which together give what the whole picture would.

use crate::Network;
use crate::network::ALIGNMENT;

const STEP: u32 = ALIGNMENT as u32;

/// A tile's place along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub origin: u32,
    /// The pixels that it gives.
    pub kept: [u32; 2],
}

#[derive(Debug)]
pub struct Tiling {
    pub size: [u32; 2],
    /// Along each axis.
    pub spans: [Vec<Span>; 2],
}

/// How far from a tile's edge the network's answer still depends on what lies beyond it.
pub fn margin_of(network: &Network) -> u32 {
    // Each layer spoils one more pixel of its level, and pooling rounds that up.
    let spoiled = network.stages.iter().fold(0, |spoiled: u32, stage| {
        let reach = spoiled + ((stage.layers.len() as u32) << stage.level);
        if stage.pools { reach.next_multiple_of(2 << stage.level) } else { reach }
    });
    spoiled.next_multiple_of(STEP)
}

impl Tiling {
    /// The tiles with the least work in all, of those that have at most `most_pixels`. There are none if that is too few.
    pub fn new(picture: [u32; 2], margin: u32, most_pixels: u64) -> Option<Self> {
        let padded = picture.map(|side| side.next_multiple_of(STEP));
        let choices = |axis: usize| {
            let side =
                move |count: u32| (padded[axis] + 2 * margin * (count - 1)).div_ceil(count).next_multiple_of(STEP);
            (1..=padded[axis].div_ceil(2 * margin)).map(move |count| (u64::from(count), side(count)))
        };
        let pairs = choices(0).flat_map(|across| choices(1).map(move |down| (across.0 * down.0, [across.1, down.1])));
        let area = |[width, height]: [u32; 2]| u64::from(width) * u64::from(height);
        let (_, size) = pairs.filter(|it| area(it.1) <= most_pixels).min_by_key(|&(count, size)| count * area(size))?;
        let spans = [0, 1].map(|axis| {
            let (mut spans, mut start) = (Vec::new(), 0);
            while start < picture[axis] {
                let origin = start.saturating_sub(margin).min(padded[axis] - size[axis]);
                let end =
                    if origin + size[axis] == padded[axis] { picture[axis] } else { origin + size[axis] - margin };
                spans.push(Span { origin, kept: [std::mem::replace(&mut start, end), end] });
            }
            spans
        });
        Some(Self { size, spans })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_cover_the_picture_and_keep_clear_of_their_inner_edges() {
        for picture in [[1, 1], [1920, 1080], [5000, 333], [32_768, 2048], [449, 8191]] {
            let Tiling { size, spans } = Tiling::new(picture, 96, 600_000).unwrap();
            assert!(size[0] * size[1] <= 600_000);
            for ((spans, side), whole) in spans.iter().zip(size).zip(picture) {
                assert_eq!([spans[0].kept[0], spans[spans.len() - 1].kept[1]], [0, whole]);
                for [a, b] in spans.array_windows() {
                    assert_eq!((a.kept[1], b.origin % STEP), (b.kept[0], 0));
                    assert!(a.kept[1] + 96 <= a.origin + side && b.origin + 96 <= b.kept[0]);
                }
            }
        }
        assert!(Tiling::new([1920, 1080], 96, 10_000).is_none());
    }
}
