// The path tracer: next-event estimation and BSDF sampling, combined by multiple importance sampling.
//
// A path is cut into stages that trace no rays: `start_path`, and then at each hit `shade`, which arrives, connects to
// a light and scatters. A GPU loops over them in `render.wgsl`, and the CPU runs each over a queue of paths.
// `whole_path.wgsl` takes one path through them.
//
// Pharr, Jakob and Humphreys 2023, "Physically Based Rendering", fourth edition, section 13.4. The only bias is the
// depth limit.
#define_import_path ludus::path
#import ludus::absorption::{medium_towards, transmittance}
#import ludus::bend::is_polished
#import ludus::bsdf::{chooses_lobe, is_pane, is_specular}
#import ludus::camera::make_camera_ray
#import ludus::caustic_query::{chain_after, has_bent, is_left_to_search, query_at}
#import ludus::connection::{Connections, connect_to_lights, emitter_pdf}
#import ludus::connection::{leaves_sky_out, role_of}
#import ludus::effort::{Advice, take_advice}
#import ludus::emission::emission_at
#import ludus::environment::Sky
#import ludus::features::{HAS_ENVIRONMENT, HAS_PANES, HAS_ROLES, HAS_SUNS, ROULETTE_DEPTH, ROULETTE_GAIN}
#import ludus::features::{GUIDES, HAS_CAUSTICS, HAS_LOBE_PASSES, LEARNS, LIGHT_GROUPS, SAMPLED_LIGHTS_ONLY, SPECULAR_CHAIN}
#import ludus::frame::{element_sum, is_finite, max_element}
#import ludus::guide_lobes::{guide_chance, guide_density, sample_guide}
#import ludus::guide_records::NOTE_SCATTERING
#import ludus::guide_storage::note
#import ludus::light::sky_along
#import ludus::light_tree::leaf_at
#import ludus::lobe::power_heuristic
#import ludus::matte::{add_unshadowed, catch_shadow, is_clear, show_background, stays_clear}
#import ludus::pane::MAX_PANES
#import ludus::passes::{diffuse_share, drawn_diffuse_share}
#import ludus::path_log::{log_found_light, log_hit, log_miss, log_roulette, log_scattering, log_vertex}
#import ludus::path_state::{PAIR_BSDF, PAIR_CHOICES, PAIR_LENS, PAIR_MATERIAL, PAIR_PIXEL, PAIR_ROULETTE, Path, add}
#import ludus::path_state::{IS_CLEAR, counted_events, event_bits, is_dark, path_along, walk_seed}
#import ludus::path_vertex::{Scattering, Vertex, scatter_from, scatter_towards, vertex_at}
#import ludus::random::{PixelSampler, sample_bits, unit_floats}
#import ludus::ray::Hit
#import ludus::records::{CameraRays, LIGHT_DIRECTIONAL, LIGHT_ENVIRONMENT, LIGHT_MESH, NONE, ROLE_CATCHER, ROLE_HOLDOUT}
#import ludus::records::ENVIRONMENT_GROUP
#import ludus::resampling::ResampledVertex
#import ludus::shadow::optical_fault
#import ludus::storage::{header, word}
#import ludus::sun::{sun_holds, sun_pdf, sun_weight}
#import ludus::surface::{SurfacePoint, spawn_ray, spawn_ray_through, surface_at}
#import ludus::tables::{load_light, load_material, load_placement}
#import ludus::visibility::{finds, traits_of_ray}

fn start_path(camera: CameraRays, pixel: vec2u, numbers: PixelSampler, sample: u32) -> Path {
    var u_lens = vec2(0.0);
    if camera.lens_radius > 0.0 {
        u_lens = unit_floats(sample_bits(numbers, sample, PAIR_LENS));
    }
    let ray = make_camera_ray(camera, pixel, unit_floats(sample_bits(numbers, sample, PAIR_PIXEL)), u_lens);
    return path_along(ray, numbers, sample);
}

