// Choosing a light by how much of it may reach a point. `lights/light_tree.rs` in `ludus-accel` builds the tree.
//
// Conty Estevez and Kulla 2018, "Importance Sampling of Many Lights with Adaptive Tree Splitting", without the
// splitting. Our nodes have four children, and bound cosines by dot products with boxes in place of angles. That is
// cheaper, and exact behind a flat emitter. Suns and the environment have no position, so they are distant leaves
// outside the tree, with fixed chances.
//
// A walk goes only down or only up a finite tree, which bounds its loop.
#define_import_path ludus::light_tree
#import ludus::distribution::choose
#import ludus::features::{GUIDES, HAS_DISTANT_LEAVES, HAS_LIGHT_NODES}
#import ludus::guide_lights::{entry_below, learned_factors}
#import ludus::random::{mix_bits, multiply_high, unit_floats}
#import ludus::records::NONE
#import ludus::storage::{header, light_node_row, word}
#import ludus::tables::{load_light, load_placement}
#import ludus::vertices::MeshPoint

// Marks a link to a leaf. Any other link leads to a node.
const LIGHT_LEAF: u32 = 0x80000000u;
// A row has a lane for each child. Rows 0 to 2 hold the centre of its box, 3 to 5 the half size, 6 to 8 the axis of its
// normals, 9 their spread, 10 its thickness, 11 its intensity and 12 its link. Row 13 starts with the node's own place,
// in the form of `Light.place`.
const NODE_ROWS: u32 = 14u;
// The root's loose bounds expect too much light, which makes `guessed_pdf` too small. A guess that is too small also adds
// far more noise than one that is as much too large.
const OPTIMISM: f32 = 1.5;

struct Receiver {
    position: vec3f,
    // Zero if light from behind counts too.
    normal: vec3f,
}

// What the root of the tree says about a receiver. See `guessed_pdf`.
struct Outlook {
    // A guess at the density over solid angle with which an emitter is found, per unit of its luminance.
    density_scale: f32,
    // A byte for each child: the square root of its chance, rounded up.
    chances: u32,
}

struct SourceChoice {
    // An index into the lights' records.
    source: u32,
    // Zero if no light can reach the receiver.
    pmf: f32,
    // The random numbers for a point on the source.
    bits: vec2u,
    outlook: Outlook,
    // How many times likelier a guide has made this choice than `pmf` says. The weights of MIS leave that out.
    boost: f32,
}

// A random number that favours what a guide favours, how many times likelier that has made its outcome, and the guide's entry
// for the tree's root.
struct Steering {
    bits: u32,
    boost: f32,
    entry: u32,
}

fn node_bits(node: u32, row: u32) -> vec4u {
    return light_node_row(header.light_nodes + NODE_ROWS * node + row);
}

fn lanes(node: u32, row: u32) -> vec4f {
    return bitcast<vec4f>(node_bits(node, row));
}

// A vector for each of a node's children: the columns are the axes.
fn vectors(node: u32, first_row: u32) -> mat3x4f {
    return mat3x4(lanes(node, first_row), lanes(node, first_row + 1u), lanes(node, first_row + 2u));
}

