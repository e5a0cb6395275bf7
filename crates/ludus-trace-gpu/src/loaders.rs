//! The module `ludus::tables`, which unpacks records from their rows.
//!
//! The scene has only four storage bindings, so its tables share one array of 16-byte rows. An integer that is zero in
//! every record, or all ones in every record, is loaded as a constant. That is how a kernel loses the code for a map or
//! a feature that no record uses.

use bytemuck::{Pod, cast, cast_slice};
use glam::UVec2;
use ludus_accel::pack::Packed;
use ludus_shading::{Light, Map, Material, NONE, Placement};
use std::fmt::Write;

const PREAMBLE: &str = "#define_import_path ludus::tables
#import ludus::records::{Light, Map, Material, Placement}
#import ludus::storage::{header, record_row}
";

/// Each member's name, its offset in words, and its type.
type Fields = &'static [(&'static str, usize, &'static str)];

pub fn tables_module(packed: &Packed) -> String {
    let ([materials, maps, placements, lights], is_general) = (packed.tables(), packed.is_general);
    let any_map: Map = cast([1u32; size_of::<Map>() / 4]);
    [
        PREAMBLE.into(),
        loader("Material", Material::FIELDS, materials, is_general.then(any_defined_material)),
        loader("Map", Map::FIELDS, maps, is_general.then_some(any_map)),
        loader::<Placement>("Placement", Placement::FIELDS, placements, None),
        loader::<Light>("Light", Light::FIELDS, lights, None),
    ]
    .concat()
}

/// A placeholder for any material that a definition can make. Each field that a definition can set holds the value 1
/// here, which is neither zero nor all ones, so that the field is never loaded as a constant. A definition reads most
/// textures in its program, so their maps stay absent.
fn any_defined_material() -> Material {
    Material {
        color_map: NONE,
        second_color_map: NONE,
        weight_map: NONE,
        gltf_roughness_map: NONE,
        roughness_maps: UVec2::splat(NONE),
        coat_roughness_maps: UVec2::splat(NONE),
        transmission_map: NONE,
        height_map: NONE,
        is_squared: UVec2::ZERO,
        is_unlit: 0,
        is_hidden: 0,
        hides_back: 0,
        ..cast([1u32; size_of::<Material>() / 4])
    }
}

/// Writes the function `load_NAME(index)`, for the table whose first row is in the header's field `NAMEs`. `later`
/// stands for a record that an edit may add, which the same function must also load correctly.
fn loader<R: Pod>(name: &str, fields: Fields, words: &[u32], later: Option<R>) -> String {
    let (size, table, later) = (size_of::<R>() / 4, name.to_lowercase(), cast_slice::<R, u32>(later.as_slice()));
    let is_always =
        |place: usize, value: u32| words.iter().chain(later).skip(place).step_by(size).all(|&it| it == value);
    let mut text = format!("fn load_{table}(index: u32) -> {name} {{\n");
    for row in 0..size / 4 {
        let _ =
            writeln!(text, "    let row_{row}_words = record_row(header.{table}s + {}u * index + {row}u);", size / 4);
    }
    text += &format!("    var record: {name};\n");
    for &(field, offset, kind) in fields {
        // The number of words in the type, such as 3 for `vec3<f32>`, and 12 for `mat3x4<f32>`.
        let count: u32 = kind.split('<').rev().skip(1).flat_map(str::chars).filter_map(|it| it.to_digit(10)).product();
        let word = |place: usize| {
            let stored = format!("row_{}_words[{}]", place / 4, place % 4);
            if kind.contains("f32") {
                return format!("bitcast<f32>({stored})");
            }
            [0, NONE]
                .into_iter()
                .find(|&value| is_always(place, value))
                .map_or(stored, |constant| format!("{constant}u"))
        };
        let parts = Vec::from_iter((offset..offset + count as usize).map(word));
        let _ = writeln!(text, "    record.{field} = {kind}({});", parts.join(", "));
    }
    text + "    return record;\n}\n"
}
