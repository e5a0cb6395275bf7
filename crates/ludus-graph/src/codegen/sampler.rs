//! A user's sampling function and its density, wrapped so that a host can call each on many values.

use crate::codegen::unit::Unit;
use crate::codegen::{imports, scene_api};
use crate::document::files::Files;
use crate::document::place::Place;
use ludus_core::ErrorCode::RenderGraphShader;
use ludus_core::Result;
use ludus_shader::naga;
use std::path::Path;

/// The module, and the number of components of a sample. For each entry of a buffer of `vec4f`, its entry point replaces
/// four random numbers with their sample; or where W is negative, a point with its density.
pub fn compile(path: &Path, [sample, density]: [&str; 2]) -> Result<(naga::Module, usize)> {
    let (mut files, name) = Files::around(path, None)?;
    let place = Place::named(&name);
    let pieces = imports::gather(&mut files, &name, &place)?;
    let repair = format!(
        "declare `fn {sample}(u: vec2f) -> vec3f` and `fn {density}(direction: vec3f) -> f32`; a sample may also be a vec2f or an f32, and `u` have one to four numbers"
    );
    let unit = |entry: &str| {
        let mut unit = Unit::new(sample, sample, &place);
        unit.traversal = Some(crate::document::Traversal::ComputeBvh);
        unit.generate(&(scene_api::imports(&pieces, &[], Some(&scene_api::MATHEMATICS)) + entry), &place, &repair);
        unit.bound.push("ludus_values".into());
        unit.include(&pieces);
        unit
    };
    let bare = unit("").compose(&scene_api::STAND_INS)?;
    let size = |ty: naga::Handle<naga::Type>| match bare.types[ty].inner {
        naga::TypeInner::Scalar(_) => Some(1),
        naga::TypeInner::Vector { size, .. } => Some(size as usize),
        _ => None,
    };
    let function = |name| bare.functions.iter().map(|(_, it)| it).find(|it| it.name.as_deref() == Some(name));
    let sizes = function(sample)
        .and_then(|it| size(it.arguments.first()?.ty).zip(size(it.result.as_ref()?.ty)))
        .filter(|(_, made)| *made < 4);
    let (taken, made) = sizes.ok_or_else(|| {
        place.fault(RenderGraphShader, format_args!("there is no such sampling function as `{sample}`"), &repair)
    })?;
    if !function(density).is_some_and(|it| {
        it.arguments.iter().map(|it| size(it.ty)).eq([Some(made)])
            && it.result.as_ref().and_then(|it| size(it.ty)) == Some(1)
    }) {
        let repair = format!("declare `fn {density}(x: {}) -> f32`", ["f32", "vec2f", "vec3f"][made - 1]);
        return Err(place
            .fault(RenderGraphShader, format_args!("there is no such density as `{density}`"), &repair)
            .into());
    }
    let entry = format!(
        "@group(0) @binding(0) var<storage, read_write> ludus_values: array<vec4f>;
@compute @workgroup_size(64)
fn ludus_compute(@builtin(global_invocation_id) id: vec3u) {{
    if id.x < arrayLength(&ludus_values) {{
        let given = ludus_values[id.x];
        if given.w < 0.0 {{
            ludus_values[id.x] = vec4f({density}(given.{}), 0.0, 0.0, 0.0);
        }} else {{
            ludus_values[id.x] = vec4f({sample}(given.{}){});
        }}
    }}
}}",
        &"xyzw"[..made],
        &"xyzw"[..taken],
        ", 0.0".repeat(4 - made)
    );
    Ok((unit(&entry).compile()?.0, made))
}
