//! Pixels against values that are worked out by hand.

use super::host::*;
use crate::fixtures::say_skipped;
use ludus::embed::{Fxaa, Scaling, ToneCurve, Viewport, wgpu};
use ludus::{Camera, DebugView, Light, Material, Mesh, SceneBuilder, Shading, Texture, Transform};
use ludus_shading::{albedo_terms, gloss_layer, recovered_lobe};
use std::f32::consts::PI;

fn assert_lambert_and_inverse_square(host: &Host, shading: Shading) {
    let mut builder = SceneBuilder::new();
    add(&mut builder, square(4.0), Material::diffuse([0.5; 3]), [0.0; 3]);
    builder.add_light(Light::point([0.3, 0.2, 1.0], [2.0, 0.0, 0.0])).unwrap();
    builder.add_light(Light::directional([0.0, 0.6, -0.8], [0.0, 3.0, 0.0])).unwrap();
    builder.set_environment([0.0, 0.0, 0.25]).unwrap();
    let scene = builder.build();
    for reference in [false, true] {
        let picture = host.picture(&scene, &above(), settings(shading, |it| it.reference = reference));
        for (x, y) in [(0, 0), (40, 25), (63, 10), (17, 60)] {
            let [u, v] = point_of(x, y);
            let squared = (u - 0.3).powi(2) + (v - 0.2).powi(2) + 1.0;
            assert_pixel(picture.at(x, y), [0.5 / PI * 2.0 / squared.powf(1.5), 0.5 / PI * 3.0 * 0.8, 0.5 * 0.25]);
        }
    }
}

#[test]
fn matte_surfaces_follow_lambert_and_the_inverse_square_law() {
    PATHS.into_iter().for_each(|shading| assert_lambert_and_inverse_square(&HOST, shading));
}

#[test]
fn forward_runs_on_gl_within_the_limits_of_webgl() {
    let Some(host) = Host::new(wgpu::Backends::GL, wgpu::Limits::downlevel_webgl2_defaults()) else {
        return say_skipped("no OpenGL device opens");
    };
    assert_lambert_and_inverse_square(&host, Shading::Forward);
    let (scene, settings) = (yard([0.0; 3]).build(), settings(Shading::Forward, |it| it.msaa = true));
    let [on_gl, usual] = [&host, &HOST].map(|host| {
        let mut view = host.view(settings);
        view.overlay().text([2.0, 2.0], "GL", 20.0, [1.0; 4]);
        host.draw(&mut view, &host.context.prepare(&scene).unwrap(), &in_yard([0.0; 3]))
    });
    assert!((on_gl.mean() / usual.mean() - 1.0).abs() < 0.01, "{} and {}", on_gl.mean(), usual.mean());
    let refused = host.context.view(wgpu::TextureFormat::Rgba8Unorm, plain(Shading::Clustered)).unwrap_err();
    assert_eq!(refused.help(), "use the forward path");
}

#[test]
fn a_square_lamp_gives_its_form_factor_and_a_highlight_its_peak() {
    let mut builder = SceneBuilder::new();
    add(&mut builder, square(4.0), Material::diffuse([1.0; 3]), [0.0; 3]);
    let facing_down = Mesh::quad([-1.0, -1.0, 0.0], [0.0, 2.0, 0.0], [2.0, 0.0, 0.0]);
    let [u, v] = point_of(32, 32);
    add(&mut builder, facing_down, Material::diffuse([0.0; 3]).with_emission([1.0; 3]), [u, v, 6.0]);
    let lamp = builder.build();
    let mut builder = SceneBuilder::new();
    add(&mut builder, square(4.0), Material::metallic_roughness([0.9, 0.5, 0.2], 1.0, 0.5), [0.0; 3]);
    builder.add_light(Light::directional([0.0, 0.0, -1.0], [1.0; 3])).unwrap();
    let metal = builder.build();
    for shading in PATHS {
        // Four times the form factor of a rectangle over one of its corners.
        let slant = 1.0 / 37f32.sqrt();
        assert_pixel(HOST.picture(&lamp, &above(), plain(shading)).at(32, 32), [4.0 / PI * slant * slant.atan(); 3]);
        // Head on, the distribution is 1 / (pi alpha^2), and the visibility a quarter. Later bounces add a broad lobe.
        let (color, head_on) = (glam::Vec3::new(0.9, 0.5, 0.2), albedo_terms(1.0, 0.25));
        let peak = (4.0 * color + recovered_lobe(gloss_layer(color, 1.0, 0.25), head_on, head_on)) / PI;
        assert_pixel(HOST.picture(&metal, &above(), plain(shading)).at(9, 9), peak.into());
    }
}

