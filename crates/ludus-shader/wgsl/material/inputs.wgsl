// A material's inputs at one point: each is a factor, or what the material's program gives in its place, times a map.
#define_import_path ludus::inputs
#import ludus::program::{UNSET, Varied, nothing_varied, run_program}
#import ludus::records::{Material, NONE, Paint, Roughness, Scalar}
#import ludus::tables::load_material
#import ludus::texture::{paint_at, scalar_at}
#import ludus::vertices::{MeshPoint, color_at}

struct MaterialPoint {
    material: Material,
    // If not, there is no point, and each input is its factor alone.
    is_on_mesh: bool,
    at: MeshPoint,
    varied: Varied,
    // A random number, for a surface that takes one of several BSDFs.
    u: f32,
}

fn material_point(index: u32, at: MeshPoint, u: f32) -> MaterialPoint {
    var point = MaterialPoint(load_material(index), true, at, nothing_varied(), u);
    if point.material.first_instruction != NONE {
        point.varied = run_program(point.material.first_instruction, at);
    }
    return point;
}

fn factors_alone(index: u32) -> MaterialPoint {
    return MaterialPoint(load_material(index), false, MeshPoint(), nothing_varied(), 0.0);
}

// `varied` is a field of `point.varied`, here and below.
fn varied_color(factor: vec3f, varied: vec3f) -> vec3f {
    return select(varied, factor, varied.x == UNSET);
}

fn paint_input(point: MaterialPoint, paint: Paint, varied: vec3f) -> vec3f {
    return paint_at(Paint(varied_color(paint.factor, varied), select(NONE, paint.map, point.is_on_mesh)), point.at);
}

fn scalar_input(point: MaterialPoint, scalar: Scalar, varied: f32) -> f32 {
    return scalar_at(Scalar(select(varied, scalar.factor, varied == UNSET), select(NONE, scalar.map, point.is_on_mesh)), point.at);
}

// A number from zero to one.
fn share_input(point: MaterialPoint, scalar: Scalar, varied: f32) -> f32 {
    return min(scalar_input(point, scalar, varied), 1.0);
}

// A surface's main colour, which the mesh's vertex colours multiply too.
fn color_input(point: MaterialPoint, paint: Paint) -> vec3f {
    var color = paint_input(point, paint, point.varied.color);
    if point.is_on_mesh {
        color *= color_at(point.at).rgb;
    }
    return min(color, vec3(1.0));
}

fn widths_input(point: MaterialPoint, roughness: Roughness, varied: vec2f) -> vec2f {
    let widths = vec2(scalar_input(point, roughness.along, varied.x), scalar_input(point, roughness.across, varied.y));
    return select(widths, sqrt(widths), roughness.is_squared != 0u);
}

// The GGX widths for a BSDF. Neither is zero, so that a surface may be smooth along one axis alone.
fn alpha_input(point: MaterialPoint, roughness: Roughness, varied: vec2f) -> vec2f {
    return max(widths_input(point, roughness, varied), vec2(1e-4));
}
