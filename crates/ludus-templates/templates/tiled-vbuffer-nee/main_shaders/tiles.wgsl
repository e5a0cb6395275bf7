// Scores each light for four surfaces of each tile. A pixel writes whole words, so none needs an atomic.
#import "table.wgsl"

// Of each cosine, since the four surfaces do not speak for all of the tile.
const LEAST_COSINE = 0.05;
// Of a bin's lights, so that a pixel's work is bounded.
const MAX_SCORED = 4u;

// About the irradiance that a light gives a surface, with no shadow.
fn score_light(light_index: u32, position: vec3f, normal: vec3f) -> f32 {
    let light = get_light_info(light_index);
    if light.kind != SCENE_LIGHT_MESH {
        let incident = sample_incident_light_from_bits(light_index, position, vec2(0x80000000u));
        let cosine = select(max(dot(normal, incident.direction_world), LEAST_COSINE), 0.25, light.kind == SCENE_LIGHT_ENVIRONMENT);
        return select(0.0, cosine * length(incident.incident_coefficient) / incident.conditional_probability, incident.has_sample);
    }
    let bounds = get_emitter_bounds(light.emitter_index);
    let offset = bounds.center_world - position;
    let reach = max(length(offset), bounds.radius_world);
    // Both cosines are the best that any point of the sphere, and any normal of the cone, comes near.
    let slack = bounds.radius_world / reach;
    let turned = -dot(bounds.axis_world, offset) / reach;
    let to_axis = select(turned, abs(turned), bounds.is_two_sided);
    let sines = sqrt(saturate(1.0 - vec2(to_axis * to_axis, bounds.cos_half_angle * bounds.cos_half_angle)));
    let of_light = select(to_axis * bounds.cos_half_angle + sines.x * sines.y, 1.0, to_axis > bounds.cos_half_angle);
    let cosines = clamp(vec2(dot(normal, offset) / reach, of_light) + slack, vec2(LEAST_COSINE), vec2(1.0));
    let radiance = get_material(get_emitter(light.emitter_index).material_index).emission;
    return length(radiance) * light.area_world * cosines.x * cosines.y / (reach * reach);
}

fn score_bin(tile: Tile, bin: u32, position: vec3f, normal: vec3f) -> f32 {
    let count = lights_in_bin(tile, bin);
    let scored = min(count, MAX_SCORED);
    var sum = 0.0;
    for (var place = 0u; place < scored; place++) {
        sum += score_light(bin * tile.lights_per_bin + place * count / scored, position, normal);
    }
    return sum * f32(count) / f32(scored);
}

fn score_lights(launch: RayLaunch, queries: Queries) -> vec3f {
    let tile = tile_of(launch);
    let within = launch.position_pixel - tile.corner;
    for (var word = within.y * tile.size.x + within.x; tile.has_record && 4u * word < tile.bin_count; word += tile.size.x * tile.size.y) {
        var scores = vec4(0.0);
        for (var quarter = 0u; quarter < 4u; quarter++) {
            var other = launch;
            other.position_pixel = tile.corner + (2u * vec2(quarter & 1u, quarter >> 1u) + 1u) * tile.size / 4u;
            let found = load_visibility_surface(queries, other);
            let normal = select(-1.0, 1.0, found.hit.is_front_face) * found.hit.shading_normal_world;
            for (var lane = 0u; found.status == SCENE_QUERY_SURFACE && lane < min(4u, tile.bin_count - 4u * word); lane++) {
                scores[lane] += score_bin(tile, 4u * word + lane, found.hit.position_world, normal);
            }
        }
        table[tile.first_word + HEADER_WORDS + word].values = scores;
    }
    return vec3(0.0);
}
