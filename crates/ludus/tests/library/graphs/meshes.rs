//! Passes that draw the scene with their own programs.

use super::project::*;
use crate::raster::host::{HOST, SIDE, above, add, assert_pixel, square};
use ludus::embed::{Coverage, Viewport};
use ludus::{Camera, CoveragePolicy, ErrorCode, Material, SceneBuilder, Texture, Transform};
use ludus_graph::package::scaffold::{Starter, new_build};
use serde_json::json;

const LIBRARY: &str = "rasterize.lurender.json";

#[test]
fn uniforms_reach_each_instance_and_compile_nothing() {
    let mut builder = SceneBuilder::new();
    let white = builder.add_material(Material::diffuse([1.0, 0.5, 1.0])).unwrap();
    let mesh = builder.add_mesh(square(0.5), &[white]).unwrap();
    let ids =
        [-0.6, 0.0, 0.6].map(|x| builder.add_instance(mesh, Transform::IDENTITY.translated([x, 0.0, 0.0])).unwrap());
    let (stage, mut view) = (HOST.context.prepare(&builder.build()).unwrap(), Project::flat().view());
    assert_pixel(draw(&mut view, &stage, &above()).at(12, 32), [1.0, 0.5, 1.0]);
    view.set_uniforms(None, Some(&[1.0, 1.0, 0.0, 2.0])).unwrap();
    view.set_uniforms(Some(ids[1]), Some(&[0.0, 1.0, 1.0, 0.5])).unwrap();
    for bad in [&[1.0; 3][..], &[f32::NAN; 4]] {
        assert_eq!(view.set_uniforms(None, Some(bad)).unwrap_err().code(), ErrorCode::InvalidSettings);
    }
    let picture = draw(&mut view, &stage, &above());
    assert_eq!([12, 32, 52].map(|x| picture.at(x, 32)), [[2.0, 1.0, 0.0], [0.0, 0.25, 0.5], [2.0, 1.0, 0.0]]);
}

