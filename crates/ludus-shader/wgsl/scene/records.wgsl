// The scene's fixed-size records. The build script of `ludus-shading` generates their Rust structs from this file, and
// `ludus::tables` loads them.
//
// A field named `first_*` is a position in the scene's words, unless it says otherwise. One whose name ends in `map` is
// an index into the maps, or `NONE`. On a GPU, an integer that is zero in every record of its type, or `NONE` in every
// one, is loaded as a constant, so the code that it guards is compiled away.
#define_import_path ludus::records

// Stands for an index that is absent.
const NONE: u32 = 0xffffffffu;

struct SceneHeader {
    // This holds the rows of the transform, as the matrices of `Placement` do.
    world_from_sky: mat3x4f,
    environment: vec3f,
    environment_pmf: f32,
    // The distribution over all light sources, in the form that `choose` takes.
    selection: vec3u,
    // The link to the root of the BVH, or `NONE` if there are no triangles.
    root: u32,
    sky_rows: vec3u,
    sky_map: u32,
    // The distribution of the first row's columns. Each next one lies `sky_row_words` further on.
    sky_columns: vec3u,
    sky_row_words: u32,
    // The distribution over the emitters alone, and the chance that `selection` gives any of them.
    by_power: vec3u,
    emitter_share: f32,
    // The distribution over the light tree's distant leaves and, last, the tree itself; and the chance of that last.
    leaf_selection: vec3u,
    tree_share: f32,
    light_root: u32,
    // An index into the lights' records, where the light tree's leaves follow the sources.
    first_leaf: u32,
    distant_count: u32,
    // The first row of each table.
    light_nodes: u32,
    materials: u32,
    maps: u32,
    placements: u32,
    lights: u32,
    is_equal_area: u32,
    flattened_count: u32,
    placement_count: u32,
    // An index into the lights' records.
    first_emitter: u32,
    // Positions in the scene's words.
    ltc_table: u32,
    luminaires: u32,
    luminaire_count: u32,
    sheen_albedos: u32,
    lost_shares: u32,
    // The sum over the light tree's leaves, of which its nodes hold shares.
    tree_intensity: f32,
    // A list of the lights' records that are suns with a size.
    first_sun: u32,
    sun_count: u32,
    // The rows of the tree of seeds for caustics, and of the whole scene's district. See `caustic_seeds.wgsl`.
    seed_root: u32,
    whole_district: u32,
}

// A material's header. Each of its parts is a record of its own, which the header names by its first row, or by `NONE`
// if the material lacks that part.
struct Material {
    // `SURFACE_MIX`, or the number of a file in `bsdf/kinds`. That file declares the record of the `surface`.
    kind: u32,
    surface: u32,
    first_instruction: u32,
    emission: u32,
    coat: u32,
    layers: u32,
    tangents: u32,
    media: u32,
    opacity: u32,
    // Whether each hit takes one of several BSDFs at random.
    has_parts: u32,
    hides_back: u32,
    // Whether the material may be a pane, or a mix that holds one.
    may_hold_pane: u32,
}

// A colour, which a map may multiply.
struct Paint {
    factor: vec3f,
    map: u32,
}

// A number, which one channel of a map may multiply.
struct Scalar {
    factor: f32,
    map: u32,
}

// The GGX widths along the tangent and the bitangent.
struct Roughness {
    along: Scalar,
    across: Scalar,
    // Whether the numbers are the squares of the widths.
    is_squared: u32,
}

// A mix has no BSDF of its own. The scene shader API also takes the numbers 9 and 10, for coats.
const SURFACE_MIX: u32 = 8u;

struct MixRecord {
    // Two earlier materials, and the chance of the second.
    parts: vec2u,
    weight: Scalar,
}

struct EmissionRecord {
    radiance: Paint,
    pmf_over_area: f32,
    is_two_sided: u32,
    is_unlit: u32,
    // Only light samples find this emission, as with a pbrt light on a shape whose alpha is zero.
    is_hidden: u32,
}

struct CoatRecord {
    eta: f32,
    thickness: f32,
    roughness: Roughness,
}

// What glTF's extensions add to a metallic-roughness surface.
struct LayersRecord {
    specular_color: Paint,
    sheen_color: Paint,
    specular: Scalar,
    sheen_roughness: Scalar,
    clearcoat: Scalar,
    clearcoat_roughness: Scalar,
    anisotropy: Scalar,
    anisotropy_direction: vec2f,
    clearcoat_normal_map: u32,
    clearcoat_normal_scale: f32,
}

