//! Projected solid angle
//!
//! Directions towards a polygon in proportion to their cosine, after Peters 2021, "BRDF Importance Sampling for
//! Polygonal Lights", section 3.
// Seen from above, each edge is an arc of an ellipse in the unit disk, and the wanted density is uniform between the
// arcs. The corners cut that region into sectors.
//
// We depart from the paper in three ways. An ellipse is kept as its plane's unit normal, so an edge through the zenith
// causes no division by zero. The corners are walked as an inner and an outer chain, in place of sorting them. And the
// iteration keeps a bracket and runs to a tolerance, in place of taking two steps.
#define_import_path ludus::projected
#import ludus::polygon::{Polygon, clip_polygon, edge_cross}
#import ludus::warp::PI

const MAX_STEPS: u32 = 8u;
// The error at which `azimuth_at` stops, as a share of the sector's area.
const TOLERANCE: f32 = 1e-4;

/// A clipped polygon that runs counter-clockwise when seen from above.
struct ProjectedPolygon {
    polygon: Polygon,
    // Its projected solid angle. The density of a direction is its Z over this.
    integral: f32,
}

// `atan2` for a sine that is not negative. A small polygon's integral is a difference of angles, and WGSL's own `atan2`
// may be 4,096 units in the last place off.
//
// Moshier 1989, "Methods and Programs for Mathematical Functions".
fn angle_of(sine: f32, cosine: f32) -> f32 {
    let ratio = min(sine, abs(cosine)) / max(max(sine, abs(cosine)), 1e-30);
    let is_steep = ratio > 0.41421356;
    let x = select(ratio, (ratio - 1.0) / (ratio + 1.0), is_steep);
    let z = x * x;
    let series = (((0.080537445 * z - 0.13877686) * z + 0.19977711) * z - 0.3333295) * z * x + x;
    let small = series + select(0.0, 0.25 * PI, is_steep);
    let acute = select(small, 0.5 * PI - small, sine > abs(cosine));
    return select(acute, PI - acute, cosine < 0.0);
}

fn perpendicular(vector: vec2f) -> vec2f {
    return vec2(-vector.y, vector.x);
}

fn plane_of(start: vec3f, end: vec3f) -> vec3f {
    let across = edge_cross(start, end);
    return across / max(length(across), 1e-30);
}

fn arc_of(start: vec3f, end: vec3f) -> f32 {
    return angle_of(length(edge_cross(start, end)), dot(start, end));
}

/// Clips a triangle or a quadrilateral, and integrates the cosine over it.
//
// The integral is that of Lambert 1760, "Photometria".
fn project_polygon(polygon: Polygon) -> ProjectedPolygon {
    var clipped = clip_polygon(polygon);
    var sum = 0.0;
    for (var place = 0u; place < clipped.count; place++) {
        let start = clipped.corners[place];
        let end = clipped.corners[select(place + 1u, 0u, place + 1u == clipped.count)];
        sum += 0.5 * arc_of(start, end) * plane_of(start, end).z;
    }
    for (var place = 0u; sum < 0.0 && place < clipped.count / 2u; place++) {
        let first = clipped.corners[place];
        clipped.corners[place] = clipped.corners[clipped.count - 1u - place];
        clipped.corners[clipped.count - 1u - place] = first;
    }
    return ProjectedPolygon(clipped, abs(sum));
}

// The part of the disk between two azimuths and two ellipses.
struct Sector {
    start: vec2f,
    end: vec2f,
    inner: vec3f,
    outer: vec3f,
}

// The squares of an ellipse's radius and of its height at an azimuth, and how fast the radius shrinks there.
fn ellipse_at(plane: vec3f, azimuth: vec2f) -> vec3f {
    let along = dot(plane.xy, azimuth);
    let across = dot(plane.xy, perpendicular(azimuth));
    return vec3(plane.z * plane.z, along * along, along * across) / max(plane.z * plane.z + along * along, 1e-30);
}

fn area_within(plane: vec3f, start: vec2f, end: vec2f) -> f32 {
    let height = abs(plane.z);
    let cosine = height * height * dot(start, end) + dot(plane.xy, start) * dot(plane.xy, end);
    return 0.5 * height * angle_of(height * abs(dot(perpendicular(start), end)), cosine);
}

fn area_up_to(sector: Sector, end: vec2f) -> f32 {
    return area_within(sector.outer, sector.start, end) - area_within(sector.inner, sector.start, end);
}

fn radii_at(sector: Sector, azimuth: vec2f) -> vec2f {
    return sqrt(vec2(ellipse_at(sector.inner, azimuth).x, ellipse_at(sector.outer, azimuth).x));
}