#[test]
fn culling_follows_a_mirrored_instance_and_depth_runs_either_way() {
    let mut builder = SceneBuilder::new();
    let red = builder.add_material(Material::diffuse([1.0, 0.0, 0.0])).unwrap();
    let mesh = builder.add_mesh(square(0.5), &[red]).unwrap();
    for (x, scale) in [(-0.6, [1.0; 3]), (0.0, [-1.0, 1.0, 1.0]), (0.6, [-1.0, 1.0, -1.0])] {
        builder.add_instance(mesh, Transform::IDENTITY.scaled(scale).translated([x, 0.0, 1.0])).unwrap();
    }
    add(&mut builder, square(1.9), Material::diffuse([0.0, 1.0, 0.0]), [0.0; 3]);
    let (stage, project) = (HOST.context.prepare(&builder.build()).unwrap(), Project::flat());
    project.edit(MANIFEST, "\"cull\": \"None\"", "\"cull\": \"Back\"");
    let [reversed, conventional] = [true, false].map(|is_reversed| {
        project.set("depth", "reverse_z", is_reversed);
        let (mut view, expected) = (project.view(), [[1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        let picture = draw(&mut view, &stage, &above());
        assert_eq!([12, 32, 52].map(|x| picture.at(x, 32)), expected);
        let depth = read(&mut view, "depth", &stage, &above());
        [(32, 32), (32, 8), (0, 0)].map(|(x, y)| at(&depth, x, y)[0])
    });
    // An orthographic depth is in proportion to the distance, which is 4 and 5.
    assert!((conventional[0] / conventional[1] - 0.8).abs() < 1e-5 && conventional[2] == 1.0);
    assert!((0..3).all(|k| (reversed[k] + conventional[k] - 1.0).abs() < 1e-6));
    let lit = Project::lit();
    lit.set("depth", "reverse_z", false);
    assert!((at(&read(&mut lit.view(), "depth", &stage, &above()), 32, 32)[0] - conventional[0]).abs() < 1e-6);
}

#[test]
fn masked_colour_and_masked_depth_have_the_same_holes() {
    let mut builder = SceneBuilder::new();
    let holes = builder.add_texture(Texture::from_srgb(2, 1, vec![[255; 4], [255, 255, 255, 0]]).unwrap());
    add(&mut builder, square(2.0), Material::diffuse([1.0; 3]).with_alpha(holes, Some(0.5)), [0.0; 3]);
    let (stage, project) = (HOST.context.prepare(&builder.build()).unwrap(), Project::flat());
    project.change(LIBRARY, |library| {
        (0..2).for_each(|index| library["configurations"][index]["nodes"][0]["material"] = "DefaultMasked".into())
    });
    std::fs::remove_file(project.path().join(MANIFEST))
        .and_then(|()| std::fs::remove_dir_all(project.path().join("main_shaders")))
        .unwrap();
    new_build(&project.path().join(GRAPH), None, &Starter::default()).unwrap();
    let (picture, depth) =
        (draw(&mut project.view(), &stage, &above()), read(&mut project.view(), "depth", &stage, &above()));
    assert_eq!(picture.count(|pixel| pixel[0] > 0.0), 32 * 64);
    assert!(picture.pixels.iter().zip(depth.floats()).all(|(pixel, depth)| (pixel[0] > 0.0) == (depth[0] > 0.0)));
    project.write(GRAPH, include_str!("../../../../ludus-templates/starter/depth.lurender.json"));
    assert_eq!(read(&mut project.view(), "export", &stage, &above()), depth);
}

#[test]
fn a_surface_that_no_pass_draws_is_refused_marked_or_excluded() {
    let mut builder = SceneBuilder::new();
    add(&mut builder, square(2.0), Material::diffuse([0.5; 3]), [0.0; 3]);
    let glass = add(&mut builder, square(1.0), Material::dielectric(1.5), [0.0, 0.0, 1.0]);
    let (stage, project) = (HOST.context.prepare(&builder.build()).unwrap(), Project::flat());
    let (graph, away) = (project.open().unwrap(), Camera::look_at([0.0, 0.0, 5.0], [0.0, 0.0, 9.0]).unwrap());
    let (mut strict, mut marking) =
        (view(&graph, |_| {}), view(&graph, |it| it.coverage = CoveragePolicy::DiagnosticColor));
    let error = try_draw(&mut strict, Viewport::new(SIDE, SIDE), &stage, &[away]).unwrap_err();
    assert!(error.code() == ErrorCode::RenderGraphCoverage && error.message().contains("instance 1"), "{error}");
    assert_eq!(draw(&mut marking, &stage, &above()).count(|pixel| pixel == [1.0, 0.0, 1.0]), 32 * 32);
    let depth = read(&mut marking, "depth", &stage, &above());
    assert_eq!(at(&depth, 32, 32), at(&depth, 2, 2));
    strict.set_excluded(&[glass]);
    assert_eq!(draw(&mut strict, &stage, &above()).count(|pixel| pixel == [0.5; 3]), 64 * 64);
    let verdicts = [&marking, &strict].map(|view| Vec::from_iter(view.coverage(&stage).iter().map(|it| it.coverage)));
    assert_eq!(verdicts, [[Coverage::Covered, Coverage::Unsupported], [Coverage::Covered, Coverage::Excluded]]);
}

#[test]
fn two_cameras_share_a_target_and_one_camera_draws_a_surface_once() {
    let mut builder = SceneBuilder::new();
    add(&mut builder, square(0.5), Material::diffuse([1.0; 3]), [0.0; 3]);
    let (stage, project) = (HOST.context.prepare(&builder.build()).unwrap(), Project::flat());
    project.add(
        json!({"id": "second", "kind": "Camera", "active": true, "role": "Offscreen", "target_type": "ColorTexture"}),
    );
    project.add(json!({"id": "more", "kind": "Raster", "mode": "ColorAndDepth", "vertex_layout": "RendererStatic", "material": "DefaultOpaque",
        "depth_load": "Clear", "depth_store": "Store", "color_load": "Load", "color_store": "Store"}));
    project.wire("color.texture>second.target scene.scene>more.scene second.view>more.view raster.color>more.color raster.depth>more.depth more.color>tonemap.color");
    assert_eq!(Vec::from_iter(project.open().unwrap().cameras()), ["Default/camera", "Default/second"]);
    let (beside, whole) = (
        Camera::look_at([0.5, 0.0, 5.0], [0.5, 0.0, 0.0]).unwrap().with_orthographic_height(2.0),
        Viewport::new(SIDE, SIDE),
    );
    let picture = try_draw(&mut project.view(), whole, &stage, &[above(), beside]).unwrap();
    assert_eq!([16, 32, 48].map(|x| picture.at(x, 32)[0]), [1.0, 1.0, 0.0]);
    assert_eq!(try_draw(&mut project.view(), whole, &stage, &[]).unwrap_err().code(), ErrorCode::InvalidSettings);

    project.set("second", "active", false);
    project.wire("camera.view>more.view");
    draw(&mut project.view(), &stage, &above());
    project.set("color", "format", "RGBA8Unorm");
    project.set("depth", "reverse_z", false);
    project.edit(MANIFEST, "RGBA16Float", "RGBA8Unorm");
    project.change(GRAPH, |graph| {
        (graph["version"], _) = (2.into(), graph["configurations"].as_array_mut().unwrap().pop())
    });
    let mut early = project.view();
    assert_eq!(try_draw(&mut early, whole, &stage, &[above()]).unwrap_err().code(), ErrorCode::RenderGraphCoverage);
    assert_eq!(early.coverage(&stage)[0].coverage, Coverage::Conflicting);
}
