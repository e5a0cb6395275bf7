//! What the command adds to a file by itself: a light and an exposure.

use crate::{folder_with, ludus};
use ludus::Image;

const TRIANGLE: &str = "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n";

fn sky(film: &str, radiance: f32) -> String {
    format!(r#"Film "rgb" {film} WorldBegin LightSource "infinite" "rgb L" [{radiance} {radiance} {radiance}]"#)
}

#[test]
fn a_white_or_black_png_gets_a_printed_exposure_unless_one_is_given() {
    let (white, black, dim) = (sky("", 300.0), sky("", 0.003), sky(r#""float iso" 50"#, 0.006));
    let folder = folder_with(&[("white.pbrt", &white), ("black.pbrt", &black), ("dim.pbrt", &dim)]);
    let render = |flags: &str| ludus(&folder, &format!("render --size 8x8 --spp 1 --device cpu {flags}"));
    let corner = |name: &str| Image::open(folder.path().join(name)).unwrap().pixels()[0][1];
    for (scene, stops) in [("white", -10.0), ("black", 6.5)] {
        let run = render(&format!("{scene}.pbrt -o a.png"));
        assert_eq!(run.json["render"]["exposure"], stops);
        assert!(run.stderr.contains(&format!("mostly {scene}, so --exposure {stops} is used")), "{}", run.stderr);
        assert!((0.2..0.3).contains(&corner("a.png")), "{}", corner("a.png"));
    }
    for flags in ["white.pbrt --exposure 0 -o a.png", "dim.pbrt -o a.png", "white.pbrt -o a.exr"] {
        assert_eq!(render(flags).json["render"]["exposure"], 0.0, "{flags}");
    }
    assert_eq!(corner("a.exr"), 300.0);
    assert_eq!(render("dim.pbrt --exposure auto -o a.png").json["render"]["exposure"], 6.5);
}

#[test]
fn a_graph_is_darkened_in_a_white_scene_and_not_for_drawing_only_the_lamps() {
    let folder = folder_with(&[("white.pbrt", &sky("", 300.0))]);
    let exposure = |flags: &str| {
        ludus(&folder, &format!("render --size 48x36 --spp 1 -o a.png {flags}")).json["render"]["exposure"].take()
    };
    assert_eq!(exposure("white.pbrt --template path-tracer"), -10.0);
    let lamps = "builtin:cornell-box --template visibility-secondary-rays";
    assert_eq!(exposure(lamps), 0.0);
    assert!(exposure(&format!("{lamps} --exposure auto")).as_f64().unwrap() < -4.0);
}

#[test]
fn a_model_with_no_light_gets_the_studio_unless_an_environment_is_given() {
    let folder = folder_with(&[("a.obj", TRIANGLE)]);
    for (flags, has_studio, is_lit) in
        [("", true, true), ("--environment 1,1,1", false, true), ("--environment none", false, false)]
    {
        let run = ludus(&folder, &format!("render a.obj --size 9x9 --spp 16 --device cpu {flags} -o a.pfm"));
        let middle = Image::open(folder.path().join("a.pfm")).unwrap().pixels()[40][1];
        assert_eq!((run.stderr.contains("studio"), middle > 0.1), (has_studio, is_lit), "{flags}: {}", run.stderr);
    }
}
