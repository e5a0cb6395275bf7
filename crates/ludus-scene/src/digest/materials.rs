//! The text that a material adds to a digest.

use super::text::{Meaning, Writer, field, field_if};
use crate::material::program::{Input, Instruction, Operation};
use crate::{
    Bump, Coat, CustomBsdf, Emission, EmissionKind, Material, Media, Metal, Opacity, Paint, Principled, Roughness,
    Scalar, Surface, TextureFilter, TextureMap, Wrap,
};

impl Meaning for Material {
    fn write(&self, out: &mut Writer) {
        // Only a camera culls back faces, so culling is part of the integral's digest and not the material's.
        let Self {
            surface,
            coat,
            principled,
            program,
            bump,
            opacity,
            media,
            emission,
            name: _,
            origin: _,
            culls_back: _,
        } = self;
        out.record(&[
            field("surface", surface),
            field("coat", coat),
            field_if(principled.is_some(), "finish", &principled.as_deref()),
            field_if(!program.is_empty(), "program", program),
            field("relief", bump),
            field("opacity", opacity),
            field("media", media),
            field("emission", emission),
        ])
    }
}

impl Meaning for Surface {
    fn write(&self, out: &mut Writer) {
        match self {
            Self::Diffuse { reflectance } => out.kind("Diffuse", &[field("reflectance", reflectance)]),
            Self::DiffuseTransmission { reflectance, transmittance } => out.kind(
                "DiffuseTransmission",
                &[field("reflectance", reflectance), field("transmittance", transmittance)],
            ),
            Self::Conductor { metal, roughness } => {
                out.kind("Conductor", &[field("metal", metal), field("roughness", roughness)])
            }
            Self::DiffuseConductorMix { reflectance, metal, roughness, weight } => out.kind(
                "DiffuseConductorMix",
                &[
                    field("reflectance", reflectance),
                    field("metal", metal),
                    field("roughness", roughness),
                    field("weight", weight),
                ],
            ),
            Self::Dielectric { eta, roughness } => {
                out.kind("Dielectric", &[field("eta", eta), field("roughness", roughness)])
            }
            Self::ThinDielectric { eta } => out.kind("ThinDielectric", &[field("eta", eta)]),
            Self::MetallicRoughness { base_color, metallic, roughness, eta, transmission, is_solid } => out.kind(
                "MetallicRoughness",
                &[
                    field("base_color", base_color),
                    field("metallic", metallic),
                    field("roughness", roughness),
                    field("eta", eta),
                    field("transmission", transmission),
                    field("is_solid", is_solid),
                ],
            ),
            Self::Mix { materials, weight } => {
                out.kind("Mix", &[field("materials", &materials.map(|id| id.0)), field("weight", weight)])
            }
            Self::CosinePower { base_color, roughness, weights, powers, is_fixed_dimension } => out.kind(
                "CosinePower",
                &[
                    field("base_color", base_color),
                    field("roughness", roughness),
                    field("weights", weights),
                    field("powers", powers),
                    field("is_fixed_dimension", is_fixed_dimension),
                ],
            ),
            Self::Custom { bsdf, inputs, color } => {
                out.kind("Custom", &[field("bsdf", bsdf), field("inputs", inputs), field("color", color)])
            }
        }
    }
}

impl Meaning for CustomBsdf {
    fn write(&self, out: &mut Writer) {
        let Self { source, inputs, transmits, name: _, file: _, twin: _ } = self;
        let inputs = Vec::from_iter(inputs.iter().map(|(name, floats)| [name as &dyn Meaning, floats]));
        out.record(&[field("source", source), field("inputs", &inputs), field("transmits", transmits)])
    }
}

impl Meaning for Roughness {
    fn write(&self, out: &mut Writer) {
        let Self { widths, is_squared } = self;
        out.record(&[field("widths", widths), field("is_squared", is_squared)])
    }
}

impl Meaning for Metal {
    fn write(&self, out: &mut Writer) {
        match self {
            Self::Index { eta, k } => out.kind("Index", &[field("eta", eta), field("k", k)]),
            Self::Reflectance(paint) => out.record(&[field("Reflectance", paint)]),
        }
    }
}

impl Meaning for Coat {
    fn write(&self, out: &mut Writer) {
        let Self { eta, roughness, thickness } = self;
        out.record(&[field("eta", eta), field("roughness", roughness), field("thickness", thickness)])
    }
}

