//! Generated inputs of any size. Each function writes into a folder, and returns the arguments that name its files.
//!
//! The scenes lie around (50, 50, 0), to be seen along -Z. They are written a line at a time, because this process
//! must stay small to measure the peak memory of another.

use crate::process::Outcome;
use serde_json::{Value, json};
use std::f64::consts::TAU;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::iter::once;
use std::path::Path;

const PBRT_TRIANGLE: &str = r#"Shape "trianglemesh" "point3 P" [0 0 0 1 0 0 0 1 0]"#;

pub fn write_lines(path: &Path, mut lines: impl Iterator<Item = String>) -> Outcome {
    let mut file = BufWriter::new(File::create(path)?);
    lines.try_for_each(|line| writeln!(file, "{line}"))?;
    Ok(file.flush()?)
}

fn scene(folder: &Path, name: &str, lines: impl Iterator<Item = String>) -> Outcome<String> {
    write_lines(&folder.join(name), lines).map(|()| name.into())
}

/// The lines of a member of a JSON object, which is a list. Another member must follow it.
fn json_list(name: &str, items: impl Iterator<Item = Value>) -> impl Iterator<Item = String> {
    let items = items.enumerate().map(|(index, item)| format!("{}{item}", if index == 0 { "" } else { "," }));
    once(format!("\"{name}\": [")).chain(items).chain(["],".into()])
}

/// A JSON object of these lists, and of the members of `rest`.
fn json_scene(folder: &Path, name: &str, lists: impl Iterator<Item = String>, rest: Value) -> Outcome<String> {
    scene(folder, name, once("{".into()).chain(lists).chain([rest.to_string().split_off(1)]))
}

fn place(index: usize) -> [usize; 3] {
    [index % 100, index / 100 % 100, index / 10_000]
}

fn obj_triangle(index: usize) -> String {
    let [x, y, z] = place(index);
    format!("v {x} {y} {z}\nv {x}.9 {y} {z}\nv {x} {y}.9 {z}\nf -3 -2 -1")
}

fn obj_circle(count: usize) -> impl Iterator<Item = String> {
    let angles = (0..count).map(move |index| TAU * index as f64 / count as f64);
    angles.map(|angle| format!("v {} {} 0", 50.0 + 50.0 * angle.cos(), 50.0 + 50.0 * angle.sin()))
}

pub fn triangles(folder: &Path, count: usize) -> Outcome<String> {
    scene(folder, "a.obj", (0..count).map(obj_triangle))
}

pub fn coincident_triangles(folder: &Path, count: usize) -> Outcome<String> {
    scene(folder, "a.obj", (0..count).map(|_| "v 40 40 0\nv 60 40 0\nv 40 60 0\nf -3 -2 -1".into()))
}

/// A cone as CAD programs write one: long, thin triangles that all meet at its tip.
pub fn fan(folder: &Path, count: usize) -> Outcome<String> {
    let faces = (0..count).map(|index| format!("f {} {} -1", index + 1, (index + 1) % count + 1));
    scene(folder, "a.obj", obj_circle(count).chain(["v 50 50 50".into()]).chain(faces))
}

pub fn convex_face(folder: &Path, count: usize) -> Outcome<String> {
    let corners = String::from_iter((1..=count).map(|corner| format!(" {corner}")));
    scene(folder, "a.obj", obj_circle(count).chain([format!("f{corners}")]))
}

/// One triangle for each material, which has the line that `property` gives.
fn obj_with_materials(folder: &Path, count: usize, property: impl Fn(usize) -> String) -> Outcome<String> {
    write_lines(&folder.join("a.mtl"), (0..count).map(|it| format!("newmtl paint{it}\n{}", property(it))))?;
    let faces = (0..count).map(|it| format!("usemtl paint{it}\n{}", obj_triangle(it)));
    scene(folder, "a.obj", once("mtllib a.mtl".into()).chain(faces))
}

pub fn obj_materials(folder: &Path, count: usize) -> Outcome<String> {
    obj_with_materials(folder, count, |it| format!("Kd {} 0.5 0.5", it as f64 / count as f64))
}

/// The folder holds as many other files, among which an importer may look for each texture.
pub fn missing_textures(folder: &Path, count: usize) -> Outcome<String> {
    (0..count).try_for_each(|it| fs::write(folder.join(format!("other{it}.png")), ""))?;
    obj_with_materials(folder, count, |it| format!("map_Kd missing{it}.png"))
}

fn pbrt(folder: &Path, count: usize, first: &str, each: &str) -> Outcome<String> {
    let placed = |[x, y, z]: [usize; 3]| format!("AttributeBegin Translate {x} {y} {z}.5 {each} AttributeEnd");
    scene(folder, "a.pbrt", once(format!("WorldBegin {first}")).chain((0..count).map(place).map(placed)))
}

pub fn instances(folder: &Path, count: usize) -> Outcome<String> {
    pbrt(folder, count, &format!("ObjectBegin \"a\" {PBRT_TRIANGLE} ObjectEnd"), "ObjectInstance \"a\"")
}

pub fn point_lights(folder: &Path, count: usize) -> Outcome<String> {
    pbrt(folder, count, PBRT_TRIANGLE, "LightSource \"point\"")
}

