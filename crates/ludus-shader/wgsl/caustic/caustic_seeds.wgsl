// Where to start looking for the light that reaches a point through glass or off mirrors. `ludus-accel/src/caustics` traces
// photons, and writes these rows.
//
// A *seed* is two rows: the last bend of a photon with its *family*, and how far the neighbouring seeds lie. A family is the source's index above nine bits, which hold a one
// and below it a bit for each bend that says whether it refracts, with the lowest for the bend nearest to the receiver.
//
// A k-d tree groups the seeds by where their photons have landed. A node's row holds its threshold, its axis and the rows of its two
// children. A leaf's row holds its first seed's row, `IS_LEAF`, its number of seeds, which are sorted by family, and the row of its
// district. Its next two rows hold the least corner of its photons with their strength, and the greatest corner with the share of its
// families that are drawn from wider areas. A district has some seeds of each family from such an area. Its row is like a leaf's, but
// ends with that share. One more district spans the whole scene, so any point may draw any family.
//
// Fan et al. 2023, "Manifold Path Guiding for Importance Sampling Specular Chains", also take their seeds from earlier paths.
#define_import_path ludus::caustic_seeds
#import ludus::random::{next_float, next_pair}
#import ludus::storage::{header, light_node_row}
#import ludus::student::{sample_student, student_pdf}

const MAX_BENDS: u32 = 8u;
// The last source whose families have names.
const MAX_SOURCE: u32 = 0x7ffffeu;
const IS_LEAF: u32 = 3u;
// This share of a family's aims come from the district's seeds.
const STRAY_SHARE: f32 = 0.125;
// A point is always searched if caustics bring it this share of their lights' unblocked light.
const STRONG_SHARE: f32 = 0.125;
const LEAST_SEARCH_CHANCE: f32 = 0.0005;

// The seeds of one family, each as the first one's row and their number.
struct Family {
    name: u32,
    near: vec2u,
    around: vec2u,
    // That of drawing this family.
    chance: f32,
}

// A node's children lie after it, so the walk ends.
fn leaf_around(position: vec3f) -> u32 {
    var place = header.seed_root;
    var row = light_node_row(place);
    while row.y != IS_LEAF {
        let coordinate = select(select(position.x, position.y, row.y == 1u), position.z, row.y == 2u);
        place = select(row.z, row.w, coordinate >= bitcast<f32>(row.x));
        row = light_node_row(place);
    }
    return place;
}

// How often a path of full strength should search from a point. Beside a leaf's photons, it falls as if they were spread that far.
fn search_chance(leaf: u32, position: vec3f) -> f32 {
    let least = bitcast<vec4f>(light_node_row(leaf + 1u));
    let greatest = bitcast<vec3f>(light_node_row(leaf + 2u).xyz);
    let gap = length(max(max(least.xyz - position, position - greatest), vec3(0.0)));
    let sides = greatest - least.xyz + 2.0 * gap;
    let faces = sides * sides.yzx;
    return clamp(least.w / max(STRONG_SHARE * max(faces.x, max(faces.y, faces.z)), 1e-30), LEAST_SEARCH_CHANCE, 1.0);
}

// How many of some seeds have a family below a name.
fn count_below(seeds: vec2u, name: u32) -> u32 {
    var first = 0u;
    var end = seeds.y;
    while first < end {
        let middle = (first + end) / 2u;
        if light_node_row(seeds.x + 2u * middle).w < name {
            first = middle + 1u;
        } else {
            end = middle;
        }
    }
    return first;
}

fn seeds_named(seeds: vec2u, name: u32) -> vec2u {
    let before = count_below(seeds, name);
    return vec2(seeds.x + 2u * before, count_below(seeds, name + 1u) - before);
}

// Returns its row.
fn seed_among(seeds: vec2u, u: f32) -> u32 {
    return seeds.x + 2u * min(u32(u * f32(seeds.y)), seeds.y - 1u);
}

// Whether searches find a family's light. Scattered rays find that of the others.
fn is_sought(name: u32) -> bool {
    let whole = light_node_row(header.whole_district).xz;
    return light_node_row(whole.x + 2u * min(count_below(whole, name), whole.y - 1u)).w == name;
}

fn draw_family(leaf: u32, u: f32) -> Family {
    let near = light_node_row(leaf).xz;
    let district = light_node_row(light_node_row(leaf).w);
    let around = district.xz;
    let whole = light_node_row(header.whole_district).xz;
    let unseen = bitcast<vec2f>(vec2(light_node_row(leaf + 2u).w, district.w));
    let shares = vec3(1.0 - unseen.x, unseen.x * (1.0 - unseen.y), unseen.x * unseen.y);
    var seed = seed_among(near, u / shares.x);
    if u >= shares.x + shares.y {
        seed = seed_among(whole, (u - (shares.x + shares.y)) / shares.z);
    } else if u >= shares.x {
        seed = seed_among(around, (u - shares.x) / shares.y);
    }
    let name = light_node_row(seed).w;
    let anywhere = seeds_named(whole, name);
    var family = Family(name, seeds_named(near, name), seeds_named(around, name), 0.0);
    family.chance = dot(shares, vec3f(vec3(family.near.y, family.around.y, anywhere.y)) / vec3f(vec3(near.y, around.y, whole.y)));
    family.around = select(family.around, anywhere, family.around.y == 0u);
    return family;
}

// The direction to a seed, and the sharpness with which aims spread about it to fill the gaps to its neighbours.
fn seed_seen_from(row: u32, position: vec3f) -> vec4f {
    let offset = bitcast<vec3f>(light_node_row(row).xyz) - position + vec3(0.0, 0.0, 1e-15);
    let reach = length(offset);
    let nearness = reach / bitcast<f32>(light_node_row(row + 1u).x);
    return vec4(offset / reach, clamp(2.0 * nearness * nearness, 1.0, 1e9));
}

fn stray_chance(family: Family) -> f32 {
    return select(STRAY_SHARE, 1.0, family.near.y == 0u);
}

// A direction in which a chain's first ray might leave a point.
fn draw_aim(family: Family, position: vec3f, state: ptr<function, u32>) -> vec3f {
    let choices = next_pair(state);
    let seed = seed_seen_from(seed_among(select(family.near, family.around, choices.x < stray_chance(family)), choices.y), position);
    return sample_student(seed.xyz, seed.w, next_pair(state));
}

// The densities of two such directions.
fn aim_pdfs(family: Family, position: vec3f, first: vec3f, second: vec3f) -> vec2f {
    var sums = vec2(0.0);
    for (var index = 0u; index < family.near.y + family.around.y; index++) {
        let is_near = index < family.near.y;
        let seed = seed_seen_from(2u * index + select(family.around.x - 2u * family.near.y, family.near.x, is_near), position);
        let chance = select(stray_chance(family) / f32(family.around.y), (1.0 - STRAY_SHARE) / f32(max(family.near.y, 1u)), is_near);
        sums += chance * vec2(student_pdf(seed.xyz, seed.w, first), student_pdf(seed.xyz, seed.w, second));
    }
    return sums;
}
