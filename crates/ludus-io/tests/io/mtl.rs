use crate::obj::SQUARE;
use crate::{load, png};
use glam::{Vec2, Vec3};
use ludus_io::Import;
use ludus_scene::{Bump, Material, Paint, Scalar, Surface};

fn import(heading: &str, lines: &str) -> Import {
    let model = format!("mtllib m.mtl\n{SQUARE}usemtl m\nf 1/1 2/2 3/3");
    let library = format!("{heading}\nnewmtl m\n{}", lines.replace(';', "\n"));
    load(&[
        ("a.obj", model.as_bytes()),
        ("m.mtl", library.as_bytes()),
        ("orange.png", &png(&[[255, 51, 0, 255]])),
        ("cut - out.png", &png(&[[255, 51, 0, 102]])),
        ("grey #2.png", &png(&[[51, 51, 51, 255]])),
        ("normals.png", &png(&[[128, 128, 255, 255]])),
    ])
    .unwrap()
}

/// A material that was imported with no loss.
struct Read(Import);

fn read(lines: &str) -> Read {
    read_under("", lines)
}

fn read_under(heading: &str, lines: &str) -> Read {
    let import = import(heading, lines);
    assert!(import.notes.iter().all(|note| !note.is_loss), "{lines}: {:?}", import.notes);
    Read(import)
}

impl Read {
    fn material(&self) -> &Material {
        self.0.scene.materials.values().next().unwrap()
    }

    fn number(&self, Scalar { factor, map, channel }: Scalar) -> f32 {
        let value = map.map_or(1.0, |map| map.sample(&self.0.scene.textures[map.texture], Vec2::ZERO)[channel.into()]);
        (1000.0 * factor * value).round() / 1000.0
    }

    fn color(&self, Paint { factor, map }: Paint) -> [f32; 3] {
        [0, 1, 2].map(|channel| self.number(Scalar { factor: factor[channel], map, channel: channel as u8 }))
    }

    /// The colour, and then the metallic share, the roughness and the transmission.
    fn values(&self) -> ([f32; 3], [f32; 3]) {
        match self.material().surface {
            Surface::Diffuse { reflectance } => (self.color(reflectance), [0.0, 1.0, 0.0]),
            Surface::MetallicRoughness { base_color, metallic, roughness, transmission, .. } => {
                (self.color(base_color), [metallic, roughness, transmission].map(|it| self.number(it)))
            }
            ref other => panic!("{other:?}"),
        }
    }

    fn alpha(&self) -> f32 {
        self.material().opacity.map_or(1.0, |it| self.number(it.alpha))
    }
}

const BLENDER: &str = "# Blender 5.0.1 MTL File: 'None'";
const ORANGE: [f32; 3] = [1.0, 0.033, 0.0];

#[test]
fn blenders_statements_have_blenders_meanings_with_or_without_its_heading() {
    for heading in [BLENDER, ""] {
        let of = |ambient: f32, end: &str| {
            read_under(heading, &format!("Ns 250;Ka {ambient};Kd 1 0.6 0.1;Ks 0.5 0.5 0.5;Ke 0 0 0;Ni 1.45;{end}"))
        };
        let color = [1.0, 0.6, 0.1];
        assert_eq!(of(1.0, "d 1;illum 2").values(), (color, [0.0, 0.5, 0.0]));
        assert_eq!(of(1.0, "d 1;illum 3").values(), (color, [1.0, 0.5, 0.0]));
        let faded = of(0.05, "d 0.95;illum 6");
        assert_eq!((faded.values(), faded.alpha()), ((color, [0.05, 0.5, 0.0]), 0.95));
        let mapped = of(1.0, "d 1;illum 2;map_Ns grey #2.png;map_refl grey #2.png;map_Ks grey #2.png");
        assert_eq!(mapped.values().1, [0.2, 0.2, 0.0]);
        assert_eq!(mapped.color(mapped.material().principled.as_ref().unwrap().specular_color), [0.4; 3]);
        let layered = of(1.0, "d 1;illum 2;Pr 0.1;Pm 0;Ps 0.5;Pc 2;Pcr 0.03;aniso 0;anisor 0;Tf 1 1 1");
        let principled = layered.material().principled.as_ref().unwrap();
        assert_eq!(
            (layered.values().1, principled.clearcoat.factor, principled.sheen_color.factor.x),
            ([0.0, 0.1, 1.0], 0.5, 0.5)
        );
    }
}

