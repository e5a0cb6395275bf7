//! The text that a scene's objects and its render settings add to a digest.

use super::Edition;
use super::text::{Meaning, With, Writer, field, field_if};
use crate::scene::Contents;
use crate::table::{Id, Table};
use crate::{
    Camera, ConeFalloff, Emitter, Environment, EnvironmentMap, Filter, Fit, Instance, Lens, Light, LightLink,
    Luminaire, Model, Profile, Projection, RayVisibility, Role, Rules, Scene, Texture,
};
use glam::{DVec3, Mat3, Vec2, Vec3};
use ludus_math::sphere_map::SphereMap;
use rayon::prelude::*;

impl Meaning for Scene {
    fn write(&self, out: &mut Writer) {
        // A render's own camera is part of its integral, and the other tables already hold the pose of the rigs.
        let Contents {
            meshes,
            textures,
            materials,
            instances,
            lights,
            luminaires,
            environment: _,
            sun: _,
            is_in_studio: _,
            cameras: _,
            bake: _,
            rigs: _,
        } = &**self;
        // Meshes and textures keep their digests, so the new ones are computed on all threads before the text asks.
        let new_meshes = Vec::from_iter(meshes.values().map(|model| &model.mesh).filter(|it| !it.has_digests()));
        new_meshes.par_iter().for_each(|mesh| _ = mesh.digests());
        Vec::from_iter(textures.values().filter(|it| !it.has_digest())).par_iter().for_each(|it| _ = it.digest());
        out.record(&[
            field("meshes", meshes),
            field("textures", textures),
            field("materials", materials),
            field("instances", instances),
            field("lights", lights),
            field_if(!luminaires.is_empty(), "luminaires", luminaires),
            field("environment", &Surroundings(self)),
        ])
    }
}

/// A scene's environment. In the first edition, the default light is a uniform white, and only a scene with no other
/// light gets it.
pub struct Surroundings<'a>(pub &'a Scene);

impl Meaning for Surroundings<'_> {
    fn write(&self, out: &mut Writer) {
        if self.0.is_in_studio && out.edition == Edition::First {
            Environment::from(Vec3::splat(f32::from(self.0.light_count() == 1))).write(out)
        } else {
            self.0.environment.write(out)
        }
    }
}

impl<I: Id, T: Meaning> Meaning for Table<I, T> {
    fn write(&self, out: &mut Writer) {
        out.list(self.rows())
    }
}

impl Meaning for Model {
    fn write(&self, out: &mut Writer) {
        let Self { mesh, materials, name: _, lods: _ } = self;
        let materials = With(|out: &mut Writer| out.list(materials.iter().map(|id| id.0)));
        out.record(&[field("mesh", &mesh.digests()), field("materials", &materials)])
    }
}

impl Meaning for Texture {
    fn write(&self, out: &mut Writer) {
        self.digest().write(out)
    }
}

impl Meaning for Instance {
    fn write(&self, out: &mut Writer) {
        let Self { mesh, world_from_object, overrides, visibility, role, link, name: _, mask: _, group: _ } = self;
        let slots = Vec::from_iter(overrides.iter().map(|(slot, material)| (slot.to_string(), material.0)));
        let overrides = Vec::from_iter(slots.iter().map(|(slot, material)| field(slot, material)));
        out.record(&[
            field("mesh", &mesh.0),
            field("world_from_object", world_from_object),
            field("overrides", &With(|out: &mut Writer| out.record(&overrides))),
            field_if(*visibility != RayVisibility::ALL, "visibility", visibility),
            field_if(*role != Role::Object, "role", role),
            field_if(link.is_some(), "link", link),
        ])
    }
}

impl Meaning for RayVisibility {
    fn write(&self, out: &mut Writer) {
        let Self { camera, shadows, reflections } = self;
        out.record(&[field("camera", camera), field("shadows", shadows), field("reflections", reflections)])
    }
}

impl Meaning for Role {
    fn write(&self, out: &mut Writer) {
        let name = match self {
            Self::Object => "Object",
            Self::Holdout => "Holdout",
            Self::ShadowCatcher => "ShadowCatcher",
            Self::Light => "Light",
        };
        name.write(out)
    }
}

impl Meaning for LightLink {
    fn write(&self, out: &mut Writer) {
        let (name, listed) = match self {
            Self::Only(listed) => ("Only", listed),
            Self::Except(listed) => ("Except", listed),
        };
        out.record(&[field(name, &With(|out: &mut Writer| out.list(listed.iter().map(|id| id.0))))])
    }
}

impl Meaning for Profile {
    fn write(&self, out: &mut Writer) {
        let Self { intensities, nadir, across } = self;
        out.record(&[field("intensities", intensities), field("nadir", nadir), field("across", across)])
    }
}

impl Meaning for Light {
    fn write(&self, out: &mut Writer) {
        let Self { emitter, strength, profile, visibility, link, name: _, group: _ } = self;
        out.record(&[
            field("emitter", emitter),
            field("strength", strength),
            field_if(profile.is_some(), "profile", profile),
            field_if(*visibility != RayVisibility::ALL, "visibility", visibility),
            field_if(link.is_some(), "link", link),
        ])
    }
}

/// A light's position, in single precision unless that would move it by a millimetre.
struct Position(DVec3);

