use crate::gltf::{JSON, binary};
use crate::png;
use glam::{DQuat, DVec3, Vec2, Vec3};
use ludus_core::Result;
use ludus_io::{FileSystem, Import, LoadOptions, MemoryFiles};
use ludus_scene::{Material, MeshData, Scene, Surface};
use serde_json::{Value, json};
use std::path::PathBuf;

/// The test model after a change, with one more file.
pub fn changed(
    change: impl FnOnce(&mut Value),
    file: (&str, &[u8]),
    choose: impl FnOnce(&mut LoadOptions),
) -> Result<Import> {
    let (mut json, mut options) = (serde_json::from_str(JSON).unwrap(), LoadOptions::default());
    change(&mut json);
    choose(&mut options);
    let files =
        MemoryFiles::default().with("a.gltf", json.to_string()).with("my data.bin", binary()).with(file.0, file.1);
    ludus_io::import_with(&files, "a.gltf".as_ref(), &options)
}

fn first_material(import: Result<Import>) -> (Material, Scene) {
    let scene = import.unwrap().scene;
    (scene.materials.values().next().unwrap().clone(), scene.clone())
}

fn first_mesh(import: Result<Import>) -> MeshData {
    import.unwrap().scene.meshes.values().next().unwrap().mesh.data().clone()
}

#[test]
fn meshopt_views_hold_what_was_compressed() {
    // An exponent of -1, and a mantissa of twice each coordinate.
    let words = [0u32, 0, 0, 2, 0, 0, 0, 2, 0, 2, 2, 0].map(|it| 0xff00_0000 | it);
    let mut bytes = vec![0; 4096];
    let vertices = optimesh::vertexcodec::encode_vertex_buffer(&mut bytes, bytemuck::cast_slice(&words), 4, 12);
    let indices = optimesh::indexcodec::encode_index_buffer(&mut bytes[vertices..], &[0, 1, 3]);
    let compress = |count: u32| {
        move |json: &mut Value| {
            let view =
                |own: Value| json!({"buffer": 0, "byteLength": 48, "extensions": {"EXT_meshopt_compression": own}});
            json["bufferViews"] = json!([
                view(
                    json!({"buffer": 1, "byteLength": vertices, "byteStride": 12, "count": count, "mode": "ATTRIBUTES", "filter": "EXPONENTIAL"})
                ),
                view(
                    json!({"buffer": 1, "byteOffset": vertices, "byteLength": indices, "byteStride": 2, "count": 3, "mode": "TRIANGLES"})
                ),
            ]);
            json["buffers"] = json!([{"byteLength": 48}, {"byteLength": 4096, "uri": "small.bin"}]);
            (json["accessors"][1]["componentType"], json["extensionsRequired"]) =
                (json!(5123), json!(["EXT_meshopt_compression"]));
        }
    };
    let [small, plain] =
        [changed(compress(4), ("small.bin", &bytes), |_| ()), changed(|_| (), ("", b""), |_| ())].map(first_mesh);
    assert_eq!((small.positions, small.triangles), (plain.positions, plain.triangles));
    for count in [400, u32::MAX] {
        assert!(changed(compress(count), ("small.bin", &bytes), |_| ()).unwrap_err().message().contains("meshopt"));
    }
}

#[test]
fn a_webp_image_comes_before_its_fallback() {
    let mut webp = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_raw(1, 1, vec![255, 0, 255, 51])
        .unwrap()
        .write_to(&mut webp, image::ImageFormat::WebP)
        .unwrap();
    let textured = |json: &mut Value| {
        json["materials"][0]["emissiveTexture"] = json!({"index": 0});
        json["textures"] = json!([{"source": 1, "extensions": {"EXT_texture_webp": {"source": 0}}}]);
        json["images"] = json!([{"uri": "a.webp"}, {"uri": "a.png"}]);
    };
    for (file, texel) in
        [(("a.webp", &webp.get_ref()[..]), [1.0, 0.0, 1.0, 0.2]), (("a.png", &png(&[[255; 4]])), [1.0; 4])]
    {
        let (material, scene) = first_material(changed(textured, file, |_| ()));
        assert_eq!(scene.textures[material.emission.radiance.map.unwrap().texture].texel(0, 0).to_array(), texel);
    }
}