#[test]
fn transparency_is_sorted_masks_cut_and_back_faces_are_culled() {
    let mut builder = SceneBuilder::new();
    let half = builder.add_texture(Texture::from_srgb(4, 1, vec![[0; 4], [0; 4], [255; 4], [255; 4]]).unwrap());
    add(&mut builder, square(2.0), Material::unlit([1.0, 0.0, 0.0]).with_alpha([0.5; 3], None), [0.0, 0.0, 2.0]);
    add(&mut builder, square(2.0), Material::thin_dielectric(1.5), [0.0, 0.0, 0.5]);
    add(&mut builder, square(2.0), Material::unlit([0.0, 1.0, 0.0]).with_alpha([0.25; 3], None), [0.0, 0.0, 1.0]);
    add(&mut builder, square(2.0), Material::unlit([0.0, 0.0, 1.0]).with_alpha(half, Some(0.5)), [0.0; 3]);
    let one_sided = builder.add_material(Material::unlit([5.0; 3]).with_back_culled()).unwrap();
    let tile = builder.add_mesh(square(0.25), &[one_sided]).unwrap();
    for (x, scale) in [(-0.5, [1.0; 3]), (0.0, [-1.0, 1.0, 1.0]), (0.5, [1.0, 1.0, -1.0])] {
        builder.add_instance(tile, Transform::IDENTITY.scaled(scale).translated([x, 0.75, 3.0])).unwrap();
    }
    let scene = builder.build();
    for shading in PATHS {
        let picture = HOST.picture(&scene, &above(), plain(shading));
        assert_pixel(picture.at(16, 40), [0.5, 0.125, 0.0]);
        assert_pixel(picture.at(48, 40), [0.5, 0.125, 0.375 * 0.96 / 1.04]);
        assert_eq!([16, 32, 48].map(|x| picture.at(x, 8)[0]), [5.0, 5.0, 0.5]);
    }
}

