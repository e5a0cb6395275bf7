//! Maps, holes, media and mixes, on scenes whose answer has a closed form.

use crate::fixtures::{ABOVE, SQUARE, assert_mean, pbrt};
use ludus::{Import, Light, Material, Mesh, Paint, SceneBuilder, Texture, Transform};
use std::f64::consts::PI;

/// Faces +Z, with the image's right along +X and its top towards +Y.
fn card() -> Mesh {
    let corners = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
    Mesh::new(&corners, &[[0, 1, 2], [0, 2, 3]]).with_uvs(&[[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]])
}

/// The middle of a mesh, seen from above, under a sun from (0.48, 0.64, 0.6) that makes white show its cosine.
fn sunlit(mesh: Mesh, placed: Transform, material: impl FnOnce(&mut SceneBuilder) -> Material) -> Import {
    let mut import = pbrt(ABOVE);
    let mut builder = import.scene.edit();
    let material = material(&mut builder);
    let material = builder.add_material(material).unwrap();
    let mesh = builder.add_mesh(mesh, &[material]).unwrap();
    builder.add_instance(mesh, placed).unwrap();
    builder.add_light(Light::directional([-0.48, -0.64, -0.6], [PI as f32; 3])).unwrap();
    import.scene = builder.build();
    import
}

fn paint(builder: &mut SceneBuilder, width: u32, texels: &[[f32; 4]]) -> Paint {
    builder.add_texture(Texture::from_linear(width, texels.len() as u32 / width, texels.into()).unwrap()).into()
}

#[test]
fn a_normal_map_tilts_towards_the_images_right_and_top_with_any_tangents_and_through_a_mirror() {
    let tilted = |builder: &mut SceneBuilder| {
        // The normal (2, 3, 6) / 7.
        Material::diffuse([1.0; 3])
            .with_normal_map(paint(builder, 1, &[[9.0 / 14.0, 10.0 / 14.0, 13.0 / 14.0, 1.0]]), 1.0)
    };
    let smooth = card().with_normals(&[[0.0, 0.0, 1.0]; 4]);
    let turned = smooth.clone().with_tangents(&[[0.0, 1.0, 0.0, 1.0]; 4]);
    for (mesh, flip_x, [x, y]) in [
        (card(), 1.0, [2.0, 3.0]),
        (smooth.clone(), 1.0, [2.0, 3.0]),
        (card(), -1.0, [-2.0, 3.0]),
        (smooth, -1.0, [-2.0, 3.0]),
        (turned, 1.0, [-3.0, 2.0]),
    ] {
        let import = sunlit(mesh, Transform::IDENTITY.scaled([flip_x, 1.0, 1.0]), tilted);
        assert_mean(&import, (0.48 * x + 0.64 * y + 0.6 * 6.0) / 7.0, 1e-4);
    }
}

#[test]
fn a_bump_map_tilts_away_from_its_rise() {
    // It rises by 1 over the card's 2 units of X, and by 0.5 down the image.
    let ramp = Vec::from_iter((0..16).map(|k| [(k % 4) as f32 / 4.0 + (k / 4) as f32 / 8.0; 4]));
    let import = sunlit(card(), Transform::IDENTITY, |builder| {
        Material::diffuse([1.0; 3]).with_bump_map(paint(builder, 4, &ramp), 1.0)
    });
    assert_mean(&import, (-0.48 * 0.5 + 0.64 * 0.25 + 0.6) / 1.3125f64.sqrt(), 1e-3);
}

#[test]
fn vertex_colours_and_second_coordinates_reach_the_surface() {
    let mesh = card().with_colors(&[[0.5, 0.5, 0.5, 1.0]; 4]).with_second_uvs(&[[0.25, 0.5]; 4]);
    let import = sunlit(mesh, Transform::IDENTITY, |builder| {
        Material::diffuse(paint(builder, 2, &[[0.1; 4], [0.8; 4]]).on_second_uvs().tiled([1.0; 2], [0.5, 0.0]))
    });
    assert_mean(&import, 0.6 * 0.5 * 0.8, 1e-4);
}

#[test]
fn holes_cut_camera_rays_and_shadow_rays_alike() {
    for (alpha, cutoff, passed) in [(0.4, Some(0.5), 1.0), (0.6, Some(0.5), 0.0), (0.25, None, 0.75)] {
        let mut import = sunlit(card(), Transform::IDENTITY, |_| Material::diffuse([1.0; 3]));
        let mut builder = import.scene.edit();
        let holes = paint(&mut builder, 1, &[[0.0, 0.0, 0.0, alpha]]);
        let veil = builder.add_material(Material::diffuse([0.0; 3]).with_alpha(holes, cutoff)).unwrap();
        let veil = builder.add_mesh(card(), &[veil]).unwrap();
        builder.add_instance(veil, Transform::IDENTITY.translated([0.0, 0.0, 0.1])).unwrap();
        (import.scene, import.settings.samples) = (builder.build(), 256);
        assert_mean(&import, 0.6 * passed * passed, 0.015);
    }
}

#[test]
fn an_unlit_surface_shows_its_colour_whatever_the_light() {
    assert_mean(
        &sunlit(card().with_colors(&[[0.5; 4]; 4]), Transform::IDENTITY, |_| Material::unlit([0.8; 3])),
        0.4,
        1e-5,
    );
}

#[test]
fn glass_absorbs_by_beers_law() {
    let mut import = pbrt(&format!(
        r#"{ABOVE} LightSource "infinite"
        MakeNamedMedium "ink" "string type" "homogeneous" "rgb sigma_a" [1 1 1] "rgb sigma_s" [0 0 0] "float scale" 0.25
        MediumInterface "ink" "" Material "dielectric" "float eta" 2 {SQUARE} Translate 0 0 -3 ReverseOrientation {SQUARE}"#
    ));
    (import.settings.samples, import.settings.depth) = (512, 32);
    let (r, trip) = (1.0f64 / 9.0, (-0.75f64).exp());
    assert_mean(&import, r + (1.0 - r).powi(2) * trip / (1.0 - r * trip), 3e-3);
}

#[test]
fn a_mix_takes_its_second_material_by_its_amount() {
    let mut import = pbrt(&format!(
        r#"{ABOVE} LightSource "infinite"
        Material "mix" "string materials" ["dark" "pair"] "float amount" 0.25 {SQUARE}
        MakeNamedMaterial "pair" "string type" "mix" "string materials" ["dark" "light"] "float amount" 0.8
        MakeNamedMaterial "dark" "string type" "diffuse" "rgb reflectance" [0.1 0.1 0.1]
        MakeNamedMaterial "light" "string type" "diffusetransmission" "float scale" 2"#
    ));
    import.settings.samples = 256;
    assert_mean(&import, 0.8 * 0.1 + 0.2 * 1.0, 5e-3);
}

#[test]
fn a_light_with_holes_gives_its_share_and_one_with_no_alpha_shines_unseen() {
    let square = 4.0 / PI * 0.5f64.sqrt() * 0.5f64.sqrt().atan();
    for (alpha, share) in [(0.3, 0.3), (0.0, 1.0)] {
        let lamp = format!(r#"AreaLightSource "diffuse" Translate 0 0 6 Scale 6 6 -6 {SQUARE} "float alpha" {alpha}"#);
        let mut import = pbrt(&format!("{ABOVE} {SQUARE} {lamp}"));
        (import.settings.depth, import.settings.samples) = (1, 256);
        assert_mean(&import, 0.5 * square * share, 0.01);
    }
}
