// A pixel's caustic reservoir holds one photon's colour, scaled to the luminance of all that it stands for. It never goes
// to a neighbour, which would blur the caustic. Section 4.
#import "camera.wgsl"
#import "history.wgsl"
#import "photon_map.wgsl"
#import "prefix.wgsl"

struct Caustic {
    radiance: vec3f,
    source: u32,
}

fn resample_backprojected(launch: RayLaunch) -> Caustic {
    var proxy: Proxy;
    var link = atomicLoad(&caustics[launch.pixel_index].head);
    for (var count = 0u; link != 0u && count < count_heads(); count++) {
        offer_photon(launch, &proxy, link, luminance(load_vector(get_photon_record(link) + SPLAT)));
        link = load_word(get_photon_record(link) + NEXT_IN_PIXEL);
    }
    if proxy.link == 0u {
        return Caustic();
    }
    return Caustic(load_vector(get_photon_record(proxy.link) + SPLAT) * (proxy.weight_sum / proxy.weight), load_photon(proxy.link).source);
}

// No photon can be projected through glass or a mirror, so there the caustic is a density.
fn estimate_behind_prefix(launch: RayLaunch, seen: SpecularChain) -> Caustic {
    let density = estimate_density(launch, seen, true);
    if density.proxy.link == 0u {
        return Caustic();
    }
    return Caustic(seen.throughput * density.radiance, load_photon(density.proxy.link).source);
}

fn resample_caustics(launch: RayLaunch, queries: Queries) -> vec3f {
    if !require_pool(queries) || !require_this_frame(launch, queries, load_word(MAP_STAMP)) {
        return vec3(0.0);
    }
    enter_scope(queries, CAUSTIC_SCOPE);
    let seen = trace_prefix(launch, queries);
    var behind: Caustic;
    if seen.status == SCENE_QUERY_SURFACE && seen.event_count > 0u {
        behind = estimate_behind_prefix(launch, seen);
    }
    // Each frame counts once, however many photons it had.
    let kept = &caustics[launch.pixel_index];
    let has_history = IS_FG_TEMPORAL_ENABLED && launch.age > 0u && is_of_last_frame(launch, (*kept).stamp);
    let confidence = select(0.0, (*kept).confidence, has_history);
    var candidates = array(resample_backprojected(launch), behind, Caustic((*kept).radiance * confidence, (*kept).source));
    var weights: WeightedReservoir;
    var chosen: Caustic;
    for (var place = 0u; place < 3u; place++) {
        if update_reservoir(&weights, luminance(candidates[place].radiance), sample_scene_random(queries)) {
            chosen = candidates[place];
        }
    }
    let brightness = weights.weight_sum / (confidence + 1.0);
    (*kept).radiance = chosen.radiance * (brightness / max(luminance(chosen.radiance), 1e-30));
    (*kept).source = chosen.source;
    (*kept).confidence = min(confidence + 1.0, f32(FG_CONFIDENCE_LIMIT));
    (*kept).stamp = launch.history_stamp;
    vote(chosen.source, brightness);
    return vec3(0.0);
}