#[test]
fn depth_is_exact_from_near_to_very_far_and_the_planes_clip() {
    let mut builder = SceneBuilder::new();
    add(&mut builder, square(1e6), Material::unlit([1.0, 0.0, 0.0]), [0.0, 0.0, -1e5]);
    add(&mut builder, square(1e6), Material::unlit([0.0, 1.0, 0.0]), [0.0, 0.0, -1.0001e5]);
    add(&mut builder, square(0.02), Material::unlit([0.0, 0.0, 1.0]), [0.0, 0.0, -0.1]);
    let (scene, camera) = (builder.build(), Camera::look_at([0.0; 3], [0.0, 0.0, -1.0]).unwrap());
    for shading in PATHS {
        let seen = |near, far| {
            let picture = HOST.picture(&scene, &camera, settings(shading, |it| (it.near, it.far) = (near, far)));
            [picture.at(32, 32), picture.at(2, 2)].map(|pixel| pixel.map(f32::round))
        };
        assert_eq!(seen(None, None), [[0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]);
        assert_eq!(seen(Some(0.2), None), [[1.0, 0.0, 0.0]; 2]);
        assert_eq!(seen(None, Some(50.0)), [[0.0, 0.0, 1.0], [0.0; 3]]);
    }
}

#[test]
fn a_scene_far_from_the_origin_looks_the_same() {
    let [near, far] = [[0.0; 3], [1048576.0, -524288.0, 262144.0]].map(|offset| {
        HOST.picture(&yard(offset).build(), &in_yard(offset), settings(Shading::Deferred, |it| it.shadows = false))
    });
    assert!(near.mean() > 0.05 && near.differing(&far, 0.01) <= 4, "{}", near.differing(&far, 0.01));
}

fn sky(radiance: [f32; 3]) -> ludus::embed::Stage {
    let mut builder = SceneBuilder::new();
    builder.set_environment(radiance).unwrap();
    HOST.context.prepare(&builder.build()).unwrap()
}

#[test]
fn every_target_is_exposed_mapped_and_encoded_once() {
    use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm, Rgba8UnormSrgb, Rgba16Float};
    let stage = sky([0.5, 1.5, 0.125]);
    let shown = |format, curve, exposure, has_overlay: bool| {
        let (mut view, target) =
            (HOST.context.view(format, plain(Shading::Forward)).unwrap(), HOST.target(SIDE, 4, format));
        (view.output().curve, view.output().exposure) = (curve, exposure);
        if has_overlay {
            view.overlay().rectangle([0.0, 0.0, 2.0, 2.0], [1.0; 4]);
        }
        HOST.submit(|encoder| view.draw(encoder, &target, Viewport::new(SIDE, 4), &stage, &above())).unwrap();
        HOST.read(&target).at(9, 1)
    };
    for has_overlay in [false, true] {
        // 1/2, 3/4 and 1/5 in sRGB.
        for (format, bytes) in [
            (Rgba8Unorm, [187.5, 224.6, 123.6]),
            (Rgba8UnormSrgb, [187.5, 224.6, 123.6]),
            (Bgra8Unorm, [123.6, 224.6, 187.5]),
        ] {
            let found = shown(format, ToneCurve::Reinhard, 1.0, has_overlay);
            assert!((0..3).all(|k| (255.0 * found[k] - bytes[k]).abs() < 1.0), "{format:?}: {found:?}");
        }
        assert_pixel(shown(Rgba16Float, ToneCurve::Linear, 3.0, has_overlay), [4.0, 12.0, 1.0]);
        assert_pixel(shown(Rgba16Float, ToneCurve::PbrNeutral, 0.0, has_overlay), [0.3423, 0.9387, 0.1187]);
    }
}

#[test]
fn msaa_and_fxaa_bring_an_edge_nearer_to_its_coverage() {
    let mut builder = SceneBuilder::new();
    let wedge = Mesh::new(&[[-2.0, -0.25, 0.0], [2.0, 0.25, 0.0], [0.0, 9.0, 0.0]], &[[0, 1, 2]]);
    add(&mut builder, wedge, Material::unlit([1.0; 3]), [0.0; 3]);
    let stage = HOST.context.prepare(&builder.build()).unwrap();
    let error = |msaa, fxaa| {
        let mut view = HOST.view(settings(Shading::Clustered, |it| it.msaa = msaa));
        view.output().fxaa = fxaa;
        let picture = HOST.draw(&mut view, &stage, &above());
        let off = |[x, y]: [u32; 2]| {
            picture.at(x, y)[0] - (0.5 + 32.0 * (point_of(x, y)[1] - point_of(x, y)[0] / 8.0)).clamp(0.0, 1.0)
        };
        (0..SIDE * SIDE).map(|k| off([k % SIDE, k / SIDE]).powi(2)).sum::<f32>()
    };
    let errors = [(false, Fxaa::Off), (true, Fxaa::Off), (false, Fxaa::Fast), (false, Fxaa::Balanced)]
        .map(|(msaa, fxaa)| error(msaa, fxaa));
    assert!(errors[1] < 0.2 * errors[0] && errors[2] < 0.5 * errors[0] && errors[3] < 0.3 * errors[0], "{errors:?}");
}

