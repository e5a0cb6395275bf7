// The share of a light's power that reaches a point, with diffraction. The CPU tracer uses `optical.rs` in
// `ludus-trace-cpu` instead, in double precision. `docs/wave-optics.md` defines the integral.
//
// Interaction regions and coherent sums follow Steinberg and Pharr 2026, "Wave Tracing: Generalizing The Path Integral
// To Wave Optics", sections 3.1 and 4.2. We have one scalar, paraxial mode in place of its polarised cones.
#define_import_path ludus::optical
#import ludus::candidate::accepts
#import ludus::cone::Cone
#import ludus::cone_walk::{find_nearest, member_count, next_touch, remember_touch, start_walk, touch}
#import ludus::diffraction::{CELL, ENVELOPE_RADIUS, TURN, apply_mask, arrive, mask, propagate, start_field}
#import ludus::frame::{frame_from_normal, max_element}
#import ludus::ray::{Hit, Ray, RayFilter}
#import ludus::traversal::trace_any

const MAX_REGIONS: u32 = 64u;
// Both are in wavelengths: the shortest beam that is paraxial, and the longest step of `escape`.
const LEAST_LENGTH: f32 = 32.0;
const LONGEST_ESCAPE: f32 = 65536.0;

// These say why a connection has no value. `OpticalFault` in Rust has the same numbers.
const FAULT_TOO_SHORT: u32 = 1u;
const FAULT_TOO_MANY_TRIANGLES: u32 = 2u;
const FAULT_TOO_MANY_REGIONS: u32 = 3u;

// Depths along a beam run from the light to the receiver.
struct Beam {
    // The shadow ray, which runs the other way: from the receiver to the light.
    ray: Ray,
    holes: RayFilter,
    is_axis_blocked: bool,
    envelope: Cone,
    wavelength: f32,
    // The unit of length across the field's lattice, in meters.
    width: f32,
    // A difference in depth that the rounding of single precision cannot cross.
    guard: f32,
}

struct OpticalField {
    value: vec2f,
    fault: u32,
}

fn between(beam: Beam, near: f32, far: f32) -> Cone {
    return Cone(beam.envelope.origin_world, beam.envelope.frame, beam.envelope.radius, 0.0, 1.0, near, far);
}

fn blocks_axis(beam: Beam, near: f32, far: f32) -> bool {
    let ends = min((beam.envelope.far - vec2(far, near)) / beam.envelope.far, vec2(beam.ray.t_max));
    let part = Ray(beam.ray.origin + ends.x * beam.ray.direction, beam.ray.direction, ends.y - ends.x);
    return beam.is_axis_blocked && trace_any(part, beam.holes);
}

// The first depth on the way to `limit`, by steps that grow fourfold, at which a thin slice of the beam is clear. It is
// `limit` if there is none.
fn escape(beam: Beam, start: f32, limit: f32) -> f32 {
    let longest = LONGEST_ESCAPE * beam.wavelength;
    var step = max(beam.guard, 2.0 * beam.wavelength);
    for (var attempt = 0u; attempt < 9u && step < abs(limit - start); attempt++) {
        let depth = start + select(step, -step, limit < start);
        start_walk(between(beam, depth - 0.5 * beam.guard, depth + 0.5 * beam.guard));
        if !next_touch() {
            return depth;
        } else if step >= longest {
            break;
        }
        step = min(4.0 * step, longest);
    }
    return limit;
}

