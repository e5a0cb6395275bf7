#import "direct.wgsl"
#import "sharp_lobes.wgsl"

// The light that a surface reflects along its view, after up to `events` scatterings. With `is_shared`, it leaves out
// the indirect light that reservoirs bring.
fn estimate_reflected_light(launch: RayLaunch, queries: Queries, first: SpecularChain, events: u32, is_shared: bool) -> vec3f {
    var seen = first;
    var radiance = vec3(0.0);
    var throughput = vec3(1.0);
    for (var event = 1u; event <= events; event++) {
        let direct = estimate_direct_light(launch, queries, seen);
        radiance += throughput * direct.radiance;
        throughput *= direct.scattered.weight;
        if is_shared && event == 1u {
            throughput *= 1.0 - compute_shared_part_of(seen, direct.scattered.drawn);
        }
        if event == events || direct.scattered.found.status != SCENE_QUERY_SURFACE || all(throughput == vec3(0.0)) {
            break;
        }
        seen = make_next_vertex(seen, direct.scattered.found);
    }
    return radiance;
}
