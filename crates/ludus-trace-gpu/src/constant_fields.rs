//! Which integers of a scene's records its kernels load as constants.
//!
//! Those are the ones that are zero in every record of their type, or `NONE` in every one. The code that such a field
//! guards is then compiled away.

use ludus_accel::pack::Packed;
use ludus_shader::tables::Integer;
use ludus_shader::{kinds, tables};
use ludus_shading::NONE;

/// The modules `ludus::tables` and `ludus::kinds`. If `is_general`, they serve any edit of a material definition.
pub fn record_modules(packed: &Packed, surface_kinds: u32, is_general: bool) -> [String; 2] {
    let constant = |integer: Integer| {
        let now = packed.shared_words.get(integer.record).map(|words| words[integer.word]);
        let may_be_added = is_general && !matches!(integer.record, "Placement" | "Light");
        let value = match (now, may_be_added.then(|| in_every_definition(integer))) {
            (Some(now), Some(later)) => now.filter(|_| now == later),
            (now, later) => now.or(later).unwrap_or(Some(NONE)),
        };
        value.filter(|&it| it == 0 || it == NONE)
    };
    [tables::module(&constant), kinds::module(surface_kinds, &constant)]
}

/// The value that an integer has in any record that a material definition can make. No other may become a constant in a
/// general kernel, or else an edit of the definition would need a new kernel.
fn in_every_definition(Integer { record, field, .. }: Integer) -> Option<u32> {
    // A definition's program reads the textures of its surface and its coat.
    let has_own_maps = matches!(record, "EmissionRecord" | "LayersRecord" | "OpacityRecord");
    match field.rsplit('.').next()? {
        "is_squared" | "is_unlit" | "is_hidden" | "hides_back" => Some(0),
        "height_map" => Some(NONE),
        "map" if !has_own_maps => Some(NONE),
        _ => None,
    }
}
