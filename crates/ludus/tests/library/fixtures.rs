use ludus::{Device, Filter, Image, Import, MemoryFiles, Renderer};
use std::sync::LazyLock;

/// The oracle, then the GPU tracer.
pub static RENDERERS: LazyLock<[Renderer; 2]> = LazyLock::new(|| {
    [Device::Cpu, Device::Gpu].map(|device| Renderer::new(device).expect("`cargo xtask test` provides an adapter"))
});

/// A 4 x 4 colour PFM whose texels all differ.
fn texture() -> Vec<u8> {
    let values = (0..48).flat_map(|k| (0.1 + 0.8 * ((k * 7) % 48) as f32 / 48.0).to_le_bytes());
    b"PF\n4 4\n-1.0\n".iter().copied().chain(values).collect()
}

/// A pbrt scene, at 16 x 16 pixels and 64 samples. It may use `texture.pfm`.
pub fn pbrt(text: &str) -> Import {
    let files = MemoryFiles::default().with("scene.pbrt", text).with("texture.pfm", texture());
    let mut import = ludus::load_from(&files, "scene.pbrt").unwrap().strict().unwrap();
    let settings = &mut import.settings;
    (settings.width, settings.height, settings.samples, settings.depth, settings.filter) = (16, 16, 64, 8, Filter::BOX);
    import
}

/// A square of side 2 in the plane z = 0, facing +Z.
pub const SQUARE: &str = r#"Shape "bilinearmesh" "point3 P" [-1 -1 0  1 -1 0  -1 1 0  1 1 0]"#;

/// A room with every kind of material and light, under `transform`. Analytic lights grow with `scale` squared.
pub fn showroom(transform: &str, scale: f32) -> Import {
    let power = scale * scale;
    pbrt(&format!(
        r#"LookAt 0 0.1 -0.95  0 -0.3 0  0 1 0  {undo}
        Camera "perspective" "float fov" 85 "float lensradius" 0.01 "float focaldistance" 1
        WorldBegin
        Texture "t" "spectrum" "imagemap" "string filename" "texture.pfm" "float uscale" 2.5 "float vdelta" -0.7
        ObjectBegin "wall" Material "diffuse" "texture reflectance" "t" Translate 0 0 1 {SQUARE} ObjectEnd
        {transform}
        LightSource "point" "point3 from" [0.5 0.5 0] "rgb I" [0.1 0.2 0.3] "float scale" {power}
        LightSource "spot" "point3 from" [-0.5 0.8 0] "point3 to" [0 -1 0] "float scale" {power}
        LightSource "distant" "point3 from" [0.2 0.3 -1] "point3 to" [0 0 0]
        LightSource "infinite" "rgb L" [0.2 0.3 0.4]
        AttributeBegin AreaLightSource "diffuse" "rgb L" [9 8 7] Translate 0 0.99 0 Rotate 90 1 0 0 Scale 0.3 0.3 0.3 {SQUARE} AttributeEnd
        AttributeBegin AreaLightSource "diffuse" "string filename" "texture.pfm" "bool twosided" true
          Translate 0.7 0 0.7 Rotate 40 0 1 0 Scale 0.2 0.2 0.2 {SQUARE} AttributeEnd
        AttributeBegin ObjectInstance "wall" Rotate 90 0 1 0 ObjectInstance "wall" Scale 1 1 -1 ObjectInstance "wall" AttributeEnd
        AttributeBegin Rotate 90 1 0 0 ObjectInstance "wall" Scale 1 1 -1 ObjectInstance "wall" AttributeEnd
        AttributeBegin Material "dielectric" Translate -0.5 -0.65 0.2 Shape "sphere" "float radius" 0.3 AttributeEnd
        AttributeBegin Material "conductor" "float roughness" 0.05 Translate 0.4 -0.65 0.3 Shape "sphere" "float radius" 0.3 AttributeEnd
        AttributeBegin Material "conductor" "texture reflectance" "t" Translate -0.4 0.2 0.9 Scale 0.4 0.4 0.4 {SQUARE} AttributeEnd
        AttributeBegin Material "thindielectric" Translate 0.3 -0.4 -0.2 Scale 0.2 0.2 0.2 {SQUARE} AttributeEnd"#,
        undo = inverse(transform),
    ))
}

/// Undoes one `Scale` or `Translate`.
fn inverse(transform: &str) -> String {
    let mut words = transform.split_whitespace();
    let name = words.next().unwrap_or_default();
    let undo = |word: &str| word.parse::<f64>().map(|x| if name == "Scale" { 1.0 / x } else { -x }).unwrap();
    words.fold(name.into(), |text, word| format!("{text} {}", undo(word)))
}

pub fn mean(image: &Image) -> f64 {
    image.pixels().as_flattened().iter().map(|&value| f64::from(value)).sum::<f64>() / (3 * image.pixels().len()) as f64
}

/// Checks the image's mean on both tracers.
#[track_caller]
pub fn assert_mean(import: &Import, expected: f64, tolerance: f64) {
    for renderer in &*RENDERERS {
        let mean = mean(&renderer.render(&import.scene, &import.settings).unwrap());
        assert!((mean - expected).abs() <= tolerance * expected, "{:?}: {mean}, not {expected}", renderer.adapter());
    }
}
