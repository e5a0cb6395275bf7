//! Versions, budgets, refusals, and the embedded tracer.

use super::host::*;
use crate::fixtures::RENDERERS;
use ludus::embed::{Budgets, Context, ToneCurve, Viewport, wgpu};
use ludus::{Camera, ErrorCode, Light, Material, Mesh, MeshId, SceneBuilder, Shading, Texture, Transform};

#[test]
fn a_replacement_uploads_only_what_changed_and_the_old_stage_still_draws() {
    let (scene, context) = (yard([0.0; 3]).build(), Context::new(&HOST.device, &HOST.queue).unwrap());
    let mut view = context.view(wgpu::TextureFormat::Rgba16Float, plain(Shading::Forward)).unwrap();
    let (old, camera) = (context.prepare(&scene).unwrap(), in_yard([0.0; 3]));
    let (before, pipelines) = (HOST.draw(&mut view, &old, &camera), context.pipeline_count());

    let start = context.memory();
    let _again = context.prepare(&yard([0.0; 3]).build()).unwrap();
    assert_eq!((context.memory().geometry, context.memory().textures), (start.geometry, start.textures));

    let (mut builder, start) = (scene.edit(), context.memory().uploaded);
    builder
        .set_transform(scene.instances().nth(1).unwrap().0, Transform::IDENTITY.translated([0.0, 0.0, 2.0]))
        .unwrap();
    builder.set_vertices(MeshId(3), &[[0.0; 3], [2.0, 0.0, 0.0], [2.0, 2.0, 0.5], [0.0, 2.0, 0.0]], &[]).unwrap();
    let edited = builder.build();
    let new = std::thread::scope(|scope| {
        let preparing = scope.spawn(|| old.update(&edited).unwrap());
        assert!(HOST.draw(&mut view, &old, &camera) == before);
        preparing.join().unwrap()
    });
    // Four vertices, and the stage's own uniform.
    assert_eq!(context.memory().uploaded - start, 4 * 28 + 240);
    let after = HOST.draw(&mut view, &new, &camera);
    assert!(after.differing(&before, 0.1) > 50 && HOST.draw(&mut view, &old, &camera) == before);
    assert_eq!(context.pipeline_count(), pipelines);
    drop((old, new, _again, view));
    let left = context.memory();
    assert_eq!([left.geometry, left.textures, left.lighting, left.shadows, left.views], [0; 5]);
}

#[test]
fn bad_input_is_refused_with_its_id_and_its_amounts() {
    let message = |result: ludus::Result<()>| result.unwrap_err().message().to_owned();
    let mut builder = SceneBuilder::new();
    let id = add(&mut builder, square(1.0), Material::unlit([1.0; 3]), [0.0; 3]);
    let material = builder.add_material(Material::diffuse([0.5; 3])).unwrap();
    assert!(
        message(builder.add_mesh(Mesh::new(&[[0.0; 3]], &[[0, 1, 2]]), &[material]).map(drop)).starts_with("mesh 1: ")
    );
    assert!(message(builder.set_vertices(MeshId(0), &[[f32::NAN; 3]; 4], &[])).starts_with("mesh 0: "));
    assert!(message(builder.add_light(Light::point([0.0; 3], [-1.0; 3])).map(drop)).starts_with("light 0: "));
    assert!(message(builder.set_transform(id, Transform::IDENTITY.scaled([0.0; 3]))).starts_with("instance 0: "));

    let mut budgets = Budgets::default();
    (budgets.geometry_bytes, budgets.texture_bytes, budgets.lights, budgets.view_bytes) = (1000, 5000, 0, 1 << 16);
    let context = Context::with_budgets(&HOST.device, &HOST.queue, budgets).unwrap();
    let stage = context.prepare(&builder.build()).unwrap();
    let refused = |edit: &dyn Fn(&mut SceneBuilder)| {
        let (mut builder, before) = (stage.scene().edit(), context.memory());
        edit(&mut builder);
        let error = stage.update(&builder.build()).unwrap_err();
        assert_eq!(
            (error.code(), context.memory().geometry, context.memory().textures),
            (ErrorCode::Capacity, before.geometry, before.textures)
        );
        error.message().to_owned()
    };
    let textured = |width: u32| {
        move |it: &mut SceneBuilder| {
            let texture = it.add_texture(Texture::from_srgb(width, 1, vec![[9; 4]; width as usize]).unwrap());
            it.set_material(material, Material::diffuse(texture)).unwrap();
        }
    };
    let many = Mesh::new(&[[0.0; 3]; 100], &[]);
    assert_eq!(
        refused(&|it| _ = it.add_mesh(many.clone(), &[material])),
        "mesh 1: this needs at least 3032 of the budget `geometry_bytes`, which allows 1000; the scene's meshes take up to 5432"
    );
    assert!(refused(&textured(1024)).starts_with("material 1: texture 0: this needs "));
    assert!(refused(&textured(9000)).ends_with("texture 0: the image is 9000 x 1, and this device allows 8192 a side"));
    assert!(
        refused(&|it| _ = it.add_light(Light::point([0.0; 3], [1.0; 3])))
            .contains("needs at least 1 of the budget `lights`, which allows 0")
    );
    budgets.shadow_bytes = 0;
    assert!(message(Context::with_budgets(&HOST.device, &HOST.queue, budgets).map(drop)).contains("`shadow_bytes`"));

    let format = wgpu::TextureFormat::Rgba16Float;
    let (mut view, target) = (context.view(format, plain(Shading::Forward)).unwrap(), HOST.target(256, 256, format));
    let (good, foreign) = (Viewport::new(SIDE, SIDE), HOST.context.prepare(&stage.scene()).unwrap());
    HOST.submit(|encoder| view.draw(encoder, &target, good, &stage, &above())).unwrap();
    let before = HOST.read(&target);
    assert!(view.set_settings(settings(Shading::Deferred, |it| it.msaa = true)).is_err());
    HOST.submit(|encoder| {
        for (viewport, stage, camera) in [
            (Viewport::new(256, 256), &stage, above()),
            (good.at(200, 0), &stage, above()),
            (good.with_render_scale(0.0), &stage, above()),
            (good, &foreign, above()),
            (good, &stage, above().with_vertical_fov(f32::NAN)),
        ] {
            assert!(view.draw(encoder, &target, viewport, stage, &camera).is_err());
        }
        assert!(
            view.draw(encoder, &HOST.target(SIDE, SIDE, wgpu::TextureFormat::Rgba8Unorm), good, &stage, &above())
                .is_err()
        );
    });
    assert!(HOST.read(&target) == before && before.mean() > 0.0);
    HOST.submit(|encoder| view.draw(encoder, &target, good, &stage, &above())).unwrap();
    assert!(HOST.read(&target) == before);
}

