// Choosing a source, the light that it sends to a point, and the density of finding it. Nothing here tests visibility.
#define_import_path ludus::light
#import ludus::distribution::{Choice, choose}
#import ludus::emission::{emission_at, emission_of}
#import ludus::environment::{Sky, evaluate_environment, sample_environment}
#import ludus::features::{HAS_ANALYTIC_LIGHTS, HAS_ENVIRONMENT, HAS_MANY_SOURCES, HAS_MESH_LIGHTS, HAS_PROFILES, HAS_SUNS}
#import ludus::random::unit_floats
#import ludus::ray::Hit
#import ludus::records::{LIGHT_DIRECTIONAL, LIGHT_ENVIRONMENT, LIGHT_MESH, LIGHT_SPOT, Light, NONE}
#import ludus::sphere_map::point_of
#import ludus::storage::{header, word}
#import ludus::sun::{sample_sun, sun_weight}
#import ludus::surface::{SurfacePoint, UNIT_ROUNDOFF, offset_position, surface_at}
#import ludus::tables::{load_light, load_map, load_material}
#import ludus::texture::{coverage_at, sample_map}
#import ludus::warp::sample_uniform_triangle

// A weight of zero marks a sample that carries no light.
struct IncidentLight {
    // A unit vector from the receiver.
    direction: vec3f,
    // The radiance over its density, or an analytic light's irradiance on a surface that faces it.
    weight: vec3f,
    // The density once the source has been chosen. It is zero for a hidden light, which no scattered ray can find, and
    // for an analytic one. Only the path tracer's rays find a sun, and it asks `sun_pdf` for that density.
    pdf_solid_angle: f32,
    // Where the shadow ray ends. A source that is infinitely far away has no endpoint.
    endpoint: vec3f,
    has_endpoint: bool,
}

// Chooses a source with chances that are the same for every receiver.
fn select_light(bits: u32) -> Choice {
    if HAS_MANY_SOURCES {
        return choose(header.selection, bits);
    }
    return Choice(0u, 1.0, 0.0);
}

fn sample_incident(source: u32, receiver: vec3f, bits: vec2u) -> IncidentLight {
    let light = load_light(source);
    if HAS_MESH_LIGHTS && light.kind == LIGHT_MESH {
        return sample_mesh_light(light, receiver, bits);
    }
    if HAS_ENVIRONMENT && light.kind == LIGHT_ENVIRONMENT {
        let sky = sample_environment(bits);
        return IncidentLight(sky.direction, sky.radiance / sky.pdf_solid_angle, sky.pdf_solid_angle, vec3(0.0), false);
    }
    if HAS_SUNS && light.spread > 0.0 {
        return IncidentLight(sample_sun(light, unit_floats(bits)), sun_weight(light), 0.0, vec3(0.0), false);
    }
    if HAS_ANALYTIC_LIGHTS {
        return incident_from_analytic(light, receiver);
    }
    return IncidentLight();
}

// Draws a point that is uniform over the light's area.
fn sample_mesh_light(light: Light, receiver: vec3f, bits: vec2u) -> IncidentLight {
    let choice = choose(light.by_area, bits.x);
    let barycentric = sample_uniform_triangle(vec2(choice.remainder, unit_floats(bits).y));
    let surface = surface_at(Hit(0.0, word(light.first_triangle + choice.index), NONE, barycentric));
    return incident_from_surface(surface, receiver, light.area);
}

// The light from a point that was drawn uniformly over `area`. With an area of zero, the density is taken as one.
fn incident_from_surface(surface: SurfacePoint, receiver: vec3f, area: f32) -> IncidentLight {
    let offset = surface.position - receiver;
    let separation = length(offset);
    let direction = offset / separation;
    let cos_light = abs(dot(direction, surface.geometric_normal));
    if separation == 0.0 || cos_light == 0.0 {
        return IncidentLight();
    }
    let pdf_solid_angle = select(separation * separation / (cos_light * area), 1.0, area == 0.0);
    // Seen from the receiver, the light's corners round in proportion to their distance.
    let endpoint = offset_position(surface, -direction, surface.clearance + 8.0 * UNIT_ROUNDOFF * separation);
    let weight = emission_at(surface, -direction) / pdf_solid_angle;
    if emission_of(surface.material).is_hidden != 0u {
        return IncidentLight(direction, weight, 0.0, endpoint, true);
    }
    return IncidentLight(direction, weight * coverage_at(load_material(surface.material), surface.at), pdf_solid_angle, endpoint, true);
}

// The density over solid angle, as seen from `receiver`, of a point that is drawn with `pdf_area`.
fn mesh_light_pdf(pdf_area: f32, receiver: vec3f, surface: SurfacePoint, direction: vec3f) -> f32 {
    let cos_light = max(abs(dot(direction, surface.geometric_normal)), 1e-20);
    let offset = surface.position - receiver;
    return pdf_area * dot(offset, offset) / cos_light;
}

// The environment along a direction. Its density includes the chance of choosing the environment.
fn sky_along(direction: vec3f) -> Sky {
    let sky = evaluate_environment(direction);
    return Sky(direction, sky.radiance, header.environment_pmf * sky.pdf_solid_angle);
}

fn incident_from_analytic(light: Light, receiver: vec3f) -> IncidentLight {
    if light.kind == LIGHT_DIRECTIONAL {
        return IncidentLight(-light.direction, light.strength, 0.0, vec3(0.0), false);
    }
    let offset = light.position - receiver;
    let distance_squared = dot(offset, offset);
    if distance_squared == 0.0 {
        return IncidentLight();
    }
    let direction = normalize(offset);
    var attenuation = distance_attenuation(distance_squared, light.range);
    if light.kind == LIGHT_SPOT {
        let x = saturate((-dot(direction, light.direction) - light.cos_outer) / max(light.cos_inner - light.cos_outer, 1e-7));
        attenuation *= x * x * select(1.0, 3.0 - 2.0 * x, light.is_smoothstep != 0u);
    }
    if HAS_PROFILES && light.profile_map != NONE {
        attenuation *= profile_towards(light, -direction);
    }
    return IncidentLight(direction, light.strength * attenuation, 0.0, light.position, true);
}

// A profile is a latitude-longitude map whose top row is the nadir. Its longitude turns counter-clockwise when seen from
// above, as the horizontal angles of a photometric file do.
fn profile_towards(light: Light, direction: vec3f) -> f32 {
    let local = direction * mat3x3(light.across, light.direction, cross(light.across, light.direction));
    return sample_map(load_map(light.profile_map), point_of(false, local)).r;
}

// The inverse square law. A light with a range also fades to nothing there, and stops growing within a centimeter.
//
// Karis 2013, "Real Shading in Unreal Engine 4", eq. 9.
fn distance_attenuation(distance_squared: f32, range: f32) -> f32 {
    if range == 0.0 {
        return 1.0 / distance_squared;
    }
    return range_window(distance_squared, range) / max(distance_squared, 1e-4);
}

fn range_window(distance_squared: f32, range: f32) -> f32 {
    let ratio = distance_squared / (range * range);
    let window = max(1.0 - ratio * ratio, 0.0);
    return window * window;
}
