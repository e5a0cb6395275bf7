//! A material as its record.

use crate::packing::{Packed, code_of};
use crate::records::{self, NONE, SurfaceKind};
use ludus_scene::{EmissionKind, Finish, Material, Metal, Paint, Relief, Roughness, Scalar, Surface};

/// A record that has a one wherever a definition's may have anything. Its surface reads textures only in its program.
pub fn any_defined() -> records::Material {
    let ones: records::Material = bytemuck::cast([1u32; size_of::<records::Material>() / 4]);
    records::Material {
        color_map: NONE,
        second_color_map: NONE,
        weight_map: NONE,
        gltf_roughness_map: NONE,
        roughness_maps: [NONE; 2],
        coat_roughness_maps: [NONE; 2],
        transmission_map: NONE,
        height_map: NONE,
        is_squared: [0; 2],
        is_unlit: 0,
        is_hidden: 0,
        hides_back: 0,
        ..ones
    }
}

fn without_maps() -> records::Material {
    records::Material {
        color_map: NONE,
        second_color_map: NONE,
        weight_map: NONE,
        gltf_roughness_map: NONE,
        roughness_maps: [NONE; 2],
        coat_roughness_maps: [NONE; 2],
        transmission_map: NONE,
        alpha_map: NONE,
        normal_map: NONE,
        height_map: NONE,
        finish_maps: [NONE; 4],
        clearcoat_maps: [NONE; 3],
        anisotropy_map: NONE,
        ..Default::default()
    }
}

