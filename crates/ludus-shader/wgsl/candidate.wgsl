// Whether a triangle that a ray touches counts as a hit. Twin of `candidate.rs`.
#define_import_path ludus::candidate
#import ludus::features::{HAS_CUT_OUTS, HAS_HIDDEN_BACKS, HAS_MASKS, HAS_SHARED_MESHES}
#import ludus::random::{mix_bits, unit_floats}
#import ludus::ray::{Hit, RayFilter}
#import ludus::records::NONE
#import ludus::storage::{header, word}
#import ludus::tables::{load_material, load_placement}
#import ludus::texture::coverage_at
#import ludus::triangle::{CUT_OUT, MATERIAL_MASK, load_triangle}
#import ludus::vertices::MeshPoint

fn hides_backs(ray_filter: RayFilter) -> bool {
    return HAS_HIDDEN_BACKS && any(ray_filter.sight != vec3(0.0));
}

fn is_hidden_back(hit: Hit, direction: vec3f) -> bool {
    let triangle = load_triangle(hit.triangle);
    let is_shared = HAS_SHARED_MESHES && hit.instance != NONE;
    let placement = load_placement(select(triangle.instance, hit.instance, is_shared));
    let rows = placement.object_from_world;
    var material = triangle.tag & MATERIAL_MASK;
    var stored = direction * determinant(mat3x3(normalize(rows[0].xyz), normalize(rows[1].xyz), normalize(rows[2].xyz)));
    if is_shared {
        material = word(placement.first_slot + material);
        stored = vec4(direction, 0.0) * rows;
    }
    let normal = cross(normalize(triangle.corners[1] - triangle.corners[0]), normalize(triangle.corners[2] - triangle.corners[0]));
    return dot(normal, stored) > 0.0 && load_material(material).hides_back != 0u;
}

// Enderton, Sintorn, Shirley and Luebke 2010, "Stochastic Transparency".
fn accepts(hit: Hit, ray_filter: RayFilter) -> bool {
    if hides_backs(ray_filter) && is_hidden_back(hit, ray_filter.sight) {
        return false;
    }
    if !HAS_CUT_OUTS && !HAS_MASKS {
        return true;
    }
    let triangle = load_triangle(hit.triangle);
    let is_shared = HAS_SHARED_MESHES && hit.instance != NONE;
    let instance = select(triangle.instance, hit.instance, is_shared);
    if HAS_MASKS && (load_placement(instance).mask & ray_filter.mask) == 0u {
        return false;
    }
    if !HAS_CUT_OUTS || (triangle.tag & CUT_OUT) == 0u {
        return true;
    }
    var material = triangle.tag & MATERIAL_MASK;
    if is_shared {
        material = word(load_placement(instance).first_slot + material);
    }
    let u = unit_floats(vec2(mix_bits(mix_bits(ray_filter.seed ^ instance) + triangle.primitive))).x;
    return u < coverage_at(load_material(material), MeshPoint(instance, triangle.primitive, hit.barycentric));
}

// Never true. A kernel asks it before any branch, because Mesa 26's lavapipe finds the scene's bindings where they are
// first used, and for the active lanes alone. It then crashes in a later branch that no lane takes.
fn lacks_scene() -> bool {
    return header.placement_count == NONE;
}
