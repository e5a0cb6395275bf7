//! Replacing a graph while it draws.

use super::project::*;
use crate::raster::host::{HOST, above, add, square};
use ludus::embed::{GraphView, Stage, Viewport};
use ludus::{ErrorCode, Graph, GraphOptions, GraphWatcher, Material, SceneBuilder};
use serde_json::json;
use std::time::{Duration, Instant};

fn stage() -> Stage {
    let mut builder = SceneBuilder::new();
    add(&mut builder, square(2.0), Material::diffuse([1.0; 3]), [0.0; 3]);
    HOST.context.prepare(&builder.build()).unwrap()
}

pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Some(done) => return done,
            None => assert!(start.elapsed() < Duration::from_secs(120), "it never happened"),
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Draws until the replacement has ended one way or the other. Every frame before that must show `old`.
fn settle(view: &mut GraphView, stage: &Stage, old: f32) -> f32 {
    eventually(|| {
        let shown = draw(view, stage, &above()).at(9, 9)[0];
        assert!(!view.activation().is_pending || shown == old);
        (!view.activation().is_pending).then_some(shown)
    })
}

fn brighter(factor: u32) -> Graph {
    let project = Project::flat();
    project.edit(COLOR, "material.gain", &format!("material.gain * {factor}"));
    project.open().unwrap()
}

#[test]
fn the_newest_candidate_takes_over_and_keeps_the_uniforms() {
    let (stage, mut view) = (stage(), Project::flat().view());
    view.set_uniforms(None, Some(&[1.0, 1.0, 1.0, 0.5])).unwrap();
    draw(&mut view, &stage, &above());
    let (created, graphs) = (view.pool().created, [2, 3, 4].map(brighter));
    graphs.iter().for_each(|graph| view.replace(graph).unwrap());
    assert_eq!(
        (settle(&mut view, &stage, 0.5), view.activation().generation, view.graph()),
        (2.0, 1, graphs[2].clone())
    );
    view.replace(&Graph::from_bytes(&graphs[1].to_bytes(), &GraphOptions::default()).unwrap()).unwrap();
    assert_eq!(settle(&mut view, &stage, 2.0), 1.5);
    // The third graph takes the depth that the first has given back.
    assert_eq!(view.pool().created, created + 3);
}

#[test]
fn a_candidate_that_cannot_draw_or_needs_other_uniforms_changes_nothing() {
    let (stage, mut view) = (stage(), Project::flat().view());
    let too_large = Project::flat();
    too_large.set("outputSize", "extent", json!([16384, 16]));
    let too_many = Project::flat();
    let ids = Vec::from_iter((0..8).map(|k| format!("extra{k}")));
    too_many.pass(
        "spread",
        &[("source", "ColorTexture")],
        &Vec::from_iter(ids.iter().map(|id| (id.as_str(), "RGBA32Float"))),
        "fn run(pixel: Pixel) -> Targets { return Targets(); }",
    );
    for id in &ids {
        too_many.target(id, "RGBA32Float");
        too_many.wire(&format!("{id}.texture>spread.{id} raster.color>spread.source spread.{id}>export.texture"));
    }
    for (project, code) in [(too_large, ErrorCode::Capacity), (too_many, ErrorCode::RenderGraphCapability)] {
        view.replace(&project.open().unwrap()).unwrap();
        assert_eq!(
            (settle(&mut view, &stage, 1.0), view.activation().failure.as_ref().map(ludus::Error::code)),
            (1.0, Some(code))
        );
    }
    let other = Project::flat();
    other.edit(MANIFEST, "{\"id\": \"gain\"", "{\"id\": \"more\", \"type\": \"Float2\"}, {\"id\": \"gain\"");
    assert_eq!(view.replace(&other.open().unwrap()).unwrap_err().code(), ErrorCode::RenderGraphRestartRequired);
    assert_eq!((settle(&mut view, &stage, 1.0), view.activation().generation), (1.0, 0));
}

#[test]
fn a_resize_that_fails_keeps_the_textures() {
    let (stage, mut view) = (stage(), Project::flat().view());
    assert!(view.export("color").is_none());
    draw(&mut view, &stage, &above());
    let before = view.export("export").unwrap().clone();
    for (viewport, succeeds) in [(Viewport::new(9000, 64), false), (Viewport::new(0, 64), true)] {
        assert_eq!(HOST.submit(|encoder| view.draw(encoder, None, viewport, &stage, &[above()])).is_ok(), succeeds);
        assert_eq!(view.export("color"), Some(&before));
    }
    assert_eq!(HOST.read(&before).at(9, 9), [1.0; 3]);
}

#[test]
fn under_a_watcher_an_edit_changes_the_pixels_and_a_broken_one_names_its_line() {
    let (stage, project) = (stage(), Project::flat());
    let watcher = GraphWatcher::new(project.path(), GraphOptions::default());
    let mut view = view(&eventually(|| watcher.poll()).unwrap(), |_| {});
    project.edit(COLOR, "material.gain", "missing");
    let error = eventually(|| watcher.poll()).unwrap_err();
    assert_eq!(error.location().map(|it| (it.source.as_str(), it.line)), Some((COLOR, Some(2))));
    project.edit(COLOR, "missing", "3.0");
    view.replace(&eventually(|| watcher.poll()).unwrap()).unwrap();
    assert_eq!(settle(&mut view, &stage, 1.0), 3.0);
}
