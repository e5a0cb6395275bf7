use crate::load;
use crate::pbrt::{TRIANGLE, losses, origins};
use glam::{DVec3, Mat3, Vec3};
use ludus_core::Result;
use ludus_io::Import;
use ludus_scene::{Camera, Filter};

fn before_world(text: &str) -> Result<Import> {
    load(&[("a.pbrt", format!("{text} WorldBegin").as_bytes())])
}

fn camera(import: &Import) -> &Camera {
    import.scene.cameras.values().next().unwrap()
}

#[test]
fn the_iso_and_the_shutter_scale_the_picture() {
    for (text, scale, is_exposed) in [
        (r#"Camera "perspective" "float shutteropen" 2 "float shutterclose" 3"#, 1.0, false),
        (r#"Camera "perspective" Film "rgb" "float iso" 100"#, 1.0, true),
        (r#"Camera "orthographic" "float shutterclose" 0.25"#, 0.25, true),
        (r#"Film "gbuffer" "float iso" 400 Camera "perspective" "float shutteropen" 0.5"#, 2.0, true),
        (r#"Film "rgb" "float iso" 50"#, 0.5, true),
    ] {
        let import = before_world(text).unwrap();
        assert_eq!(camera(&import).sensor_from_scene, Mat3::IDENTITY * scale, "{text}");
        assert_eq!((import.preferences.is_exposed, losses(&import)), (is_exposed, vec![]), "{text}");
    }
}

/// The colours are those of pbrt-v4's formulas, over its own tables at steps of a nanometre.
#[test]
fn a_white_balance_and_a_sensor_give_pbrts_colours() {
    let canon = r#""string sensor" "canon_eos_100d" "float whitebalance" 5500"#;
    for (film, radiance, expected, tolerance) in [
        (r#""float whitebalance" 4200"#, Vec3::ONE, [0.6752, 1.0476, 1.77], 0.003),
        (r#""float whitebalance" 3000"#, Vec3::ONE, [0.2689, 1.1378, 3.0857], 0.02),
        (r#""string sensor" "nikon_d850""#, Vec3::ONE, [0.9845, 0.9952, 0.9829], 0.003),
        (canon, Vec3::ONE, [0.8766, 0.9967, 1.194], 0.01),
        (canon, Vec3::new(0.5, 0.2, 0.1), [0.4713, 0.2058, 0.1301], 0.03),
    ] {
        let import = before_world(&format!(r#"Camera "perspective" Film "rgb" {film}"#)).unwrap();
        let pixel = camera(&import).sensor_from_scene * radiance;
        assert!(pixel.abs_diff_eq(expected.into(), tolerance) && losses(&import).is_empty(), "{film}: {pixel}");
    }
}

#[test]
fn a_crop_window_and_pixel_bounds_choose_pbrts_pixels() {
    let edges = |film: &str| {
        let import = before_world(&format!(r#"Film "rgb" "integer xresolution" 1000 "integer yresolution" 70 {film}"#));
        let crop = import.unwrap().preferences.crop?;
        Some([0, 1, 2, 3].map(|edge| (crop[edge] * [1000.0, 70.0][edge % 2]).ceil() as u32))
    };
    assert_eq!(
        edges(r#""float cropwindow" [0.5 0.1 0.25 2] "integer pixelbounds" [0 1 0 1]"#),
        Some([100, 18, 500, 70])
    );
    assert_eq!(edges(r#""float cropwindow" [0 1 0 1]"#), None);
    for y in 1..70 {
        assert_eq!(edges(&format!(r#""integer pixelbounds" [{} 2000 -3 {y}]"#, 13 * y)), Some([13 * y, 0, 1000, y]));
    }
}

#[test]
fn a_film_that_can_show_nothing_is_refused() {
    for (text, words) in [
        (r#"Film "rgb" "float cropwindow" [0.5 0.5 0 1]"#, "holds no pixel"),
        (r#"Film "rgb" "string sensor" "kodak""#, "not a sensor"),
        (r#"Film "rgb" "float iso" 0"#, "ISO"),
        (r#"Film "rgb" "float whitebalance" 55"#, "white balance"),
        (r#"Camera "perspective" "float shutteropen" 1"#, "no light"),
        (r#"Scale 1 0 1 Camera "perspective""#, "singular"),
    ] {
        assert!(before_world(text).unwrap_err().message().contains(words), "{text}");
    }
}

#[test]
fn options_are_read_in_both_spellings() {
    for option in
        [r#""disablepixeljitter" true"#, r#""bool disablepixeljitter" ["true"]"#, r#""disable-Pixel_jitter" true"#]
    {
        let text =
            format!(r#"Option {option} Option "seed" 7 Camera "perspective" "float lensradius" 1 PixelFilter "box""#);
        let import = before_world(&text).unwrap();
        assert_eq!((import.preferences.filter, import.preferences.seed), (Some(Filter::Center), Some(7)));
        assert_eq!((camera(&import).lens.radius, &import.notes[..]), (0.0, &[][..]));
    }
    assert_eq!(before_world(r#"Option "seed" 7 Sampler "sobol" "integer seed" 3"#).unwrap().preferences.seed, Some(3));
}

#[test]
fn only_what_changes_the_converged_picture_is_a_loss() {
    for (text, is_loss) in [
        (r#"Film "rgb" "float maxcomponentvalue" 10"#, true),
        (r#"Film "rgb" "float ios" 400"#, true),
        (r#"PixelFilter "mitchell""#, true),
        (r#"PixelFilter "gaussian" "float xradius" 1"#, true),
        (r#"Option "forcediffuse" true"#, true),
        (r#"Integrator "ambientocclusion""#, true),
        (r#"Integrator "path" "bool regularize" true"#, true),
        (r#"ActiveTransform EndTime Translate 1 0 0 Camera "perspective""#, true),
        (r#"Option "forcediffuse" false Option "rendercoordsys" "world" Option "wavefront" true"#, false),
        (r#"Film "rgb" "bool savefp16" false "float diagonal" 20"#, false),
        (r#"Integrator "bdpt" "string lightsampler" "power" "bool regularize" false"#, false),
        (r#"Sampler "halton" "string randomization" "owen" Accelerator "kdtree" "integer maxprims" 2"#, false),
    ] {
        assert_eq!(!losses(&before_world(text).unwrap()).is_empty(), is_loss, "{text}");
    }
}

#[test]
fn motion_is_a_loss_only_while_the_shutter_is_open() {
    let slide = "ActiveTransform EndTime Translate 1 0 0 ActiveTransform All";
    let catch_up = format!("{slide} ActiveTransform StartTime Translate 1 0 0");
    for (times, moves, x, is_loss) in [
        ("0 1", slide, 0.0, true),
        ("1 2", slide, 0.0, false),
        ("-1 0", slide, 1.0, false),
        ("0 1", &catch_up, 1.0, false),
    ] {
        let text = format!(
            r#"TransformTimes {times} WorldBegin ObjectBegin "a" {TRIANGLE} ObjectEnd {moves} {TRIANGLE} ObjectInstance "a""#
        );
        let import = load(&[("a.pbrt", text.as_bytes())]).unwrap();
        assert_eq!((origins(&import.scene), !losses(&import).is_empty()), (vec![x * DVec3::X; 2], is_loss), "{text}");
    }
}
