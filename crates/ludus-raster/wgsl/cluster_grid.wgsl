// The clusters: tiles of the picture, cut into slices of depth. The outermost reach to infinity.
//
// Olsson, Billeter and Assarsson 2012, "Clustered Deferred and Forward Shading".
#define_import_path raster::cluster_grid

const CLUSTERS: vec3u = vec3(32u, 18u, 32u);
// A list's first word holds its length, and above that the first light that it does not speak for. Shading goes on
// through every light from there, so a list that overflows is slower, and drops none.
const LIST_WORDS: u32 = 128u;
const LIST_TEXTURE_WIDTH: u32 = 2048u;
const LIGHT_ROWS: u32 = 4u;

fn list_texel(cluster: vec3u, word: u32) -> vec2u {
    let place = (cluster.z + CLUSTERS.z * (cluster.x + CLUSTERS.x * cluster.y)) * LIST_WORDS + word;
    return vec2(place % LIST_TEXTURE_WIDTH, place / LIST_TEXTURE_WIDTH);
}
