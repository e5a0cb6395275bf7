//! The template `light-transformer`, and the preparers that it plugs in by.

use super::*;
use crate::graphs::project::{read, try_draw};
use glam::DVec3;
use ludus::embed::{Preparation, Viewport, wgpu};
use ludus::{Aov, Component, Error, ErrorCode, Light};
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

const NAME: &str = "light-transformer";

/// The relative MSE of the template, of the best constant irradiance, and of direct light alone.
fn errors(scene: &str, side: u32, samples: u32, choices: &[&str]) -> [f64; 3] {
    let mut import = ludus::load(scene).unwrap();
    let settings = &mut import.settings;
    (settings.width, settings.height, settings.samples, settings.depth, settings.filter) =
        (side, side, samples, 8, Filter::Center);
    let mut traced = RENDERERS[0].start(&import.scene, settings).unwrap();
    let wide = |image: Image| Vec::from_iter(image.pixels().iter().map(|it| DVec3::from(it.map(f64::from))));
    let (exact, albedo) = (wide(traced.finish().unwrap()), wide(traced.aovs(&[Aov::Albedo]).unwrap().remove(0)));
    let [emitted, direct] = [Component::Emission, Component::Direct].map(|it| wide(traced.component(it).unwrap()));
    settings.samples = 1;
    let predicted = wide(render(&import, template(NAME, choices)).unwrap());

    let weighted = |term: &dyn Fn(usize) -> DVec3| {
        (0..exact.len()).map(|it| term(it) / (exact[it] * exact[it] + 0.01)).sum::<DVec3>()
    };
    let error = |image: &dyn Fn(usize) -> DVec3| {
        weighted(&|it| (image(it) - exact[it]).powf(2.0)).element_sum() / (3 * exact.len()) as f64
    };
    let best = weighted(&|it| albedo[it] * (exact[it] - emitted[it])) / weighted(&|it| albedo[it] * albedo[it]);
    [error(&|it| predicted[it]), error(&|it| emitted[it] + albedo[it] * best), error(&|it| emitted[it] + direct[it])]
}

#[test]
fn the_light_transformer_halves_the_error_of_any_constant_irradiance() {
    for scene in ["builtin:room-1", "builtin:cornell-box"] {
        let [own, constant, direct] = errors(scene, 32, 256, &["LT_QUERY_SPACING=1"]);
        assert!(own < 0.5 * constant && own < direct, "{scene}: {own} {constant} {direct}");
    }
}

#[test]
#[ignore = "long: cargo xtask full"]
fn the_light_transformer_does_so_in_each_of_many_rooms_that_it_has_not_seen() {
    let rooms = (1..=24).map(|number| format!("builtin:room-{number}")).chain(["builtin:cornell-box".into()]);
    let real = std::env::var("LUDUS_SCENES").map(|folder| folder + "/pbrt/cornell-box/scene-v4.pbrt");
    let shares = Vec::from_iter(rooms.chain(real).map(|scene| {
        let [own, constant, direct] = errors(&scene, 48, 512, &["LT_QUERY_SPACING=1"]);
        println!("{scene}: relative MSE {own:.4}, with a constant {constant:.4}, with direct light {direct:.4}");
        own / constant
    }));
    assert!(shares.iter().all(|&it| it <= 0.5), "{shares:?}");
}

#[cfg(feature = "internal")]
#[test]
#[ignore = "long: cargo xtask full"]
fn the_light_transformers_pixels_are_those_of_the_cooperative_decoder() {
    use ludus_neural::decoder::Decoder;
    use ludus_neural::model::Model;
    let mut import = built_in("room-1", 17, 1);
    (import.settings.filter, import.settings.height) = (Filter::Center, 14);
    let mut traced = RENDERERS[0].start(&import.scene, &import.settings).unwrap();
    traced.finish().unwrap();
    let aovs = traced.aovs(&[Aov::Position, Aov::ShadingNormal, Aov::Albedo, Aov::Light(Component::Emission)]).unwrap();
    let queries =
        Vec::from_iter((0..17 * 14).map(|pixel| [0, 1, 2].map(|it| glam::Vec3::from(aovs[it].pixels()[pixel]))));
    let (gpu, rays) = (
        ludus_gpu::Gpu::borrowed(&HOST.device, &HOST.queue),
        ludus_accel::RayScene::new(ludus::internal::contents(&import.scene)),
    );
    let packet = ludus_neural::embed(&gpu, &Model::bundled().unwrap(), &rays.unwrap()).unwrap();
    let (answers, mut encoder) = (
        Decoder::new(&gpu).unwrap().decode(&packet, &queries).unwrap(),
        gpu.device.create_command_encoder(&Default::default()),
    );
    let copy = ludus_gpu::Readback::start(&gpu, &mut encoder, &answers);
    gpu.queue.submit([encoder.finish()]);
    gpu.wait_until(|| copy.is_ready()).unwrap();
    let irradiance: Vec<glam::Vec4> = copy.read(bytemuck::pod_collect_to_vec).unwrap();
    for spacing in [1, 4] {
        let image = render(&import, template(NAME, &[&format!("LT_QUERY_SPACING={spacing}")])).unwrap();
        for pixel in
            (0..17 * 14).filter(|it| it % 17 % spacing == 0 && it / 17 % spacing == 0 && queries[*it][2].x > 0.0)
        {
            let reflected = queries[pixel][2] * irradiance[pixel].truncate() / std::f32::consts::PI;
            let expected = reflected + glam::Vec3::from(aovs[3].pixels()[pixel]);
            assert!(
                expected.abs_diff_eq(image.pixels()[pixel].into(), 1e-3 * expected.max_element().max(1.0)),
                "{pixel}: {expected} {:?}",
                image.pixels()[pixel]
            );
        }
    }
}