// The azimuth up to which a sector has `share` of its `area`. Each step is exact for the ellipses' tangents.
fn azimuth_at(sector: Sector, area: f32, share: f32) -> vec2f {
    let first = radii_at(sector, sector.start);
    let last = radii_at(sector, sector.end);
    let widths = max(vec2(first.y - first.x, last.y - last.x), vec2(1e-9));
    let guess = share * (widths.x + widths.y) / (widths.x + sqrt(dot(widths * widths, vec2(1.0 - share, share))));
    var next = mix(sector.start * (first.x + first.y), sector.end * (last.x + last.y), guess);
    var low = sector.start;
    var high = sector.end;
    var azimuth = sector.start;
    for (var turn = 0u; turn < MAX_STEPS; turn++) {
        let is_bracketed = dot(perpendicular(low), next) >= 0.0 && dot(perpendicular(next), high) >= 0.0 && dot(next, next) > 1e-30;
        azimuth = normalize(select(low + high - perpendicular(high - low), next, is_bracketed));
        let missing = share * area - area_up_to(sector, azimuth);
        if abs(missing) <= TOLERANCE * area {
            break;
        }
        low = select(low, azimuth, missing > 0.0);
        high = select(azimuth, high, missing > 0.0);
        let inner = ellipse_at(sector.inner, azimuth);
        let outer = ellipse_at(sector.outer, azimuth);
        let square = outer.x * inner.z - inner.x * outer.z - 2.0 * missing * outer.z * inner.z;
        let slope = outer.x - inner.x - 2.0 * missing * (outer.z + inner.z);
        next = (slope + sqrt(max(slope * slope + 8.0 * square * missing, 0.0))) * azimuth + 4.0 * missing * perpendicular(azimuth);
    }
    return azimuth;
}

// Samples a polygon that surrounds the zenith. There, a sector's area grows linearly with the angle along its edge.
fn sample_central(polygon: ptr<function, Polygon>, area: f32, u_radius: f32) -> vec3f {
    var on_edge = vec3(0.0, 0.0, 1.0);
    var remaining = area;
    for (var place = 0u; place < (*polygon).count; place++) {
        let start = (*polygon).corners[place];
        let end = (*polygon).corners[select(place + 1u, 0u, place + 1u == (*polygon).count)];
        let angle = arc_of(start, end);
        let plane = plane_of(start, end);
        if angle * plane.z > 0.0 && remaining >= 0.0 {
            let turn = min(2.0 * remaining / plane.z, angle);
            on_edge = normalize(cos(turn) * start + sin(turn) * cross(plane, start));
        }
        remaining -= 0.5 * angle * plane.z;
    }
    return vec3(sqrt(u_radius) * on_edge.xy, sqrt(1.0 - u_radius + u_radius * on_edge.z * on_edge.z));
}

fn azimuth_of(corner: vec3f) -> vec2f {
    return select(vec2(1.0, 0.0), normalize(corner.xy), dot(corner.xy, corner.xy) > 1e-30);
}

/// A unit direction, from two numbers from 0 to below 1. The integral must be above zero.
fn sample_projected_polygon(projected: ProjectedPolygon, u: vec2f) -> vec3f {
    var polygon = projected.polygon;
    let count = clamp(polygon.count, 1u, ludus::polygon::POLYGON_CAPACITY);
    var remaining = u.x * projected.integral;
    var outer = count;
    var was_inner = edge_cross(polygon.corners[count - 1u], polygon.corners[0]).z < 0.0;
    for (var place = 0u; place < count; place++) {
        let is_inner = edge_cross(polygon.corners[place], polygon.corners[select(place + 1u, 0u, place + 1u == count)]).z < 0.0;
        outer = select(outer, min(outer, place), was_inner && !is_inner);
        was_inner = is_inner;
    }
    if outer == count {
        return sample_central(&polygon, remaining, u.y);
    }
    let first = polygon.corners[outer];
    var inner = outer;
    var start = azimuth_of(first);
    var chosen: Sector;
    var chosen_area = 0.0;
    var share = 0.0;
    for (var turn = 1u; turn < count && remaining >= 0.0; turn++) {
        let next = vec2(select(outer + 1u, 0u, outer + 1u == count), select(inner, count, inner == 0u) - 1u);
        let outer_end = polygon.corners[next.x];
        let inner_end = polygon.corners[next.y];
        let is_outer_next = dot(perpendicular(outer_end.xy), inner_end.xy) >= 0.0;
        let end = azimuth_of(select(inner_end, outer_end, is_outer_next));
        let sector = Sector(start, end, plane_of(inner_end, polygon.corners[inner]), plane_of(polygon.corners[outer], outer_end));
        let area = max(area_up_to(sector, end), 0.0);
        if area > 0.0 {
            chosen = sector;
            chosen_area = area;
            share = min(remaining / area, 1.0);
        }
        outer = select(outer, next.x, is_outer_next);
        inner = select(next.y, inner, is_outer_next);
        start = end;
        remaining -= area;
    }
    if chosen_area == 0.0 {
        return normalize(first);
    }
    let azimuth = azimuth_at(chosen, chosen_area, share);
    let squares = mix(ellipse_at(chosen.inner, azimuth).xy, ellipse_at(chosen.outer, azimuth).xy, u.y);
    return normalize(vec3(sqrt(max(squares.x, 0.0)) * azimuth, sqrt(max(squares.y, 1e-30))));
}
