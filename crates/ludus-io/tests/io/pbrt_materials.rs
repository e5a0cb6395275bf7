use crate::{assert_purple, load, png};
use glam::{Vec2, Vec3};
use ludus_io::Import;
use ludus_scene::{Bump, Material, Paint, Surface};

/// `a.png` is black then white. `b.png` has the alphas 0.2 and 1.
fn world(text: &str) -> Import {
    let (a, b) = (png(&[[0, 0, 0, 255], [255; 4]]), png(&[[255, 255, 255, 51], [0, 0, 0, 255]]));
    load(&[("a.pbrt", format!("WorldBegin\n{text}").as_bytes()), ("a.png", &a), ("b.png", &b), ("cut.png", &a[..20])])
        .unwrap()
}

fn last_material(import: &Import) -> &Material {
    import.scene.materials.values().last().unwrap()
}

/// The texture `t` at both ends of U.
fn ends(textures: &str) -> [Vec3; 2] {
    let import = world(&format!(
        r#"Texture "a" "spectrum" "imagemap" "string filename" "a.png" Texture "b" "float" "imagemap" "string filename" "b.png" "string encoding" "linear"
        {textures} Material "diffuse" "texture reflectance" "t""#
    ));
    assert!(import.notes.iter().all(|note| !note.is_loss));
    let Surface::Diffuse { reflectance: Paint { factor, map: Some(map) } } = last_material(&import).surface else {
        panic!()
    };
    let texture = &import.scene.textures[map.texture];
    [0.25, 0.75]
        .map(|u| factor * map.sample(texture, map.image_from_uv.transform_point2(Vec2::new(u, 0.25))).truncate())
}

#[test]
fn textures_combine_as_in_pbrt() {
    let (grey, t) = (Vec3::splat, r#"Texture "t" "spectrum""#);
    for (texture, expected) in [
        (r#""scale" "texture tex" "a" "float scale" 0.5"#, [grey(0.0), grey(0.5)]),
        (r#""imagemap" "string filename" "a.png" "float scale" 0.75 "bool invert" true"#, [grey(1.0), grey(0.25)]),
        (r#""mix" "rgb tex1" [1 0 0] "rgb tex2" [0 0 1] "texture amount" "b""#, [Vec3::new(0.8, 0.0, 0.2), Vec3::Z]),
        (r#""mix" "texture tex1" "a" "rgb tex2" [0.5 0.5 0.5] "texture amount" "b""#, [grey(0.1), grey(0.5)]),
        // pbrt decodes a PNG's alpha as it does the colours.
        (
            r#""scale" "texture scale" "c" Texture "c" "float" "imagemap" "string filename" "b.png""#,
            [grey(0.0331), grey(1.0)],
        ),
        (r#""checkerboard" "float uscale" 2 "rgb tex2" [0 1 0]"#, [grey(1.0), Vec3::Y]),
        (
            r#""checkerboard" "float uscale" 2 "float vdelta" 1 "texture tex1" "a" "rgb tex2" [0 1 0]"#,
            [Vec3::Y, grey(1.0)],
        ),
    ] {
        let found = ends(&format!("{t} {texture}"));
        assert!((0..2).all(|end| found[end].abs_diff_eq(expected[end], 2e-3)), "{texture}: {found:?}");
    }
}

#[test]
fn coats_bump_and_mixes_keep_their_parameters() {
    let import = world(
        r#"Texture "h" "float" "imagemap" "string filename" "a.png" "float scale" 0.02
        Material "coatedconductor" "float interface.eta" 1.3 "float interface.uroughness" 0.2 "float thickness" 0.5
          "float conductor.roughness" 0.1 "texture displacement" "h""#,
    );
    let (material, coat) = (last_material(&import), last_material(&import).coat.unwrap());
    assert_eq!((coat.eta, coat.thickness, coat.roughness.widths.map(|width| width.factor)), (1.3, 0.5, [0.2, 0.0]));
    assert!(material.roughness().is_some_and(|roughness| roughness.is_squared && roughness.widths[1].factor == 0.1));
    assert!(matches!(material.bump, Some(Bump::Heights { scale: 0.02, .. })) && import.notes.is_empty());

    let parts = r#"MakeNamedMaterial "d" "string type" "diffuse" MakeNamedMaterial "c" "string type" "conductor" "float roughness" 0.1"#;
    let mixed = world(&format!(r#"{parts} Material "mix" "string materials" ["c" "d"] "float amount" 0.25"#));
    assert!(
        matches!(last_material(&mixed).surface, Surface::DiffuseConductorMix { weight, .. } if weight.factor == 0.75)
    );
    let cycle = br#"WorldBegin MakeNamedMaterial "m" "string type" "mix" "string materials" ["m" "m"]"#;
    assert!(load(&[("a.pbrt", cycle)]).unwrap_err().message().contains("itself"));
}

#[test]
fn whatever_is_missing_or_broken_shows_purple_and_is_named() {
    let image = |file: &str| format!(r#"Texture "t" "float" "imagemap" "string filename" "{file}""#);
    assert_purple(
        &world(&format!(r#"{} Material "dielectric" "texture roughness" "t""#, image("gone.png"))),
        "gone.png",
    );
    assert_purple(&world(&format!(r#"{} Shape "sphere" "texture alpha" "t""#, image("cut.png"))), "cut.png");
    assert_purple(&world(r#"Material "diffuse" "string normalmap" "gone.png""#), "gone.png");
    assert_purple(&world(r#"Material "difuse""#), "difuse");
    assert_purple(&world(r#"NamedMaterial "gone" Shape "sphere""#), "gone");
}

#[test]
fn a_tga_is_srgb_with_no_alpha_whatever_the_scene_says() {
    let mut tga = std::io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_raw(1, 1, vec![128, 128, 128, 0]).unwrap();
    image.write_to(&mut tga, image::ImageFormat::Tga).unwrap();
    let text = br#"WorldBegin Texture "t" "float" "imagemap" "string filename" "a.tga" "string encoding" "linear"
        Material "conductor" "texture roughness" "t""#;
    let import = load(&[("a.pbrt", text), ("a.tga", tga.get_ref())]).unwrap();
    assert!((import.scene.textures.values().next().unwrap().texel(0, 0).x - 0.21586).abs() < 1e-5);
    assert!(matches!(&import.notes[..], [only] if !only.is_loss && only.message.contains("sRGB")));
}

#[test]
fn a_bake_over_the_unit_square_is_a_loss_only_where_it_shows() {
    let is_loss = |scale: f32, reach: f32| {
        let import = world(&format!(
            r#"Texture "a" "spectrum" "imagemap" "string filename" "a.png" "float uscale" {scale}
            Texture "b" "float" "imagemap" "string filename" "b.png" Texture "t" "spectrum" "scale" "texture tex" "a" "texture scale" "b"
            Material "diffuse" "texture reflectance" "t" {} "point2 uv" [0 0 {reach} 0 0 1]"#,
            crate::pbrt::TRIANGLE
        ));
        import.notes.iter().any(|note| note.is_loss)
    };
    assert_eq!([is_loss(2.0, 3.0), is_loss(1.5, 1.0), is_loss(1.5, 3.0)], [false, false, true]);
}