fn dots(a: mat3x4f, b: mat3x4f) -> vec4f {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

// Up to a factor, a guess at the light from each child. It is zero only where there is none.
fn importances(node: u32, receiver: Receiver) -> vec4f {
    let position = receiver.position;
    let away = mat3x4(vec4(position.x), vec4(position.y), vec4(position.z)) - vectors(node, 0u);
    let half_size = vectors(node, 3u);
    let outside = mat3x4(abs(away[0]), abs(away[1]), abs(away[2])) - half_size;
    let gap = mat3x4(max(outside[0], vec4(0.0)), max(outside[1], vec4(0.0)), max(outside[2], vec4(0.0)));
    let away_squared = dots(away, away);
    let size_squared = dots(half_size, half_size);
    // The most that the receiver lies in front of an emitter, and that an emitter lies above the receiver.
    let ahead = lanes(node, 10u) + dots(vectors(node, 6u), away);
    let above = half_size * abs(receiver.normal) - away * receiver.normal;
    // The group's size keeps this finite for a receiver inside of it.
    let per_length = inverseSqrt(dots(gap, gap) + size_squared + 1e-12);
    let cos_light = saturate((ahead + lanes(node, 9u) * sqrt(away_squared)) * per_length);
    let cos_receiver = select(saturate(above * per_length), vec4(1.0), all(receiver.normal == vec3(0.0)));
    return cos_light * cos_receiver * lanes(node, 11u) / (away_squared + 0.1 * size_squared + 1e-12);
}

fn running_sums(values: vec4f) -> vec4f {
    let pair = values.x + values.y;
    return vec4(values.x, pair, pair + values.z, pair + (values.z + values.w));
}

struct Pick {
    lane: u32,
    // Zero if no lane has any weight.
    chance: f32,
    // Where the number fell within the lane's share.
    remainder: f32,
}

fn pick_lane(weights: vec4f, u: f32) -> Pick {
    let ends = running_sums(weights);
    let drawn = u * ends.w;
    let lane = dot(vec3u(ends.xyz <= vec3(drawn)), vec3(1u));
    let weight = weights[lane];
    return Pick(lane, select(weight / ends.w, 0.0, weight == 0.0), clamp(1.0 - (ends[lane] - drawn) / weight, 0.0, 0.99999988));
}

// What is left of a random number after choices that had this chance. They have used up its leading digits, so a hash stands in
// for as many trailing ones.
fn refilled(remainder: f32, chance: f32, bits: u32) -> u32 {
    let refill = unit_floats(vec2(mix_bits(bits))).x * min(5.9604645e-8 / chance, 1.0);
    return (u32((remainder + refill) * 16777216.0) << 8u) | 0x80u;
}

fn choose_leaf(receiver: Receiver, bits: vec2u, first_entry: u32) -> SourceChoice {
    if !HAS_DISTANT_LEAVES && !HAS_LIGHT_NODES {
        return SourceChoice(header.first_leaf, 1.0, bits, Outlook(), 1.0);
    }
    var link = header.light_root;
    var distant_link = NONE;
    var pmf = 1.0;
    var u = unit_floats(bits).x;
    if HAS_DISTANT_LEAVES {
        let choice = choose(header.leaf_selection, bits.x);
        distant_link = select(NONE, LIGHT_LEAF | choice.index, choice.index < header.distant_count);
        pmf = choice.pmf;
        u = choice.remainder;
    }
    var outlook = Outlook();
    var entry = first_entry;
    var boost = 1.0;
    while HAS_LIGHT_NODES && link < LIGHT_LEAF {
        let weights = importances(link, receiver);
        let ends = running_sums(weights);
        if link == header.light_root && ends.w > 0.0 {
            let bytes = min(vec4u(255.0 * sqrt(weights / ends.w)) + 1u, vec4(255u)) << vec4(0u, 8u, 16u, 24u);
            outlook = Outlook(OPTIMISM * header.tree_share / (ends.w * header.tree_intensity), bytes.x | bytes.y | bytes.z | bytes.w);
        }
        if distant_link != NONE {
            break;
        }
        var favored = weights;
        if GUIDES && entry != 0u {
            favored *= learned_factors(entry);
        }
        let pick = pick_lane(favored, u);
        if pick.chance == 0.0 {
            return SourceChoice(header.first_leaf, 0.0, bits, outlook, 1.0);
        }
        link = node_bits(link, 12u)[pick.lane];
        pmf *= pick.chance;
        u = pick.remainder;
        if GUIDES && entry != 0u {
            boost *= pick.chance * ends.w / weights[pick.lane];
            entry = entry_below(entry, pick.lane);
        }
    }
    link = select(distant_link, link, distant_link == NONE);
    return SourceChoice(header.first_leaf + (link - LIGHT_LEAF), pmf / boost, vec2(refilled(u, pmf, bits.x), bits.y), outlook, boost);
}

// Chooses by a guide's entry among the tree, the last two distant leaves, and all the earlier ones together.
fn steer_among_distant(bits: u32, entry: u32, avoids_sky: bool) -> Steering {
    let tree = header.leaf_selection.x + header.distant_count;
    let starts = vec4(0u, word(tree - min(header.distant_count, 2u)), word(tree - 1u), word(tree));
    let shares = (vec4(starts.yzw, 0x80000000u) - starts) * vec4(1u, 1u, u32(!avoids_sky), 1u);
    let weights = vec4f(shares);
    let pick = pick_lane(weights * learned_factors(entry), min(unit_floats(vec2(bits)).x, 0.99999988));
    let within = multiply_high(refilled(pick.remainder, pick.chance, ~bits), shares[pick.lane]);
    return Steering(2u * (starts[pick.lane] + within), pick.chance * running_sums(weights).w / weights[pick.lane], entry_below(entry, 3u));
}

// Spreads a random number over those with which `choose_leaf` does not choose the environment, the last distant leaf.
fn avoiding_sky(bits: u32) -> u32 {
    let start = 2u * word(header.leaf_selection.x + header.distant_count - 1u);
    let share = 2u * word(header.leaf_selection.x + header.distant_count) - start;
    let number = multiply_high(bits, 0u - share);
    return select(number, number + share, number >= start);
}

// The record of the leaf that holds a point of an emitter, or `NONE`.
fn leaf_at(at: MeshPoint) -> u32 {
    let table = load_placement(at.instance).first_light_leaf;
    if table == NONE || word(table + at.primitive) == NONE {
        return NONE;
    }
    return header.first_leaf + word(table + at.primitive);
}

// A guess at the density over solid angle with which a choice and then a sample find a point of a leaf's emitter.
// `pdf_solid_angle` is the density once the leaf has been chosen.
//
// MIS is unbiased with any such guess, if both techniques use the same one. This one spares a scattered ray the walk up
// the tree, for which all of a GPU's lanes would wait. A perfect tree would give a density in proportion to the
// luminance, and no leaf's chance is more than that of its branch of the root.
fn guessed_pdf(leaf: u32, outlook: Outlook, pdf_solid_angle: f32) -> f32 {
    if !HAS_LIGHT_NODES {
        return header.tree_share * pdf_solid_angle;
    }
    let light = load_light(leaf);
    let root = f32(max((outlook.chances >> (8u * light.branch)) & 0xffu, 1u)) / 255.0;
    let most = header.tree_share * root * root * pdf_solid_angle;
    return select(min(most, max(outlook.density_scale * light.luminance, 1e-18)), most, light.place / 4u == header.light_root);
}

// The chance that `choose_leaf` draws the part of an emitter that holds a point, over that part's area.
fn leaf_pmf_over_area(receiver: Receiver, at: MeshPoint) -> f32 {
    if leaf_at(at) == NONE {
        return 0.0;
    }
    let leaf = load_light(leaf_at(at));
    var place = leaf.place;
    var pmf = header.tree_share;
    while HAS_LIGHT_NODES && place != NONE {
        let weights = importances(place / 4u, receiver);
        pmf *= weights[place % 4u] / max(running_sums(weights).w, 1.17549435e-38);
        place = node_bits(place / 4u, 13u).x;
    }
    return pmf / leaf.area;
}
