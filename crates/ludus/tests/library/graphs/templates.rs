//! The templates, the tutorial, and the ways that a graph becomes a file.

use super::project::*;
use crate::fixtures::{RENDERERS, say_skipped};
use crate::raster::host::{HOST, above, add, assert_pixel, in_yard, square, yard};
use ludus::{
    Graph, GraphOptions, GraphRender, Image, Material, RasterSettings, Scene, SceneBuilder, Settings, Shading,
};
use serde_json::json;

fn template(name: &str, configuration: &str) -> Graph {
    let mut options = GraphOptions::default();
    options.configuration = Some(configuration.into());
    Graph::template(name, &options).unwrap()
}

fn render(scene: &Scene, settings: &Settings, change: impl FnOnce(&mut Settings)) -> Image {
    let mut settings = settings.clone();
    (settings.width, settings.height, settings.samples) = (64, 48, 2);
    change(&mut settings);
    RENDERERS[1].render(scene, &settings).unwrap()
}

fn cornell(project: &Project, change: impl FnOnce(&mut GraphRender)) -> Image {
    let (import, mut graph) = (ludus::load("builtin:cornell-box").unwrap(), GraphRender::new(project.open().unwrap()));
    change(&mut graph);
    render(&import.scene, &import.settings, |it| it.graph = Some(graph))
}

fn assert_same_as_raster(scene: &Scene, settings: &Settings, cases: &[(Graph, Shading)]) {
    for (graph, shading) in cases {
        let mut raster = RasterSettings::default();
        raster.shading = *shading;
        let (own, expected) = (
            render(scene, settings, |it| it.graph = Some(GraphRender::new(graph.clone()))),
            render(scene, settings, |it| it.raster = Some(raster)),
        );
        assert!(own.pixels() == expected.pixels() && own.to_srgb() == expected.to_srgb(), "{shading:?}");
    }
}

#[test]
fn the_lit_templates_give_the_pixels_of_the_raster_paths() {
    let mut settings = Settings::default();
    settings.camera = Some(in_yard([0.0; 3]));
    let cases =
        [(template("raster", "ZPrepass"), Shading::Deferred), (template("forward-lit", "Default"), Shading::Forward)];
    assert_same_as_raster(&yard([0.0; 3]).build(), &settings, &cases);
    let Some(folder) = std::env::var_os("LUDUS_SCENES") else { return say_skipped("LUDUS_SCENES is not set") };
    let import = ludus::load(std::path::Path::new(&folder).join("pbrt/staircase2/scene-v4.pbrt")).unwrap();
    assert_same_as_raster(&import.scene, &import.settings, &[(template("raster", "Default"), Shading::Deferred)]);
}

#[test]
fn each_of_the_four_lit_functions_changes_what_it_says() {
    let project = Project::lit();
    project.set("tonemap", "enabled", false);
    project.edit(
        "main_shaders/geometry.wgsl",
        "return vertex;",
        "var moved = vertex; moved.position.y *= 0.5; return moved;",
    );
    project.edit(
        COLOR,
        "return surface;",
        "surface.emission = vec3(surface.position.x + 2.0, 0.0, 0.0); return surface;",
    );
    project.edit("main_shaders/lighting.wgsl", "surface.reflected", "surface.albedo");
    project.edit("main_shaders/depth.wgsl", "coverage.alpha", "f32(coverage.position.x > 0.0)");
    let mut builder = SceneBuilder::new();
    add(&mut builder, square(2.0), Material::diffuse([0.0, 0.5, 0.25]).with_alpha([0.9; 3], Some(0.5)), [0.0; 3]);
    let picture = draw(&mut project.view(), &HOST.context.prepare(&builder.build()).unwrap(), &above());
    assert_pixel(picture.at(48, 32), [2.0 + 16.5 / 32.0, 0.5, 0.25]);
    assert_eq!(picture.count(|pixel| pixel[1] > 0.0), 32 * 32);
}