pub fn emitting_meshes(folder: &Path, count: usize) -> Outcome<String> {
    pbrt(folder, count, "AreaLightSource \"diffuse\"", PBRT_TRIANGLE)
}

fn gltf(folder: &Path, places: impl Iterator<Item = [usize; 3]>) -> Outcome<String> {
    fs::write(folder.join("a.bin"), [0f32, 0., 0., 1., 0., 0., 0., 1., 0.].map(f32::to_le_bytes).concat())?;
    let nodes = places.map(|place| json!({"name": "part", "mesh": 0, "translation": place}));
    let rest = json!({
        "asset": {"version": "2.0"},
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": "a.bin"}],
    });
    json_scene(folder, "a.gltf", json_list("nodes", nodes), rest)
}

pub fn gltf_nodes(folder: &Path, count: usize) -> Outcome<String> {
    gltf(folder, (0..count).map(place))
}

/// They are near enough to the camera to cover some pixels.
pub fn coincident_gltf_nodes(folder: &Path, count: usize) -> Outcome<String> {
    gltf(folder, std::iter::repeat_n([50, 50, 190], count))
}

fn world(folder: &Path, lists: impl Iterator<Item = String>) -> Outcome<String> {
    let rest = json!({"format": "ludus-world", "version": 1, "assets": [{"id": "shapes", "path": "builtin:shapes"}]});
    json_scene(folder, "a.world.json", lists, rest)
}

fn cube(index: usize) -> Value {
    json!({"id": index.to_string(), "mesh": "shapes/cube", "translation": place(index)})
}

pub fn world_objects(folder: &Path, count: usize) -> Outcome<String> {
    world(folder, json_list("objects", (0..count).map(cube)))
}

/// Each cube has its own instance of one definition, whose colour varies over the surface.
pub fn material_instances(folder: &Path, count: usize) -> Outcome<String> {
    let definition = json!({"format": "ludus-material", "version": 1,
        "parameters": {"count": {"type": "number", "default": 8}},
        "expressions": {"cell": "abs(fract(uv * count) - 0.5)", "seam": "step(0.44, max(cell.x, cell.y))"},
        "surface": {"op": "diffuse", "reflectance": "mix(rgb(0.1, 0.3, 0.5), rgb(0.9, 0.7, 0.3), seam)"}});
    fs::write(folder.join("a.material.json"), definition.to_string())?;
    let material =
        |it: usize| json!({"id": format!("paint{it}"), "definition": "a.material.json", "values": {"count": it + 1}});
    let object = |it: usize| {
        let mut object = cube(it);
        object["overrides"] = json!({"0": format!("paint{it}")});
        object
    };
    world(folder, json_list("materials", (0..count).map(material)).chain(json_list("objects", (0..count).map(object))))
}

/// A chain of full-screen passes, each of which adds to one texture.
pub fn graph_nodes(folder: &Path, count: usize) -> Outcome<String> {
    let pass = |it: usize| {
        json!({"id": format!("pass{it}"), "kind": "FullscreenPipeline", "state": {"blend": "Additive"},
            "inputs": [{"id": "color", "type": "ColorTexture", "required": true}],
            "outputs": [{"id": "color", "type": "ColorTexture", "target": "color", "format": "RGBA16Float",
                "load": if it == 0 { "Clear" } else { "Load" }, "store": "Store"}],
            "shaders": [{"id": "pixel", "stage": "fragment", "program": "Add"}]})
    };
    let ends = [
        json!({"id": "color", "kind": "Target", "type": "ColorTexture", "format": "RGBA16Float", "extent": "RenderSize",
            "samples": 1, "imported": false, "initialized": false, "presentation": false}),
        json!({"id": "size", "kind": "RenderSize", "extent": {"reference": "View", "scale": [1, 1]}}),
        json!({"id": "export", "kind": "Export", "type": "ColorTexture"}),
    ];
    let mut ports = Vec::from(["size.size", "color.size", "color.texture"].map(String::from));
    ports.extend((0..2 * count).map(|it| format!("pass{}.color", it / 2)).chain(["export.texture".into()]));
    let edges = Value::from_iter(ports.chunks(2).map(|it| json!({"from": it[0], "to": it[1]})));
    let nodes = Value::from_iter((0..count).map(pass).chain(ends));
    let graph = json!({"version": 3, "id": "Main", "default": "Default",
        "configurations": [{"id": "Default", "inputs": [], "outputs": [], "nodes": nodes, "edges": edges}]});
    let manifest = json!({"version": 1, "id": "Main", "profiles": ["wgsl"], "schemas": [], "techniques": [],
        "budgets": {"configurations": 1, "programs": 1},
        "programs": [{"id": "Add", "stage": "fragment", "source": "add.wgsl", "function": "add", "input": "Pixel",
            "output": "Color", "bindings": []}]});
    fs::write(folder.join("main.lurender.json"), graph.to_string())?;
    fs::write(folder.join("main.lushader.json"), manifest.to_string())?;
    fs::write(folder.join("add.wgsl"), "fn add(pixel: Pixel) -> vec4f { return vec4(0.001); }")?;
    Ok("builtin:cornell-box --graph main.lurender.json".into())
}
