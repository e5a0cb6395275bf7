// The photons, in a hash grid whose cells are one gathering disk wide.
//
// Jensen 1996, "Global Illumination using Photon Maps".
#import "pool.wgsl"
#import "receiver.wgsl"

// A photon on a surface that lies another way is not this surface's light.
const PHOTON_NORMAL_COSINE = 0.9;

struct Photon {
    position: vec3f,
    // Back along its last ray.
    direction: vec3f,
    flux: vec3f,
    normal: vec3f,
    // Its light times `CELL_COUNT`, plus its cell of directions.
    source: u32,
    // It comes straight from a glossy surface.
    is_caustic: bool,
}

// After the photon itself: its links in the grid and in its pixel's list, and what it adds to that pixel.
const NEXT_IN_GRID = 10u;
const NEXT_IN_PIXEL = 11u;
const SPLAT = 12u;

fn get_photon_record(link: u32) -> u32 {
    return FIRST_PHOTON + (link - 1u) * PHOTON_WORDS;
}

fn load_vector(place: u32) -> vec3f {
    return vec3(load_float(place), load_float(place + 1u), load_float(place + 2u));
}

fn store_vector(place: u32, vector: vec3f) {
    store_float(place, vector.x);
    store_float(place + 1u, vector.y);
    store_float(place + 2u, vector.z);
}

fn load_photon(link: u32) -> Photon {
    let record = get_photon_record(link);
    let direction = unpack_direction(load_word(record + 6u));
    return Photon(load_vector(record), direction, load_vector(record + 3u), unpack_direction(load_word(record + 7u)), load_word(record + 8u), load_word(record + 9u) != 0u);
}

// As many as the frame can store photons.
fn count_heads() -> u32 {
    return max(load_word(PHOTON_COUNT) * DEPTH_CAPACITY, 1u);
}

fn get_grid_cell(position: vec3f) -> vec3i {
    return vec3i(floor(position / (2.0 * FG_GATHER_RADIUS)));
}

// Teschner, Heidelberger, Müller, Pomeranets and Gross 2003, "Optimized Spatial Hashing for Collision Detection of
// Deformable Objects", section 4.1.
fn get_head(cell: vec3i) -> u32 {
    let mixed = bitcast<vec3u>(cell) * vec3(73856093u, 19349663u, 83492791u);
    return FIRST_HEAD + (mixed.x ^ mixed.y ^ mixed.z) % count_heads();
}

fn store_photon(link: u32, photon: Photon) {
    let record = get_photon_record(link);
    store_vector(record, photon.position);
    store_vector(record + 3u, photon.flux);
    store_word(record + 6u, pack_direction(photon.direction));
    store_word(record + 7u, pack_direction(photon.normal));
    store_word(record + 8u, photon.source);
    store_word(record + 9u, u32(photon.is_caustic));
    store_word(record + NEXT_IN_GRID, atomicExchange(&pool[get_head(get_grid_cell(photon.position))], link));
}

// One photon, to stand for many.
struct Proxy {
    link: u32,
    weight: f32,
    weight_sum: f32,
    // Each photon's clock rings at a rate of its weight, and the first is chosen. Unlike a reservoir's coin, that does
    // not depend on a list's order, which differs from run to run.
    first_time: f32,
}

fn offer_photon(launch: RayLaunch, proxy: ptr<function, Proxy>, link: u32, weight: f32) {
    let bits = sample_scene_random_block(vec4(launch.pixel_index, launch.sample_index, link, 1u)).x;
    let time = -log((f32(bits >> 9u) + 0.5) / 8388608.0) / weight;
    (*proxy).weight_sum += weight;
    if weight > 0.0 && ((*proxy).link == 0u || time < (*proxy).first_time) {
        *proxy = Proxy(link, weight, (*proxy).weight_sum, time);
    }
}

struct Density {
    // Along the surface's view.
    radiance: vec3f,
    proxy: Proxy,
}

// The BSDF times the flux, over the disk's area, of the photons within it.
fn estimate_density(launch: RayLaunch, seen: SpecularChain, is_caustic_only: bool) -> Density {
    var density: Density;
    let center = seen.hit.position_world;
    for (var corner = 0; corner < 8; corner++) {
        let cell = get_grid_cell(center - FG_GATHER_RADIUS) + vec3(corner & 1, (corner >> 1u) & 1, corner >> 2u);
        var link = load_word(get_head(cell));
        for (var count = 0u; link != 0u && count < count_heads(); count++) {
            let photon = load_photon(link);
            // Other cells share the list.
            let is_within = all(get_grid_cell(photon.position) == cell) && distance(photon.position, center) < FG_GATHER_RADIUS;
            if is_within && abs(dot(photon.normal, seen.hit.geometric_normal_world)) > PHOTON_NORMAL_COSINE && (photon.is_caustic || !is_caustic_only) {
                let bsdf = evaluate_standard_bsdf(seen.material, seen.view_direction_world, photon.direction);
                let radiance = bsdf * photon.flux / (PI * FG_GATHER_RADIUS * FG_GATHER_RADIUS);
                density.radiance += radiance;
                offer_photon(launch, &density.proxy, link, luminance(radiance));
            }
            link = load_word(get_photon_record(link) + NEXT_IN_GRID);
        }
    }
    return density;
}
