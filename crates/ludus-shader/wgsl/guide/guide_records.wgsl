// The layout of a guide: what a render has learned about its scene's light. `ludus-guide` writes it.
//
// A k-d tree divides the surfaces into cells, and each cell says which directions, which lights and how many rays are worth
// tracing from there. Wrong advice costs time, but adds no bias.
//
// A guide is rows of four words. The first describes a small picture of the light that the camera's surfaces receive: the
// film's width, the logarithm of a tile's side, the tiles in a row, and the first tile's word. The second holds the picture's
// scale, and the first word of the materials' sharpnesses. The tree's root comes next.
#define_import_path ludus::guide_records

const ROOT_ROW: u32 = 2u;
// A node's row holds three thresholds, for two levels of the tree. Its last word holds their three axes in three bits each,
// and above those the first of its four children's rows. The axes are the position, the material's sharpness and the normal.
const CHILD_SHIFT: u32 = 9u;
// This bit of the last word marks a cell's row instead. The rest of that word is the row of the cell's details. The other
// words are the gains for splitting, scattering and connecting: the upper half at a path's first event, the lower one later.
const IS_CELL: u32 = 0x80000000u;
// The details are a row of three words: a byte for each lobe's cumulative chance in 256ths, the number of lobes, and the
// cell's first entry for choosing lights. Two rows for each lobe follow: its centre with its chance, and its matrix.
const MAX_LOBES: u32 = 4u;

// The most branches into which one path splits in all, and at its first event, where more samples would do nearly as well.
const MAX_BRANCHES: u32 = 8u;
const MAX_FIRST_BRANCHES: u32 = 2u;
// The least chance of any ray. It bounds the noise where the guide has missed some light.
const LEAST_CHANCE: f32 = 0.25;

// While a guide learns, each vertex fills rows with these.
// The position, and the path's weight there.
const NOTE_PLACE: u32 = 0u;
// The normal, and the material.
const NOTE_SURFACE: u32 = 1u;
// The light's record, how much likelier the guide made it, its sample's unshadowed light, and the shadow ray's chance.
const NOTE_LIGHT: u32 = 2u;
// The BSDF's density for the scattered direction, how much likelier the guide made it, and the scattered ray's chance.
const NOTE_SCATTERING: u32 = 3u;
const NOTE_ROWS: u32 = 4u;

// A path as it arrives at a vertex, as far as a further branch or a search for caustics needs it.
struct Fork {
    direction: vec3f,
    // The events before this vertex.
    events: u32,
    throughput: vec3f,
    importance: f32,
    absorption: vec3f,
    traits: u32,
    diffuse_share: vec3f,
    // Each branch may split into this many.
    allowance: u32,
    further_branches: u32,
    eta_squared: f32,
    chain: u32,
}
