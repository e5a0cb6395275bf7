use super::host::*;
use ludus::embed::{Budgets, Context, ToneCurve, wgpu};
use ludus::{Light, Material, Mesh, SceneBuilder, Shading, Texture, Transform};

/// A floor, and a card that lies above what the camera sees.
fn card_under(light: Option<Light>) -> (SceneBuilder, ludus::InstanceId) {
    let mut builder = SceneBuilder::new();
    add(&mut builder, square(4.0), Material::diffuse([1.0; 3]), [0.0; 3]);
    let card = add(&mut builder, square(0.5), Material::diffuse([1.0; 3]), [0.0, 0.0, 6.0]);
    match light {
        Some(light) => _ = builder.add_light(light).unwrap(),
        None => {
            let facing_down = Mesh::quad([-0.01, -0.01, 0.0], [0.0, 0.02, 0.0], [0.02, 0.0, 0.0]);
            add(&mut builder, facing_down, Material::diffuse([0.0; 3]).with_emission([1e5; 3]), [0.0, 0.0, 12.0]);
        }
    }
    (builder, card)
}

#[test]
fn each_kind_of_light_casts_a_shadow_of_the_right_size_and_no_other() {
    let spot = |degrees| Some(Light::spot([0.0, 0.0, 12.0], [0.0, 0.0, -1.0], [degrees; 2], [40.0; 3]));
    let point = Some(Light::point([0.0, 0.0, 12.0], [40.0; 3]));
    for (light, side) in [
        (Some(Light::directional([0.0, 0.0, -1.0], [1.0; 3])), 16.0),
        (point, 32.0),
        (spot(10.0), 32.0),
        (spot(80.0), 32.0),
        (None, 32.0),
    ] {
        let scene = card_under(light.clone()).0.build();
        for shading in PATHS {
            let [with, without] = [true, false].map(|shadows| {
                HOST.picture(
                    &scene,
                    &above(),
                    settings(shading, |it| (it.shadows, it.shadow_atlas_side) = (shadows, 4096)),
                )
            });
            let found = (1.0 - with.mean() / without.mean()).sqrt() * 64.0;
            assert!((found - side).abs() < 1.5 && with.at(32, 32) == [0.0; 3], "{light:?}: {found}");
            assert!(with.differing(&without, 0.0) as f32 <= (side + 6.0).powi(2), "{light:?}");
        }
    }
}

#[test]
fn a_cached_shadow_is_redrawn_when_it_must_be_and_only_then() {
    let (mut builder, card) = card_under(Some(Light::point([0.0, 0.0, 12.0], [40.0; 3])));
    let aside = add(&mut builder, square(0.5), Material::diffuse([1.0; 3]), [5.0, 0.0, 11.5]);
    let clear = builder.add_texture(Texture::from_srgb(1, 1, vec![[0; 4]]).unwrap());
    let (mut scene, mut view) = (builder.build(), HOST.view(plain(Shading::Deferred)));
    let (light, card_material) = (scene.lights().next().unwrap().0, scene.materials().nth(1).unwrap().0);
    let mut stage = HOST.context.prepare(&scene).unwrap();
    let mut faces_after = |edit: &dyn Fn(&mut SceneBuilder) -> ludus::Result<()>| {
        let mut builder = scene.edit();
        edit(&mut builder).unwrap();
        scene = builder.build();
        stage = stage.update(&scene).unwrap();
        assert!(HOST.draw(&mut view, &stage, &above()) == HOST.picture(&scene, &above(), plain(Shading::Deferred)));
        view.report().shadow_faces_drawn
    };
    let to = |place| Transform::IDENTITY.translated(place);
    assert_eq!(faces_after(&|_| Ok(())), 6);
    assert_eq!(faces_after(&|_| Ok(())), 0);
    assert_eq!(faces_after(&|it| it.set_light(light, Light::point([0.0, 0.0, 12.0], [9.0, 20.0, 3.0]))), 0);
    assert_eq!(faces_after(&|it| it.set_material(card_material, Material::diffuse([0.1; 3]))), 0);
    assert_eq!(faces_after(&|it| it.set_transform(card, to([0.2, 0.1, 6.0]))), 1);
    assert_eq!(faces_after(&|it| it.set_transform(aside, to([-0.3, 0.0, 7.0]))), 2);
    assert_eq!(faces_after(&|it| it.set_mesh(ludus::MeshId(1), square(0.25))), 1);
    assert_eq!(faces_after(&|it| it.remove_instance(aside)), 1);
    assert_eq!(faces_after(&|it| it.set_light(light, Light::point([0.5, 0.0, 12.0], [40.0; 3]))), 6);
    assert_eq!(
        faces_after(&|it| it.set_material(card_material, Material::diffuse([0.1; 3]).with_alpha(clear, Some(0.5)))),
        6
    );
    assert!(HOST.draw(&mut view, &stage, &above()).count(|pixel| pixel == [0.0; 3]) == 0);
}

#[test]
fn faces_over_the_budget_wait_and_are_counted() {
    let mut budgets = Budgets::default();
    budgets.shadow_triangles = 1;
    let context = Context::with_budgets(&HOST.device, &HOST.queue, budgets).unwrap();
    let (mut builder, _) = card_under(Some(Light::point([0.0, 0.0, 12.0], [40.0; 3])));
    builder.add_light(Light::point([0.3, 0.0, 11.0], [40.0; 3])).unwrap();
    let scene = builder.build();
    let (stage, mut view) = (
        context.prepare(&scene).unwrap(),
        context.view(wgpu::TextureFormat::Rgba16Float, plain(Shading::Forward)).unwrap(),
    );
    view.output().curve = ToneCurve::Linear;
    let first = HOST.draw(&mut view, &stage, &above());
    assert!(view.report().shadow_faces_pending > 0);
    let last = (0..4).map(|_| HOST.draw(&mut view, &stage, &above())).last().unwrap();
    assert!(view.report().shadow_faces_pending == 0 && first.mean() > last.mean());
    assert!(last == HOST.picture(&scene, &above(), plain(Shading::Forward)));
}