// Sets the samples of `mask` whose lines along the beam meet the triangle in `touch` between two depths.
fn cover(beam: Beam, near: f32, far: f32) {
    let across = transpose(touch.corners);
    let columns = across[0] * (2.0 / (CELL * beam.width)) + 16.5;
    let rows = across[1] * (2.0 / (CELL * beam.width)) + 16.5;
    // Each corner has a column of the mask, a depth and two barycentric weights.
    let values = mat3x4(vec4(columns.x, across[2].x, 0.0, 0.0), vec4(columns.y, across[2].y, 1.0, 0.0), vec4(columns.z, across[2].z, 0.0, 1.0));
    let spanned = vec2u(ceil(clamp(vec2(-max_element(-rows), max_element(rows)), vec2(0.0), vec2(32.0))));
    for (var row = spanned.x; row < spanned.y; row++) {
        let heights = rows - f32(row);
        let is_above = heights > vec3(0.0);
        let lone = select(select(1u, 2u, is_above.x == is_above.y), 0u, is_above.y == is_above.z);
        var ends: mat2x4f;
        for (var end = 0u; end < 2u; end++) {
            let pair = vec2(lone, (lone + 1u + end) % 3u);
            // This starts from the upper corner, so that two triangles find the same point on the edge that they share.
            let edge = select(pair.yx, pair, is_above[lone]);
            ends[end] = values[edge.x] + (values[edge.y] - values[edge.x]) * (heights[edge.x] / (heights[edge.x] - heights[edge.y]));
        }
        let inside = vec2u(ceil(clamp(vec2(min(ends[0].x, ends[1].x), max(ends[0].x, ends[1].x)), vec2(0.0), vec2(32.0))));
        for (var column = inside.x; column < inside.y; column++) {
            let here = ends[0] + (ends[1] - ends[0]) * ((f32(column) - ends[0].x) / (ends[1].x - ends[0].x));
            if here.y >= near && here.y <= far && accepts(Hit(0.0, touch.triangle, touch.instance, here.zw), beam.holes) {
                mask[row] |= 1u << column;
            }
        }
    }
}

// Makes the mask of a region that ends at `end`. The mask also holds what the escape to `clear` passes, or a slanted
// wall would leak. Returns whether the region's triangles are within the limit.
fn make_mask(beam: Beam, start: f32, end: f32, clear: f32) -> bool {
    mask = array<u32, 32>();
    member_count = 0u;
    start_walk(between(beam, start, clear));
    while next_touch() {
        if touch.depth <= end && !remember_touch() {
            return false;
        }
        cover(beam, start, clear);
    }
    return true;
}

fn count_opaque() -> u32 {
    var count = 0u;
    for (var row = 0u; row < 32u; row++) {
        count += countOneBits(mask[row]);
    }
    return count;
}

fn pass_regions(beam: Beam, first: f32, last: f32) -> OpticalField {
    var depth = first;
    var has_field = false;
    for (var regions = 0u; depth < last && find_nearest(between(beam, depth, last)); regions++) {
        if regions == MAX_REGIONS {
            return OpticalField(vec2(0.0), FAULT_TOO_MANY_REGIONS);
        }
        let nearest = touch.depth;
        let end = min(last, nearest + 2.0 * beam.envelope.radius) + beam.guard;
        depth = escape(beam, end, max(last, end));
        if !make_mask(beam, nearest - beam.guard, end, min(depth, end + LONGEST_ESCAPE * beam.wavelength)) {
            return OpticalField(vec2(0.0), FAULT_TOO_MANY_TRIANGLES);
        }
        let opaque = count_opaque();
        if opaque == 1024u || blocks_axis(beam, end, depth) {
            return OpticalField();
        } else if opaque > 0u {
            let middle = 0.5 * (nearest + end) / beam.envelope.far;
            if has_field {
                propagate(middle);
            } else {
                start_field(middle);
            }
            apply_mask();
            has_field = true;
        }
    }
    if has_field {
        return OpticalField(arrive(), 0u);
    }
    return OpticalField(vec2(1.0, 0.0), 0u);
}

// The field at the start of a shadow ray, over that of a free beam from its end. The wavelength is in meters.
//
// The ray runs from the receiver to the light, which it reaches at `t = 1`. The caller has traced it to find
// `is_axis_blocked`.
fn optical_field(ray: Ray, holes: RayFilter, is_axis_blocked: bool, wavelength: f32) -> OpticalField {
    let reach = length(ray.direction);
    if !(wavelength > 0.0 && reach >= LEAST_LENGTH * wavelength) {
        return OpticalField(vec2(0.0), FAULT_TOO_SHORT);
    }
    let origin = ray.origin + ray.direction;
    let width = sqrt(reach * wavelength / TURN);
    let envelope = Cone(origin, frame_from_normal(-ray.direction / reach), ENVELOPE_RADIUS * width, 0.0, 1.0, 0.0, reach);
    let guard = 9.536743e-7 * max(max_element(max(abs(origin), abs(ray.origin))), reach);
    let beam = Beam(ray, holes, is_axis_blocked, envelope, wavelength, width, guard);
    let first = escape(beam, 0.0, reach);
    let last = escape(beam, reach, first);
    if first == last {
        return OpticalField(vec2(f32(!is_axis_blocked), 0.0), 0u);
    } else if blocks_axis(beam, 0.0, first) || blocks_axis(beam, last, reach) {
        return OpticalField();
    }
    return pass_regions(beam, first, last);
}
