#import "camera.wgsl"
#import "emission.wgsl"
#import "history.wgsl"
#import "photon_map.wgsl"
#import "surfaces.wgsl"
#import "vertex.wgsl"

// How many pixels a square meter of a surface covers, from the derivatives of the projection along it.
fn compute_pixels_per_area(launch: RayLaunch, hit: SurfaceHit) -> f32 {
    let clip_from_world = get_camera().clip_from_world;
    let clip = clip_from_world * vec4(hit.position_world, 1.0);
    let frame = make_frame(hit.geometric_normal_world);
    let along = clip_from_world * vec4(frame[0], 0.0);
    let across = clip_from_world * vec4(frame[1], 0.0);
    let slopes = mat2x2(along.xy - clip.xy * (along.w / clip.w), across.xy - clip.xy * (across.w / clip.w));
    return abs(determinant(slopes)) / (clip.w * clip.w) * 0.25 * f32(count_pixels(launch));
}

// Links a caustic photon into the list of the pixel that sees it. Section 4.
fn backproject(launch: RayLaunch, queries: Queries, link: u32, seen: SpecularChain, flux: vec3f) {
    let camera = get_camera();
    let shown = project_to_pixel(camera, seen.hit.position_world);
    if shown.z <= 0.0 || any(shown.xy < vec2(0.0)) || any(shown.xy >= vec2f(launch.extent_pixel)) {
        return;
    }
    let reach = distance(camera.position_world, seen.hit.position_world);
    let view = (camera.position_world - seen.hit.position_world) / reach;
    if test_ray_visibility(queries, spawn_surface_ray(seen.hit, view, reach)) == SCENE_QUERY_MISS {
        let bsdf = evaluate_standard_bsdf(seen.material, view, seen.view_direction_world);
        let record = get_photon_record(link);
        store_vector(record + SPLAT, bsdf * flux * compute_pixels_per_area(launch, seen.hit));
        store_word(record + NEXT_IN_PIXEL, atomicExchange(&caustics[u32(shown.y) * launch.extent_pixel.x + u32(shown.x)].head, link));
    }
}

// The BSDFs are made for radiance. Flux does not change with the index of refraction, and meets shading normals the
// other way round: Veach 1997, "Robust Monte Carlo Methods for Light Transport Simulation", eq. 5.12 and 5.19.
fn compute_adjoint_factor(seen: SpecularChain, drawn: StandardBsdfSample) -> f32 {
    let directions = mat2x3(seen.view_direction_world, drawn.direction_world);
    let shading = abs(seen.material.shading_normal_world * directions);
    let geometric = abs(seen.hit.geometric_normal_world * directions);
    return drawn.eta * drawn.eta * shading.x * geometric.y / max(geometric.x * shading.y, 1e-6);
}

// One path for each of the first pixels. Each of its events has a place of its own in the pool, so none can overflow.
fn trace_photons(launch: RayLaunch, queries: Queries) -> vec3f {
    if all(transpose(get_camera().clip_from_world)[3].xyz == vec3(0.0)) {
        fail_scene_query(queries, PHOTON_CAMERA_FAILURE);
    }
    if !require_pool(queries) || !require_this_frame(launch, queries, load_word(MAP_STAMP)) || launch.pixel_index >= load_word(PHOTON_COUNT) {
        return vec3(0.0);
    }
    enter_scope(queries, PHOTON_SCOPE);
    let emission = emit_photon(queries, launch.pixel_index);
    var found = trace_closest(queries, emission.ray);
    var flux = compute_flux(emission, found.hit);
    var seen: SpecularChain;
    var is_caustic = false;
    // Shadow rays already bring the light of a point or a sun through panes, so that is no caustic.
    var is_direct = get_light_info(emission.light).kind <= SCENE_LIGHT_DIRECTIONAL;
    for (var event = 1u; found.status == SCENE_QUERY_SURFACE && any(flux > vec3(0.0)); event++) {
        seen = make_next_vertex(seen, found);
        let passes_over = is_glossy(queries, seen.material);
        if !passes_over {
            let link = launch.pixel_index * DEPTH_CAPACITY + event;
            let source = emission.light * CELL_COUNT + emission.cell;
            store_photon(link, Photon(seen.hit.position_world, seen.view_direction_world, flux, seen.hit.geometric_normal_world, source, is_caustic));
            if is_caustic {
                backproject(launch, queries, link, seen, flux);
            }
        }
        if event == FG_PHOTON_DEPTH {
            break;
        }
        let scattered = scatter_next_ray(launch, queries, seen);
        flux *= scattered.weight * compute_adjoint_factor(seen, scattered.drawn);
        found = scattered.found;
        is_direct &= is_pane_material(seen.material) && scattered.drawn.is_transmission;
        is_caustic = passes_over && !is_direct;
    }
    return vec3(0.0);
}
