//! Raster against the oracle at depth 1, with visible emitters masked.

use super::host::{PATHS, add, square};
use crate::fixtures::{RENDERERS, SQUARE, pbrt};
use crate::references::scenes_folder;
use ludus::{Camera, Component, Filter, Import, Light, Material, RasterSettings, SceneBuilder, Shading, Texture};

/// Each pixel's sum over its channels. It is zero in all three where the oracle sees an emitter.
pub struct Pair {
    side: usize,
    oracle: Vec<f32>,
    raster: Vec<f32>,
    unshadowed: Vec<f32>,
    /// Which pixels see glass. At depth 1 the oracle draws it black, though no shadow lies there.
    is_glass: Vec<bool>,
}

pub fn compare(mut import: Import, shading: Shading, side: u32, samples: u32, depth: u32) -> Pair {
    let settings = &mut import.settings;
    (settings.width, settings.height, settings.samples, settings.depth, settings.filter) =
        (side, side, samples, depth, Filter::Center);
    let mut render = RENDERERS[0].start(&import.scene, settings).unwrap();
    let (oracle, emitted) = (render.finish().unwrap(), render.component(Component::Emission).unwrap());
    let is_glass =
        render.aovs(&[ludus::Aov::Albedo]).unwrap()[0].pixels().iter().map(|albedo| albedo[0] > 0.999).collect();
    let masked = |image: ludus::Image| {
        let sum =
            |(pixel, emitted): (&[f32; 3], &[f32; 3])| if *emitted == [0.0; 3] { pixel.iter().sum() } else { 0.0 };
        Vec::from_iter(image.pixels().iter().zip(emitted.pixels()).map(sum))
    };
    let [raster, unshadowed] = [true, false].map(|shadows| {
        let mut raster = RasterSettings::default();
        (raster.shading, raster.shadows) = (shading, shadows);
        (settings.raster, settings.samples) = (Some(raster), 1);
        masked(RENDERERS[1].render(&import.scene, settings).unwrap())
    });
    Pair { side: side as usize, oracle: masked(oracle), raster, unshadowed, is_glass }
}

impl Pair {
    #[track_caller]
    pub fn assert_mean(&self, name: &str, bound: f32) {
        let error = self.raster.iter().sum::<f32>() / self.oracle.iter().sum::<f32>() - 1.0;
        println!("{name}: the mean is off by {:+.2}%", 100.0 * error);
        assert!(error.abs() < bound, "{name}: {error}");
    }

    #[track_caller]
    fn assert_tiles(&self, name: &str, bound: f32) {
        let mut sums = [[0.0; 2]; 64];
        for (index, (raster, oracle)) in self.raster.iter().zip(&self.oracle).enumerate() {
            let tile = &mut sums[index / self.side * 8 / self.side * 8 + index % self.side * 8 / self.side];
            *tile = [tile[0] + raster, tile[1] + oracle];
        }
        let worst = sums.iter().map(|[raster, oracle]| (raster / oracle - 1.0).abs()).max_by(f32::total_cmp).unwrap();
        println!("{name}: the worst tile is off by {:.2}%", 100.0 * worst);
        assert!(worst < bound, "{name}: {worst}");
    }

    /// The umbra is where the oracle finds under a fiftieth of the light that would arrive with no shadows.
    #[track_caller]
    fn assert_umbra(&self, name: &str) {
        let umbra = Vec::from_iter(
            (0..self.oracle.len())
                .filter(|&index| !self.is_glass[index] && self.oracle[index] < 0.02 * self.unshadowed[index]),
        );
        let [with, without] =
            [&self.raster, &self.unshadowed].map(|image| umbra.iter().map(|&index| image[index]).sum::<f32>());
        println!("{name}: the umbra of {} pixels keeps {:.1}%", umbra.len(), 100.0 * with / without);
        assert!(umbra.len() > 20 && with < 0.25 * without, "{name}: {}", with / without);
    }
}

fn floor_under(lights: &str, material: &str) -> Import {
    pbrt(&format!(
        r#"LookAt 0.3 -2.5 3  0 0 0  0 0 1 Camera "perspective" "float fov" 35 WorldBegin
        Texture "t" "spectrum" "imagemap" "string filename" "texture.pfm" "float uscale" 3
        {lights} AttributeBegin {material} Scale 5 5 5 {SQUARE} AttributeEnd"#
    ))
}