// For a material whose shading depends on the direction of the tangent.
struct TangentsRecord {
    // The map whose coordinates give the tangents, where the mesh has none. Each of the next two is this map or `NONE`.
    tangent_map: u32,
    normal_map: u32,
    height_map: u32,
    bump_scale: f32,
}

// The absorption of the media on both sides of a surface.
struct MediaRecord {
    behind: vec3f,
    in_front: vec3f,
}

struct OpacityRecord {
    alpha: Scalar,
    // The alpha below which the surface is a hole. It is negative if the alpha is a coverage instead.
    cutoff: f32,
}

const TEXELS_SRGB: u32 = 0u;
const TEXELS_LINEAR: u32 = 1u;
const TEXELS_FLOAT: u32 = 2u;

const WRAP_REPEAT: u32 = 0u;
const WRAP_CLAMP: u32 = 1u;
const WRAP_MIRROR: u32 = 2u;

struct Map {
    // The transform from texture coordinates to the image.
    u_axis: vec2f,
    v_axis: vec2f,
    origin: vec2f,
    size: vec2u,
    wrap: vec2u,
    // A position in the pool that holds this format.
    first_texel: u32,
    format: u32,
    black: vec3f,
    nearest: u32,
    white: vec3f,
    channel: u32,
    second_uvs: u32,
    // The CPU has no pools, and finds the texture by this number.
    texture: u32,
}

// The bits of a role. Its lowest bits are the kinds of ray that the instance or the light is hidden from.
const ROLE_HOLDOUT: u32 = 16u;
const ROLE_CATCHER: u32 = 32u;
// Nothing blocks this light.
const ROLE_SHINES_THROUGH: u32 = 64u;
// A linked light has one of these bits. An instance has the same bit in `unlit_by` if that light leaves it out.
const ROLE_LINKS: u32 = 0xffffff00u;

// What a ray needs to know about an instance. An instance is either flattened into the world-space BVH, or enters the
// BVH of a shared mesh. Emitters are always flattened, because lights are sampled in world space.
//
// Each matrix holds the rows of an affine transform, so it multiplies from the right.
struct Placement {
    world_from_object: mat3x4f,
    object_from_world: mat3x4f,
    first_index: u32,
    first_normal: u32,
    first_uv: u32,
    first_second_uv: u32,
    first_color: u32,
    first_tangent: u32,
    // For a shared mesh: where this instance's materials begin, the root of the mesh's BVH, and the mesh's first stored
    // triangle with the one after its last.
    first_slot: u32,
    root: u32,
    triangles: vec2u,
    mask: u32,
    // A table from each primitive to its leaf in the light tree.
    first_light_leaf: u32,
    // Whether each of the mesh's indices takes a whole word.
    has_long_indices: u32,
    role: u32,
    unlit_by: u32,
    // Its light group, if it emits.
    group: u32,
}

// The environment is the first light group, and luminaires are the last.
const ENVIRONMENT_GROUP: u32 = 0u;

const LIGHT_POINT: u32 = 0u;
const LIGHT_SPOT: u32 = 1u;
const LIGHT_DIRECTIONAL: u32 = 2u;
const LIGHT_MESH: u32 = 3u;
const LIGHT_ENVIRONMENT: u32 = 4u;

struct Light {
    by_area: vec3u,
    kind: u32,
    first_triangle: u32,
    area: f32,
    // Zero for a light without a range.
    range: f32,
    is_smoothstep: u32,
    position: vec3f,
    cos_inner: f32,
    direction: vec3f,
    cos_outer: f32,
    strength: vec3f,
    // For a leaf of the light tree: four times the node that links to it, plus its lane in that node.
    place: u32,
    // The source that a leaf is, or is a part of.
    source: u32,
    // For an emitter: the mean luminance of each side that emits.
    luminance: f32,
    // For a leaf of the light tree: the lane of the root that leads to it.
    branch: u32,
    role: u32,
    // For a light with a profile: the direction of the profile's horizontal angle zero. Its nadir is `direction`.
    across: vec3f,
    profile_map: u32,
    // For a sun: one minus the cosine of its angular radius, which is too small a difference to take later.
    spread: f32,
    group: u32,
}

const FILTER_BOX: u32 = 0u;
const FILTER_TENT: u32 = 1u;
const FILTER_GAUSSIAN: u32 = 2u;

struct CameraRays {
    origin: vec3f,
    orthographic: u32,
    right: vec3f,
    lens_radius: f32,
    up: vec3f,
    focus_distance: f32,
    forward: vec3f,
    filter_kind: u32,
    // The picture's top left corner, on the plane one unit ahead.
    corner: vec2f,
    pixel_step: vec2f,
    // The near and the far plane.
    depth_range: vec2f,
    filter_radius: vec2f,
    filter_sigma: f32,
}
