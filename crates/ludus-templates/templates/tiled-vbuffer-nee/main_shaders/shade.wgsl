// Direct light by one light from the tile's table and one scattered ray. Both read their chances from that table, so
// the weights sum to one whatever its scores are.
#import "scattering.wgsl"
#import "table.wgsl"

// The bin, and then the light within it.
const SELECTION_DIMENSION = 1u;
const INCIDENT_DIMENSION = 3u;
const BSDF_DIMENSION = 6u;

fn sum_before(tile: Tile, bin: u32) -> f32 {
    if bin == 0u {
        return 0.0;
    }
    return table[tile.first_word + HEADER_WORDS + (bin - 1u) / 4u].values[(bin - 1u) % 4u];
}

fn evaluate_table_pmf(tile: Tile, light_index: u32) -> f32 {
    if !tile.has_record || light_index >= get_scene_info().light_count {
        return evaluate_light_selection_pmf(light_index);
    }
    let bin = light_index / tile.lights_per_bin;
    return (sum_before(tile, bin + 1u) - sum_before(tile, bin)) / (sum_before(tile, tile.bin_count) * f32(lights_in_bin(tile, bin)));
}

fn select_from_table(launch: RayLaunch, tile: Tile) -> u32 {
    if !tile.has_record {
        return select_light_at(launch, SELECTION_DIMENSION).light_index;
    }
    let u = sample_scene_random_pair_at(launch, SELECTION_DIMENSION);
    let wanted = u.x * sum_before(tile, tile.bin_count);
    var first = 0u;
    var end = tile.bin_count;
    while first + 1u < end {
        let middle = (first + end) / 2u;
        let is_past = sum_before(tile, middle) > wanted;
        first = select(middle, first, is_past);
        end = select(end, middle, is_past);
    }
    return first * tile.lights_per_bin + u32(u.y * f32(lights_in_bin(tile, first)));
}

// The first surface past any glass and mirrors.
fn load_first_surface(launch: RayLaunch, queries: Queries) -> SpecularChain {
    let found = load_visibility_surface(queries, launch);
    let ray = get_visibility_ray(launch);
    var chain: SpecularChain;
    if found.status != SCENE_QUERY_SURFACE {
        chain.radiance = evaluate_environment(ray.direction_world);
        return chain;
    }
    chain.material = evaluate_material(found.hit);
    // A ray would draw a mix's part again, so whether to trace must not depend on this draw.
    let is_traced = is_specular_material(chain.material) || get_material(found.hit.material_index).model == MATERIAL_MODEL_MIX;
    if is_traced || !is_surface_covered(found.hit) {
        var onward = spawn_surface_ray(found.hit, ray.direction_world, SCENE_FAR_DISTANCE);
        if is_traced {
            onward = ray;
        }
        return follow_specular_chain(queries, launch, onward, SCENE_SPECULAR_CHAIN_DEFAULT_DIMENSION_FIRST);
    }
    chain.status = found.status;
    chain.hit = found.hit;
    chain.view_direction_world = -ray.direction_world;
    chain.throughput = vec3(1.0);
    return chain;
}

fn shade_from_table(launch: RayLaunch, queries: Queries) -> vec3f {
    let seen = load_first_surface(launch, queries);
    if seen.status != SCENE_QUERY_SURFACE {
        return seen.radiance;
    }
    var tile = tile_of(launch);
    if tile.has_record {
        // The scores say nothing of what a mirror shows.
        let header = table[tile.first_word].values;
        tile.has_record = seen.event_count == 0u && header.x > 0.0 && all(header.yzw == stamp_of(launch));
    }
    var radiance = evaluate_emission(seen.hit, seen.view_direction_world);
    let light_index = select_from_table(launch, tile);
    let incident = sample_incident_light(light_index, seen.hit, launch, INCIDENT_DIMENSION, queries);
    if incident.has_sample {
        let reflected = reflect_visible_light(queries, seen, incident);
        let pdf = evaluate_table_pmf(tile, light_index) * incident.conditional_probability;
        radiance += reflected.value_times_cosine * (power_heuristic(pdf, reflected.pdf) / pdf);
    }
    let scattered = scatter_ray_to_light(launch, queries, seen, BSDF_DIMENSION);
    if scattered.drawn.has_sample {
        let emitted = evaluate_light_along_ray(scattered.found, scattered.ray, LIGHT_SELECTION_POLICY_UNIFORM);
        let pdf = select(evaluate_table_pmf(tile, emitted.light_index) * emitted.conditional_pdf_solid_angle, 0.0, scattered.drawn.is_specular);
        radiance += scattered.weight * emitted.radiance * power_heuristic(scattered.drawn.pdf, pdf);
    }
    return seen.radiance + seen.throughput * radiance;
}
