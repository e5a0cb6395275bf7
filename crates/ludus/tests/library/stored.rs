//! What users store keeps opening. Each file of `tests/stored` is as a release wrote it: add to them, and change none.

use crate::fixtures::RENDERERS;
use ludus::{Bake, Checkpoint, Graph, GraphOptions, GraphRender, Image, Import, Merge, Result};
use ludus_neural::model::Model;
use std::path::{Path, PathBuf};

pub fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(name)
}

fn load(name: &str) -> Import {
    ludus::load(stored(name)).unwrap().strict().unwrap()
}

pub fn read_model(folder: &Path) -> Result<Model> {
    let read = |file: &str| std::fs::read(folder.join(file)).unwrap();
    Model::read("model.json", &String::from_utf8_lossy(&read("model.json")), |file| Ok(read(file)))
}

/// A later release may draw other samples, so this leaves room for the noise of 4,096 in each picture.
#[track_caller]
fn assert_shows(image: &Image, reference: &str) {
    let found = image.compare(&Image::open(stored(reference)).unwrap()).unwrap();
    assert!((found.mean_ratio - 1.0).abs() < 0.02 && found.relative_mse < 0.003, "{reference}: {found:?}");
}

#[test]
fn a_world_with_its_materials_and_its_bake_shows_the_same_picture() {
    let Import { scene, mut settings, .. } = load("room.world.json");
    settings.samples = 4096;
    assert_shows(&RENDERERS[0].render(&scene, &settings).unwrap(), "world.pfm");
    let bake = Bake::open(stored("room.lubake")).unwrap();
    assert!(bake.point_count() > 0 && bake.staleness(&scene).is_none());
}

#[test]
fn a_checkpoint_resumes_and_a_capture_merges_with_new_samples() {
    let Import { scene, mut settings, .. } = load("room.pbrt");
    settings.samples = 4096;
    // The room has a spot light and glass, and these samples lack their caustics. So none that have them may be added.
    let mut render = RENDERERS[0].start(&scene, &settings).unwrap();
    render.resume(&Checkpoint::open(stored("room.checkpoint")).unwrap()).unwrap();
    assert!(
        render.finish().is_err()
            && render.image().unwrap().pixels() == Image::open(stored("room.luhdr")).unwrap().pixels()
    );

    settings.caustics = false;
    let mut render = RENDERERS[0].start(&scene, &settings).unwrap();
    render.resume(&Checkpoint::open(stored("room.checkpoint")).unwrap()).unwrap();
    assert_eq!(render.progress().samples, 16);
    assert_shows(&render.finish().unwrap(), "room.pfm");

    let mut merge = Merge::new();
    settings.first_sample = 16;
    merge.add(&Image::open(stored("room.luhdr")).unwrap()).unwrap();
    merge.add(&RENDERERS[0].render(&scene, &settings).unwrap()).unwrap();
    assert!(merge.samples() == 4112 && merge.gaps().is_empty());
    assert_shows(&merge.image().unwrap(), "room.pfm");
}

#[test]
fn captures_of_versions_2_and_3_merge_and_a_checkpoint_needs_no_scene() {
    let mut merge = Merge::new();
    ["room.luhdr", "room-3.luhdr"].iter().for_each(|name| merge.add(&Image::open(stored(name)).unwrap()).unwrap());
    assert!(merge.samples() == 4112 && merge.gaps().is_empty());
    assert_shows(&merge.image().unwrap(), "room.pfm");
    let image = Checkpoint::open(stored("room.checkpoint")).and_then(|it| it.image()).unwrap();
    assert_eq!(image.pixels(), Image::open(stored("room.luhdr")).unwrap().pixels());
}

#[test]
fn a_checkpoint_of_version_2_keeps_its_sensor() {
    let (checkpoint, folder) = (Checkpoint::open(stored("room-2.checkpoint")).unwrap(), tempfile::tempdir().unwrap());
    // It has the film of `room.luhdr`. Its sensor doubles red, and adds half of the red to green.
    let plain = Image::open(stored("room.luhdr")).unwrap();
    let sensed = Vec::from_iter(plain.pixels().iter().map(|&[red, green, blue]| [2.0 * red, green + 0.5 * red, blue]));
    assert_eq!(checkpoint.image().unwrap().pixels(), sensed);
    checkpoint.save(folder.path().join("copy")).unwrap();
    assert!(std::fs::read(folder.path().join("copy")).unwrap() == std::fs::read(stored("room-2.checkpoint")).unwrap());
}

#[test]
fn a_graph_its_build_and_its_package_show_the_same_picture() {
    let Import { scene, mut settings, .. } = load("room.pbrt");
    settings.samples = 4096;
    for name in ["graph", "build", "graph.lurgrt"] {
        settings.graph = Some(GraphRender::new(Graph::open(stored(name), &GraphOptions::default()).unwrap()));
        assert_shows(&RENDERERS[1].render(&scene, &settings).unwrap(), "graph.pfm");
    }
}

#[test]
fn a_model_keeps_its_weights_in_their_places() {
    let model = read_model(&stored("model")).unwrap();
    let layers = model.decoder.iter().flat_map(|it| it.weights.iter().chain(&it.biases));
    // The weights count from -3 to 3 again and again, here up to the first layer without biases.
    let first = layers.take(10 * 32 + 33 * 32 + 4 * 32 + 32 * 32);
    assert!(first.zip((-3..=3).cycle()).all(|(&weight, step)| weight == step as f32 / 64.0));
}

/// Each constant and function, and each struct with all of its members, since a constructor lists them.
#[test]
fn the_scene_shader_api_keeps_its_declarations() {
    let declarations = |text: &str| {
        let code = Vec::from_iter(text.lines().filter(|line| !line.trim().starts_with("//"))).join("\n");
        Vec::from_iter(code.replace("\n    ", " ").lines().map(String::from))
    };
    let current = declarations(&ludus_graph::codegen::scene_api::reference());
    let mut lost = declarations(include_str!("../stored/scene-api.txt"));
    lost.retain(|it| !current.contains(it));
    assert!(lost.is_empty(), "{lost:#?}");
}
