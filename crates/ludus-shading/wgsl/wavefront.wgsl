// The stages of a path, as kernels over a queue of paths. Between them, the host traces the queue's rays.
//
// A path keeps one slot in each buffer, and a kernel's invocations take the slots that `order` lists. All paths in a
// queue have had the same number of events.
//
// Laine, Karras and Aila 2013, "Megakernels Considered Harmful: Wavefront Path Tracing on GPUs".
#import ludus::caustic_query::Query
#import ludus::caustic_search::add_caustic
#import ludus::connection::{Connection, Connections}
#import ludus::effort::return_to
#import ludus::features::{GUIDES, HAS_CAUSTICS}
#import ludus::features::{HAS_ALPHA, HAS_CUT_OUTS, HAS_LUMINAIRES, HAS_MEDIA, HAS_PANES, HAS_ROLES, PASS_LAYERS, RESAMPLES, SPECULAR_CHAIN}
#import ludus::guide_storage::fork_in
#import ludus::light_tree::Outlook
#import ludus::pane::{PaneWalk, pass_pane}
#import ludus::path::{path_is_sound, shade, start_path}
#import ludus::path_state::{Path, component_of, filter_for, filter_of_kind, path_along}
#import ludus::random::PixelSampler
#import ludus::ray::{Hit, Ray}
#import ludus::records::CameraRays
#import ludus::resampling::ResampledVertex
#import ludus::sighting::{Sighting, sighting_of}

struct Round {
    seed: vec2u,
    width: u32,
    depth: u32,
    events: u32,
    // Whether the paths to shade are the further branches of forks, each of which has a copy of its fork.
    shades_branches: u32,
}

// Which sample of which pixel a path is.
struct SampleName {
    pixel: u32,
    row: u32,
    number: u32,
    // That of the pixel's `PixelSampler`.
    scramble: u32,
}

struct QueuedRay {
    origin: vec3f,
    t_max: f32,
    direction: vec3f,
    // The seed of the ray's `RayFilter`.
    seed: u32,
}

struct QueuedHit {
    barycentric: vec2f,
    triangle: u32,
    instance: u32,
    t: f32,
}

// The rest of a path.
struct PathState {
    throughput: vec3f,
    pdf_solid_angle: f32,
    outlook: Outlook,
    eta_squared: f32,
    free_events: u32,
}

// What only a scene with media, panes or roles needs of it. It is stored apart, to spare the cache.
struct RareState {
    absorption: vec3f,
    traits: u32,
    receiver_position: vec3f,
    crossings: u32,
}

// What only a guide and caustics need of it.
struct GuidedState {
    importance: f32,
    allowance: u32,
    chain: u32,
}

// The bits of an outcome's flags. The lowest two are the component that its light belongs to.
const GOES_ON: u32 = 4u;
const HAS_SHADOW_RAY: u32 = 8u;
const IS_UNSOUND: u32 = 16u;
const HAS_FORKED: u32 = 32u;
const HAS_QUERY: u32 = 64u;

// The light that waits for a path's shadow ray.
struct Outcome {
    radiance: vec3f,
    flags: u32,
}

// A connection other than the one to a source. The host moves it to the path's outcome when its turn comes.
struct FurtherConnection {
    radiance: vec3f,
    shadow_ray: QueuedRay,
}

// How much of an outcome's light has passed the panes so far.
struct Passage {
    share: vec3f,
    // Zero once the share is final.
    next_step: u32,
}

