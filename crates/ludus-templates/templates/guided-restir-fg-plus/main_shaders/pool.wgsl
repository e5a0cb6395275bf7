// The layout of `pool`, in words: a header, a record for each light, the heads of the hash grid's lists, and the photons.
// A link is a photon's place plus one, so that zero ends a list.
//
// Kern, Brüll, Kastning and Grosch 2026, "Guided ReSTIR FG+: Photon Resampling for Large Scenes and Many Lights".
#import "limits.wgsl"

// The frames that last wrote the lights' quotas, and emptied the grid; and how many photons this frame emits.
const GUIDE_STAMP = 0u;
const MAP_STAMP = 1u;
const PHOTON_COUNT = 2u;

// A light's directions are a square of cells. Each has a share of its photons, and the votes of the last frame.
const CELL_SIDE = 4u;
const CELL_COUNT = 16u;
const LIGHT_CELL_SHARES = 0u;
const LIGHT_CELL_VOTES = 16u;
const LIGHT_VOTES = 32u;
const LIGHT_SHARE = 33u;
// Its photons end where the next light's begin.
const LIGHT_END = 34u;
const LIGHT_WORDS = 35u;

const PHOTON_WORDS = 16u;
const FIRST_LIGHT = 4u;
const FIRST_HEAD = FIRST_LIGHT + LIGHT_CAPACITY * LIGHT_WORDS;
const FIRST_PHOTON = FIRST_HEAD + PATH_CAPACITY * DEPTH_CAPACITY;
const POOL_WORDS = FIRST_PHOTON + PATH_CAPACITY * DEPTH_CAPACITY * PHOTON_WORDS;

fn load_word(place: u32) -> u32 {
    return atomicLoad(&pool[place]);
}

fn load_float(place: u32) -> f32 {
    return bitcast<f32>(load_word(place));
}

fn store_word(place: u32, word: u32) {
    atomicStore(&pool[place], word);
}

fn store_float(place: u32, value: f32) {
    store_word(place, bitcast<u32>(value));
}

fn get_light_record(light: u32) -> u32 {
    return FIRST_LIGHT + light * LIGHT_WORDS;
}

fn require_pool(queries: Queries) -> bool {
    let is_enough = arrayLength(&pool) >= POOL_WORDS && get_scene_info().light_count <= LIGHT_CAPACITY;
    if !is_enough {
        fail_scene_query(queries, PHOTON_CAPACITY_FAILURE);
    }
    return is_enough;
}

// Whether the guide may go on from the last frame's.
fn has_guide(launch: RayLaunch) -> bool {
    return IS_FG_GUIDING_ENABLED && launch.age > 0u && load_word(GUIDE_STAMP) + 1u == launch.history_stamp;
}

// A finished reservoir's light, in 255ths and up to one, goes to the light and the cell that its photon left from.
fn vote(source: u32, contribution: f32) {
    if IS_FG_GUIDING_ENABLED && contribution > 0.0 {
        atomicAdd(&pool[get_light_record(source / CELL_COUNT) + LIGHT_CELL_VOTES + source % CELL_COUNT], u32(ceil(255.0 * saturate(contribution))));
    }
}