#[test]
fn the_light_transformer_refuses_what_it_does_not_know_and_the_image_stays() {
    let import = built_in("cornell-box", 8, 1);
    let settings = with(&import.settings, template(NAME, &[]));
    let mut render = RENDERERS[1].start(&import.scene, &settings).unwrap();
    let image = render.finish().unwrap();
    type Edit = fn(&mut SceneBuilder);
    let edits: [(Edit, &str); 4] = [
        (|it| _ = add(it, square(0.1), Material::dielectric(1.5), [0.0; 3]), "only diffuse"),
        (|it| _ = it.add_light(Light::point([0.0; 3], [1.0; 3])), "only emitting"),
        (|it| it.set_environment([1.0; 3]).unwrap(), "no environment"),
        (|it| _ = add(it, square(7.0), Material::diffuse([0.5; 3]), [0.0; 3]), "7 units across"),
    ];
    for (edit, cause) in edits {
        let mut builder = import.scene.edit();
        edit(&mut builder);
        let error = render.update(&builder.build(), &settings).unwrap_err();
        assert!(error.code() == ErrorCode::Unsupported && error.message().contains(cause), "{error}");
        assert_eq!(render.image().unwrap().pixels(), image.pixels());
    }
}

#[test]
#[ignore = "long: cargo xtask full"]
fn the_light_transformer_reads_a_model_beside_its_graph_and_beside_its_package() {
    let (import, project) = (built_in("cornell-box", 8, 1), Project::of_template(NAME));
    let (own, folder) =
        (std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../ludus-neural/model"), project.path().join("own"));
    std::fs::create_dir(&folder).unwrap();
    for file in ["encoder.llte", "decoder.lltd"] {
        std::fs::copy(own.join(file), folder.join(file)).unwrap();
    }
    project.write("own/model.json", &format!("\u{feff}{}", std::fs::read_to_string(own.join("model.json")).unwrap()));
    project.edit("library.lurender.json", "\"preparer\":", "\"preparer_file\": \"own/model.json\", \"preparer\":");
    let (bundled, cooked) = (render(&import, template(NAME, &[])).unwrap(), project.path().join("cooked.lurgrt"));
    std::fs::write(&cooked, project.open().unwrap().to_bytes()).unwrap();
    for graph in [project.open(), Graph::open(&cooked, &GraphOptions::default())] {
        assert_eq!(render(&import, GraphRender::new(graph.unwrap())).unwrap().pixels(), bundled.pixels());
    }
    std::fs::remove_file(folder.join("decoder.lltd")).unwrap();
    assert!(render(&import, project.request()).unwrap_err().message().contains("own/decoder.lltd"));
}

#[test]
fn a_preparer_runs_for_each_new_scene_and_its_failure_keeps_the_picture() {
    let project = Project::bare();
    project.add(json!({"id": "counts", "kind": "Buffer", "bytes": 16, "preparer": "count"}));
    project.ray_pass("trace", &["counts"], &["color"], "return vec3f(counts[0].xyz);");
    project.wire("counts.buffer>trace.counts color.texture>trace.color trace.color>output.texture");
    let error = render(&card_import(4, 1), project.request()).unwrap_err();
    assert!(error.to_string().contains("\"count\"") && error.to_string().contains(NAME), "{error}");

    let calls = Arc::new(AtomicU32::new(0));
    let count = move |asked: &Preparation| {
        let instances = asked.scene().info().instances as u32;
        if instances == 3 {
            return Err(Error::new(ErrorCode::Unsupported, "three is a crowd", "remove one"));
        }
        let words = [instances, calls.fetch_add(1, Relaxed) + 1, 0, 0].repeat(if instances == 4 { 2 } else { 1 });
        let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
        let buffer = asked.device().create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 4 * words.len() as u64,
            usage,
            mapped_at_creation: false,
        });
        asked.queue().write_buffer(&buffer, 0, bytemuck::cast_slice(&words));
        Ok(buffer)
    };
    let mut view = crate::graphs::project::view(&project.open().unwrap().with_preparer("count", count), |_| ());
    let stages = [1, 2, 3, 4].map(|count| {
        let mut builder = SceneBuilder::new();
        (0..count).for_each(|_| _ = add(&mut builder, square(1.0), Material::diffuse([0.5; 3]), [0.0; 3]));
        HOST.context.prepare(&builder.build()).unwrap()
    });
    let mut seen = |stage: usize, height: f32| {
        read(&mut view, "color", &stages[stage], &above().with_orthographic_height(height)).floats()[0]
    };
    assert_eq!(
        [seen(0, 1.0), seen(0, 2.0), seen(1, 2.0)].map(|it| [it[0], it[1]]),
        [[1.0, 1.0], [1.0, 1.0], [2.0, 2.0]]
    );
    for (stage, cause) in [(2, "a crowd"), (3, "32 bytes")] {
        let error = try_draw(&mut view, Viewport::new(8, 8), &stages[stage], &[above()]).err().unwrap();
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(read(&mut view, "color", &stages[1], &above()).floats()[0][..2], [2.0, 2.0]);
}
