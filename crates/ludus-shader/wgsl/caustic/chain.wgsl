// A chain of bends, traced from a rough surface towards a light, and how its first ray must turn to get there.
//
// Its derivatives are differences between nearby rays, so they hold for any normal map.
#define_import_path ludus::chain
#import ludus::absorption::{medium_towards, transmittance}
#import ludus::bend::{Bend, Differential, barycentric_move, bend_at, can_bend, carried_to}
#import ludus::bsdf::is_pane
#import ludus::frame::{frame_from_normal, max_element}
#import ludus::kinds::read_pane_share
#import ludus::material::choose_part
#import ludus::path_vertex::vertex_at
#import ludus::random::{mix_bits, unit_floats}
#import ludus::ray::{Hit, Ray}
#import ludus::surface::{SurfacePoint, UNIT_ROUNDOFF, spawn_ray, spawn_ray_through, surface_at}

struct Chain {
    ray: Ray,
    // The bends still to come, as in a family's name.
    bends: u32,
    events: u32,
    // That of its latest bend.
    instance: u32,
    span: f32,
    // The angle by which rounding may move its first ray.
    blur: f32,
    weight: vec3f,
    absorption: vec3f,
    across: Differential,
    down: Differential,
}

// How a finished chain misses the light.
struct Miss {
    error: f32,
    // The turn of the first ray that should mend it.
    step: vec3f,
    // The error's derivative by the two angles of that ray, and its determinant.
    slopes: mat2x2f,
    spreading: f32,
}

// `absorption` is that on the near side of the surface.
fn chain_from(surface: SurfacePoint, aim: vec3f, bends: u32, absorption: vec3f) -> Chain {
    let frame = frame_from_normal(aim);
    let across = Differential(vec3(0.0), frame[0]);
    return Chain(spawn_ray(surface, aim), bends, 0u, 0u, 0.0, 0.0, vec3(1.0), medium_towards(surface, aim, absorption), across, Differential(vec3(0.0), frame[1]));
}

// Takes a chain past its hit. Returns whether that is a pane, or the bend that its family calls for.
fn follow(chain: ptr<function, Chain>, hit: Hit, seed: u32) -> bool {
    let incoming = (*chain).ray.direction;
    let u_part = unit_floats(vec2(mix_bits(~seed + (*chain).events))).x;
    let refracts = ((*chain).bends & 1u) != 0u;
    (*chain).weight *= transmittance((*chain).absorption, hit.t);
    (*chain).span += hit.t;
    (*chain).events++;
    // The first turn of this loop is for the hit itself, and the other two for nearby rays. It is a loop so that the material is compiled once.
    var surface = SurfacePoint();
    var bend = Bend();
    var turned = true;
    for (var turn = 0u; turn < 3u; turn++) {
        var differential = Differential();
        var nearby = hit;
        var size = 0.0;
        if turn > 0u {
            differential = carried_to(surface, incoming, hit.t, (*chain).across);
            let shift = barycentric_move(surface, differential.position);
            let reach = max(length(differential.direction), length(differential.position) / (*chain).span);
            // A larger step would leave the triangle far behind, and a smaller one would be lost in rounding.
            size = clamp(0.1 * reach / max(length(shift), 1e-20), 3e-5, 3e-4) / reach;
            nearby.barycentric += size * shift;
        }
        let here = vertex_at(surface_at(nearby), -normalize(incoming + size * differential.direction), u_part);
        if turn == 0u {
            surface = here.surface;
            turned = !is_pane(here.bsdf);
        }
        var leaving = Bend(incoming, vec3(0.0));
        if turned && can_bend(here.bsdf) {
            leaving = bend_at(here, refracts);
        } else if !turned {
            leaving.weight = read_pane_share(choose_part(surface, u_part), abs(dot(incoming, surface.shading_normal)));
        }
        if all(leaving.weight == vec3(0.0)) {
            return false;
        } else if turn == 0u {
            bend = leaving;
        } else {
            (*chain).across = (*chain).down;
            (*chain).down = Differential(differential.position, select(differential.direction, (leaving.direction - bend.direction) / size, turned));
        }
    }
    (*chain).blur = max((*chain).blur, 2.0 * UNIT_ROUNDOFF * max_element(abs(surface.position)) / (*chain).span);
    if turned {
        (*chain).ray = spawn_ray(surface, bend.direction);
        (*chain).bends >>= 1u;
        (*chain).instance = surface.at.instance;
    } else {
        (*chain).ray = spawn_ray_through(surface, incoming);
    }
    (*chain).weight *= bend.weight;
    (*chain).absorption = medium_towards(surface, bend.direction, (*chain).absorption);
    return true;
}

// `goal` is a point of the light and one, or its direction and zero.
fn miss_of(chain: Chain, aim: vec3f, goal: vec4f) -> Miss {
    let offset = goal.xyz - goal.w * chain.ray.origin;
    let nearness = inverseSqrt(dot(offset, offset));
    let plane = frame_from_normal(chain.ray.direction);
    let error = offset * nearness - chain.ray.direction;
    let flat = (error * plane).xy;
    let across = ((chain.across.direction + goal.w * nearness * chain.across.position) * plane).xy;
    let down = ((chain.down.direction + goal.w * nearness * chain.down.position) * plane).xy;
    let spreading = across.x * down.y - across.y * down.x;
    let step = vec2(flat.x * down.y - flat.y * down.x, across.x * flat.y - across.y * flat.x) / spreading;
    return Miss(length(error), frame_from_normal(aim) * vec3(step, 0.0), mat2x2(across, down), spreading);
}