#[test]
fn a_refracting_material_keeps_its_colour_and_passes_what_it_does_not_reflect() {
    assert_eq!(read("Kd 1 1 1;map_Kd orange.png;Ks 1 1 1;Ns 30;illum 7").values(), (ORANGE, [0.0, 0.5, 0.0]));
    assert_eq!(read("Kd 0 0.5 0;Ks 0.25;illum 6").values(), ([0.0, 0.5, 0.0], [0.0, 0.0, 0.75]));
    assert_eq!(read("Kd 0 0 0;Tf 0 0.5 1;illum 7").values(), ([0.0, 0.5, 1.0], [0.0, 0.0, 1.0]));
    let clear = read("Ka 0.01;Kd 0.01;Ks 0.3;Tf 0.1;Ni 2.5;illum 7");
    assert!(matches!(clear.material().surface, Surface::Dielectric { eta: 2.5, .. }));
    assert!(matches!(read("Ka 0.01;Kd 0.01;Ks 0.95;illum 3").material().surface, Surface::Conductor { .. }));
}

#[test]
fn opacity_comes_from_an_alpha_a_mask_or_a_number() {
    for (lines, alpha) in [
        ("map_d orange.png", 1.0),
        ("d 0;map_d orange.png", 1.0),
        ("d 0;map_d cut - out.png", 0.4),
        ("d 0.5;map_d grey #2.png", 0.1),
        ("map_Kd grey #2.png;map_d grey #2.png", 1.0),
        ("map_d -imfchan g orange.png", 0.2),
        ("map_d -imfchan m -mm 0.5 0.5 cut - out.png", 0.7),
        ("Tr 0.25", 0.75),
        ("Tr 1", 1.0),
        ("illum 4;Tf 1 1 1", 1.0),
        ("illum 4;Tf 0.3 0.3 0.3", 0.3),
    ] {
        assert_eq!(read(lines).alpha(), alpha, "{lines}");
    }
}

#[test]
fn options_count_before_and_after_the_name() {
    for line in
        ["-mm 0.1 0.5 -clamp on orange.png", "orange.png -mm 0.1 0.5", "-blendu off \"orange.png\" -mm .1 .5 -t 0 0 0"]
    {
        assert_eq!(read(&format!("map_Kd {line}")).values().0, [0.6, 0.117, 0.1], "{line}");
    }
    assert_eq!(read("map_Pm -imfchan g orange.png;map_Pr orange.png").values().1, [0.2, 0.357, 0.0]);
    assert!(matches!(read("bump normals.png -bm 2").material().bump, Some(Bump::Normals { scale: 2.0, .. })));
    let heights = read("bump -imfchan g orange.png");
    assert_eq!(heights.color(heights.material().bump.unwrap().map().into()), [0.2; 3]);
}

#[test]
fn a_map_replaces_the_colour_that_some_programs_write_beside_it() {
    for heading in [BLENDER, "# 3ds Max Wavefront OBJ Exporter v0.97b", "#\n# Exported from SketchUp"] {
        assert_eq!(read_under(heading, "Kd 0.5 0.5 0.5;map_Kd orange.png").values().0, ORANGE);
    }
    assert_eq!(read("Kd 0.5 0.5 0.5;map_Kd orange.png").values().0[0], 0.5);
}

#[test]
fn empty_and_odd_statements_cost_nothing() {
    for line in
        ["map_Kd", "map_Ka", "map_Ks \"\"", "disp", "Ns", "map_Kd -s 1 1 1", "map_Kd C:\\maps\\", "Ns nan", "Ka wet"]
    {
        assert_eq!(read(&format!("{line};Kd 1 -0.1 0;sharpness 60")).values().0, Vec3::X.to_array(), "{line}");
    }
    assert_eq!(read("Kd 0 0 1;Pr 1.5;newmtl m;Kd 1 0 0").values(), ([1.0, 0.0, 0.0], [0.0, 1.0, 0.0]));
}

#[test]
fn what_is_left_out_and_would_show_is_a_loss_that_spares_the_rest() {
    for line in [
        "disp orange.png",
        "decal orange.png",
        "bump gone.png",
        "bump -t 1 1 1 normals.png",
        "d -halo 1",
        "Ke spectral a",
    ] {
        let import = import("", &format!("Kd 1 0 0;{line}"));
        assert!(import.notes.len() == 1 && import.notes[0].is_loss, "{line}: {:?}", import.notes);
        assert_eq!(Read(import).values().0, [1.0, 0.0, 0.0]);
    }
}