#[test]
fn viewports_keep_their_neighbours_and_each_scaling_its_shape() {
    let mut builder = SceneBuilder::new();
    add(&mut builder, square(1.0), Material::unlit([1.0; 3]), [0.0; 3]);
    builder.set_environment([0.0, 0.0, 0.5]).unwrap();
    let (stage, mut view) = (HOST.context.prepare(&builder.build()).unwrap(), HOST.view(plain(Shading::Deferred)));
    for (scaling, white, black) in [
        (Scaling::Fit, 12 * 12, 40 * 24),
        (Scaling::Fill, 32 * 24, 0),
        (Scaling::Stretch, 32 * 12, 0),
        (Scaling::IntegerFit, 100, 64 * 24 - 400),
    ] {
        let (target, red) = (HOST.target(SIDE, SIDE, wgpu::TextureFormat::Rgba16Float), sky([0.25, 0.0, 0.0]));
        // One view, three times in one submission.
        HOST.submit(|encoder| {
            view.draw(encoder, &target, Viewport::new(SIDE, SIDE), &red, &above()).unwrap();
            view.draw(encoder, &target, Viewport::new(0, SIDE), &stage, &above()).unwrap();
            let viewport = Viewport::new(SIDE, 24).at(0, 8).with_virtual_screen([10.0; 2], scaling);
            view.draw(encoder, &target, viewport, &stage, &above()).unwrap();
        });
        let picture = HOST.read(&target);
        let counts = [[1.0; 3], [0.0; 3], [0.25, 0.0, 0.0]].map(|color| picture.count(|pixel| pixel == color));
        assert_eq!(counts, [white, black, 64 * 40], "{scaling:?}");
    }
    let coarse = HOST.draw_in(Viewport::new(SIDE, SIDE).with_render_scale(0.25), &mut view, &stage, &above());
    assert_eq!(coarse.count(|pixel| pixel == [1.0; 3]), 32 * 32);
}

#[test]
fn debug_views_show_their_values_whatever_the_output() {
    let mut builder = SceneBuilder::new();
    add(&mut builder, square(2.0), Material::metallic_roughness([0.2, 0.4, 0.6], 0.25, 0.75), [0.0; 3]);
    add(&mut builder, square(0.1), Material::diffuse([0.5; 3]), [0.0, 0.0, -4.0]);
    for k in 0..8u8 {
        builder.add_light(Light::point([k.into(), 0.0, 1.0], [1.0; 3])).unwrap();
    }
    let stage = HOST.context.prepare(&builder.build()).unwrap();
    let encoded = |linear: f32| 1.055 * linear.powf(1.0 / 2.4) - 0.055;
    for (debug_view, at, expected) in [
        (DebugView::Albedo, (8, 8), [0.2, 0.4, 0.6].map(encoded)),
        (DebugView::Normal, (8, 8), [0.5, 0.5, 1.0]),
        (DebugView::Depth, (8, 8), [1.0; 3]),
        (DebugView::Roughness, (8, 8), [0.75; 3]),
        (DebugView::Metallic, (8, 8), [0.25; 3]),
        (DebugView::Uv, (8, 8), [8.5 / 64.0, 55.5 / 64.0, 0.0]),
        (DebugView::LightCount, (8, 8), [0.13, 0.57, 0.55]),
        (DebugView::Wireframe, (8, 8), [0.0; 3]),
        (DebugView::Wireframe, (8, 55), [0.55, 0.85, 1.0]),
    ] {
        let format = wgpu::TextureFormat::Rgba8Unorm;
        let mut view =
            HOST.context.view(format, settings(Shading::Deferred, |it| it.debug_view = Some(debug_view))).unwrap();
        view.output().exposure = 3.0;
        let target = HOST.target(SIDE, SIDE, format);
        HOST.submit(|encoder| view.draw(encoder, &target, Viewport::new(SIDE, SIDE), &stage, &above())).unwrap();
        let found = HOST.read(&target).at(at.0, at.1);
        assert!((0..3).all(|k| (found[k] - expected[k]).abs() < 0.005), "{debug_view:?}: {found:?}");
    }
}
