//! What the specialised shading kernels take for granted.
//!
//! A branch that no lane takes is skipped, but the values that it could change still crowd the registers. So most hits are
//! shaded sooner by a kernel that lacks those branches. It gives the same bits as the general one.

use ludus_shader::kinds::{self, KINDS};
use ludus_shader::tables::{self, Integer};

/// The default estimator, in a scene with none of the rare features. Each value is written alike in WGSL and in Rust.
const USUAL_FEATURES: [(&str, &str); 14] = [
    ("USE_SOBOL", "true"),
    ("USES_LIGHT_TREE", "true"),
    ("RESAMPLES", "false"),
    ("DARK_KINDS", "0"),
    ("SPECULAR_CHAIN", "0"),
    ("SAMPLED_LIGHTS_ONLY", "false"),
    ("CLIPS_NORMALS", "false"),
    ("HAS_LUMINAIRES", "false"),
    ("HAS_PROFILES", "false"),
    ("HAS_ROLES", "false"),
    ("HAS_ALPHA", "false"),
    ("PASS_LAYERS", "0"),
    ("HAS_LOBE_PASSES", "false"),
    ("LIGHT_GROUPS", "0"),
];

pub struct Specialisation {
    /// That of its module in Rust.
    pub name: &'static str,
    /// Beside the usual ones.
    features: &'static [(&'static str, &'static str)],
    /// Whether it can follow a guide, take notes for one and ask for caustics. It then shades the same hits as its twin that cannot.
    has_guiding: bool,
    /// The parts that its materials lack. A light's material may have any, so none of them may affect emission.
    absent_parts: &'static [&'static str],
    /// By a kind's name. A mix is no kind's file, and so is always left out.
    has_kind: fn(&str) -> bool,
}

pub const SPECIALISATIONS: [Specialisation; 4] = [
    MATTE,
    PLAIN,
    Specialisation { name: "guided_matte", has_guiding: true, ..MATTE },
    Specialisation { name: "guided_plain", has_guiding: true, ..PLAIN },
];

const MATTE: Specialisation = Specialisation {
    name: "matte",
    features: &[("HAS_PANES", "false"), ("HAS_MEDIA", "false")],
    has_guiding: false,
    absent_parts: &["first_instruction", "coat", "layers", "tangents"],
    has_kind: |name| name == "diffuse",
};

const PLAIN: Specialisation = Specialisation {
    name: "plain",
    features: &[],
    has_guiding: false,
    absent_parts: &["first_instruction", "coat", "layers"],
    has_kind: |name| !matches!(name, "principled" | "custom"),
};

impl Specialisation {
    fn surface_kinds(&self) -> u32 {
        KINDS.iter().filter(|it| (self.has_kind)(it.name)).map(|it| 1 << it.number).sum()
    }

    fn features(&self) -> impl Iterator<Item = (&str, &str)> {
        USUAL_FEATURES.iter().chain(self.features).copied()
    }

    /// The modules that take the place of the general ones, given the text of `ludus::features`.
    pub fn modules(&self, features: &str) -> [String; 3] {
        let kinds = self.surface_kinds().to_string();
        let unguided =
            (!self.has_guiding).then_some([("GUIDES", "false"), ("LEARNS", "false"), ("HAS_CAUSTICS", "false")]);
        let features = features.lines().map(|line| {
            let declared = line.strip_prefix("var<private> ").and_then(|it| it.strip_suffix(';')).unwrap_or_default();
            let mut fixed = self.features().chain([("SURFACE_KINDS", &*kinds)]).chain(unguided.into_iter().flatten());
            match fixed.find(|(name, _)| declared.split(':').next() == Some(name)) {
                Some((_, value)) => format!("const {declared} = {value};\n"),
                None => format!("{line}\n"),
            }
        });
        let is_absent = |it: Integer| it.record == "Material" && self.absent_parts.contains(&it.field);
        let constant = |it: Integer| is_absent(it).then_some(u32::MAX);
        [features.collect(), tables::module(&constant), kinds::module(self.surface_kinds(), &constant)]
    }

    /// The same assumptions, as a test in Rust. No material stands for a miss.
    pub fn conditions(&self) -> String {
        let features = self.features().map(|(name, value)| format!("features.{} == {value} && ", name.to_lowercase()));
        let parts = self.absent_parts.iter().map(|part| format!("material.{part} == NONE && "));
        format!(
            "pub fn can_shade(features: &Features, material: Option<&Material>) -> bool {{
{}material.is_none_or(|material| {}{}u32 >> material.kind & 1 != 0)
}}
",
            String::from_iter(features),
            String::from_iter(parts),
            self.surface_kinds()
        )
    }
}
