//! Real scenes against an independent renderer's images, when `LUDUS_SCENES` names their folder.

use crate::fixtures::{RENDERERS, say_skipped};
use ludus::{Filter, Image, Renderer};
use std::path::PathBuf;

pub const SCENES: [(&str, &str); 6] = [
    ("cornell-box", "scene-v4"),
    ("veach-mis", "scene-v4"),
    ("veach-bidir", "scene-v4"),
    ("staircase2", "plain"),
    ("coffee", "plain"),
    ("veach-ajar", "plain"),
];

pub fn scenes_folder() -> Option<PathBuf> {
    let folder = std::env::var_os("LUDUS_SCENES").map(PathBuf::from);
    if folder.is_none() {
        say_skipped("LUDUS_SCENES is not set");
    }
    folder
}

/// The mean of each channel of each of 4 x 4 tiles.
fn tiles(image: &Image) -> [f64; 48] {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let mut sums = [0.0; 48];
    for (index, pixel) in image.pixels().iter().enumerate() {
        let tile = index / width * 4 / height * 4 + index % width * 4 / width;
        sums[3 * tile..].iter_mut().zip(pixel).for_each(|(sum, value)| *sum += f64::from(*value));
    }
    sums.map(|sum| sum * 16.0 / (width * height) as f64)
}

/// Each channel of each tile must be within 2% of the reference, plus five standard errors as four seeds estimate them.
pub fn assert_agrees(renderer: &Renderer, (name, file): (&str, &str), samples: u32, graph: Option<ludus::GraphRender>) {
    let Some(folder) = scenes_folder() else { return };
    let reference = Image::open(folder.join(format!("reference/{name}.pfm"))).unwrap();
    let mut import = ludus::load(folder.join(format!("pbrt/{name}/{file}.pbrt"))).unwrap().strict().unwrap();
    let settings = &mut import.settings;
    (settings.width, settings.height) = (reference.width(), reference.height());
    (settings.samples, settings.depth, settings.filter) = (samples, 8, Filter::BOX);
    settings.graph = graph;
    let mut render = renderer.start(&import.scene, settings).unwrap();
    let runs = [1, 2, 3, 4].map(|seed| {
        settings.seed = seed;
        render.update(&import.scene, settings).unwrap();
        tiles(&render.finish().unwrap())
    });
    for (place, expected) in tiles(&reference).into_iter().enumerate() {
        let mean = runs.iter().map(|run| run[place]).sum::<f64>() / 4.0;
        let error = (runs.iter().map(|run| (run[place] - mean).powi(2)).sum::<f64>() / 12.0).sqrt();
        assert!(
            (mean - expected).abs() <= 0.02 * expected + 5.0 * error,
            "{name}, tile {}, channel {}: {mean} +- {error}, not {expected}",
            place / 3,
            place % 3
        );
    }
}

#[test]
fn quick_renders_agree_with_the_references() {
    for scene in [SCENES[0], SCENES[3]] {
        RENDERERS.iter().for_each(|renderer| assert_agrees(renderer, scene, 8, None));
    }
}

#[test]
#[ignore = "long: cargo xtask full"]
fn converged_renders_agree_with_the_references() {
    for scene in SCENES {
        RENDERERS.iter().for_each(|renderer| assert_agrees(renderer, scene, 256, None));
    }
}
