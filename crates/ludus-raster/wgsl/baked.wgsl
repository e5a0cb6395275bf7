// Reading a bake. A baked mesh shares no vertices, so a vertex's number names its triangle and its corner.
#define_import_path raster::baked
#import raster::bindings::{baked_table, words}

// Twin of `lattice_index` in `bake.rs`.
fn lattice_index(divisions: u32, point: vec2u) -> u32 {
    return point.y * (2u * divisions + 3u - point.y) / 2u + point.x;
}

// The radiance of a white matte surface. `triangle` is the row that holds the lattice's first row and divisions.
fn baked_radiance(triangle: u32, barycentric: vec2f, runs_counter_clockwise: bool) -> vec3f {
    let header = words(baked_table, triangle);
    let last = header.y - 1u;
    let point = saturate(barycentric) * f32(header.y);
    let v = min(u32(point.y), last);
    let cell = vec2(min(u32(point.x), last - v), v);
    let within = point - vec2f(cell);
    var corners = array(cell, cell + vec2(1u, 0u), cell + vec2(0u, 1u));
    var weights = vec3(max(1.0 - within.x - within.y, 0.0), within);
    if within.x + within.y > 1.0 && cell.x + cell.y < last {
        corners[0] = cell + 1u;
        weights = vec3(within.x + within.y - 1.0, 1.0 - within.yx);
    }
    var radiance = vec3(0.0);
    for (var corner = 0u; corner < 3u; corner++) {
        let sides = words(baked_table, header.x + lattice_index(header.y, corners[corner]));
        let bits = select(sides.zw, sides.xy, runs_counter_clockwise);
        radiance += weights[corner] * bitcast<vec3f>(vec3(bits >> vec2(11u), ((bits.x & 0x7ffu) << 10u) | (bits.y & 0x3ffu)) << vec3(10u));
    }
    return radiance;
}