impl Meaning for Principled {
    fn write(&self, out: &mut Writer) {
        let Self {
            specular,
            specular_color,
            anisotropy,
            anisotropy_radians,
            sheen_color,
            sheen_roughness,
            clearcoat,
            clearcoat_roughness,
            clearcoat_normals,
            clearcoat_normal_scale,
        } = self;
        out.record(&[
            field("specular", specular),
            field("specular_color", specular_color),
            field("anisotropy", anisotropy),
            field("anisotropy_radians", anisotropy_radians),
            field("sheen_color", sheen_color),
            field("sheen_roughness", sheen_roughness),
            field("clearcoat", clearcoat),
            field("clearcoat_roughness", clearcoat_roughness),
            field("clearcoat_normals", clearcoat_normals),
            field("clearcoat_normal_scale", clearcoat_normal_scale),
        ])
    }
}

impl Meaning for Bump {
    fn write(&self, out: &mut Writer) {
        let (name, map, scale) = match self {
            Self::Normals { map, scale } => ("Normals", map, scale),
            Self::Heights { map, scale } => ("Heights", map, scale),
        };
        out.kind(name, &[field("map", map), field("scale", scale)])
    }
}

impl Meaning for Opacity {
    fn write(&self, out: &mut Writer) {
        let Self { alpha, cutoff } = self;
        out.record(&[field("alpha", alpha), field("cutoff", cutoff)])
    }
}

impl Meaning for Media {
    fn write(&self, out: &mut Writer) {
        let Self { behind, in_front } = self;
        out.record(&[field("behind", behind), field("in_front", in_front)])
    }
}

impl Meaning for Emission {
    fn write(&self, out: &mut Writer) {
        let Self { radiance, two_sided, kind } = self;
        let kind = match kind {
            EmissionKind::Light => "Light",
            EmissionKind::Unlit => "Unlit",
            EmissionKind::Hidden => "Hidden",
        };
        out.record(&[field("radiance", radiance), field("two_sided", two_sided), field("kind", &kind)])
    }
}

impl Meaning for Paint {
    fn write(&self, out: &mut Writer) {
        let Self { factor, map } = self;
        out.record(&[field("factor", factor), field("map", map)])
    }
}

impl Meaning for Scalar {
    fn write(&self, out: &mut Writer) {
        let Self { factor, map, channel } = self;
        out.record(&[field("factor", factor), field("map", map), field("channel", channel)])
    }
}

impl Meaning for TextureMap {
    fn write(&self, out: &mut Writer) {
        let Self { texture, second_uvs, image_from_uv, wrap, filter, range } = self;
        let wrap = wrap.map(|wrap| match wrap {
            Wrap::Repeat => "Repeat",
            Wrap::Clamp => "Clamp",
            Wrap::Mirror => "Mirror",
            Wrap::Black => "Black",
        });
        let filter = match filter {
            TextureFilter::Bilinear => "Bilinear",
            TextureFilter::Nearest => "Nearest",
        };
        out.record(&[
            field("texture", &texture.0),
            field("second_uvs", second_uvs),
            field("image_from_uv", image_from_uv),
            field("wrap", &wrap),
            field("filter", &filter),
            field("range", range),
        ])
    }
}

impl Meaning for Instruction {
    fn write(&self, out: &mut Writer) {
        match self {
            Self::Constant(value) => out.record(&[field("Constant", value)]),
            Self::Uv { is_second } => out.kind("Uv", &[field("is_second", is_second)]),
            Self::Lookup { map, is_alpha } => out.kind("Lookup", &[field("map", map), field("is_alpha", is_alpha)]),
            Self::Apply(operation) => out.record(&[field("Apply", operation)]),
            Self::Store(input) => out.record(&[field("Store", input)]),
        }
    }
}

impl Meaning for Operation {
    fn write(&self, out: &mut Writer) {
        let name = match self {
            Self::Red => "Red",
            Self::Green => "Green",
            Self::Blue => "Blue",
            Self::Floor => "Floor",
            Self::Fract => "Fract",
            Self::Abs => "Abs",
            Self::Sqrt => "Sqrt",
            Self::Sin => "Sin",
            Self::Cos => "Cos",
            Self::Exp => "Exp",
            Self::Add => "Add",
            Self::Subtract => "Subtract",
            Self::Multiply => "Multiply",
            Self::Divide => "Divide",
            Self::Min => "Min",
            Self::Max => "Max",
            Self::Pow => "Pow",
            Self::Step => "Step",
            Self::Mix => "Mix",
            Self::Join => "Join",
        };
        name.write(out)
    }
}

impl Meaning for Input {
    fn write(&self, out: &mut Writer) {
        let name = match self {
            Self::Color => "Color",
            Self::SecondColor => "SecondColor",
            Self::Weight => "Weight",
            Self::Roughness => "Roughness",
            Self::RoughnessAcross => "RoughnessAcross",
            Self::Transmission => "Transmission",
            Self::CoatRoughness => "CoatRoughness",
            Self::Own { first, count } => return out.kind("Own", &[field("first", first), field("count", count)]),
        };
        name.write(out)
    }
}