// Takes what the path's ray has found, and makes the next ray. Returns whether the path goes on. The caller traces the
// connections' shadow rays.
fn shade(path: ptr<function, Path>, hit: Hit, depth: u32, connections: ptr<function, Connections>) -> bool {
    let ray = (*path).ray;
    (*path).throughput *= transmittance((*path).absorption, hit.t);
    if hit.triangle == NONE {
        log_miss();
        leave_scene(path);
        return false;
    }
    let surface = surface_at(hit);
    log_hit(surface, hit.t, (*path).throughput);
    var role = 0u;
    if HAS_ROLES {
        role = load_placement(surface.at.instance).role;
    }
    if is_clear(*path) && (role & ROLE_HOLDOUT) != 0u {
        show_background(path);
        return false;
    }
    let catches = is_clear(*path) && (role & ROLE_CATCHER) != 0u;
    let emitted = emission_at(surface, -ray.direction);
    if any(emitted != vec3(0.0)) && !catches && !(GUIDES && (*path).is_branch) && !is_sought_emitter(*path, surface) {
        var group = 0u;
        if LIGHT_GROUPS > 0u {
            group = load_placement(surface.at.instance).group;
        }
        add_found_light(path, LIGHT_MESH, role, group, emitted, emitter_pdf(*path, surface));
    }
    let may_be_free = SPECULAR_CHAIN > 0u && (*path).events == (*path).free_events && (*path).free_events < SPECULAR_CHAIN;
    // Past the depth limit, the ray goes on only through panes, to the light that a shadow ray would have reached.
    let is_past_depth = counted_events(*path) >= depth && !may_be_free;
    let may_cross = HAS_PANES && (*path).pdf_solid_angle > 0.0 && (*path).crossings < MAX_PANES;
    if catches && is_past_depth {
        show_background(path);
        return false;
    } else if is_past_depth && !may_cross {
        return false;
    }
    (*path).events++;
    var here = vertex_of_event(*path, surface);
    if catches {
        catch_shadow(path, &here);
    }
    if HAS_CAUSTICS && (*path).chain != 0u && is_polished(here.bsdf) {
        here.bsdf.lobes.traits.is_specular = true;
    }
    if HAS_PANES && is_past_depth && !is_pane(here.bsdf) {
        return false;
    }
    log_vertex(here);
    var advice = Advice();
    if GUIDES || LEARNS {
        advice = take_advice(path, here, hit);
        (*path).is_branch = false;
    }
    let before = *path;
    (*path).crossings = 0u;
    (*path).resampled = ResampledVertex();
    if may_be_free && is_specular(here.bsdf) {
        (*path).free_events++;
    } else if SPECULAR_CHAIN > 0u && depth == 0u {
        return false;
    } else if !is_specular(here.bsdf) {
        *connections = connect_to_lights(path, here, advice);
        if HAS_CAUSTICS && (*path).events < depth && !is_polished(here.bsdf) {
            (*connections).caustic = query_at(*path, here, hit, depth - (*path).events, advice.search_worth);
        }
    }
    let is_advised = GUIDES && advice.details != 0u;
    var goes_on = (!is_advised || survives(path, advice.survival)) && scatter(path, here, advice);
    goes_on = goes_on && (is_advised || survives(path, plain_survival(*path)));
    if catches {
        add_unshadowed(path, (*connections).to_source.radiance + (*connections).along_lobe.radiance + (*connections).to_luminaire.radiance);
        if goes_on && HAS_ENVIRONMENT && !SAMPLED_LIGHTS_ONLY {
            let sky = sky_along((*path).ray.direction);
            add_unshadowed(path, (*path).throughput * (sky.radiance * power_heuristic((*path).pdf_solid_angle, sky_pdf(sky))));
        }
    }
    // A ray that went straight through a pane is weighed as if it still came from the vertex before.
    if may_cross && is_pane(here.bsdf) && all((*path).ray.direction == ray.direction) {
        (*path).pdf_solid_angle = before.pdf_solid_angle;
        (*path).receiver_position = before.receiver_position;
        (*path).outlook = before.outlook;
        (*path).resampled = before.resampled;
        (*path).crossings = before.crossings + 1u;
        (*path).traits = before.traits;
    } else if HAS_PANES && is_past_depth {
        goes_on = false;
    }
    return goes_on;
}

// Adds the light that a ray finds beyond all surfaces, or else what it sees of a transparent background.
fn leave_scene(path: ptr<function, Path>) {
    let direction = (*path).ray.direction;
    if is_clear(*path) {
        show_background(path);
        return;
    }
    if HAS_ENVIRONMENT {
        let sky = sky_along(direction);
        add_found_light(path, LIGHT_ENVIRONMENT, 0u, ENVIRONMENT_GROUP, sky.radiance, sky_pdf(sky));
    }
    for (var index = 0u; HAS_SUNS && index < header.sun_count; index++) {
        let sun = load_light(word(header.first_sun + index));
        if sun_holds(sun, direction) && !is_left_to_search(*path, sun.source) {
            add_found_light(path, LIGHT_DIRECTIONAL, sun.role, sun.group, sun_weight(sun) * sun_pdf(sun), sun_pdf(sun));
        }
    }
}

fn is_sought_emitter(path: Path, surface: SurfacePoint) -> bool {
    return has_bent(path) && leaf_at(surface.at) != NONE && is_left_to_search(path, load_light(leaf_at(surface.at)).source);
}

fn sky_pdf(sky: Sky) -> f32 {
    return select(sky.pdf_solid_angle, 0.0, leaves_sky_out());
}

// The vertex at which the path's ray has arrived. The path must have counted that event.
fn vertex_of_event(path: Path, surface: SurfacePoint) -> Vertex {
    var u_part = 0.0;
    if load_material(surface.material).has_parts != 0u {
        u_part = unit_floats(event_bits(path, PAIR_MATERIAL)).x;
    }
    return vertex_at(surface, -path.ray.direction, u_part);
}

// Whether the path's numbers are finite, and none of its optical connections has failed.
fn path_is_sound(path: Path) -> bool {
    let vectors = path.emission + path.direct + path.indirect + path.throughput + path.ray.direction;
    return optical_fault() == 0u && is_finite(element_sum(vectors) + path.matte.z + path.matte.w);
}

