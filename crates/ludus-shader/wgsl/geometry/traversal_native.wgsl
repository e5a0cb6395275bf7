enable wgpu_ray_query;

// Finding a hit with the adapter's ray queries. `native.rs` builds the structure, over the same stored triangles.
#define_import_path ludus::traversal
#import ludus::candidate::{accepts, hides_backs, is_hidden_back}
#import ludus::features::HAS_MASKS
#import ludus::ray::{Hit, Ray, RayFilter}
#import ludus::records::NONE
#import ludus::storage::header
#import ludus::tables::load_placement

@group(2) @binding(0) var structure: acceleration_structure;
// The stored triangle of each primitive. A structure's second geometry is listed backwards from the end of its range.
@group(2) @binding(1) var<storage, read> stored: array<u32>;

// An instance's custom data is its id plus one, or zero for the flattened triangles.
fn hit_of(found: RayIntersection) -> Hit {
    let instance = found.instance_custom_data - 1u;
    var range = vec2(0u, header.flattened_count);
    if instance != NONE {
        range = load_placement(instance).triangles;
    }
    let triangle = stored[select(range.x + found.primitive_index, range.y - 1u - found.primitive_index, found.geometry_index == 1u)];
    return Hit(found.t, triangle, instance, found.barycentrics);
}

fn traverse(ray: Ray, ray_filter: RayFilter, stop_at_any: bool) -> Hit {
    let opacity = select(0u, RAY_FLAG_FORCE_NO_OPAQUE, HAS_MASKS || hides_backs(ray_filter));
    let flags = opacity | select(0u, RAY_FLAG_TERMINATE_ON_FIRST_HIT, stop_at_any);
    var query: ray_query;
    rayQueryInitialize(&query, structure, RayDesc(flags, 0xffu, 0.0, ray.t_max, ray.origin, ray.direction));
    while rayQueryProceed(&query) {
        let found = rayQueryGetCandidateIntersection(&query);
        if !is_hidden_back(hit_of(found), !found.front_face, ray_filter) && accepts(hit_of(found), ray_filter) {
            rayQueryConfirmIntersection(&query);
        }
    }
    let found = rayQueryGetCommittedIntersection(&query);
    if found.kind == RAY_QUERY_INTERSECTION_NONE {
        return Hit(ray.t_max, NONE, NONE, vec2(0.0));
    }
    return hit_of(found);
}

fn trace_closest(ray: Ray, ray_filter: RayFilter) -> Hit {
    return traverse(ray, ray_filter, false);
}

fn trace_any(ray: Ray, ray_filter: RayFilter) -> bool {
    return traverse(ray, ray_filter, true).triangle != NONE;
}
