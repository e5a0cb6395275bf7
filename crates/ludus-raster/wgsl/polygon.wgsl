// Cosine integrals over convex polygons, one edge at a time, with no array of corners.
#define_import_path raster::polygon
#import ludus::warp::PI

// A polygon's outline so far, as far as it lies above the plane Z = 0.
struct Outline {
    // Its Z is the form factor, up to sign, and it points along the mean direction of the light.
    sum: vec3f,
    // Where the outline leaves the upper side, and where it comes back.
    leaving: vec3f,
    returning: vec3f,
}

// Lambert 1760, "Photometria", as in Baum, Rushmeier and Winget 1989, "Improving Radiosity Solutions Through the Use
// of Analytically Determined Form-Factors", eq. 9.
fn edge_integral(start: vec3f, end: vec3f) -> vec3f {
    let normal = cross(start, end - start);
    let size = length(normal);
    return select(vec3(0.0), normal * (atan2(size, dot(start, end)) / (2.0 * PI * size)), size > 1e-18);
}

// Adds the part of an edge that lies above the plane, and returns that part. It is two zeros if there is none.
fn add_edge(outline: ptr<function, Outline>, edge: mat2x3f) -> mat2x3f {
    var start = edge[0];
    var end = edge[1];
    if start.z <= 0.0 && end.z <= 0.0 {
        return mat2x3f();
    }
    if start.z <= 0.0 {
        start = vec3(mix(start, end, start.z / (start.z - end.z)).xy, 0.0);
        (*outline).returning = start;
    } else if end.z <= 0.0 {
        end = vec3(mix(end, start, end.z / (end.z - start.z)).xy, 0.0);
        (*outline).leaving = end;
    }
    (*outline).sum += edge_integral(start, end);
    return mat2x3(start, end);
}

// The edge along the horizon, which closes an outline that was cut.
fn closing_edge(outline: Outline) -> mat2x3f {
    return mat2x3(outline.leaving, outline.returning);
}

fn closed_sum(outline: Outline) -> vec3f {
    return outline.sum + edge_integral(outline.leaving, outline.returning);
}
