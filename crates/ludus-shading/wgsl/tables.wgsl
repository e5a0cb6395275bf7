// The scene's tables. Each is a part of the record rows.
#define_import_path ludus::tables
#import ludus::records::{Light, Map, Material, Placement}

@group(0) @binding(4) var<storage> materials: array<Material>;
@group(0) @binding(5) var<storage> maps: array<Map>;
@group(0) @binding(6) var<storage> placements: array<Placement>;
@group(0) @binding(7) var<storage> lights: array<Light>;

fn load_material(index: u32) -> Material {
    return materials[index];
}

fn load_map(index: u32) -> Map {
    return maps[index];
}

fn load_placement(index: u32) -> Placement {
    return placements[index];
}

fn load_light(index: u32) -> Light {
    return lights[index];
}
