use ludus::{
    Camera, Device, Filter, Graph, GraphRender, Image, Import, Material, MemoryFiles, Mesh, RasterSettings, Renderer,
    SceneBuilder, Shading, Transform,
};
use std::sync::Mutex;

/// The oracle, then the GPU tracer. Each running test has its own, since lavapipe compiles on one thread of a device.
pub static RENDERERS: Renderers = Renderers(Mutex::new(Vec::new()));

/// Holds those that no thread has.
pub struct Renderers(Mutex<Vec<&'static [Renderer; 2]>>);

struct Lease(&'static [Renderer; 2]);

impl Lease {
    fn new() -> Self {
        let idle = RENDERERS.0.lock().unwrap().pop();
        Self(idle.unwrap_or_else(|| {
            let open = |device| Renderer::new(device).expect("`cargo xtask test` provides an adapter");
            Box::leak(Box::new([Device::Cpu, Device::Gpu].map(open)))
        }))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        RENDERERS.0.lock().unwrap().push(self.0);
    }
}

impl std::ops::Deref for Renderers {
    type Target = [Renderer; 2];

    fn deref(&self) -> &Self::Target {
        thread_local!(static LEASE: Lease = Lease::new());
        LEASE.with(|it| it.0)
    }
}

/// A 4 x 4 colour PFM whose texels all differ.
pub fn texture() -> Vec<u8> {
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

/// Written past the test harness's capture, so that it is seen.
pub fn say_skipped(reason: &str) {
    std::io::Write::write_all(&mut std::io::stderr(), format!("skipped: {reason}\n").as_bytes()).unwrap();
}

/// Looks down -Z at the origin through a very narrow lens.
pub const ABOVE: &str = r#"LookAt 0 0 5 0 0 0 0 1 0 Camera "perspective" "float fov" 0.01 WorldBegin"#;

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

/// A grid of tiles, one for each kind of surface and map, over a floor and under a turned environment map.
pub fn gallery_text() -> String {
    let tiles = [
        r#"Material "coateddiffuse" "texture reflectance" "t" "float roughness" 0.1 "bool remaproughness" false"#,
        r#"Material "coateddiffuse" "float roughness" 0.01 "bool remaproughness" false "texture displacement" "bumps""#,
        r#"Material "coateddiffuse" "float thickness" 0.2 "texture reflectance" "checks""#,
        r#"Material "coateddiffuse" "float uroughness" 0.01 "texture vroughness" "f""#,
        r#"Material "coatedconductor" "float interface.roughness" 0.05 "float conductor.roughness" 0.02"#,
        r#"Material "coatedconductor" "rgb reflectance" [0.9 0.5 0.2]"#,
        r#"Material "conductor" "float uroughness" 0.3 "float vroughness" 0.02 "string normalmap" "texture.pfm""#,
        r#"Material "diffusetransmission" "texture transmittance" "t" "float scale" 0.7"#,
        r#"Material "dielectric" "float uroughness" 0.1 "float vroughness" 0.02"#,
        r#"Material "mix" "string materials" ["metal" "matte"] "texture amount" "f""#,
        r#"Material "mix" "string materials" ["glass" "inner"] "float amount" 0.7"#,
        r#"AreaLightSource "diffuse" "rgb L" [2 3 4] "bool twosided" true Attribute "shape" "texture alpha" "f""#,
    ];
    let tile = |(k, material): (usize, &str)| {
        let (x, y) = ((k % 4) as f32 * 2.2 - 3.3, (k / 4) as f32 * 2.2 - 3.3);
        format!("AttributeBegin {material} Translate {x} {y} 0 Rotate {} 1 2 3 {SQUARE} AttributeEnd\n", 7 * k)
    };
    format!(
        r#"LookAt 0 0 9 0 0 0 0 1 0 Camera "perspective" "float fov" 56 WorldBegin
        AttributeBegin Rotate 50 1 1 0 LightSource "infinite" "string filename" "texture.pfm" AttributeEnd
        LightSource "spot" "point3 from" [1 2 6] "point3 to" [0 0 0] "float scale" 20 "float coneangle" 33.3
        Texture "t" "spectrum" "imagemap" "string filename" "texture.pfm" "string wrap" "clamp" "float uscale" 1.3
        Texture "f" "float" "imagemap" "string filename" "texture.pfm" "bool invert" true
        Texture "bumps" "float" "scale" "texture tex" "f" "float scale" 0.2
        Texture "checks" "spectrum" "checkerboard" "float uscale" 3 "float vscale" 3 "rgb tex2" [0.1 0.5 0.2]
        MakeNamedMaterial "matte" "string type" "diffuse"
        MakeNamedMaterial "metal" "string type" "conductor" "float roughness" 0.1
        MakeNamedMaterial "glass" "string type" "thindielectric"
        MakeNamedMaterial "inner" "string type" "mix" "string materials" ["matte" "glass"] "texture amount" "f"
        MakeNamedMedium "tea" "string type" "homogeneous" "rgb sigma_a" [0.2 0.6 1.5] "rgb sigma_s" [0 0 0]
        AttributeBegin Translate 0 0 -2 Scale 4 4 4 {SQUARE} AttributeEnd
        AttributeBegin MediumInterface "tea" "" Material "dielectric" "float roughness" 0.01 Translate -3 3.3 0 Shape "sphere" AttributeEnd
        AttributeBegin AreaLightSource "diffuse" Translate 0 0 5 Scale 1 1 -1 {SQUARE} "float alpha" 0 AttributeEnd
        {}"#,
        tiles.into_iter().enumerate().map(tile).collect::<String>(),
    )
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
    for renderer in RENDERERS.iter() {
        let mean = mean(&renderer.render(&import.scene, &import.settings).unwrap());
        assert!((mean - expected).abs() <= tolerance * expected, "{:?}: {mean}, not {expected}", renderer.adapter());
    }
}

/// A scene that a closure fills, seen by a camera at 16 x 16 pixels and 64 samples.
pub fn built(camera: Camera, fill: impl FnOnce(&mut SceneBuilder)) -> Import {
    let mut builder = SceneBuilder::new();
    fill(&mut builder);
    let mut import = Import::from(builder.build());
    let settings = &mut import.settings;
    (settings.width, settings.height, settings.samples, settings.filter) = (16, 16, 64, Filter::BOX);
    settings.camera = Some(camera);
    import
}

pub fn place(scene: &mut SceneBuilder, mesh: Mesh, material: Material) {
    let material = scene.add_material(material).unwrap();
    let mesh = scene.add_mesh(mesh, &[material]).unwrap();
    scene.add_instance(mesh, Transform::IDENTITY).unwrap();
}

/// A square about the Z axis that faces +Z.
pub fn level(half_side: f32, z: f32) -> Mesh {
    Mesh::quad([-half_side, -half_side, z], [2.0 * half_side, 0.0, 0.0], [0.0, 2.0 * half_side, 0.0])
}

/// The picture from each renderer that is named: `cpu`, `gpu`, `forward`, `deferred`, or a template.
pub fn pictures<'a>(import: &'a Import, names: &'a [&str]) -> impl Iterator<Item = (&'a str, Image)> {
    names.iter().map(|&name| {
        let mut settings = import.settings.clone();
        match name {
            "cpu" | "gpu" => {}
            "forward" | "deferred" => {
                let mut raster = RasterSettings::default();
                raster.shading = if name == "forward" { Shading::Forward } else { Shading::Deferred };
                (settings.raster, settings.samples) = (Some(raster), 1);
            }
            _ => settings.graph = Some(GraphRender::new(Graph::template(name, &Default::default()).unwrap())),
        }
        (name, RENDERERS[usize::from(name != "cpu")].render(&import.scene, &settings).unwrap())
    })
}

/// Checks each channel's mean.
#[track_caller]
pub fn assert_color(import: &Import, names: &[&str], expected: [f32; 3], tolerance: f32) {
    for (name, image) in pictures(import, names) {
        let sums = [0, 1, 2].map(|channel| image.pixels().iter().map(|pixel| pixel[channel]).sum::<f32>());
        let means = sums.map(|sum| sum / image.pixels().len() as f32);
        let is_near = means.iter().zip(expected).all(|(mean, expected)| (mean - expected).abs() <= tolerance);
        assert!(is_near, "{name}: {means:?}, not {expected:?}");
    }
}

/// A World of the built-in shapes, with these sections, at 32 x 32 pixels and 64 samples. It may use `lamp.ies`.
pub fn world(sections: &str) -> Import {
    let text = format!(
        r#"{{"format": "ludus-world", "version": 1, "assets": [{{"id": "s", "path": "builtin:shapes"}}], {sections}}}"#
    );
    // 100 candelas straight down, which fall evenly to none at the horizon.
    let lamp = "IESNA:LM-63-2002\nTILT=NONE\n1 -1 1 3 1 1 2 0 0 0\n1 1 10\n0 45 90\n0\n100 50 0\n";
    let files = MemoryFiles::default().with("a.world.json", text).with("lamp.ies", lamp);
    let mut import = ludus::load_from(&files, "a.world.json").unwrap().strict().unwrap();
    let settings = &mut import.settings;
    (settings.width, settings.height, settings.samples, settings.filter) = (32, 32, 64, Filter::BOX);
    import
}

/// The greatest difference between two pictures, in any channel.
pub fn farthest(one: &[[f32; 3]], other: &[[f32; 3]]) -> f32 {
    assert_eq!(one.len(), other.len());
    one.as_flattened().iter().zip(other.as_flattened()).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}
