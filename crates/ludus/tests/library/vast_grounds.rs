//! A ground that is a million times the size of what stands on it.

use crate::fixtures::{RENDERERS, pbrt};
use ludus::{Import, Ray, Traversal};

/// A small ball in a low light. All of it is at `place`, and `setting` comes before the shapes.
fn ball_on_ground(half: f32, place: &str, setting: &str) -> Import {
    let mut import = pbrt(&format!(
        r#"LookAt 0 1.5 -3 0 0 0 0 1 0 Translate {place} Camera "perspective" "float fov" 8
        WorldBegin Scale -1 -1 -1 Translate {place} Scale -1 -1 -1 {setting}
        LightSource "point" "point3 from" [1.5 1 0] "rgb I" [10 10 10]
        Shape "trianglemesh" "point3 P" [-{half} 0 -{half} {half} 0 -{half} {half} 0 {half} -{half} 0 {half}]
            "integer indices" [0 2 1 0 3 2]
        Translate 0 .1 0 Shape "sphere" "float radius" .1"#
    ));
    (import.settings.width, import.settings.height, import.settings.samples, import.settings.depth) = (32, 32, 16, 1);
    import
}

#[test]
fn it_looks_like_a_small_ground() {
    let brushed = r#"Material "conductor" "float uroughness" .1 "float vroughness" .6"#;
    let cases = [("0 0 0", "Rotate 30 0 1 0"), ("0 0 0", brushed), ("-500000 0 -4000000", "")];
    for (renderer, (place, setting)) in RENDERERS.iter().flat_map(|it| cases.map(|case| (it, case))) {
        let [small, vast] = [ball_on_ground(4.0, "0 0 0", setting), ball_on_ground(1e5, place, setting)];
        let [small, vast] = [small, vast].map(|it| renderer.render(&it.scene, &it.settings).unwrap());
        let differences = small.pixels().iter().zip(vast.pixels()).map(|(a, b)| (a[0] - b[0]).abs());
        assert!(small.pixels().iter().filter(|it| it[0] == 0.0).count() > 50, "the shadow is in view");
        let difference: f32 = differences.sum();
        assert!(difference < 0.1, "{difference} at {place} with {setting}");
    }
}

#[test]
fn rays_find_its_authored_triangles_and_no_crack() {
    let queries = RENDERERS[0].ray_queries(&ball_on_ground(1e5, "0 0 0", "").scene, Traversal::default()).unwrap();
    // These points lie on the lines along which the ground is cut, and between them.
    let places = Vec::from_iter((0..14).flat_map(|level| {
        let steps = (-8..=8i8).map(move |step| f32::from(step) * 1e5 / 16.0 / 2f32.powi(level));
        steps.clone().flat_map(move |x| steps.clone().map(move |z| [x, z]))
    }));
    let rays = Vec::from_iter(places.iter().map(|&[x, z]| Ray::new([x, -1.0, z], [0.0, 1.0, 0.0])));
    for (hit, [x, z]) in queries.closest_hits(&rays).unwrap().into_iter().zip(places).filter(|(_, it)| *it != [0.0; 2])
    {
        let hit = hit.unwrap();
        let ([u, v], [b, c]) = ([x, z].map(|it| 0.5 + it / 2e5), hit.barycentric);
        let found = [[b + c, b], [c, b + c]][hit.primitive as usize];
        assert!((hit.t - 1.0).abs() < 1e-6);
        assert!((found[0] - u).abs() < 1e-6 && (found[1] - v).abs() < 1e-6, "{hit:?} at {x}, {z}");
    }
}