@group(1) @binding(0) var<storage> now: Round;
@group(1) @binding(1) var<storage> camera: CameraRays;
@group(1) @binding(2) var<storage> order: array<u32>;
@group(1) @binding(3) var<storage> names: array<SampleName>;
@group(1) @binding(4) var<storage> hits: array<QueuedHit>;
@group(1) @binding(5) var<storage, read_write> rays: array<QueuedRay>;
@group(1) @binding(6) var<storage, read_write> states: array<PathState>;
@group(1) @binding(7) var<storage, read_write> shadow_rays: array<QueuedRay>;
@group(1) @binding(8) var<storage, read_write> outcomes: array<Outcome>;
@group(1) @binding(9) var<storage, read_write> passages: array<Passage>;
// Emission, direct and indirect light.
@group(1) @binding(10) var<storage, read_write> sums: array<array<vec4f, 3>>;
// Only resampling and luminaires use these.
@group(1) @binding(11) var<storage, read_write> further_connections: array<array<FurtherConnection, 2>>;
@group(1) @binding(12) var<storage, read_write> resampled_vertices: array<ResampledVertex>;
@group(1) @binding(13) var<storage, read_write> rare_states: array<RareState>;
@group(1) @binding(14) var<storage, read_write> sightings: array<Sighting>;
// Only a picture with alpha uses these.
@group(1) @binding(15) var<storage, read_write> mattes: array<vec4f>;
// Only light passes use these: the tags of a path's three connections, and its own diffuse share.
@group(1) @binding(16) var<storage, read_write> tags: array<array<vec4f, 4>>;
@group(1) @binding(18) var<storage, read_write> guided_states: array<GuidedState>;
@group(1) @binding(19) var<storage, read_write> queries: array<Query>;

fn own_ray(path: Path) -> QueuedRay {
    var seed = 0u;
    if HAS_CUT_OUTS || HAS_PANES {
        seed = filter_for(path).seed;
    }
    return QueuedRay(path.ray.origin, path.ray.t_max, path.ray.direction, seed);
}

fn shadow_ray_of(path: Path, connection: Connection) -> QueuedRay {
    var seed = 0u;
    if HAS_CUT_OUTS || HAS_PANES {
        seed = filter_of_kind(path, true, connection.kind).seed;
    }
    return QueuedRay(connection.shadow_ray.origin, connection.shadow_ray.t_max, connection.shadow_ray.direction, seed);
}

fn further(path: Path, connection: Connection) -> FurtherConnection {
    return FurtherConnection(connection.radiance, shadow_ray_of(path, connection));
}

fn ray_of(queued: QueuedRay) -> Ray {
    return Ray(queued.origin, queued.direction, queued.t_max);
}

fn hit_in(slot: u32) -> Hit {
    let hit = hits[slot];
    return Hit(hit.t, hit.triangle, hit.instance, hit.barycentric);
}

fn numbers_of(name: SampleName) -> PixelSampler {
    return PixelSampler(now.seed, name.pixel, name.scramble);
}

// Loads the path in a slot, without the light that it has found, which stays in `sums`.
fn resume(slot: u32) -> Path {
    let name = names[slot];
    var path = path_along(ray_of(rays[slot]), numbers_of(name), name.number);
    path.events = now.events;
    path.slot = slot;
    if GUIDES && now.shades_branches != 0u {
        return_to(&path, fork_in(slot));
        return path;
    } else if now.events == 0u {
        return path;
    } else if GUIDES || HAS_CAUSTICS {
        let guided = guided_states[slot];
        path.importance = guided.importance;
        path.allowance = guided.allowance;
        path.chain = guided.chain;
    }
    let state = states[slot];
    path.throughput = state.throughput;
    path.pdf_solid_angle = state.pdf_solid_angle;
    path.outlook = state.outlook;
    path.eta_squared = state.eta_squared;
    path.free_events = select(0u, state.free_events, SPECULAR_CHAIN > 0u);
    if HAS_MEDIA || HAS_PANES || HAS_ROLES {
        let rare = rare_states[slot];
        path.absorption = rare.absorption;
        path.traits = rare.traits;
        path.receiver_position = rare.receiver_position;
        path.crossings = rare.crossings;
    }
    if RESAMPLES {
        path.resampled = resampled_vertices[slot];
    }
    if PASS_LAYERS > 0u {
        let own = tags[slot];
        path.diffuse_share = own[3].xyz;
    }
    return path;
}