impl Meaning for Position {
    fn write(&self, out: &mut Writer) {
        let rounded = self.0.as_vec3();
        let is_moved = !rounded.as_dvec3().abs_diff_eq(self.0, 1e-3);
        if is_moved && out.edition > Edition::First { self.0.write(out) } else { rounded.write(out) }
    }
}

impl Meaning for Emitter {
    fn write(&self, out: &mut Writer) {
        match self {
            Self::Point { position, range } => {
                out.kind("Point", &[field("position", &Position(*position)), field("range", range)])
            }
            Self::Spot { position, range, direction, cos_inner, cos_outer, falloff } => {
                let falloff = match falloff {
                    ConeFalloff::Squared => "Squared",
                    ConeFalloff::Smoothstep => "Smoothstep",
                };
                out.kind(
                    "Spot",
                    &[
                        field("position", &Position(*position)),
                        field("range", range),
                        field("direction", direction),
                        field("cos_inner", cos_inner),
                        field("cos_outer", cos_outer),
                        field("falloff", &falloff),
                    ],
                )
            }
            Self::Directional { direction, angle_radians } => out.kind(
                "Directional",
                &[field("direction", direction), field_if(*angle_radians > 0.0, "angle_radians", angle_radians)],
            ),
        }
    }
}

impl Meaning for Luminaire {
    fn write(&self, out: &mut Writer) {
        let Self {
            world_from_panel,
            half_extent,
            radiance_scale,
            beam_width,
            beam_steering,
            beam_spread,
            beam_twist,
            name: _,
        } = self;
        out.record(&[
            field("world_from_panel", world_from_panel),
            field("half_extent", half_extent),
            field("radiance_scale", radiance_scale),
            field("beam_width", beam_width),
            field("beam_steering", beam_steering),
            field("beam_spread", beam_spread),
            field("beam_twist", beam_twist),
        ])
    }
}

impl Meaning for Environment {
    fn write(&self, out: &mut Writer) {
        let Self { radiance, map } = self;
        out.record(&[field("radiance", radiance), field("map", map)])
    }
}

impl Meaning for EnvironmentMap {
    fn write(&self, out: &mut Writer) {
        // The scene's lights hold the sun.
        let Self { texture, layout, world_from_map, sun: _ } = self;
        let layout: u8 = match layout {
            SphereMap::LatLong => 0,
            SphereMap::EqualArea => 1,
        };
        out.list([texture as &dyn Meaning, &layout, world_from_map])
    }
}

impl Meaning for Camera {
    fn write(&self, out: &mut Writer) {
        let Self {
            world_from_camera,
            projection,
            fit,
            shift,
            lens,
            depth_range,
            sensor_from_scene,
            sensor_millimeters: _,
            name: _,
            aspect: _,
        } = self;
        let is_later = out.edition > Edition::First;
        out.record(&[
            field("world_from_camera", world_from_camera),
            field("projection", projection),
            field("fit", fit),
            field_if(*shift != Vec2::ZERO, "shift", shift),
            field("lens", lens),
            field_if(is_later && self.clips(), "depth_range", depth_range),
            field_if(is_later && *sensor_from_scene != Mat3::IDENTITY, "sensor_from_scene", sensor_from_scene),
        ])
    }
}

impl Meaning for Projection {
    fn write(&self, out: &mut Writer) {
        match self {
            Self::Perspective { fov_radians } => out.kind("Perspective", &[field("fov_radians", fov_radians)]),
            Self::Orthographic { half_extent } => out.kind("Orthographic", &[field("half_extent", half_extent)]),
        }
    }
}

impl Meaning for Fit {
    fn write(&self, out: &mut Writer) {
        match self {
            Self::Height => "Height".write(out),
            Self::Width => "Width".write(out),
            Self::LongerSide => "LongerSide".write(out),
            Self::ShorterSide => "ShorterSide".write(out),
            Self::Window { min, max } => out.kind("Window", &[field("min", min), field("max", max)]),
        }
    }
}

impl Meaning for Lens {
    fn write(&self, out: &mut Writer) {
        let Self { radius, focus_distance } = self;
        out.record(&[field("radius", radius), field("focus_distance", focus_distance)])
    }
}

impl Meaning for Filter {
    fn write(&self, out: &mut Writer) {
        match self {
            Self::Box { radius } => out.kind("Box", &[field("radius", radius)]),
            Self::Tent { radius } => out.kind("Tent", &[field("radius", radius)]),
            Self::Gaussian { radius, sigma } => out.kind("Gaussian", &[field("radius", radius), field("sigma", sigma)]),
            Self::Center => "Center".write(out),
        }
    }
}

impl Meaning for Rules {
    fn write(&self, out: &mut Writer) {
        let Self {
            is_dark,
            specular_chain,
            sampled_lights_only,
            clips_normals,
            luminaires,
            wavelength_nanometers,
            skips_caustics,
            has_alpha,
            passes: _,
        } = self;
        out.record(&[
            field("is_dark", is_dark),
            field("specular_chain", specular_chain),
            field("sampled_lights_only", sampled_lights_only),
            field("clips_normals", clips_normals),
            field("luminaires", luminaires),
            field_if(wavelength_nanometers.is_some(), "wavelength_nanometers", wavelength_nanometers),
            field_if(*skips_caustics, "skips_caustics", skips_caustics),
            field_if(*has_alpha, "has_alpha", has_alpha),
        ])
    }
}