#[test]
fn the_visibility_buffer_names_the_instance_and_the_triangle() {
    let mut builder = SceneBuilder::new();
    add(&mut builder, square(1.0), Material::diffuse([0.5; 3]), [9.0, 0.0, 0.0]);
    add(&mut builder, square(1.0), Material::dielectric(1.5), [0.5, 0.5, 0.0]);
    let scene = builder.build();
    let (stage, rays) =
        (HOST.context.prepare(&scene).unwrap(), RENDERERS[0].ray_queries(&scene, ludus::Traversal::Bvh).unwrap());
    let [wide, packed] = [("Default", "visibility"), ("Packed", "color")]
        .map(|(it, name)| read(&mut view(&template("visibility-buffer", it), |_| {}), name, &stage, &above()));
    for (x, y) in [(40, 4), (60, 20), (36, 16), (50, 30), (8, 8)] {
        let [across, up] = crate::raster::host::point_of(x, y);
        let hit = rays.closest_hits(&[ludus::Ray::new([across, up, 5.0], [0.0, 0.0, -1.0])]).unwrap()[0];
        let [instance, primitive] = hit.map_or([0.0; 2], |hit| [2.0, hit.primitive as f32]);
        assert_eq!(
            (at(&wide, x, y), at(&packed, x, y)),
            ([instance, primitive, 0.0, 0.0], [primitive / 255.0, 0.0, 0.0, instance / 255.0])
        );
    }
}

#[test]
fn the_bloom_tutorial_works_as_it_is_written() {
    let page = include_str!("../../../../../docs/bloom.md");
    let blocks = Vec::from_iter(page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1));
    let [_, wgsl, programs, settings, subgraph, node, edges, _] = blocks[..] else {
        panic!("the tutorial has other steps")
    };
    let project = Project::lit();
    let before = cornell(&project, |_| {});
    project.write("main_shaders/bloom.wgsl", wgsl);
    project.edit(MANIFEST, "\"programs\": [", &format!("\"programs\": [{programs}"));
    project.edit(MANIFEST, "\"schemas\": [],", &format!("\"schemas\": [],{settings}"));
    project.write("bloom.lurender.json", subgraph);
    project.edit(GRAPH, "\"nodes\": [", &format!("\"nodes\": [{node}"));
    project.edit(GRAPH, r#"{"from": "raster.color", "to": "tonemap.color"},"#, edges);
    let after = cornell(&project, |_| {});
    let total = |image: &Image, less: f32| image.pixels().iter().map(|pixel| (pixel[0] - less).max(0.0)).sum::<f32>();
    // A blur keeps the light that it is given. The threshold meets it after 2 x 2 pixels are blended, which takes more.
    let share = (total(&after, 0.0) - total(&before, 0.0)) / total(&before, 1.0);
    assert!((0.25..0.31).contains(&share), "{share}");
    assert!(
        before.pixels().iter().zip(after.pixels()).filter(|(was, is)| was[0] < 0.1 && is[0] > was[0] + 0.02).count()
            > 30
    );
    assert_eq!(cornell(&project, |it| it.settings.serial_control = true).pixels(), after.pixels());
}

#[test]
fn raw_radiance_is_taken_before_the_tone_map_and_is_never_clipped() {
    let project = Project::lit();
    let radiance = cornell(&project, |_| {});
    project.set("color", "format", "RGBA8Unorm");
    project.edit(MANIFEST, "RGBA16Float", "RGBA8Unorm");
    project.target("large", "RGBA8Unorm");
    project.pass(
        "invert",
        &[("source", "ColorTexture")],
        &[("color", "RGBA8Unorm")],
        "fn run(pixel: Pixel) -> vec4f { return vec4(0.0, 0.0, 1.0, 1.0); }",
    );
    project.wire("tonemap.color>invert.source large.texture>invert.color invert.color>export.texture");
    assert_eq!(cornell(&project, |_| {}).pixels(), radiance.pixels());
    assert_eq!(cornell(&project, |it| it.is_raw = false).to_srgb()[0], [0, 0, 255]);
    project.add(json!({"id": "upscale", "kind": "Upscale", "algorithm": "bilinear"}));
    project.wire("tonemap.color>upscale.color large.texture>upscale.destination upscale.color>export.texture");
    project.set("renderSize", "scale", json!([1, 2]));
    let enlarged = cornell(&project, |_| {});
    assert!(
        enlarged.width() == 64
            && (enlarged.compare(&radiance).unwrap().mean_ratio - 1.0).abs() < 0.25
            && enlarged.pixels().iter().any(|it| it[0] > 4.0)
    );
}
