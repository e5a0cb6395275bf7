// Every pass that draws meshes. A shader that may discard has an entry point of its own, because its mere presence
// turns off a GPU's early depth test.
#import ludus::color::luminance
#import ludus::look::{Coordinates, alpha_at, is_hole, look}
#import ludus::raster::{Coverage, SceneVertex}
#import raster::baked::baked_radiance
#import raster::bindings::view
#import raster::brdf::ambient_albedo
#import raster::debug::{debug_color, wire_color}
#import raster::eye::{eye, in_world, scene_color, towards_eye}
#import raster::gbuffer::{Packed, pack_surface}
#import raster::lighting::{lit_color, reflected_light}
#import raster::material::{Appearance, Fragment, appearance_at, is_clear_pane}
#import raster::records::NONE
#import raster::sky::sky_on_white

struct Vertex {
    @builtin(vertex_index) number: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    // The instance's transform, relative to the eye.
    @location(5) x_row: vec4f,
    @location(6) y_row: vec4f,
    @location(7) z_row: vec4f,
    // Whether the picture mirrors the instance, and the row of its first baked triangle.
    @location(8) placement: vec2u,
}

struct Varyings {
    @builtin(position) @invariant pixel: vec4f,
    @location(0) position: vec3f,
    // W is the position along that normal.
    @location(1) normal: vec4f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    @location(5) barycentric: vec2f,
    @location(6) @interpolate(flat, either) placement: vec2u,
}

@vertex
fn place(vertex: Vertex) -> Varyings {
    let moved = hook::vertex::ludus_entry(SceneVertex(vertex.position, vertex.normal.xyz, vertex.uvs.xy, vertex.color));
    let position = vec4(moved.position, 1.0) * mat3x4(vertex.x_row, vertex.y_row, vertex.z_row);
    // Scaled to a unit size, so that the cofactors neither overflow nor vanish.
    let size = length(abs(vertex.x_row.xyz) + abs(vertex.y_row.xyz) + abs(vertex.z_row.xyz));
    let rows = mat3x3(vertex.x_row.xyz / size, vertex.y_row.xyz / size, vertex.z_row.xyz / size);
    let cofactors = mat3x3(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    let volume = dot(rows[0], cofactors[0]);
    let turned = moved.normal * cofactors / volume;
    let normal = turned * inverseSqrt(max(dot(turned, turned), 1e-36));
    let corner = vertex.number % 3u;
    let chart = vertex.placement.y;
    return Varyings(
        eye.clip_from_relative * vec4(position, 1.0),
        position,
        vec4(normal, dot(position, normal)),
        vec4(vertex.tangent.xyz * rows, vertex.tangent.w * sign(volume)),
        vec4(moved.uv, vertex.uvs.zw),
        moved.color,
        vec2(f32(corner == 1u), f32(corner == 2u)),
        vec2(vertex.placement.x, select(chart + vertex.number / 3u, NONE, chart == NONE)),
    );
}

fn fragment_of(in: Varyings, faces_eye: bool) -> Fragment {
    let share = exp2(eye.mip_bias);
    let uvs = Coordinates(in.uvs, dpdx(in.uvs) * share, dpdy(in.uvs) * share);
    let steps = mat2x3(dpdx(in.position), dpdy(in.position)) * share;
    return Fragment(in.position, steps, in.normal.xyz, in.tangent, in.normal.w, in.color, uvs, faces_eye != (in.placement.x != 0u));
}

// With the baked light added to its emission.
fn appearance_of(in: Varyings, fragment: Fragment) -> Appearance {
    var seen = appearance_at(fragment);
    if in.placement.y != NONE {
        let albedo = ambient_albedo(seen.surface, abs(dot(seen.surface.normal, towards_eye(in.position))));
        let baked = baked_radiance(in.placement.y, in.barycentric, fragment.runs_counter_clockwise);
        seen.emission += albedo * baked;
        // Lazarov 2013, "Getting More Physical in Call of Duty: Black Ops II", reflection normalisation.
        seen.surface.openness = saturate(luminance(baked) / max(luminance(sky_on_white(seen.surface.normal)), 1e-20));
        seen.surface.is_baked = true;
    }
    return seen;
}

fn shade(in: Varyings, fragment: Fragment) -> vec4f {
    let seen = appearance_of(in, fragment);
    let reflected = reflected_light(seen.surface, in.pixel.xy);
    if view.debug_view != 0u {
        return scene_color(debug_color(seen, in.uvs.xy, reflected.w), in.position);
    }
    return scene_color(lit_color(seen.surface, seen.emission, reflected.xyz), in.position);
}

fn store(in: Varyings, fragment: Fragment) -> Packed {
    let seen = appearance_of(in, fragment);
    return pack_surface(seen.surface, seen.emission * eye.exposure);
}

fn alpha_of(fragment: Fragment) -> f32 {
    let alpha = alpha_at(fragment.uvs, fragment.color.w);
    return hook::coverage::ludus_entry(Coverage(in_world(fragment.position), fragment.uvs.at.xy, alpha));
}

fn coverage_of(fragment: Fragment) -> f32 {
    let alpha = alpha_of(fragment);
    return select(f32(alpha >= look.cutoff), saturate(alpha), look.cutoff < 0.0);
}

@fragment
fn depth_masked(in: Varyings) {
    if is_hole(alpha_of(fragment_of(in, true))) {
        discard;
    }
}

@fragment
fn shadow_masked(in: Varyings) {
    let fragment = fragment_of(in, true);
    if is_hole(alpha_of(fragment)) || is_clear_pane(fragment) {
        discard;
    }
}

@fragment
fn forward(in: Varyings, @builtin(front_facing) faces_eye: bool) -> @location(0) vec4f {
    return shade(in, fragment_of(in, faces_eye));
}

@fragment
fn forward_masked(in: Varyings, @builtin(front_facing) faces_eye: bool) -> @location(0) vec4f {
    let fragment = fragment_of(in, faces_eye);
    if is_hole(alpha_of(fragment)) {
        discard;
    }
    return shade(in, fragment);
}

@fragment
fn deferred(in: Varyings, @builtin(front_facing) faces_eye: bool) -> Packed {
    return store(in, fragment_of(in, faces_eye));
}

@fragment
fn deferred_masked(in: Varyings, @builtin(front_facing) faces_eye: bool) -> Packed {
    let fragment = fragment_of(in, faces_eye);
    if is_hole(alpha_of(fragment)) {
        discard;
    }
    return store(in, fragment);
}

// Multiplies what lies behind glass. Nothing is refracted or blurred.
@fragment
fn tint(in: Varyings, @builtin(front_facing) faces_eye: bool) -> @location(0) vec4f {
    let fragment = fragment_of(in, faces_eye);
    return vec4(mix(vec3(1.0), appearance_at(fragment).tint, coverage_of(fragment)), 1.0);
}

// Premultiplied. Glass has had `tint` to dim what lies behind it, so it only adds.
@fragment
fn blend(in: Varyings, @builtin(front_facing) faces_eye: bool) -> @location(0) vec4f {
    let fragment = fragment_of(in, faces_eye);
    return vec4(shade(in, fragment).xyz, f32(look.transmission == 0.0)) * coverage_of(fragment);
}

@fragment
fn wire(in: Varyings) -> @location(0) vec4f {
    return scene_color(wire_color(in.position, in.normal.xyz), in.position);
}

@fragment
fn silhouette() -> @location(0) vec4f {
    return vec4(1.0);
}
