// Light from emitting meshes. `emitters/table.rs` lays out the groups, their grid and their trees.
//
// A group's tree is walked until a node is small enough to stand for a point, after Walter et al. 2005, "Lightcuts". A
// polygon that is not is integrated exactly.
#define_import_path raster::emitters
#import ludus::warp::PI
#import raster::bindings::{emitter_table, floats, stage, view, words}
#import raster::brdf::{Surface, Viewed, broad_lobes}
#import raster::eye::{pixel_width_at, relative}
#import raster::ltc::{Gloss, gloss_density}
#import raster::polygon::{Outline, add_edge, closed_sum, closing_edge}
#import raster::shadow::{as_lit_from, soft_visibility}

// A point stands for a node this many radii away, and for a polygon, whose exact integral is cheap, twice as many.
// Its error falls with the square of the distance.
const FAR_RADII: f32 = 8.0;
// Or, for the glossy lobe, one whose apparent radius is this share of the angle over which the lobe changes.
const FAR_GLOSS: f32 = 0.25;
// The sine of the widest cone of normals that may straddle a silhouette as one point.
const NARROW_CONE: f32 = 0.3;

// A bake already holds what the broad lobes reflect.
fn live_lobes(surface: Surface, viewed: Viewed, cos_light: f32) -> vec3f {
    return broad_lobes(surface, viewed.view.z, cos_light) * f32(!surface.is_baked);
}

// The light on a surface, seen from `receiver`, from a polygon of unit radiance.
fn polygon_light(surface: Surface, viewed: Viewed, gloss: Gloss, receiver: vec3f, first: u32, end: u32, scale: f32) -> vec3f {
    var matte = Outline();
    var glossy = Outline();
    var previous = (floats(emitter_table, end - 1u).xyz - receiver) * scale * viewed.frame;
    for (var row = first; row < end; row++) {
        let corner = (floats(emitter_table, row).xyz - receiver) * scale * viewed.frame;
        let above = add_edge(&matte, mat2x3(previous, corner));
        if surface.grazing > 0.0 {
            add_edge(&glossy, gloss.cosine_from_local * above);
        }
        previous = corner;
    }
    add_edge(&glossy, gloss.cosine_from_local * closing_edge(matte));
    let sum = closed_sum(matte);
    let diffuse = live_lobes(surface, viewed, abs(sum.z) / max(length(sum), 1e-20)) * abs(sum.z);
    return diffuse + gloss.albedo * abs(closed_sum(glossy).z);
}

// The unshadowed light from one tree. Its positions, and `receiver`, are relative to the group's centre.
fn tree_light(surface: Surface, viewed: Viewed, gloss: Gloss, receiver: vec3f, rows: vec2u) -> vec3f {
    let mirror = vec3(-viewed.view.xy, viewed.view.z);
    let lobe_width = max(surface.roughness * surface.roughness, 0.02);
    // Keeps a surface from lighting itself where its position is slightly off its plane.
    let flatness = 0.05 * pixel_width_at(surface.position);
    var radiance = vec3(0.0);
    var row = rows.x;
    while row < rows.y {
        let sphere = floats(emitter_table, row);
        // The mean normal, and the sine of the widest angle from it. For a polygon, its area, negated.
        let cone = floats(emitter_table, row + 1u);
        // The radiance times the area, and the row after the node's descendants.
        let tail = words(emitter_table, row + 2u);
        let first_child = row + 3u;
        row = max(tail.w, first_child);

        let offset = sphere.xyz - receiver;
        let separation = length(offset);
        let light = offset / separation * viewed.frame;
        let facing = -dot(cone.xyz, offset) / separation;
        let is_polygon = cone.w < 0.0;
        // The least and greatest cosine at a normal of the cone.
        let sway = max(cone.w, 0.0) * sqrt(saturate(1.0 - facing * facing));
        let upright = facing * sqrt(saturate(1.0 - cone.w * cone.w));
        let is_behind = select(
            cone.w <= 1.0 && facing < 0.0 && (upright + sway) * separation < -sphere.w,
            facing * separation <= flatness + 1e-5 * sphere.w,
            is_polygon,
        );
        let over_triangle = select(dot(offset, surface.geometric_normal), 0.0, surface.bulge > 0.0);
        if is_behind || min(light.z * separation, over_triangle) < -sphere.w {
            continue;
        }
        let power = bitcast<vec3f>(tail.xyz);
        let is_far = separation > FAR_RADII * select(1.0, 2.0, is_polygon) * sphere.w
            && (surface.grazing == 0.0 || sphere.w < FAR_GLOSS * separation * max(lobe_width, distance(light, mirror)));
        if is_far && (cone.w < NARROW_CONE || (cone.w <= 1.0 && upright > sway)) {
            let reflected = live_lobes(surface, viewed, light.z) * (light.z / PI) + gloss.albedo * gloss_density(gloss, light);
            // The mean of the clamped cosine, for normals spread evenly over most of the cone.
            let spread = max(0.7 * sway, 1e-6);
            let lit = select(max(facing, 0.0), (facing + spread) * (facing + spread) / (4.0 * spread), abs(facing) < spread);
            radiance += power * reflected * (lit * f32(light.z > 0.0) / (separation * separation));
        } else if is_polygon {
            let scale = 1.0 / (separation + sphere.w);
            radiance += power / -cone.w * polygon_light(surface, viewed, gloss, receiver, first_child, row, scale);
        } else {
            row = first_child;
        }
    }
    return radiance;
}

// The radiance, and the number of groups that it comes from.
fn emitter_light(surface: Surface, viewed: Viewed, gloss: Gloss, noise: f32) -> vec4f {
    if stage.group_count == 0u || all(surface.albedo * f32(!surface.is_baked) + gloss.albedo == vec3(0.0)) {
        return vec4(0.0);
    }
    // The outermost cells reach to infinity.
    let within = (surface.position - relative(stage.grid_origin)) / stage.grid_cell;
    let cell = vec3u(clamp(within, vec3(0.0), vec3f(stage.grid_size - 1u)));
    let cell_row = 2u * (stage.group_count + cell.x + stage.grid_size.x * (cell.y + stage.grid_size.y * cell.z));
    var total = vec4(0.0);
    for (var word = 0u; 32u * word < stage.group_count; word++) {
        var members = select(0xffffffffu, words(emitter_table, cell_row + word / 4u)[word % 4u], view.uses_grid != 0u);
        for (var group = 32u * word; members != 0u && group < stage.group_count; group++) {
            let is_member = (members & 1u) != 0u;
            members >>= 1u;
            if !is_member {
                continue;
            }
            let influence = floats(emitter_table, 2u * group);
            let receiver = surface.position - relative(influence.xyz);
            if length(receiver) >= influence.w {
                continue;
            }
            let radiance = tree_light(surface, viewed, gloss, receiver, words(emitter_table, 2u * group + 1u).xy);
            if any(radiance > vec3(0.0)) {
                let visibility = soft_visibility(group, as_lit_from(surface, -normalize(receiver)), noise);
                total += vec4(radiance * visibility, ceil(visibility));
            }
        }
    }
    return total;
}
