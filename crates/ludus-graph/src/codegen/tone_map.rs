//! The WGSL of a ToneMap node, for a pass of its own or for a pass that it is fused into.

use crate::document::Curve;

const TONE_MAP: &str = include_str!("../../wgsl/tone_map.wgsl");

pub fn tone_map_text((exposure, curve): (f64, Curve)) -> String {
    format!(
        "const LUDUS_EXPOSURE: f32 = {exposure:?};\nconst LUDUS_IS_REINHARD: bool = {};\n{TONE_MAP}",
        curve == Curve::Reinhard
    )
}
