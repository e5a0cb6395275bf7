//! The signatures of hooks, which are the authored functions that the raster renderer's shaders call.

/// The types of a hook's input and of its result.
pub fn hook_types(hook: &str) -> [&'static str; 2] {
    match hook {
        "vertex" => ["SceneVertex"; 2],
        "surface" => ["SurfaceSample"; 2],
        "coverage" => ["Coverage", "f32"],
        _ => ["LitSurface", "vec3f"],
    }
}

/// A shader that calls a hook from the same shader stage as the raster renderer does.
pub fn hook_caller(hook: &str) -> String {
    let (stage, [input, _]) = (if hook == "vertex" { "vertex" } else { "fragment" }, hook_types(hook));
    let result = if hook == "vertex" { "@builtin(position)" } else { "@location(0)" };
    format!(
        "@{stage}\nfn ludus_caller() -> {result} vec4f {{\n    var given: ludus::raster::{input};\n    let made = hook::{hook}::ludus_entry(given);\n    return vec4(0.0);\n}}\n"
    )
}
