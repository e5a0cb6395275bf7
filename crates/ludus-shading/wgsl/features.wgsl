// What a scene and an estimator use. A GPU's kernel is compiled with these as constants, so that it pays only for what
// is used. On the CPU they are branches that all lanes take alike.
#define_import_path ludus::features

// What the geometry uses.
var<private> HAS_SHARED_MESHES: bool;
var<private> HAS_SMOOTH_NORMALS: bool;
var<private> HAS_COMPRESSED_NODES: bool;
var<private> STACK_SIZE: u32;

// What the materials use. `SURFACE_KINDS` has a bit for each kind of surface.
var<private> SURFACE_KINDS: u32;
var<private> HAS_SHADING_NORMALS: bool;
var<private> HAS_HIDDEN_BACKS: bool;
var<private> HAS_PANES: bool;
var<private> HAS_FLOAT_TEXTURES: bool;
var<private> HAS_RANGED_MAPS: bool;
var<private> HAS_CUT_OUTS: bool;
var<private> HAS_MEDIA: bool;
var<private> HAS_ROUGH_INTERFACES: bool;
var<private> HAS_ROUGH_SOLIDS: bool;

// What the lights use.
var<private> HAS_SOURCES: bool;
var<private> HAS_MANY_SOURCES: bool;
var<private> HAS_LIGHT_NODES: bool;
var<private> HAS_DISTANT_LEAVES: bool;
var<private> HAS_MESH_LIGHTS: bool;
var<private> HAS_ANALYTIC_LIGHTS: bool;
var<private> HAS_ENVIRONMENT: bool;
var<private> HAS_ENVIRONMENT_MAP: bool;
var<private> HAS_SUNS: bool;
var<private> HAS_PROFILES: bool;
// Whether small lights shine through glass or off mirrors, and the estimator searches for that.
var<private> HAS_CAUSTICS: bool;
// Whether a path must keep its `traits`, because something has a role or the picture has alpha.
var<private> HAS_ROLES: bool;

// The estimator's settings.
var<private> USE_SOBOL: bool;
var<private> USES_LIGHT_TREE: bool;
var<private> RESAMPLES: bool;
var<private> HAS_EXACT_TARGET: bool;
var<private> CANDIDATE_COUNT: u32;
var<private> NORMALIZATION_COUNT: u32;
var<private> ROULETTE_DEPTH: u32;
var<private> ROULETTE_GAIN: f32;
var<private> HAS_MASKS: bool;
// Whether paths follow a guide, and whether they take notes for one.
var<private> GUIDES: bool;
var<private> LEARNS: bool;

// The integral's rules. `DARK_KINDS` has a bit each for analytic lights, emitters and the environment.
var<private> DARK_KINDS: u32;
var<private> SPECULAR_CHAIN: u32;
var<private> SAMPLED_LIGHTS_ONLY: bool;
var<private> CLIPS_NORMALS: bool;
var<private> HAS_LUMINAIRES: bool;
var<private> HAS_ALPHA: bool;
// The wavelength is in meters.
var<private> DIFFRACTS: bool;
var<private> WAVELENGTH: f32;

// The light passes that the film keeps, and the layers of three that they take.
var<private> HAS_LOBE_PASSES: bool;
var<private> LIGHT_GROUPS: u32;
var<private> PASS_LAYERS: u32;
