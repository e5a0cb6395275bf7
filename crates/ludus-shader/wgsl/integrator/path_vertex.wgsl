// A surface as a path that arrives at it sees it, and its scattering in world space. The scene shader API calls these
// functions too.
#define_import_path ludus::path_vertex
#import ludus::bsdf::{Bsdf, evaluate_bsdf, is_pane, is_specular, sample_bsdf}
#import ludus::features::CLIPS_NORMALS
#import ludus::frame::clip_frame
#import ludus::inputs::MaterialPoint
#import ludus::kinds::lobes_from_behind
#import ludus::lobe::{BsdfSample, BsdfValue, weigh}
#import ludus::material::{bsdf_at, choose_part}
#import ludus::normal_map::{clearcoat_normal, shading_frame}
#import ludus::shading_view::shading_view
#import ludus::surface::SurfacePoint

// A surface with its material, seen from the front.
struct Front {
    surface: SurfacePoint,
    frame: mat3x3f,
    bsdf: Bsdf,
}

// Reflection is two-sided, so the frame and the smooth normal point to the path's side.
struct Vertex {
    surface: SurfacePoint,
    // Interpolated, before any normal map.
    smooth_normal: vec3f,
    frame: mat3x3f,
    // Towards where the path came from, in the frame.
    view: vec3f,
    bsdf: Bsdf,
}

struct Scattering {
    drawn: BsdfSample,
    // In world space.
    direction: vec3f,
    // Whether the ray passes through a pane.
    goes_straight: bool,
    // Whether the ray must be dropped because it would leak. See `sides_agree`.
    leaks: bool,
}

fn front_at(surface: SurfacePoint, point: MaterialPoint) -> Front {
    let frame = shading_frame(surface, point.material);
    return Front(surface, frame, bsdf_at(point, clearcoat_normal(surface, point.material) * frame));
}

// One for a viewer in front of the surface, and minus one behind it.
fn side_of(surface: SurfacePoint, towards_viewer: vec3f) -> f32 {
    return select(-1.0, 1.0, dot(towards_viewer, surface.geometric_normal) >= 0.0);
}

// Turns a frame over if `side` is minus one.
fn frame_on_side(frame: mat3x3f, side: f32) -> mat3x3f {
    return mat3x3(frame[0], side * frame[1], side * frame[2]);
}

// Leans the shading normal until the viewer lies above its horizon, unless the BSDF is specular.
fn with_clipped_frame(front: Front, towards_viewer: vec3f) -> Front {
    if is_specular(front.bsdf) {
        return front;
    }
    let side = side_of(front.surface, towards_viewer);
    return Front(front.surface, frame_on_side(clip_frame(frame_on_side(front.frame, side), towards_viewer), side), front.bsdf);
}

fn seen_from(front: Front, towards_viewer: vec3f) -> Vertex {
    let side = side_of(front.surface, towards_viewer);
    var bsdf = front.bsdf;
    if side < 0.0 {
        bsdf.lobes = lobes_from_behind(bsdf.lobes);
    }
    let frame = frame_on_side(front.frame, side);
    let smooth_normal = side * front.surface.shading_normal;
    let view = shading_view(frame, towards_viewer, smooth_normal, side * front.surface.geometric_normal);
    return Vertex(front.surface, smooth_normal, frame, view, bsdf);
}

// `u_part` chooses among the parts of a mixed material.
fn vertex_at(surface: SurfacePoint, towards_viewer: vec3f, u_part: f32) -> Vertex {
    var front = front_at(surface, choose_part(surface, u_part));
    if CLIPS_NORMALS {
        front = with_clipped_frame(front, towards_viewer);
    }
    return seen_from(front, towards_viewer);
}

// Whether a direction is on the same side of the smooth surface as of the one that a normal map has tilted. Otherwise
// light would leak.
fn sides_agree(here: Vertex, local: vec3f, world: vec3f) -> bool {
    return local.z * dot(world, here.smooth_normal) > 0.0;
}

// The BSDF for light from a direction in world space. `seed` is that of a walk through a coat, here and below.
fn evaluate_towards(here: Vertex, direction: vec3f, seed: u32) -> BsdfValue {
    let light = direction * here.frame;
    if !sides_agree(here, light, direction) {
        return BsdfValue();
    }
    return evaluate_bsdf(here.bsdf, here.view, light, seed);
}

// Draws the direction in which a ray goes on that arrived along `incoming`.
fn scatter_from(here: Vertex, incoming: vec3f, u: vec2f, u_lobe: f32, seed: u32) -> Scattering {
    let drawn = sample_bsdf(here.bsdf, here.view, u, u_lobe, seed);
    let goes_straight = (drawn.light.z < 0.0) & is_pane(here.bsdf);
    let direction = select(normalize(here.frame * drawn.light), incoming, goes_straight);
    return Scattering(drawn, direction, goes_straight, !goes_straight & !sides_agree(here, drawn.light, direction));
}

// As if the BSDF, which must have no coat, had drawn a given direction.
fn scatter_towards(here: Vertex, direction: vec3f) -> Scattering {
    var bare = here;
    bare.bsdf.is_coated = false;
    return Scattering(weigh(direction * here.frame, evaluate_towards(bare, direction, 0u)), direction, false, false);
}
