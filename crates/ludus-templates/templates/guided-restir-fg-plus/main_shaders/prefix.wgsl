// The camera's way over glossy surfaces to the first diffuse one.
#import "discrete.wgsl"
#import "surfaces.wgsl"
#import "vertex.wgsl"

// Passes draw these numbers alike, so each replays one prefix.
const PREFIX_DIMENSIONS = 4u;

// Its `radiance` is what it has run into: emitters, the last surface too, and the environment.
fn trace_prefix(launch: RayLaunch, queries: Queries) -> SpecularChain {
    var ray = launch.camera_ray;
    var found = trace_closest(queries, ray);
    var seen: SpecularChain;
    var throughput = vec3(1.0);
    var radiance = vec3(0.0);
    var event = 0u;
    for (; ; event++) {
        radiance += throughput * evaluate_light_along_ray(found, ray, LIGHT_SELECTION_POLICY_REFERENCE).radiance;
        seen.status = SCENE_QUERY_MISS;
        if found.status != SCENE_QUERY_SURFACE {
            break;
        }
        seen = make_next_vertex(seen, found);
        if !is_glossy(queries, seen.material) {
            break;
        }
        seen.status = SCENE_QUERY_MISS;
        radiance += throughput * reflect_discrete_light(queries, seen);
        if event == FG_PREFIX_DEPTH {
            break;
        }
        let scattered = scatter_ray(launch, queries, seen, event * PREFIX_DIMENSIONS);
        if !scattered.drawn.has_sample {
            break;
        }
        throughput *= scattered.weight;
        found = scattered.found;
        ray = scattered.ray;
    }
    seen.throughput = throughput;
    seen.radiance = radiance;
    seen.event_count = event;
    return seen;
}
