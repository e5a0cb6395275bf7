// The shading frame: tangents, normal maps and bump maps.
#define_import_path ludus::normal_map
#import ludus::frame::frame_from_normal
#import ludus::records::{LayersRecord, Map, Material, NONE}
#import ludus::surface::{SurfacePoint, world_edges}
#import ludus::tables::{load_layers_record, load_map, load_placement, load_tangents_record}
#import ludus::texture::{image_point, map_at, sample_map}
#import ludus::vertices::{corner_uvs, interpolate_four}

// The frame's normal points to the front.
fn shading_frame(surface: SurfacePoint, material: Material) -> mat3x3f {
    if material.tangents == NONE {
        return frame_from_normal(surface.shading_normal);
    }
    let record = load_tangents_record(material.tangents);
    let map = record.tangent_map;
    let axes = image_axes(surface, map);
    let base = tangent_frame(surface, axes);
    var tilted = base[2];
    if record.normal_map != NONE {
        tilted = base * mapped_normal(surface, map, record.bump_scale);
    } else if record.height_map != NONE {
        tilted -= record.bump_scale * height_gradient(surface, load_map(map), axes);
    }
    var tangent = base[0];
    if material.layers != NONE {
        tangent = base * vec3(anisotropy_direction(surface, load_layers_record(material.layers)), 0.0);
    }
    return frame_towards(select(base[2], normalize(tilted), dot(tilted, tilted) < 1e36), tangent);
}

// The normal map's vector, in tangent space and of any length.
fn mapped_normal(surface: SurfacePoint, map: u32, scale: f32) -> vec3f {
    let local = 2.0 * map_at(load_map(map), surface.at).xyz - 1.0;
    return vec3(local.xy * scale, max(local.z, 1e-3));
}

// The result is in tangent space, and of any length.
fn anisotropy_direction(surface: SurfacePoint, layers: LayersRecord) -> vec2f {
    let turn = layers.anisotropy_direction;
    if layers.anisotropy.map == NONE {
        return turn;
    }
    return mat2x2(turn, vec2(-turn.y, turn.x)) * mapped_normal(surface, layers.anisotropy.map, 1.0).xy;
}

// The clear coat's normal on the front of the surface, in world space.
fn clearcoat_normal(surface: SurfacePoint, material: Material) -> vec3f {
    if material.layers != NONE {
        let layers = load_layers_record(material.layers);
        let map = layers.clearcoat_normal_map;
        if map != NONE {
            return normalize(tangent_frame(surface, image_axes(surface, map)) * mapped_normal(surface, map, layers.clearcoat_normal_scale));
        }
    }
    return surface.shading_normal;
}

// The frame around `normal` whose tangent is nearest to `tangent`.
fn frame_towards(normal: vec3f, tangent: vec3f) -> mat3x3f {
    let across = tangent - dot(tangent, normal) * normal;
    if dot(across, across) <= 1e-10 * dot(tangent, tangent) {
        return frame_from_normal(normal);
    }
    let unit = normalize(across);
    return mat3x3f(unit, cross(normal, unit), normal);
}

// How the position moves along the X and the Y axis of a map's image, or else of the first texture coordinates. Without
// usable coordinates, the axes are the triangle's first two edges.
fn image_axes(surface: SurfacePoint, map: u32) -> mat2x3f {
    let edges = world_edges(surface);
    var image_from_uv = mat2x2f(1.0, 0.0, 0.0, 1.0);
    var second_uvs = false;
    if map != NONE {
        let record = load_map(map);
        image_from_uv = mat2x2f(record.u_axis, record.v_axis);
        second_uvs = record.second_uvs != 0u;
    }
    let uvs = transpose(corner_uvs(surface.at, second_uvs));
    let first = image_from_uv * (uvs[1] - uvs[0]);
    let second = image_from_uv * (uvs[2] - uvs[0]);
    let area = first.x * second.y - first.y * second.x;
    if abs(area) <= 1e-6 * length(first) * length(second) + 1e-18 {
        return edges;
    }
    return mat2x3f((edges[0] * second.y - edges[1] * first.y) / area, (edges[1] * first.x - edges[0] * second.x) / area);
}

// The frame that a normal map is relative to. Its bitangent points up the image, so it may be left-handed.
fn tangent_frame(surface: SurfacePoint, axes: mat2x3f) -> mat3x3f {
    let placement = load_placement(surface.at.instance);
    let authored = interpolate_four(surface.at, placement.first_tangent, vec4(0.0));
    var tangent = axes[0];
    var handedness = -dot(cross(surface.shading_normal, axes[0]), axes[1]);
    if authored.w != 0.0 {
        let rows = placement.world_from_object;
        tangent = vec4(authored.xyz, 0.0) * rows;
        handedness = authored.w * dot(rows[0].xyz, cross(rows[1].xyz, rows[2].xyz));
    }
    let frame = frame_towards(surface.shading_normal, tangent);
    return mat3x3f(frame[0], select(frame[1], -frame[1], handedness < 0.0), frame[2]);
}

// The slope of a bump map within the shading plane, by central differences over one texel.
//
// Mikkelsen 2010, "Bump Mapping Unparametrized Surfaces on the GPU", eq. 4.
fn height_gradient(surface: SurfacePoint, map: Map, axes: mat2x3f) -> vec3f {
    let point = image_point(map, surface.at);
    let size = vec2f(map.size);
    var slope = vec2(0.0);
    // This is a loop so that the lookup is compiled once.
    for (var corner = 0u; corner < 4u; corner++) {
        let step = select(vec2(1.0, 0.0), vec2(0.0, 1.0), corner >= 2u) * select(1.0, -1.0, (corner & 1u) == 1u);
        slope += step * sample_map(map, point + 0.5 * step / size).x;
    }
    slope *= size;
    let normal = surface.shading_normal;
    let area = dot(normal, cross(axes[0], axes[1]));
    return select((slope.x * cross(axes[1], normal) + slope.y * cross(normal, axes[0])) / area, vec3(0.0), area == 0.0);
}