#[test]
fn sheen_and_specular_glossiness_have_their_values() {
    let with = |extensions: Value| {
        let extend = |json: &mut Value| {
            (json["materials"][0]["extensions"], json["textures"], json["images"]) =
                (extensions, json!([{"source": 0}]), json!([{"uri": "a.png"}]));
        };
        let (material, scene) = first_material(changed(extend, ("a.png", &png(&[[255, 0, 255, 51]])), |_| ()));
        let number = move |it: ludus_scene::Scalar| {
            it.factor
                * it.map.map_or(1.0, |map| map.sample(&scene.textures[map.texture], Vec2::ZERO)[it.channel.into()])
        };
        (material.surface, *material.principled.unwrap(), number)
    };
    let (_, principled, number) = with(json!({"KHR_materials_sheen":
        {"sheenColorFactor": [0.1, 0.2, 0.3], "sheenRoughnessFactor": 0.5, "sheenRoughnessTexture": {"index": 0}}}));
    assert_eq!((principled.sheen_color.factor, number(principled.sheen_roughness)), (Vec3::new(0.1, 0.2, 0.3), 0.1));

    let (surface, principled, number) =
        with(json!({"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0.2, 0.4, 0.6, 1],
        "specularFactor": [0.5, 1, 0.04], "glossinessFactor": 0.5, "specularGlossinessTexture": {"index": 0}}}));
    let Surface::MetallicRoughness { base_color, metallic, roughness, eta: 1.5, .. } = surface else {
        panic!("{surface:?}")
    };
    assert!(
        base_color.factor == Vec3::new(0.2, 0.4, 0.6)
            && metallic.factor == 0.0
            && (number(roughness) - 0.9).abs() < 1e-6
    );
    assert!(
        (0.04 * principled.specular_color.factor).abs_diff_eq(Vec3::new(0.5, 1.0, 0.04), 1e-6)
            && principled.specular_color.map.is_some()
    );
}

#[test]
fn a_variant_changes_only_the_slots_that_it_maps() {
    let names = |variant: Option<&str>| {
        let vary = |json: &mut Value| {
            json["materials"] = json!([{"name": "plain"}, {"name": "red"}]);
            json["extensions"]["KHR_materials_variants"] = json!({"variants": [{"name": "Same"}, {"name": "Red"}]});
            json["meshes"][0]["primitives"][0]["extensions"] =
                json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [1]}]}});
        };
        let scene = changed(vary, ("", b""), |it| it.variant = variant.map(String::from))?.scene;
        Result::Ok(Vec::from_iter(scene.materials.values().map(|it| it.name.clone())).join(" "))
    };
    assert_eq!(
        [None, Some("Same"), Some("Red")].map(|it| names(it).unwrap()),
        ["plain default", "plain default", "red default"]
    );
    assert!(names(Some("Blue")).is_err_and(|error: ludus_core::Error| error.help().contains("\"Same\", \"Red\"")));
}

#[test]
fn each_interpolation_has_its_formula_and_holds_its_ends() {
    // Two times; three rows of a spline for each; and two quarter turns about Z.
    let half = 0.5f32.sqrt();
    let keys = [
        [1.0, 3.0].as_slice(),
        &[9.0; 3],
        &[0.0; 3],
        &[4.0; 3],
        &[-2.0; 3],
        &[8.0; 3],
        &[9.0; 3],
        &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, -half, -half],
    ]
    .concat();
    let posed = |interpolation: &str, (path, kind, first, count): (&str, &str, u32, u32), seconds: f64| {
        let animate = |json: &mut Value| {
            let mut add = |list: &str, entry: Value| json[list].as_array_mut().unwrap().push(entry);
            add("buffers", json!({"byteLength": 112, "uri": "keys.bin"}));
            add("bufferViews", json!({"buffer": 1, "byteLength": 112}));
            add("accessors", json!({"bufferView": 2, "componentType": 5126, "count": 2, "type": "SCALAR"}));
            add(
                "accessors",
                json!({"bufferView": 2, "byteOffset": 4 * first, "componentType": 5126, "count": count, "type": kind}),
            );
            json["animations"] = json!([{"samplers": [{"input": 2, "output": 3, "interpolation": interpolation}],
                "channels": [{"sampler": 0, "target": {"node": 1, "path": path}}]}]);
            json["nodes"][0] = json!({"children": [1]});
        };
        let import = changed(animate, ("keys.bin", bytemuck::cast_slice(&keys)), |it| it.seconds = Some(seconds));
        import.map(|it| it.scene.instances.values().next().unwrap().world_from_object)
    };
    let moved = |interpolation, first, count| {
        [0.0, 1.5, 3.0, 7.0]
            .map(|seconds| posed(interpolation, ("translation", "VEC3", first, count), seconds).unwrap().translation.x)
    };
    assert_eq!(moved("STEP", 5, 2), [0.0, 0.0, 4.0, 4.0]);
    assert_eq!(moved("LINEAR", 5, 2), [0.0, 1.0, 4.0, 4.0]);
    // A quarter of the way, Hermite's weights are 27/32, 9/64, 5/32 and -3/64.
    assert_eq!(
        moved("CUBICSPLINE", 2, 6),
        [0.0, 2.0 * 4.0 * 9.0 / 64.0 + 8.0 * 5.0 / 32.0 + 2.0 * 2.0 * 3.0 / 64.0, 8.0, 8.0]
    );
    let turned = posed("LINEAR", ("rotation", "VEC4", 20, 2), 1.5).unwrap().transform_vector3(DVec3::X);
    assert!(turned.abs_diff_eq(DQuat::from_rotation_z(22.5f64.to_radians()) * DVec3::X, 1e-6), "{turned}");
    assert!(posed("CUBICSPLINE", ("translation", "VEC3", 2, 2), 2.0).unwrap_err().message().contains("animations/0"));
}