#[test]
fn analytic_lights_agree_in_every_tile() {
    let lights = r#"LightSource "point" "point3 from" [0.5 0.5 0.7] LightSource "distant" "point3 from" [1 0 1] "point3 to" [0 0 0] "float scale" 0.2
        LightSource "spot" "point3 from" [-1 0 2] "point3 to" [-0.4 0 0] "float coneangle" 25 "float conedeltaangle" 15 "float scale" 5"#;
    let matte = floor_under(lights, r#"Material "diffuse" "texture reflectance" "t""#);
    let mut builder = matte.scene.edit();
    let (material, _) = matte.scene.materials().last().unwrap();
    let bumps = (0..16).map(|k| [0.5 + 0.05 * (k % 4) as f32, 0.4 + 0.05 * (k / 4) as f32, 1.0, 1.0]);
    let bumps = builder.add_texture(Texture::from_linear(4, 4, bumps.collect()).unwrap());
    builder
        .set_material(material, Material::metallic_roughness([0.8, 0.5, 0.3], 0.3, 0.3).with_normal_map(bumps, 1.0))
        .unwrap();
    builder.add_light(Light::spot([0.0, 1.0, 1.0], [0.0, -0.2, -1.0], [10.0, 50.0], [1.0; 3]).with_range(1.5)).unwrap();
    let mut glossy = matte.clone();
    glossy.scene = builder.build();
    let bumpy = floor_under(
        lights,
        r#"Texture "h" "float" "imagemap" "string filename" "texture.pfm" Material "diffuse" "texture displacement" "h""#,
    );
    for shading in PATHS {
        for (name, import) in [("matte", &matte), ("glossy", &glossy), ("bumpy", &bumpy)] {
            compare(import.clone(), shading, 48, 64, 1)
                .assert_tiles(&format!("analytic lights, {name}, {shading:?}"), 0.02);
        }
    }
}

fn lamp(emission: &str, shape: &str) -> String {
    format!(
        r#"AttributeBegin Material "diffuse" "rgb reflectance" [0 0 0] AreaLightSource "diffuse" {emission} {shape} AttributeEnd"#
    )
}

#[test]
fn mesh_lights_agree_in_every_tile() {
    for (name, light) in [
        ("a panel", lamp("", &format!("Translate 0 1 3.2 Scale 2 1 -1 {SQUARE}"))),
        (
            "a wall through the floor",
            lamp(r#""bool twosided" true"#, &format!("Translate 2 0 0.2 Rotate 80 0 1 0 {SQUARE}")),
        ),
        ("a disk", lamp("", r#"Translate 0 2 2 Rotate 160 1 0 0 Shape "disk" "float radius" 0.6"#)),
        ("a ball", lamp("", r#"Translate 1.8 0 1 Shape "sphere" "float radius" 0.4"#)),
        ("a picture", lamp(r#""string filename" "texture.pfm""#, &format!("Translate 0 1 3.2 Scale 2 1 -1 {SQUARE}"))),
    ] {
        compare(floor_under(&light, ""), Shading::Deferred, 32, 2048, 1).assert_tiles(name, 0.02);
    }
}

#[test]
fn glossy_surfaces_and_coats_come_near_under_a_mesh_light() {
    let light = lamp("", &format!("Translate 0 3 3 Rotate 135 1 0 0 {SQUARE}"));
    for material in [
        r#""conductor" "float roughness" 0.001"#,
        r#""conductor" "float roughness" 0.1"#,
        r#""coateddiffuse" "float roughness" 0.01"#,
    ] {
        compare(floor_under(&light, &format!("Material {material}")), Shading::Deferred, 32, 256, 1)
            .assert_mean(material, 0.03);
    }
}

#[test]
fn an_environment_lights_a_convex_object() {
    let turned =
        r#"AttributeBegin Rotate 50 1 1 0 LightSource "infinite" "string filename" "texture.pfm" AttributeEnd"#;
    let ball = |material| {
        pbrt(&format!(
            r#"LookAt 0 0 4 0 0 0 0 1 0 Camera "perspective" "float fov" 20 WorldBegin {turned} {material} Shape "sphere""#
        ))
    };
    compare(ball(""), Shading::Deferred, 32, 1024, 1).assert_tiles("an environment, matte", 0.02);
    compare(ball(r#"Material "conductor" "float roughness" 0.02"#), Shading::Forward, 32, 256, 1)
        .assert_mean("an environment, metal", 0.01);
    let Some(folder) = scenes_folder() else { return };
    for name in ["studio.exr", "sunset.exr", "venice_sunset_1k.hdr"] {
        let mut import = ball("");
        let mut builder = import.scene.edit();
        builder
            .set_environment(ludus::Environment::open(folder.join("env").join(name)).unwrap().rotated(70.0))
            .unwrap();
        import.scene = builder.build();
        compare(import, Shading::Deferred, 32, 256, 1).assert_mean(name, 0.02);
    }
}

#[test]
fn shadowed_rooms_agree_in_their_mean_and_their_umbra() {
    let real = scenes_folder().into_iter().flat_map(|folder| {
        ["cornell-box/scene-v4", "staircase2/plain", "staircase2/scene-v4"]
            .map(|name| (name, folder.join(format!("pbrt/{name}.pbrt"))))
    });
    for (name, path) in real.chain([("builtin cornell-box", "builtin:cornell-box".into())]) {
        for shading in &PATHS[if name.contains("cornell") { 0 } else { 2 }..] {
            let (pair, name) =
                (compare(ludus::load(&path).unwrap(), *shading, 96, 64, 1), format!("{name}, {shading:?}"));
            // Each group of emitters casts one shadow from its centre, and the staircase's umbra keeps over a tenth of its light.
            pair.assert_mean(&name, if name.contains("cornell") { 0.01 } else { 0.08 });
            pair.assert_umbra(&name);
        }
    }
}

#[test]
fn frames_average_to_the_pixel_filter() {
    let mut builder = SceneBuilder::new();
    add(&mut builder, square(1.1), Material::unlit([1.0; 3]), [0.05, 0.0, 0.0]);
    let (scene, mut settings) = (builder.build(), ludus::Settings::default());
    settings.camera = Some(Camera::look_at([0.0, 0.0, 3.0], [0.0; 3]).unwrap());
    (settings.width, settings.height, settings.samples) = (12, 8, 128);
    for filter in [Filter::BOX, Filter::TENT, Filter::GAUSSIAN] {
        (settings.filter, settings.raster) = (filter, None);
        let traced = RENDERERS[0].render(&scene, &settings).unwrap();
        settings.raster = Some(RasterSettings::default());
        let drawn = RENDERERS[1].render(&scene, &settings).unwrap();
        // On an edge, each of a pixel's 128 samples is in or out, and the two renderers place them differently.
        assert!(drawn.pixels().iter().zip(traced.pixels()).all(|(a, b)| (a[0] - b[0]).abs() < 0.05), "{filter:?}");
    }
    assert_eq!(RENDERERS[0].start(&scene, &settings).unwrap_err().code(), ludus::ErrorCode::NoAdapter);
}