impl Packed<'_> {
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
        record.kind = self.surface(&material.surface, &mut record) as u32;
        self.surface_kinds |= 1 << record.kind;
        if let Some(roughness) = material.roughness() {
            (record.roughness, record.roughness_maps, record.is_squared[0]) = self.roughness(roughness);
        }
        if let Some(coat) = &material.coat {
            (record.is_coated, record.coat_eta, record.coat_thickness) = (1, coat.eta, coat.thickness);
            (record.coat_roughness, record.coat_roughness_maps, record.is_squared[1]) = self.roughness(&coat.roughness);
        }
        match material.relief {
            Some(Relief::Normals { scale, .. }) => {
                (record.normal_map, record.relief_scale) = (record.tangent_map, scale)
            }
            Some(Relief::Heights { scale, .. }) => {
                (record.height_map, record.relief_scale) = (record.tangent_map, scale)
            }
            None => {}
        }
        if let Some(finish) = &material.finish {
            self.finish(finish, &mut record);
        }
        if let Some(opacity) = &material.opacity {
            (record.has_opacity, record.cutoff) = (1, opacity.cutoff.unwrap_or(-1.0));
            (record.alpha, record.alpha_map) = self.scalar(&opacity.alpha);
        }
        if let Some(media) = material.media {
            (record.has_media, record.behind, record.in_front) = (1, media.behind.into(), media.in_front.into());
        }
        record
    }

    fn surface(&mut self, surface: &Surface, record: &mut records::Material) -> SurfaceKind {
        match surface {
            Surface::Diffuse { reflectance } => {
                (record.color, record.color_map) = self.paint(reflectance);
                SurfaceKind::Diffuse
            }
            Surface::DiffuseTransmission { reflectance, transmittance } => {
                (record.color, record.color_map) = self.paint(reflectance);
                (record.second_color, record.second_color_map) = self.paint(transmittance);
                SurfaceKind::DiffuseTransmission
            }
            Surface::Conductor { metal, .. } => {
                self.metal(metal, record);
                SurfaceKind::Conductor
            }
            Surface::DiffuseConductorMix { reflectance, metal, weight, .. } => {
                self.metal(metal, record);
                (record.color, record.color_map) = self.paint(reflectance);
                (record.weight, record.weight_map) = self.scalar(weight);
                SurfaceKind::DiffuseConductorMix
            }
            Surface::Dielectric { eta, .. } => {
                record.eta = [*eta; 3];
                SurfaceKind::Dielectric
            }
            Surface::ThinDielectric { eta } => {
                record.eta = [*eta; 3];
                SurfaceKind::ThinDielectric
            }
            Surface::MetallicRoughness { base_color, metallic, roughness, eta, transmission, is_solid } => {
                (record.color, record.color_map) = self.paint(base_color);
                (record.weight, record.weight_map) = self.scalar(metallic);
                (record.roughness[0], record.gltf_roughness_map) = self.scalar(roughness);
                record.eta = [*eta; 3];
                if transmission.factor > 0.0 {
                    (record.transmits, record.is_solid) = (1, (*is_solid).into());
                    (record.transmission, record.transmission_map) = self.scalar(transmission);
                    self.surface_kinds |=
                        1 << if *is_solid { SurfaceKind::Dielectric } else { SurfaceKind::Sheet } as u32;
                }
                SurfaceKind::MetallicRoughness
            }
            Surface::Mix { materials, weight } => {
                record.parts = materials.map(|part| part.0);
                (record.weight, record.weight_map) = self.scalar(weight);
                SurfaceKind::Mix
            }
            Surface::CosinePower { base_color, roughness, weights, powers, .. } => {
                (record.color, record.roughness[0]) = (base_color.factor.into(), roughness.factor);
                (record.eta, record.second_color) = (weights.to_array(), powers.to_array());
                SurfaceKind::CosinePower
            }
            Surface::Custom { bsdf, inputs, color } => {
                (record.color, record.inputs) = (color.factor.into(), bytemuck::cast(*inputs));
                record.own_bsdf = self.bsdfs.partition_point(|it| code_of(it) < code_of(bsdf)) as u32;
                record.transmits = bsdf.transmits.into();
                SurfaceKind::Custom
            }
        }
    }

    fn finish(&mut self, finish: &Finish, record: &mut records::Material) {
        (record.specular_color, record.finish_maps[0]) = self.paint(&finish.specular_color);
        (record.specular, record.finish_maps[1]) = self.scalar(&finish.specular);
        (record.sheen_color, record.finish_maps[2]) = self.paint(&finish.sheen_color);
        (record.sheen_roughness, record.finish_maps[3]) = self.scalar(&finish.sheen_roughness);
        (record.clearcoat, record.clearcoat_maps[0]) = self.scalar(&finish.clearcoat);
        (record.clearcoat_roughness, record.clearcoat_maps[1]) = self.scalar(&finish.clearcoat_roughness);
        record.clearcoat_maps[2] = self.map(finish.clearcoat_normals, 0);
        (record.anisotropy, record.anisotropy_map) = self.scalar(&finish.anisotropy);
        record.anisotropy_direction = glam::Vec2::from_angle(finish.anisotropy_radians).into();
        (record.has_finish, record.clearcoat_normal_scale) = (1, finish.clearcoat_normal_scale);
        self.surface_kinds |= 1 << SurfaceKind::Finished as u32;
    }

    fn metal(&mut self, metal: &Metal, record: &mut records::Material) {
        match metal {
            Metal::Index { eta, k } => (record.eta, record.second_color) = (eta.to_array(), k.to_array()),
            Metal::Reflectance(reflectance) => {
                (record.eta, record.is_tinted) = ([1.0; 3], 1);
                (record.second_color, record.second_color_map) = self.paint(reflectance);
            }
        }
    }

    fn paint(&mut self, paint: &Paint) -> ([f32; 3], u32) {
        (paint.factor.into(), self.map(paint.map, 0))
    }

    fn scalar(&mut self, scalar: &Scalar) -> (f32, u32) {
        (scalar.factor, self.map(scalar.map, scalar.channel))
    }

    fn roughness(&mut self, roughness: &Roughness) -> ([f32; 2], [u32; 2], u32) {
        let [along, across] = roughness.widths.each_ref().map(|width| self.scalar(width));
        ([along.0, across.0], [along.1, across.1], roughness.is_squared.into())
    }
}
