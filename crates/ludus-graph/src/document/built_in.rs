//! The type names and the vertex semantics that Ludus provides to the programs of a manifest.

/// Generated code declares these, so a manifest may not.
pub const BUILT_IN_NAMES: [&str; 17] = [
    "Queries",
    "ScenePayload",
    "Alpha",
    "Camera",
    "Color",
    "Coverage",
    "Depth",
    "Frame",
    "Instance",
    "LitSurface",
    "None",
    "Pixel",
    "RayLaunch",
    "SceneVertex",
    "SurfaceSample",
    "Targets",
    "Thread",
];

/// The WGSL expression, a `vec4f`, that a vertex field with this semantic is filled from.
pub fn vertex_value(semantic: &str) -> Option<&'static str> {
    Some(match semantic {
        "POSITION" => "vec4(raw.position, 1.0)",
        "NORMAL" => "raw.normal",
        "COLOR0" => "raw.color",
        "TEXCOORD0" => "transpose(instance.clip_from_mesh)[0]",
        "TEXCOORD1" => "transpose(instance.clip_from_mesh)[1]",
        "TEXCOORD2" => "transpose(instance.clip_from_mesh)[2]",
        "TEXCOORD3" => "transpose(instance.clip_from_mesh)[3]",
        "TEXCOORD4" => "vec4(f32((raw.number / 3u) & 0xffffu), f32((raw.number / 3u) >> 16u), 0.0, 0.0)",
        "TEXCOORD5" => "vec4(f32(raw.draw), f32(instance.index), 0.0, 0.0)",
        "TEXCOORD6" => "raw.uvs",
        "TEXCOORD7" => "raw.tangent",
        _ => return None,
    })
}
