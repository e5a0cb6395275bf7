#import "grooves.wgsl"
#import "hit_record.wgsl"

// One of the scene's lights, all alike, or `SCENE_INVALID_INDEX` if its sample does not reach the side that is seen.
fn find_shining_light(launch: RayLaunch, queries: Queries, here: SpecularChain) -> u32 {
    if here.status != SCENE_QUERY_SURFACE {
        return SCENE_INVALID_INDEX;
    }
    let light = sample_light(here.hit, launch, SELECTION_DIMENSION, INCIDENT_DIMENSION, LIGHT_SELECTION_POLICY_UNIFORM, queries);
    let normal = get_facing_normal(here.material, here.view_direction_world);
    let faces = light.incident.has_sample && is_above(here.hit, normal, here.view_direction_world, light.incident.direction_world);
    return select(SCENE_INVALID_INDEX, light.selection.light_index, faces && test_visibility(queries, here.hit, light.incident) == SCENE_QUERY_MISS);
}