#[test]
fn the_embedded_tracer_converges_to_the_offline_image_and_restarts_with_the_camera() {
    let mut import = ludus::load("builtin:cornell-box").unwrap();
    (import.settings.width, import.settings.height, import.settings.samples) = (SIDE, 32, 6);
    let (stage, format) =
        (HOST.context.prepare_traced(&import.scene, &import.settings).unwrap(), wgpu::TextureFormat::Rgba16Float);
    let (mut view, target) = (HOST.context.traced_view(format).unwrap(), HOST.target(SIDE, 32, format));
    view.output().curve = ToneCurve::Linear;
    view.set_paths_per_frame(2 * SIDE * 32);
    for eye in [[0.0, 1.0, 3.9], [0.5, 1.5, 3.0]] {
        let camera = Camera::look_at(eye, [0.0, 1.0, 0.0]).unwrap();
        let mut frame =
            || HOST.submit(|encoder| view.draw(encoder, &target, Viewport::new(SIDE, 32), &stage, &camera)).unwrap();
        assert_eq!(frame().samples, 0);
        assert!(HOST.read(&target).mean() > 0.05);
        let mut counts = Vec::from_iter((0..20).map(|_| frame().samples).filter(|&samples| samples > 0));
        counts.dedup();
        assert_eq!(counts, [2, 4, 6]);
        import.settings.camera = Some(camera);
        let offline = RENDERERS[1].render(&import.scene, &import.settings).unwrap();
        assert!(HOST.read(&target).differing(&Picture { width: SIDE, pixels: offline.pixels().into() }, 0.002) < 8);
    }
}

#[test]
fn a_traced_view_follows_the_guide_of_its_latest_camera() {
    let mut import = ludus::load("builtin:cornell-box").unwrap();
    (import.settings.width, import.settings.height, import.settings.samples) = (SIDE, 32, 4);
    import.settings.guiding = ludus::Guiding::On;
    let (stage, format) =
        (HOST.context.prepare_traced(&import.scene, &import.settings).unwrap(), wgpu::TextureFormat::Rgba16Float);
    let (mut view, target) = (HOST.context.traced_view(format).unwrap(), HOST.target(SIDE, 32, format));
    view.output().curve = ToneCurve::Linear;
    let mut frame = |camera: &Camera| {
        std::thread::sleep(std::time::Duration::from_millis(2));
        HOST.submit(|encoder| view.draw(encoder, &target, Viewport::new(SIDE, 32), &stage, camera)).unwrap()
    };
    let [first, last] = [[0.5, 1.5, 3.0], [0.0, 1.0, 3.9]].map(|eye| Camera::look_at(eye, [0.0, 1.0, 0.0]).unwrap());
    frame(&first);
    while !frame(&last).is_done() {}
    import.settings.camera = Some(last);
    let [guided, plain] = [ludus::Guiding::On, ludus::Guiding::Off].map(|guiding| {
        import.settings.guiding = guiding;
        let offline = RENDERERS[0].render(&import.scene, &import.settings).unwrap();
        HOST.read(&target).differing(&Picture { width: SIDE, pixels: offline.pixels().into() }, 0.002)
    });
    assert!(2 * guided < plain, "{guided} {plain}");
}

#[test]
fn a_traced_view_denoises_on_its_device_as_a_file_is_denoised() {
    let mut import = ludus::load("builtin:cornell-box").unwrap();
    let camera = Camera::look_at([0.0, 1.2, 1.5], [0.0, 0.3, 0.0]).unwrap();
    (import.settings.width, import.settings.height, import.settings.samples) = (SIDE, 32, 3);
    import.settings.camera = Some(camera.clone());
    let (stage, format) =
        (HOST.context.prepare_traced(&import.scene, &import.settings).unwrap(), wgpu::TextureFormat::Rgba16Float);
    let (mut view, target) = (HOST.context.traced_view(format).unwrap(), HOST.target(SIDE, 32, format));
    view.output().curve = ToneCurve::Linear;
    let mut render = RENDERERS[0].start(&import.scene, &import.settings).unwrap();
    let raw = render.finish().unwrap();
    let denoised = ludus::Denoiser::new().unwrap().denoise(&render, Default::default()).unwrap();
    for (quality, expected) in [(Some(Default::default()), denoised), (None, raw)] {
        view.set_denoising(quality).unwrap();
        while !HOST
            .submit(|encoder| view.draw(encoder, &target, Viewport::new(SIDE, 32), &stage, &camera))
            .unwrap()
            .is_done()
        {}
        assert!(HOST.read(&target).differing(&Picture { width: SIDE, pixels: expected.pixels().into() }, 0.02) < 40);
    }
}