pub fn real(name: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("LUDUS_SCENES");
    if folder.is_none() {
        std::io::Write::write_all(&mut std::io::stderr(), b"skipped: LUDUS_SCENES names no folder\n").unwrap();
    }
    Some(PathBuf::from(folder?).join("gltf").join(name))
}

#[test]
fn draco_models_match_their_plain_twins() {
    for (name, seconds) in [("Box", None), ("RiggedSimple", Some(1.0))] {
        let (Some(folder), mut options) = (real(name), LoadOptions::default()) else { return };
        options.seconds = seconds;
        let [plain, small] = ["glTF", "glTF-Draco"].map(|kind| {
            first_mesh(ludus_io::import_with(&FileSystem, &folder.join(kind).join(format!("{name}.gltf")), &options))
        });
        let middles = |mesh: &MeshData| {
            let mean =
                |values: &[Vec3], corners: &[u32; 3]| corners.iter().map(|&it| values[it as usize] / 3.0).sum::<Vec3>();
            Vec::from_iter(mesh.triangles.iter().map(|it| (mean(&mesh.positions, it), mean(&mesh.normals, it))))
        };
        let is_matched = |(point, normal): &(Vec3, Vec3)| {
            middles(&small).iter().any(|it| it.0.distance(*point) < 0.02 && it.1.distance(*normal) < 0.05)
        };
        assert!(plain.triangles.len() == small.triangles.len() && middles(&plain).iter().all(is_matched), "{name}");
    }
}

#[test]
fn the_interpolation_test_has_the_poses_of_its_keys() {
    let (Some(path), mut options) =
        (real("InterpolationTest/glTF-Binary/InterpolationTest.glb"), LoadOptions::default())
    else {
        return;
    };
    // A quarter of the way to the second key of the turns and the moves, and a sixth of the way for the scales.
    options.seconds = Some(10.0 / 24.0 / 4.0);
    let scene = ludus_io::import_with(&FileSystem, &path, &options).unwrap().scene;
    let pose = |name: &str| scene.instances.values().find(|it| it.name == name).unwrap().world_from_object;
    let [scale, turn, height]: [fn(glam::DAffine3) -> f64; 3] =
        [|it| it.x_axis.x, |it| it.x_axis.y.atan2(it.x_axis.x).to_degrees(), |it| it.translation.y];
    for (name, of, expected) in [
        ("Cube", scale, 1.0),
        ("Cube.001", scale, 1.0 - 0.5 / 6.0),
        ("Cube.002", scale, 1.0 - 0.5 * 2.0 / 27.0),
        ("Cube.003", turn, 0.0),
        ("Cube.005", turn, -45.0 / 4.0),
        ("Cube.006", height, 6.665),
        ("Cube.008", height, 6.64 + 3.36 * 5.0 / 32.0),
        ("Cube.009", height, 6.621 + 3.379 / 4.0),
    ] {
        assert!((of(pose(name)) - expected).abs() < 1e-3, "{name}: {}", of(pose(name)));
    }
}

#[test]
fn ktx2_images_match_their_plain_twins() {
    for (name, ending) in [("marble", "jpg"), ("tiles", "png"), ("picture3", "jpg")] {
        let Some(path) = real(&format!("BreakfastRoom/{name}")) else { return };
        let [plain, small] = [ending, "ktx2"].map(|it| {
            ludus_io::images::read_texture(&FileSystem, &path.with_extension(it), ludus_io::images::Encoding::Linear)
                .unwrap()
        });
        assert!(plain.mean().abs_diff_eq(small.mean(), 0.01), "{name}: {} {}", plain.mean(), small.mean());
    }
}
