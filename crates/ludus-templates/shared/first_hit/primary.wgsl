#import "hit_record.wgsl"

// Laine, Karras and Aila 2013, "Megakernels Considered Harmful: Wavefront Path Tracing on GPUs", for finding hits in one
// kernel and shading them in another.
fn trace_primary_hit(launch: RayLaunch, queries: Queries) -> vec3f {
    let jitter = sample_scene_random_pair_at(launch, JITTER_DIMENSION);
    let found = trace_closest(queries, make_camera_ray(launch, jitter));
    let triangle = select(0u, found.hit.triangle_index + 1u, found.status == SCENE_QUERY_SURFACE);
    let flags = select(0u, HIT_IS_FRONT_FACE, found.hit.is_front_face) | select(0u, HIT_HAS_FAILED, (*queries).has_failed);
    if require_storage(queries, arrayLength(&hits), launch.extent_pixel.x * launch.extent_pixel.y) {
        hits[launch.pixel_index] = HitRecord(triangle, found.hit.distance_world, found.hit.barycentric, jitter, launch.sample_index, flags);
    }
    return vec3(0.0);
}