fn suspend(slot: u32, path: Path) {
    rays[slot] = own_ray(path);
    states[slot] = PathState(path.throughput, path.pdf_solid_angle, path.outlook, path.eta_squared, path.free_events);
    if HAS_MEDIA || HAS_PANES || HAS_ROLES {
        rare_states[slot] = RareState(path.absorption, path.traits, path.receiver_position, path.crossings);
    }
    if RESAMPLES {
        resampled_vertices[slot] = path.resampled;
    }
    if GUIDES || HAS_CAUSTICS {
        guided_states[slot] = GuidedState(path.importance, path.allowance, path.chain);
    }
}

@compute @workgroup_size(1)
fn start_paths(@builtin(global_invocation_id) invocation: vec3u) {
    let name = names[invocation.x];
    let path = start_path(camera, vec2(name.pixel - name.row * now.width, name.row), numbers_of(name), name.number);
    rays[invocation.x] = own_ray(path);
}

@compute @workgroup_size(1)
fn shade_paths(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = order[invocation.x];
    var path = resume(slot);
    var connections = Connections();
    let goes_on = shade(&path, hit_in(slot), now.depth, &connections);
    let connection = connections.to_source;
    let is_sound = path_is_sound(path);
    let has_shadow_ray = any(connection.radiance != vec3(0.0));
    let has_query = HAS_CAUSTICS && connections.caustic.leaf != 0u;
    if has_query {
        queries[slot] = connections.caustic;
    }
    let further_flags = HAS_FORKED * u32(path.has_forked) + HAS_QUERY * u32(has_query);
    let flags = select(IS_UNSOUND, GOES_ON * u32(goes_on) + HAS_SHADOW_RAY * u32(has_shadow_ray) + further_flags, is_sound);
    outcomes[slot] = Outcome(connection.radiance, flags + component_of(path));
    shadow_rays[slot] = shadow_ray_of(path, connection);
    if RESAMPLES || HAS_LUMINAIRES {
        further_connections[slot] = array(further(path, connections.along_lobe), further(path, connections.to_luminaire));
    }
    suspend(slot, path);
    if PASS_LAYERS > 0u {
        tags[slot] = array(connection.tag, connections.along_lobe.tag, connections.to_luminaire.tag, vec4(path.diffuse_share, 0.0));
    }
    keep_light(slot, path);
}

// Searches for the caustic that a slot's last vertex has asked for. Its rays are traced one at a time.
fn answer_query(slot: u32) {
    var path = Path();
    path.slot = slot;
    add_caustic(&path, queries[slot]);
    keep_light(slot, path);
}

fn keep_light(slot: u32, path: Path) {
    if HAS_ALPHA {
        mattes[slot] = mattes[slot] + path.matte;
    }
    if any(path.emission + path.direct + path.indirect != vec3(0.0)) {
        let before = sums[slot];
        sums[slot] = array(before[0] + vec4(path.emission, 0.0), before[1] + vec4(path.direct, 0.0), before[2] + vec4(path.indirect, 0.0));
    }
}

@compute @workgroup_size(1)
fn describe_hits(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = order[invocation.x];
    sightings[slot] = sighting_of(resume(slot), hit_in(slot));
}

// Takes each shadow ray past the surface that it has hit, if that is a pane.
@compute @workgroup_size(1)
fn pass_panes(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = order[invocation.x];
    let before = shadow_rays[slot];
    let passage = passages[slot];
    var walk = PaneWalk(ray_of(before), passage.share, passage.next_step);
    let goes_on = pass_pane(&walk, hit_in(slot), before.seed);
    passages[slot] = Passage(walk.share, select(0u, walk.step, goes_on));
    shadow_rays[slot] = QueuedRay(walk.ray.origin, walk.ray.t_max, walk.ray.direction, before.seed);
}
