// Alpha: how much of the background shows through a pixel, and how dark a shadow catcher's shadow makes it.
//
// A matte has four numbers, which the film sums: the share of the background that is seen, the share of shadow catchers
// that is seen, the light that those would get with nothing in its way, and the light that they do get. The ratio of the
// last two sums is the differential of Debevec 1998, "Rendering Synthetic Objects into Real Scenes", section 5.
#define_import_path ludus::matte
#import ludus::bsdf::{Bsdf, uncoated}
#import ludus::color::luminance
#import ludus::diffuse::diffuse_lobes
#import ludus::features::{HAS_ALPHA, HAS_ENVIRONMENT}
#import ludus::light::sky_along
#import ludus::path_state::{IS_CAUGHT, IS_CLEAR, Path, add}
#import ludus::path_vertex::Vertex
#import ludus::records::ENVIRONMENT_GROUP

// Glass is clear in the directions that it draws with at least this density, which is that of a cone of about three
// degrees. Through rougher glass the background would be blurred, which alpha cannot do, so the environment shows instead.
const CLEAR_DENSITY: f32 = 100.0;

fn is_clear(path: Path) -> bool {
    return HAS_ALPHA && (path.traits & IS_CLEAR) != 0u;
}

// Whether a clear path stays so if it leaves a vertex in this direction.
fn stays_clear(path: Path, here: Vertex, direction: vec3f, pdf_solid_angle: f32) -> bool {
    let is_sharp = pdf_solid_angle == 0.0 || pdf_solid_angle >= CLEAR_DENSITY;
    return is_clear(path) && is_sharp && dot(direction, here.smooth_normal) < 0.0;
}

// Returns the share of the background that a clear path lets through. Alpha has no colour, so what tinted glass passes
// beyond its darkest channel is filled in from the environment.
fn reveal_background(path: ptr<function, Path>) -> f32 {
    let throughput = (*path).throughput;
    let share = min(throughput.x, min(throughput.y, throughput.z));
    if HAS_ENVIRONMENT && any(throughput != vec3(share)) {
        add(path, (throughput - share) * sky_along((*path).ray.direction).radiance, ENVIRONMENT_GROUP);
    }
    return share;
}

fn show_background(path: ptr<function, Path>) {
    let share = reveal_background(path);
    (*path).matte += vec4(share, 0.0, 0.0, 0.0);
}

// A catcher counts as white and matte, whatever its material. From here on, the path only measures its shadow.
fn catch_shadow(path: ptr<function, Path>, here: ptr<function, Vertex>) {
    let share = reveal_background(path);
    (*path).matte += vec4(0.0, share, 0.0, 0.0);
    (*path).throughput = vec3(share);
    (*path).traits |= IS_CAUGHT;
    (*here).bsdf = catcher_bsdf();
}

fn catcher_bsdf() -> Bsdf {
    return uncoated(diffuse_lobes(vec3(1.0)));
}

// Whether a path with these traits is at the vertex that has caught it.
fn is_at_catcher(traits: u32) -> bool {
    return HAS_ALPHA && (traits & (IS_CLEAR | IS_CAUGHT)) == (IS_CLEAR | IS_CAUGHT);
}

// Adds light that the catcher would get if nothing blocked it.
fn add_unshadowed(path: ptr<function, Path>, radiance: vec3f) {
    (*path).matte += vec4(0.0, 0.0, luminance(radiance), 0.0);
}
