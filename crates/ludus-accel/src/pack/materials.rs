//! Packs a material into the record that shaders read.

use super::{Packer, code_of};
use glam::{UVec2, UVec3, UVec4, Vec2, Vec3};
use ludus_scene::{Bump, EmissionKind, Material, Metal, Paint, Principled, Roughness, Scalar, Surface};
use ludus_shading::{self as records, NONE};

fn without_maps() -> records::Material {
    records::Material {
        color_map: NONE,
        second_color_map: NONE,
        weight_map: NONE,
        gltf_roughness_map: NONE,
        roughness_maps: UVec2::splat(NONE),
        coat_roughness_maps: UVec2::splat(NONE),
        transmission_map: NONE,
        alpha_map: NONE,
        normal_map: NONE,
        height_map: NONE,
        principled_maps: UVec4::splat(NONE),
        clearcoat_maps: UVec3::splat(NONE),
        anisotropy_map: NONE,
        ..Default::default()
    }
}

impl Packer<'_> {
    pub fn material(&mut self, material: &Material) -> records::Material {
        let mut record = records::Material {
            first_instruction: self.program(&material.program),
            tangent_map: self.map(material.tangent_map(), 0),
            needs_tangents: material.needs_tangents().into(),
            emitting_sides: u32::from(material.glows()) * (1 + u32::from(material.emission.two_sided)),
            is_unlit: (material.emission.kind == EmissionKind::Unlit).into(),
            is_hidden: (material.emission.kind == EmissionKind::Hidden).into(),
            may_hold_pane: material.may_hold_pane().into(),
            hides_back: material.hides_back().into(),
            ..without_maps()
        };
        (record.emission, record.emission_map) = self.paint(&material.emission.radiance);
        record.kind = self.surface(&material.surface, &mut record);
        self.packed.features.surface_kinds |= 1 << record.kind;
        if let Some(roughness) = material.roughness() {
            (record.roughness, record.roughness_maps, record.is_squared[0]) = self.roughness(roughness);
        }
        if let Some(coat) = &material.coat {
            (record.is_coated, record.coat_eta, record.coat_thickness) = (1, coat.eta, coat.thickness);
            (record.coat_roughness, record.coat_roughness_maps, record.is_squared[1]) = self.roughness(&coat.roughness);
        }
        match material.bump {
            Some(Bump::Normals { scale, .. }) => (record.normal_map, record.bump_scale) = (record.tangent_map, scale),
            Some(Bump::Heights { scale, .. }) => (record.height_map, record.bump_scale) = (record.tangent_map, scale),
            None => {}
        }
        if let Some(principled) = &material.principled {
            self.principled(principled, &mut record);
        }
        if let Some(opacity) = &material.opacity {
            (record.has_opacity, record.cutoff) = (1, opacity.cutoff.unwrap_or(-1.0));
            (record.alpha, record.alpha_map) = self.scalar(&opacity.alpha);
        }
        if let Some(media) = material.media {
            (record.has_media, record.behind, record.in_front) = (1, media.behind, media.in_front);
        }
        record
    }

    fn surface(&mut self, surface: &Surface, record: &mut records::Material) -> u32 {
        match surface {
            Surface::Diffuse { reflectance } => {
                (record.color, record.color_map) = self.paint(reflectance);
                records::SURFACE_DIFFUSE
            }
            Surface::DiffuseTransmission { reflectance, transmittance } => {
                (record.color, record.color_map) = self.paint(reflectance);
                (record.second_color, record.second_color_map) = self.paint(transmittance);
                records::SURFACE_DIFFUSE_TRANSMISSION
            }
            Surface::Conductor { metal, .. } => {
                self.metal(metal, record);
                records::SURFACE_CONDUCTOR
            }
            Surface::DiffuseConductorMix { reflectance, metal, weight, .. } => {
                self.metal(metal, record);
                (record.color, record.color_map) = self.paint(reflectance);
                (record.weight, record.weight_map) = self.scalar(weight);
                records::SURFACE_DIFFUSE_CONDUCTOR_MIX
            }
            Surface::Dielectric { eta, .. } => {
                record.eta = Vec3::splat(*eta);
                records::SURFACE_DIELECTRIC
            }
            Surface::ThinDielectric { eta } => {
                record.eta = Vec3::splat(*eta);
                records::SURFACE_THIN_DIELECTRIC
            }
            Surface::MetallicRoughness { base_color, metallic, roughness, eta, transmission, is_solid } => {
                (record.color, record.color_map) = self.paint(base_color);
                (record.weight, record.weight_map) = self.scalar(metallic);
                (record.roughness[0], record.gltf_roughness_map) = self.scalar(roughness);
                record.eta = Vec3::splat(*eta);
                if transmission.factor > 0.0 {
                    (record.transmits, record.is_solid) = (1, (*is_solid).into());
                    (record.transmission, record.transmission_map) = self.scalar(transmission);
                    self.packed.features.surface_kinds |=
                        1 << if *is_solid { records::SURFACE_DIELECTRIC } else { records::SURFACE_SHEET };
                }
                records::SURFACE_METALLIC_ROUGHNESS
            }
            Surface::Mix { materials, weight } => {
                record.parts = materials.map(|part| part.0).into();
                (record.weight, record.weight_map) = self.scalar(weight);
                records::SURFACE_MIX
            }
            Surface::CosinePower { base_color, roughness, weights, powers, .. } => {
                (record.color, record.roughness[0]) = (base_color.factor, roughness.factor);
                (record.eta, record.second_color) = (*weights, *powers);
                records::SURFACE_COSINE_POWER
            }
            Surface::Custom { bsdf, inputs, color } => {
                (record.color, record.inputs) = (color.factor, bytemuck::cast(*inputs));
                record.own_bsdf = self.packed.bsdfs.partition_point(|it| code_of(it) < code_of(bsdf)) as u32;
                record.transmits = bsdf.transmits.into();
                records::SURFACE_CUSTOM
            }
        }
    }

    fn principled(&mut self, principled: &Principled, record: &mut records::Material) {
        (record.specular_color, record.principled_maps[0]) = self.paint(&principled.specular_color);
        (record.specular, record.principled_maps[1]) = self.scalar(&principled.specular);
        (record.sheen_color, record.principled_maps[2]) = self.paint(&principled.sheen_color);
        (record.sheen_roughness, record.principled_maps[3]) = self.scalar(&principled.sheen_roughness);
        (record.clearcoat, record.clearcoat_maps[0]) = self.scalar(&principled.clearcoat);
        (record.clearcoat_roughness, record.clearcoat_maps[1]) = self.scalar(&principled.clearcoat_roughness);
        record.clearcoat_maps[2] = self.map(principled.clearcoat_normals, 0);
        (record.anisotropy, record.anisotropy_map) = self.scalar(&principled.anisotropy);
        record.anisotropy_direction = Vec2::from_angle(principled.anisotropy_radians);
        (record.is_principled, record.clearcoat_normal_scale) = (1, principled.clearcoat_normal_scale);
        self.packed.features.surface_kinds |= 1 << records::SURFACE_PRINCIPLED;
    }

    fn metal(&mut self, metal: &Metal, record: &mut records::Material) {
        match metal {
            Metal::Index { eta, k } => (record.eta, record.second_color) = (*eta, *k),
            Metal::Reflectance(reflectance) => {
                (record.eta, record.is_tinted) = (Vec3::ONE, 1);
                (record.second_color, record.second_color_map) = self.paint(reflectance);
            }
        }
    }

    fn paint(&mut self, paint: &Paint) -> (Vec3, u32) {
        (paint.factor, self.map(paint.map, 0))
    }

    fn scalar(&mut self, scalar: &Scalar) -> (f32, u32) {
        (scalar.factor, self.map(scalar.map, scalar.channel))
    }

    fn roughness(&mut self, roughness: &Roughness) -> (Vec2, UVec2, u32) {
        let [along, across] = roughness.widths.each_ref().map(|width| self.scalar(width));
        (Vec2::new(along.0, across.0), UVec2::new(along.1, across.1), roughness.is_squared.into())
    }
}
