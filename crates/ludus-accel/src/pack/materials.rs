//! Packs a material into the records that shaders read: a header, and one record for each part that it has.

use super::{Packer, code_of};
use glam::{Vec2, Vec3};
use ludus_scene::{Bump, EmissionKind, Material, Metal, Paint, Principled, Roughness, Scalar, Surface};
use ludus_shading::{self as records, NONE, Stored};

impl Packer<'_> {
    /// `pmf_over_area` is the catalog's, for a material that emits.
    pub fn material(&mut self, material: &Material, pmf_over_area: f32) -> records::Material {
        let (kind, surface) = self.surface(&material.surface);
        let is_partly_glass = matches!(material.surface, Surface::MetallicRoughness { .. }) && material.transmits();
        let emission = material.glows().then(|| records::EmissionRecord {
            radiance: self.paint(&material.emission.radiance),
            pmf_over_area,
            is_two_sided: material.emission.two_sided.into(),
            is_unlit: (material.emission.kind == EmissionKind::Unlit).into(),
            is_hidden: (material.emission.kind == EmissionKind::Hidden).into(),
        });
        let coat = material.coat.map(|it| records::CoatRecord {
            eta: it.eta,
            thickness: it.thickness,
            roughness: self.roughness(&it.roughness),
        });
        let layers = material.principled.as_deref().map(|it| self.layers(it));
        let tangents = material.needs_tangents().then(|| self.tangents(material));
        let media = material.media.map(|it| records::MediaRecord {
            behind: it.behind,
            in_front: it.in_front,
            ..Default::default()
        });
        let opacity = material
            .opacity
            .map(|it| records::OpacityRecord { alpha: self.scalar(&it.alpha), cutoff: it.cutoff.unwrap_or(-1.0) });
        records::Material {
            kind,
            surface,
            first_instruction: self.program(&material.program),
            emission: self.part(emission),
            coat: self.part(coat),
            layers: self.part(layers),
            tangents: self.part(tangents),
            media: self.part(media),
            opacity: self.part(opacity),
            has_parts: (is_partly_glass || !material.parts().is_empty()).into(),
            hides_back: material.hides_back().into(),
            may_hold_pane: material.may_hold_pane().into(),
        }
    }

    /// The row of a part that a material may lack.
    fn part(&mut self, record: Option<impl Stored>) -> u32 {
        record.map_or(NONE, |it| self.packed.append_records(&[it]))
    }

    fn uses_kind(&mut self, kind: u32) {
        self.packed.features.surface_kinds |= 1 << kind;
    }

    fn of_kind(&mut self, kind: u32, record: impl Stored) -> (u32, u32) {
        self.uses_kind(kind);
        (kind, self.packed.append_records(&[record]))
    }

    /// The surface's kind, and the row of its record.
    fn surface(&mut self, surface: &Surface) -> (u32, u32) {
        match surface {
            Surface::Diffuse { reflectance } => {
                let record = records::DiffuseRecord { reflectance: self.paint(reflectance) };
                self.of_kind(records::SURFACE_DIFFUSE, record)
            }
            Surface::DiffuseTransmission { reflectance, transmittance } => {
                let (reflectance, transmittance) = (self.paint(reflectance), self.paint(transmittance));
                let record = records::DiffuseTransmissionRecord { reflectance, transmittance };
                self.of_kind(records::SURFACE_DIFFUSE_TRANSMISSION, record)
            }
            Surface::Conductor { metal, roughness } => {
                let record = self.conductor(metal, roughness);
                self.of_kind(records::SURFACE_CONDUCTOR, record)
            }
            Surface::DiffuseConductorMix { reflectance, metal, roughness, weight } => {
                let record = records::DiffuseConductorMixRecord {
                    reflectance: self.paint(reflectance),
                    metal: self.conductor(metal, roughness),
                    weight: self.scalar(weight),
                    ..Default::default()
                };
                self.of_kind(records::SURFACE_DIFFUSE_CONDUCTOR_MIX, record)
            }
            Surface::Dielectric { eta, roughness } => {
                let record = records::DielectricRecord { eta: *eta, roughness: self.roughness(roughness) };
                self.of_kind(records::SURFACE_DIELECTRIC, record)
            }
            Surface::ThinDielectric { eta } => {
                self.of_kind(records::SURFACE_THIN_DIELECTRIC, records::ThinDielectricRecord { eta: *eta })
            }
            Surface::MetallicRoughness { base_color, metallic, roughness, eta, transmission, is_solid } => {
                let transmits = transmission.factor > 0.0;
                if transmits {
                    self.uses_kind(if *is_solid { records::SURFACE_DIELECTRIC } else { records::SURFACE_SHEET });
                }
                let record = records::MetallicRoughnessRecord {
                    base_color: self.paint(base_color),
                    metallic: self.scalar(metallic),
                    roughness: self.scalar(roughness),
                    eta: *eta,
                    transmits: transmits.into(),
                    transmission: self.scalar(&if transmits { *transmission } else { 0.0.into() }),
                    is_solid: (transmits && *is_solid).into(),
                    ..Default::default()
                };
                self.of_kind(records::SURFACE_METALLIC_ROUGHNESS, record)
            }
            Surface::Mix { materials, weight } => {
                let record = records::MixRecord { parts: materials.map(|it| it.0).into(), weight: self.scalar(weight) };
                self.of_kind(records::SURFACE_MIX, record)
            }
            Surface::CosinePower { base_color, roughness, weights, powers, .. } => {
                let record = records::CosinePowerRecord {
                    color: self.paint(&base_color.factor.into()),
                    weights: *weights,
                    powers: *powers,
                    roughness: self.scalar(&roughness.factor.into()),
                    ..Default::default()
                };
                self.of_kind(records::SURFACE_COSINE_POWER, record)
            }
            Surface::Custom { bsdf, inputs, color } => {
                let record = records::CustomRecord {
                    inputs: bytemuck::cast(*inputs),
                    color: self.paint(&color.factor.into()),
                    number: self.packed.bsdfs.partition_point(|it| code_of(it) < code_of(bsdf)) as u32,
                    transmits: bsdf.transmits.into(),
                    ..Default::default()
                };
                self.of_kind(records::SURFACE_CUSTOM, record)
            }
        }
    }

    fn conductor(&mut self, metal: &Metal, roughness: &Roughness) -> records::ConductorRecord {
        let (eta, color) = match *metal {
            Metal::Index { eta, k } => (eta, k.into()),
            Metal::Reflectance(reflectance) => (Vec3::ONE, reflectance),
        };
        records::ConductorRecord {
            eta,
            is_tinted: matches!(metal, Metal::Reflectance(_)).into(),
            color: self.paint(&color),
            roughness: self.roughness(roughness),
            ..Default::default()
        }
    }

    fn layers(&mut self, principled: &Principled) -> records::LayersRecord {
        self.uses_kind(records::SURFACE_PRINCIPLED);
        records::LayersRecord {
            specular_color: self.paint(&principled.specular_color),
            sheen_color: self.paint(&principled.sheen_color),
            specular: self.scalar(&principled.specular),
            sheen_roughness: self.scalar(&principled.sheen_roughness),
            clearcoat: self.scalar(&principled.clearcoat),
            clearcoat_roughness: self.scalar(&principled.clearcoat_roughness),
            anisotropy: self.scalar(&principled.anisotropy),
            anisotropy_direction: Vec2::from_angle(principled.anisotropy_radians),
            clearcoat_normal_map: self.map(principled.clearcoat_normals, 0),
            clearcoat_normal_scale: principled.clearcoat_normal_scale,
            ..Default::default()
        }
    }

    fn tangents(&mut self, material: &Material) -> records::TangentsRecord {
        let tangent_map = self.map(material.tangent_map(), 0);
        let (normal_map, height_map, bump_scale) = match material.bump {
            Some(Bump::Normals { scale, .. }) => (tangent_map, NONE, scale),
            Some(Bump::Heights { scale, .. }) => (NONE, tangent_map, scale),
            None => (NONE, NONE, 0.0),
        };
        records::TangentsRecord { tangent_map, normal_map, height_map, bump_scale }
    }

    fn paint(&mut self, paint: &Paint) -> records::Paint {
        records::Paint { factor: paint.factor, map: self.map(paint.map, 0) }
    }

    fn scalar(&mut self, scalar: &Scalar) -> records::Scalar {
        records::Scalar { factor: scalar.factor, map: self.map(scalar.map, scalar.channel) }
    }

    fn roughness(&mut self, roughness: &Roughness) -> records::Roughness {
        let [along, across] = roughness.widths.each_ref().map(|width| self.scalar(width));
        records::Roughness { along, across, is_squared: roughness.is_squared.into() }
    }
}