// Adds light that the ray ran into, and that a light sample would have found with the density `light_pdf`.
fn add_found_light(path: ptr<function, Path>, kind: u32, role: u32, group: u32, radiance: vec3f, light_pdf: f32) {
    if ((SAMPLED_LIGHTS_ONLY || is_dark(kind)) && counted_events(*path) > 0u) || !finds((*path).traits, role_of(kind, role)) {
        return;
    }
    let mis_weight = power_heuristic((*path).pdf_solid_angle, light_pdf);
    let added = (*path).throughput * (radiance * mis_weight);
    log_found_light(radiance, vec2(light_pdf, (*path).pdf_solid_angle), mis_weight, added);
    add(path, added, group);
}

// Replaces the ray with a scattered one. Returns whether that carries any light.
//
// A guide draws some of the directions. The path still keeps the BSDF's density, so the weights of MIS do not depend on the guide.
// It draws none under a coat, whose value for a given direction takes a random walk that costs more than guiding saves.
fn scatter(path: ptr<function, Path>, here: Vertex, advice: Advice) -> bool {
    var u_lobe = 0.0;
    if chooses_lobe(here.bsdf) {
        u_lobe = unit_floats(event_bits(*path, PAIR_CHOICES)).y;
    }
    var u = unit_floats(event_bits(*path, PAIR_BSDF));
    var chance = 0.0;
    if GUIDES && advice.details != 0u && !is_specular(here.bsdf) && !here.bsdf.is_coated {
        chance = guide_chance(advice.details);
    }
    let follows_guide = GUIDES && u.x < chance;
    var scattering = Scattering();
    if follows_guide {
        scattering = scatter_towards(here, sample_guide(advice.details, here.surface.position, u));
    } else {
        if GUIDES {
            u.x = min((u.x - chance) / (1.0 - chance), 0.99999994);
        }
        scattering = scatter_from(here, (*path).ray.direction, u, u_lobe, walk_seed(*path, here));
    }
    let direction = scattering.direction;
    let drawn = scattering.drawn;
    // How much likelier the direction is than without the guide.
    var boost = 1.0 - chance;
    if GUIDES && chance > 0.0 && drawn.pdf_solid_angle > 0.0 {
        boost += guide_density(advice.details, here.surface.position, direction) / drawn.pdf_solid_angle;
    }
    if scattering.goes_straight {
        (*path).ray = spawn_ray_through(here.surface, direction);
    } else {
        (*path).ray = spawn_ray(here.surface, direction);
    }
    log_scattering(direction, drawn);
    if HAS_LOBE_PASSES && (*path).events == 1u && follows_guide {
        (*path).diffuse_share = diffuse_share(here, drawn.light, drawn.weight * drawn.pdf_solid_angle);
    } else if HAS_LOBE_PASSES && (*path).events == 1u {
        (*path).diffuse_share = drawn_diffuse_share(here, drawn, u, u_lobe);
    }
    if HAS_ROLES {
        let clearness = select(0u, IS_CLEAR, stays_clear(*path, here, direction, drawn.pdf_solid_angle));
        (*path).traits = traits_of_ray(*path, here.surface.at.instance, drawn.pdf_solid_angle, false) | clearness;
    }
    if HAS_CAUSTICS {
        (*path).chain = chain_after((*path).chain, here, drawn.light, drawn.pdf_solid_angle, scattering.goes_straight);
    }
    (*path).receiver_position = (*path).ray.origin;
    (*path).absorption = medium_towards(here.surface, direction, (*path).absorption);
    (*path).throughput *= drawn.weight;
    if GUIDES {
        (*path).throughput /= boost;
    }
    (*path).pdf_solid_angle = drawn.pdf_solid_angle;
    (*path).eta_squared *= drawn.eta * drawn.eta;
    if LEARNS {
        let survival = select(min(plain_survival(*path), 1.0), advice.survival, advice.details != 0u);
        note((*path).slot, NOTE_SCATTERING, vec4(drawn.pdf_solid_angle, boost, survival, 0.0));
    }
    return any((*path).throughput != vec3(0.0)) && !scattering.leaks;
}

// The chance that roulette gives a path after it has scattered, where no guide knows better.
//
// Arvo and Kirk 1990, "Particle Transport and Image Synthesis".
fn plain_survival(path: Path) -> f32 {
    return select(max_element(path.throughput) * path.eta_squared * ROULETTE_GAIN, 1.0, path.events < ROULETTE_DEPTH);
}

// Lets a path go on with this chance, and then brightens it to match.
fn survives(path: ptr<function, Path>, chance: f32) -> bool {
    if chance >= 1.0 {
        return true;
    }
    let goes_on = unit_floats(event_bits(*path, PAIR_ROULETTE)).x < chance;
    log_roulette(chance, goes_on);
    if goes_on {
        (*path).throughput /= chance;
    }
    return goes_on;
}
