// Which light a photon leaves, in which direction, and with how much flux.
#import "pool.wgsl"

// Of a light's photons, those that go in any direction, so that a cell with no votes can still earn some.
const UNGUIDED_SHARE = 0.2;

struct Emission {
    light: u32,
    bits: vec2u,
    cell: u32,
    ray: Ray,
    // The flux, over the light's intensity or radiance along the ray.
    scale: f32,
}

// The first light whose photons end after this one.
fn find_light(photon: u32) -> u32 {
    var range = vec2(0u, get_scene_info().light_count - 1u);
    while range.x < range.y {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2(middle + 1u, range.y), vec2(range.x, middle), photon < load_word(get_light_record(middle) + LIGHT_END));
    }
    return range.x;
}

// Rounding down leaves at least one photon that is no cell's.
fn get_cell_quota(light: u32, cell: u32, count: u32) -> u32 {
    return u32(load_float(get_light_record(light) + LIGHT_CELL_SHARES + cell) * (1.0 - UNGUIDED_SHARE) * f32(count - 1u));
}

// Sets the cell and the scale of a light's photon at a place among `count`. A cell gets its quota and a sixteenth of the
// rest, and its photons divide its flux by that, so guiding moves no energy.
fn choose_cell(queries: Queries, emission: ptr<function, Emission>, place: u32, count: u32) {
    var guided = 0u;
    (*emission).cell = sample_scene_random_bits(queries) % CELL_COUNT;
    for (var cell = 0u; cell < CELL_COUNT; cell++) {
        let quota = get_cell_quota((*emission).light, cell, count);
        (*emission).cell = select((*emission).cell, cell, place >= guided && place < guided + quota);
        guided += quota;
    }
    (*emission).scale = 1.0 / f32(CELL_COUNT * get_cell_quota((*emission).light, (*emission).cell, count) + count - guided);
}

// An emitter's photons leave by the cosine, and a point's or a spot's evenly over its cone.
fn emit_photon(queries: Queries, photon: u32) -> Emission {
    var emission: Emission;
    emission.light = find_light(photon);
    let first = select(load_word(get_light_record(max(emission.light, 1u) - 1u) + LIGHT_END), 0u, emission.light == 0u);
    choose_cell(queries, &emission, photon - first, load_word(get_light_record(emission.light) + LIGHT_END) - first);
    let u = (vec2f(vec2(emission.cell % CELL_SIDE, emission.cell / CELL_SIDE)) + sample_scene_random_pair(queries)) / f32(CELL_SIDE);
    emission.bits = vec2(sample_scene_random_bits(queries), sample_scene_random_bits(queries));

    let light = get_light_info(emission.light);
    if light.kind == SCENE_LIGHT_MESH {
        let point = sample_emitter_point(light.emitter_index, emission.bits);
        let side = select(1.0, -1.0, point.triangle.is_two_sided && sample_scene_random(queries) < 0.5);
        let direction = normalize(make_frame(side * point.triangle.normal_world) * sample_cosine_hemisphere(u));
        emission.ray = spawn_surface_ray(get_surface_hit(point.triangle.triangle_index, point.barycentric), direction, SCENE_FAR_DISTANCE);
        emission.scale *= PI * select(1.0, 2.0, point.triangle.is_two_sided);
    } else {
        let is_spot = light.kind == SCENE_LIGHT_SPOT;
        let height = select(2.0, 1.0 - light.cos_outer, is_spot);
        let cosine = 1.0 - u.x * height;
        let local = vec3(sqrt(max(1.0 - cosine * cosine, 0.0)) * vec2(cos(2.0 * PI * u.y), sin(2.0 * PI * u.y)), cosine);
        let direction = normalize(make_frame(select(vec3(0.0, 1.0, 0.0), light.direction_world, is_spot)) * local);
        emission.ray = Ray(light.position_world, 0.0, direction, SCENE_FAR_DISTANCE);
        emission.scale *= 2.0 * PI * height;
    }
    return emission;
}

// The flux where the first ray ends. Asking the light from there brings in its textures, its cone and its range.
fn compute_flux(emission: Emission, hit: SurfaceHit) -> vec3f {
    let light = get_light_info(emission.light);
    let incident = sample_incident_light_from_bits(emission.light, hit.position_world, emission.bits);
    // An emitter that is hidden from rays gives its radiance over a density that it keeps to itself.
    var extent = hit.distance_world * hit.distance_world;
    if light.kind == SCENE_LIGHT_MESH {
        let cosine = abs(dot(emission.ray.direction_world, sample_emitter_point(light.emitter_index, emission.bits).triangle.normal_world));
        extent = select(extent / max(cosine, 1e-6), light.area_world, incident.measure == INCIDENT_LIGHT_MEASURE_SOLID_ANGLE);
    }
    return incident.incident_coefficient * (extent * emission.scale);
}
