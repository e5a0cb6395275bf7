// A path tracer. Each surface sends one ray to a light and one along its BSDF, and the two are weighed against each other.
//
// Kajiya 1986, "The Rendering Equation", with the power heuristic of Veach and Guibas 1995, "Optimally Combining Sampling
// Techniques for Monte Carlo Rendering".

// The most panes that a shadow ray passes.
const MOST_PANES = 16u;

// The light that one sample of one source sends along the view, unless something lies between.
fn unshadowed_light(hit: SurfaceHit, material: MaterialSample, view: vec3f, light: SceneLightSample, absorption: vec3f) -> vec3f {
    let incident = light.incident;
    let scattered = evaluate_standard_bsdf_transport(material, view, incident.direction_world);
    let light_pdf = light.selection.selection_pmf * incident.conditional_probability;
    // No scattered ray can find a point light or a sun, so its sample keeps the whole weight.
    let weight = select(power_heuristic(light_pdf, scattered.pdf), 1.0, incident.measure == INCIDENT_LIGHT_MEASURE_DISCRETE);
    let passed = evaluate_transmittance(get_absorption_towards(hit, incident.direction_world, absorption), incident.distance_world);
    return scattered.value_times_cosine * incident.incident_coefficient * passed * (weight / light_pdf);
}

fn trace_path(launch: RayLaunch, queries: Queries) -> vec3f {
    var ray = make_camera_ray(launch, sample_scene_random_pair(queries));
    var radiance = vec3(0.0);
    var throughput = vec3(1.0);
    // Of the medium that the ray is in.
    var absorption = vec3(0.0);
    // The density that the ray was drawn with, or zero if no light sample could have stood in for it.
    var ray_pdf = 0.0;
    // The ray as it was drawn, the point that it left, and the panes that it has crossed since. Panes change nothing about
    // its weight.
    var drawn_ray = ray;
    var drawn_from = LightReceiver();
    var panes = 0u;
    // Refraction scales radiance by this, which roulette must not take for a loss.
    var eta_squared = 1.0;

    for (var events = 0u; ; events++) {
        let found = trace_closest(queries, ray);
        let is_hit = found.status == SCENE_QUERY_SURFACE;
        throughput *= evaluate_transmittance(absorption, select(SCENE_FAR_DISTANCE, found.hit.distance_world, is_hit));

        let emitted = evaluate_light_along_ray_for(drawn_from, found, drawn_ray);
        let weight = power_heuristic(ray_pdf, emitted.selection_pmf * emitted.conditional_pdf_solid_angle);
        radiance += throughput * emitted.radiance * select(weight, 1.0, ray_pdf == 0.0);
        // Past the depth limit, the ray goes on only through panes, as a shadow ray does.
        let is_past_depth = events >= launch.maximum_depth;
        let may_cross = has_panes() && ray_pdf > 0.0 && panes < MOST_PANES;
        if !is_hit || (is_past_depth && !may_cross) {
            break;
        }

        let hit = found.hit;
        let material = evaluate_material(hit);
        let view = -ray.direction_world;
        let receiver = make_light_receiver(material, view);
        let light = sample_light_for(receiver, vec2(sample_scene_random_bits(queries), sample_scene_random_bits(queries)));
        var direct = vec3(0.0);
        if light.incident.has_sample {
            direct = throughput * unshadowed_light(hit, material, view, light, absorption);
        }

        let u = vec4(sample_scene_random_pair(queries), sample_scene_random_pair(queries));
        let drawn = sample_standard_bsdf_transport(material, view, u.xyz);
        ray = spawn_surface_ray(hit, drawn.direction_world, SCENE_FAR_DISTANCE);
        absorption = get_absorption_towards(hit, drawn.direction_world, absorption);
        if may_cross && drawn.is_transmission && is_pane_material(material) {
            panes++;
        } else if is_past_depth {
            break;
        } else {
            ray_pdf = select(drawn.pdf, 0.0, drawn.is_specular);
            drawn_ray = ray;
            drawn_from = receiver;
            panes = 0u;
        }
        throughput *= drawn.weight;
        eta_squared *= drawn.eta * drawn.eta;

        // The shadow ray comes last, so that the GPU need not hold the material while it is traced.
        if any(direct != vec3(0.0)) {
            radiance += direct * trace_light_transmittance(queries, hit, light.incident, true);
        }

        // Arvo and Kirk 1990, "Particle Transport and Image Synthesis".
        let strength = eta_squared * max(throughput.r, max(throughput.g, throughput.b));
        let survival = select(1.0, min(ROULETTE_GAIN * strength, 1.0), events + 1u >= ROULETTE_DEPTH);
        if !drawn.has_sample || u.w >= survival {
            break;
        }
        throughput /= survival;
    }
    return radiance;
}
