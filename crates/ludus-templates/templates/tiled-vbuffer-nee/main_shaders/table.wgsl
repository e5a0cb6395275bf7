// Each tile's record in `table`: a header, a spare word, and then the bins, four to a word. A bin is one light, or where
// there are more lights than bins, a run of them.
//
// Olsson and Assarsson 2011, "Tiled Shading", and Boksansky, Jukarainen and Wyman 2021, "Rendering Many Lights with
// Grid-Based Reservoirs", for sharing the work on lights among neighbours.

const TILE_SIDE = 16u;
const TILE_WORDS = 256u;
const HEADER_WORDS = 2u;
const MAX_BINS = 4u * (TILE_WORDS - HEADER_WORDS);

struct Tile {
    // If not, there is no light or no room, and lights are chosen uniformly.
    has_record: bool,
    first_word: u32,
    corner: vec2u,
    size: vec2u,
    bin_count: u32,
    lights_per_bin: u32,
}

fn tile_of(launch: RayLaunch) -> Tile {
    let grid = (launch.extent_pixel + TILE_SIDE - 1u) / TILE_SIDE;
    let cell = launch.position_pixel / TILE_SIDE;
    let count = get_scene_info().light_count;
    let run = max((count + MAX_BINS - 1u) / MAX_BINS, 1u);
    let has_record = count > 0u && arrayLength(&table) >= grid.x * grid.y * TILE_WORDS;
    let size = min(launch.extent_pixel - cell * TILE_SIDE, vec2(TILE_SIDE));
    return Tile(has_record, (cell.y * grid.x + cell.x) * TILE_WORDS, cell * TILE_SIDE, size, (count + run - 1u) / run, run);
}

fn lights_in_bin(tile: Tile, bin: u32) -> u32 {
    return min(tile.lights_per_bin, get_scene_info().light_count - bin * tile.lights_per_bin);
}

// The header holds the sum of the scores, and then this, which tells a record of another frame or scene.
fn stamp_of(launch: RayLaunch) -> vec3f {
    return vec3f(vec3(get_scene_info().light_count, get_scene_info().revision, launch.sample_index) & vec3(0xffffffu));
}
