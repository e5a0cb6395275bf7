//! The host side of every struct that a kernel reads. `records.wgsl` and `render.wgsl` document the fields.

use crate::layout::records;

pub const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub enum SurfaceKind {
    Diffuse,
    Conductor,
    TintedConductor,
    Dielectric,
    ThinDielectric,
    MetallicRoughness,
}

#[derive(Clone, Copy, Debug)]
pub enum LightKind {
    Point,
    Spot,
    Directional,
    Mesh,
    Environment,
}

records! {
    struct SceneHeader {
        environment: [f32; 3],
        environment_pmf: f32,
        selection: [u32; 3],
        root: u32,
        materials: u32,
        maps: u32,
        placements: u32,
        lights: u32,
    } + 0

    struct Material {
        color: [f32; 3],
        kind: u32,
        emitting_sides: u32,
        color_map: u32,
        roughness_map: u32,
        metallic_map: u32,
        eta: [f32; 3],
        roughness: f32,
        k: [f32; 3],
        metallic: f32,
        emission: [f32; 3],
        emission_map: u32,
        pmf_over_area: f32,
    } + 3

    struct Map {
        u_axis: [f32; 2],
        v_axis: [f32; 2],
        origin: [f32; 2],
        size: [u32; 2],
        wrap: [u32; 2],
        first_texel: u32,
        format: u32,
        nearest: u32,
        channel: u32,
    } + 2

    struct Placement {
        world_from_object: [[f32; 4]; 3],
        object_from_world: [[f32; 4]; 3],
        first_index: u32,
        first_normal: u32,
        first_uv: u32,
        first_slot: u32,
        root: u32,
    } + 3

    struct Light {
        by_area: [u32; 3],
        kind: u32,
        first_triangle: u32,
        area: f32,
        range: f32,
        is_smoothstep: u32,
        position: [f32; 3],
        cos_inner: f32,
        direction: [f32; 3],
        cos_outer: f32,
        strength: [f32; 3],
    } + 1

    struct CameraRays {
        origin: [f32; 3],
        orthographic: u32,
        right: [f32; 3],
        lens_radius: f32,
        up: [f32; 3],
        focus_distance: f32,
        forward: [f32; 3],
        filter_kind: u32,
        corner: [f32; 2],
        pixel_step: [f32; 2],
        filter_radius: [f32; 2],
        filter_sigma: f32,
    } + 1

    struct Dispatch {
        size: [u32; 2],
        rows: [u32; 2],
        seed: [u32; 2],
        first_sample: u32,
        sample_count: u32,
        first_place: u32,
        band_stride: u32,
        band_count: u32,
        depth: u32,
        max_steps: u32,
        zero: u32,
    } + 2

    struct Status {
        bad_sample: [u32; 4],
        failures: u32,
        finished_paths: u32,
    } + 2

    struct Resolved {
        mean: [f32; 3],
        count: u32,
    } + 0
}

impl From<ludus_trace::camera::CameraRays> for CameraRays {
    fn from(camera: ludus_trace::camera::CameraRays) -> Self {
        let [radius_x, radius_y, filter_sigma] = camera.filter.parameters();
        Self {
            origin: camera.origin.into(),
            orthographic: camera.orthographic.into(),
            right: camera.right.into(),
            lens_radius: camera.lens.radius,
            up: camera.up.into(),
            focus_distance: camera.lens.focus_distance,
            forward: camera.forward.into(),
            filter_kind: camera.filter.code(),
            corner: camera.corner.into(),
            pixel_step: camera.pixel_step.into(),
            filter_radius: [radius_x, radius_y],
            filter_sigma,
            padding: [0],
        }
    }
}
