// About how much light a node passes from a point of a light to a receiver, with no shadows. It only affects the noise.
//
// Garcia-Pueyo, Monzon, Jarabo and Muñoz 2026, "One-more-vertex Next-Event Estimation with Hierarchical Geometry
// Sampling", eq. 21. We depart in three ways. The seven points come from a Cholesky factor, and not from eigenvectors.
// The normals' second moment stands in for the fitted integrals over a von Mises-Fisher lobe. And the receiver counts as
// matte, since the scattered ray covers its highlights.
#import "statistics.wgsl"

// One end of a path.
struct PathEnd {
    // Or for a light that is infinitely far, the direction to it.
    position: vec3f,
    is_far: bool,
    // Zero, if it shines or sees all ways.
    normal: vec3f,
    is_two_sided: bool,
}

struct PathEnds {
    receiver: PathEnd,
    light: PathEnd,
}

// From a point that stands for a patch of the squared radius `blur`.
struct Link {
    direction: vec3f,
    // The end's cosine, over the squared distance.
    falloff: f32,
    // The square of the angle that the patch spans from there.
    spread: f32,
}

fn link_to(end: PathEnd, point: vec3f, blur: f32) -> Link {
    if end.is_far {
        return Link(end.position, 1.0, 0.0);
    }
    let offset = end.position - point;
    let squared = dot(offset, offset) + blur + 1e-12;
    let direction = offset * inverseSqrt(dot(offset, offset) + 1e-24);
    let cosine = select(-dot(end.normal, direction), 1.0, all(end.normal == vec3(0.0)));
    // Part of the patch may be above a horizon that its middle is below.
    let seen = max(select(cosine, abs(cosine), end.is_two_sided) + 0.5 * sqrt(blur / squared), 0.0);
    return Link(direction, seen / squared, blur / squared);
}

// Heitz, Dupuy, Crassin and Dachsbacher 2015, "The SGGX Microflake Distribution". For one plane, this is GGX.
fn normal_density(moments: mat3x3f, alpha_squared: f32, halfway: vec3f) -> f32 {
    let blurred = moments + symmetric(vec3(alpha_squared), vec3(0.0));
    let volume = max(determinant(blurred), alpha_squared * alpha_squared);
    let adjugate = mat3x3(cross(blurred[1], blurred[2]), cross(blurred[2], blurred[0]), cross(blurred[0], blurred[1]));
    let form = max(dot(halfway, adjugate * halfway) / volume, 0.5);
    return inverseSqrt(volume) / (PI * form * form);
}

fn point_importance(record: HierarchyRecord, ends: PathEnds, point: vec3f, blur: f32) -> f32 {
    let to_receiver = link_to(ends.receiver, point, blur);
    let to_light = link_to(ends.light, point, blur);
    let moments = symmetric(record.normals_diagonal, record.normals_mixed);
    let cosines = sqrt(max(dot(to_receiver.direction, moments * to_receiver.direction) * dot(to_light.direction, moments * to_light.direction), 0.0));
    // For one plane, the product of the cosines if both ends are on one side. A little is left for what light passes through.
    let one_sided = max(0.5 * (cosines + dot(to_receiver.direction, moments * to_light.direction)), 0.02 * cosines);
    var scattered = record.diffuse * one_sided / PI;
    if record.glossy > 0.0 {
        let halfway = normalize(to_receiver.direction + to_light.direction + 1e-6);
        let alpha_squared = max(record.alpha_squared + 0.25 * (to_receiver.spread + to_light.spread), 1e-3);
        scattered += 0.25 * record.glossy * normal_density(moments, alpha_squared, halfway) * min(4.0 * one_sided, 1.0);
    }
    return to_receiver.falloff * to_light.falloff * scattered;
}

// Its columns span the spread of the node's points. A flat or thin node has columns of zeros.
fn spread_axes(record: HierarchyRecord) -> mat3x3f {
    let least = 1e-6 * dot(record.spread_diagonal, vec3(1.0)) + 1e-30;
    var rest = symmetric(record.spread_diagonal, record.spread_mixed);
    var axes: mat3x3f;
    for (var axis = 0u; axis < 3u; axis++) {
        let column = select(vec3(0.0), rest[axis] * inverseSqrt(rest[axis][axis]), rest[axis][axis] > least);
        rest -= mat3x3(column * column.x, column * column.y, column * column.z);
        axes[axis] = column;
    }
    return axes;
}

fn node_importance(record: HierarchyRecord, ends: PathEnds) -> f32 {
    let variance = dot(record.spread_diagonal, vec3(1.0));
    // A box has a radius of the root of three deviations.
    let solid_angle = 3.0 * PI * max(link_to(ends.receiver, record.centroid, variance).spread, link_to(ends.light, record.centroid, variance).spread);
    let count = select(7u, 1u, solid_angle < OMV_FAR_SOLID_ANGLE);
    var axes: mat3x3f;
    if count > 1u {
        axes = spread_axes(record);
    }
    var sum = 0.0;
    for (var place = 0u; place < count; place++) {
        let offset = axes[(place + 5u) / 2u % 3u] * select(select(-1.5, 1.5, place % 2u == 0u), 0.0, place == 0u);
        sum += point_importance(record, ends, record.centroid + offset, select(variance, 0.25 * variance, count > 1u));
    }
    return record.area * (sum / f32(count) + OMV_DEFENSIVE_WEIGHT);
}
