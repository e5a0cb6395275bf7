//! The host side of every struct that a kernel reads. The WGSL twins document the fields.

use ludus_shader::records;

pub const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub enum SurfaceKind {
    Diffuse,
    DiffuseTransmission,
    Conductor,
    DiffuseConductorMix,
    Dielectric,
    ThinDielectric,
    Sheet,
    MetallicRoughness,
    Mix,
    CosinePower = 11,
    Custom,
    Finished,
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
        world_from_sky: [[f32; 4]; 3],
        environment: [f32; 3],
        environment_pmf: f32,
        selection: [u32; 3],
        root: u32,
        sky_rows: [u32; 3],
        sky_map: u32,
        sky_columns: [u32; 3],
        sky_row_words: u32,
        by_power: [u32; 3],
        emitter_share: f32,
        leaf_selection: [u32; 3],
        tree_share: f32,
        light_root: u32,
        first_leaf: u32,
        distant_count: u32,
        light_nodes: u32,
        materials: u32,
        maps: u32,
        placements: u32,
        lights: u32,
        is_equal_area: u32,
        flattened_count: u32,
        placement_count: u32,
        first_emitter: u32,
        ltc_table: u32,
        luminaires: u32,
        luminaire_count: u32,
        sheen_albedos: u32,
        lost_shares: u32,
    } + 3

    struct Material {
        color: [f32; 3],
        kind: u32,
        emitting_sides: u32,
        color_map: u32,
        roughness: [f32; 2],
        eta: [f32; 3],
        weight: f32,
        second_color: [f32; 3],
        is_tinted: u32,
        emission: [f32; 3],
        pmf_over_area: f32,
        second_color_map: u32,
        emission_map: u32,
        weight_map: u32,
        gltf_roughness_map: u32,
        roughness_maps: [u32; 2],
        is_squared: [u32; 2],
        is_coated: u32,
        needs_tangents: u32,
        coat_eta: f32,
        coat_thickness: f32,
        coat_roughness: [f32; 2],
        coat_roughness_maps: [u32; 2],
        transmits: u32,
        is_solid: u32,
        transmission: f32,
        transmission_map: u32,
        has_opacity: u32,
        alpha: f32,
        alpha_map: u32,
        cutoff: f32,
        normal_map: u32,
        height_map: u32,
        parts: [u32; 2],
        behind: [f32; 3],
        has_media: u32,
        in_front: [f32; 3],
        relief_scale: f32,
        is_unlit: u32,
        is_hidden: u32,
        has_finish: u32,
        first_instruction: u32,
        specular_color: [f32; 3],
        specular: f32,
        sheen_color: [f32; 3],
        sheen_roughness: f32,
        clearcoat: f32,
        clearcoat_roughness: f32,
        clearcoat_normal_scale: f32,
        anisotropy: f32,
        finish_maps: [u32; 4],
        clearcoat_maps: [u32; 3],
        anisotropy_map: u32,
        anisotropy_direction: [f32; 2],
        tangent_map: u32,
        own_bsdf: u32,
        inputs: [[f32; 4]; 4],
        hides_back: u32,
        may_hold_pane: u32,
    } + 2

    struct Map {
        u_axis: [f32; 2],
        v_axis: [f32; 2],
        origin: [f32; 2],
        size: [u32; 2],
        wrap: [u32; 2],
        first_texel: u32,
        format: u32,
        black: [f32; 3],
        nearest: u32,
        white: [f32; 3],
        channel: u32,
        second_uvs: u32,
    } + 3

    struct Placement {
        world_from_object: [[f32; 4]; 3],
        object_from_world: [[f32; 4]; 3],
        first_index: u32,
        first_normal: u32,
        first_uv: u32,
        first_second_uv: u32,
        first_color: u32,
        first_tangent: u32,
        first_slot: u32,
        root: u32,
        triangles: [u32; 2],
        mask: u32,
        first_light_leaf: u32,
    } + 0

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
        place: u32,
    } + 0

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
        depth_range: [f32; 2],
        filter_radius: [f32; 2],
        filter_sigma: f32,
    } + 3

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
        overflowed_sample: [u32; 4],
        overflows: u32,
        failures: u32,
        finished_paths: u32,
        fault: u32,
    } + 0

    struct Query {
        origin: [f32; 3],
        t_max: f32,
        direction: [f32; 3],
        mask: u32,
        seed: u32,
        wants_any: u32,
    } + 2

    struct Answer {
        barycentric: [f32; 2],
        t: f32,
        triangle: u32,
        instance: u32,
        is_finished: u32,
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
            depth_range: camera.depth_range.into(),
            filter_radius: [radius_x, radius_y],
            filter_sigma,
            padding: [0; 3],
        }
    }
}
