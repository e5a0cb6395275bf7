// The glossy lobe as a linearly transformed cosine. `cargo xtask ltc` fits the table.
//
// Heitz, Dupuy, Hill and Neubelt 2016, "Real-Time Polygonal-Light Shading with Linearly Transformed Cosines".
#define_import_path raster::ltc
#import ludus::warp::PI
#import raster::bindings::{ltc_sampler, ltc_table}
#import raster::brdf::Surface

struct Gloss {
    cosine_from_local: mat3x3f,
    albedo: vec3f,
}

fn gloss_of(surface: Surface, cos_view: f32) -> Gloss {
    let at = (vec2(surface.roughness, sqrt(saturate(1.0 - cos_view))) * 63.0 + 0.5) / vec2(64.0, 128.0);
    let corners = textureSampleLevel(ltc_table, ltc_sampler, at, 0.0);
    let sums = textureSampleLevel(ltc_table, ltc_sampler, at + vec2(0.0, 0.5), 0.0);
    let albedo = surface.reflectance * (sums.x - sums.y) + surface.grazing * sums.y;
    return Gloss(mat3x3(corners.x, 0.0, corners.z, 0.0, 1.0, 0.0, corners.y, 0.0, corners.w), albedo);
}

// The lobe's density in a direction of the shading frame.
fn gloss_density(gloss: Gloss, light: vec3f) -> f32 {
    let original = gloss.cosine_from_local * light;
    let squared = dot(original, original);
    return max(original.z, 0.0) * abs(determinant(gloss.cosine_from_local)) / (PI * squared * squared);
}
