//! What the *plain* shading kernel takes for granted: the default estimator, and a material of one bare surface.
//!
//! A branch that no lane takes is skipped, but the values that it could change still crowd the registers. So most hits are
//! shaded sooner by a kernel that lacks those branches. It gives the same bits as the general one.

use ludus_shader::kinds::{self, KINDS};
use ludus_shader::tables::{self, Integer};

/// Each value is written alike in WGSL and in Rust.
const FEATURES: [(&str, &str); 8] = [
    ("USE_SOBOL", "true"),
    ("USES_LIGHT_TREE", "true"),
    ("RESAMPLES", "false"),
    ("DARK_KINDS", "0"),
    ("SPECULAR_CHAIN", "0"),
    ("SAMPLED_LIGHTS_ONLY", "false"),
    ("CLIPS_NORMALS", "false"),
    ("HAS_LUMINAIRES", "false"),
];

/// The parts that a plain material lacks. A light's material may have any, so none of them may affect emission.
const ABSENT_PARTS: [&str; 3] = ["first_instruction", "coat", "layers"];

/// The kinds of surface that only such parts or users' code make. A mix is no kind's file, and so is left out too.
const ABSENT_KINDS: [&str; 2] = ["principled", "custom"];

fn surface_kinds() -> u32 {
    KINDS.iter().filter(|it| !ABSENT_KINDS.contains(&it.name)).map(|it| 1 << it.number).sum()
}

/// The modules that take the place of the general ones, given the text of `ludus::features`.
pub fn modules(features: &str) -> [String; 3] {
    let kinds = surface_kinds().to_string();
    let features = features.lines().map(|line| {
        let declared = line.strip_prefix("var<private> ").and_then(|it| it.strip_suffix(';')).unwrap_or_default();
        let mut fixed = FEATURES.into_iter().chain([("SURFACE_KINDS", &*kinds)]);
        match fixed.find(|(name, _)| declared.split(':').next() == Some(name)) {
            Some((_, value)) => format!("const {declared} = {value};\n"),
            None => format!("{line}\n"),
        }
    });
    let constant = |it: Integer| (it.record == "Material" && ABSENT_PARTS.contains(&it.field)).then_some(u32::MAX);
    [features.collect(), tables::module(&constant), kinds::module(surface_kinds(), &constant)]
}

/// The same assumptions, as a test in Rust.
pub fn conditions() -> String {
    let features = FEATURES.map(|(name, value)| format!("features.{} == {value}", name.to_lowercase())).join(" && ");
    let parts = ABSENT_PARTS.map(|part| format!("material.{part} == NONE")).join(" && ");
    format!(
        "/// Whether [`Kernel::ShadePlainPaths`] can shade a hit on a material, or with `None` a miss.
pub fn is_plain(features: &Features, material: Option<&Material>) -> bool {{
{features} && material.is_none_or(|material| {parts} && {}u32 >> material.kind & 1 != 0)
}}
",
        surface_kinds()
    )
}
