use crate::fixtures::{ABOVE, RENDERERS, SQUARE, assert_mean, pbrt};
use ludus::{Camera, Environment, Import, Texture};

fn under(mut import: Import, width: u32, values: impl Iterator<Item = f32>, degrees: f32) -> Import {
    let texels = Vec::from_iter(values.map(|value| [value; 4]));
    let texture = Texture::from_linear(width, texels.len() as u32 / width, texels).unwrap();
    let mut builder = import.scene.edit();
    builder.set_environment(Environment::from_texture(texture).rotated(degrees)).unwrap();
    import.scene = builder.build();
    import
}

#[test]
fn the_longitude_runs_from_x_to_z_and_turns_counter_clockwise() {
    for (target, degrees, expected) in
        [([1.0, 1.0, 1.0], 0.0, 1.0), ([-1.0, -1.0, 1.0], 0.0, 6.0), ([1.0, 1.0, -1.0], 90.0, 1.0)]
    {
        let mut import = under(pbrt("WorldBegin"), 4, (1..=8).map(|value| value as f32), degrees);
        import.settings.camera = Some(Camera::look_at([0.0; 3], target).unwrap().with_vertical_fov(5.0));
        assert_mean(&import, expected, 1e-6);
    }
}

#[test]
fn a_bright_cap_gives_its_irradiance_in_both_layouts() {
    // A cap of 45 degrees about +Y, on a floor that faces it.
    let floor =
        format!(r#"LookAt 0 5 0 0 0 0 0 0 1 Camera "perspective" "float fov" 1 WorldBegin Rotate 90 1 0 0 {SQUARE}"#);
    assert_mean(&under(pbrt(&floor), 8, (0..32).map(|k| if k < 8 { 10.0 } else { 0.0 }), 0.0), 0.5 * 10.0 * 0.5, 3e-3);
    // The left half of the equal-area square is all of -X, which is half of a floor's light.
    assert_mean(
        &under(pbrt(&floor), 4, (0..16).map(|k| if k % 4 < 2 { 10.0 } else { 0.0 }), 0.0),
        0.5 * 10.0 * 0.5,
        5e-3,
    );
}

#[test]
fn pbrt_skies_add_up_and_can_be_given_by_their_illuminance() {
    let map = r#"LightSource "infinite" "string filename" "texture.pfm""#;
    let render = |lights: &str| {
        let import = pbrt(&format!("{ABOVE} {lights} {SQUARE}"));
        let image = RENDERERS[0].render(&import.scene, &import.settings).unwrap();
        image.pixels().iter().map(|[r, g, b]| 0.2126 * r + 0.7152 * g + 0.0722 * b).sum::<f32>() / 256.0
    };
    assert!((render(&format!(r#"{map} LightSource "infinite" "float scale" 2"#)) - render(map) - 1.0).abs() < 0.01);
    // pbrt measures this image by its four middle texels: a luminance of 1.8712 in all, at a cosine of 0.75, times 2 pi / 16.
    assert!((render(&format!(r#"{map} "float illuminance" 0.5511"#)) / render(map) - 1.0).abs() < 0.01);
}
