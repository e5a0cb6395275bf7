// A surface in 32 bytes, which is the most that WebGPU lets a pass write by default.
#define_import_path raster::gbuffer
#import raster::brdf::Surface
#import raster::eye::MAX_HALF

const BULGE_PLACES = vec4(0u, 2u, 4u, 6u);

struct Packed {
    // Emitted and baked light, exposed; and the roughness, negated for a layered surface.
    @location(0) glow: vec4f,
    // W holds the openness, or -1 without a bake.
    @location(1) albedo: vec4f,
    @location(2) reflectance: vec4f,
    // Both normals, in 14 bits a coordinate. The two bits below each are those of the bulge.
    @location(3) normals: vec4u,
}

// Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors".
fn folded(point: vec2f) -> vec2f {
    return (1.0 - abs(point.yx)) * select(vec2(-1.0), vec2(1.0), point >= vec2(0.0));
}

fn pack_normal(normal: vec3f) -> vec2u {
    let point = normal.xy / dot(abs(normal), vec3(1.0));
    return vec2u(round(select(point, folded(point), normal.z < 0.0) * 8191.0 + 8191.0)) << vec2(2u);
}

fn unpack_normal(bits: vec2u) -> vec3f {
    let point = vec2f(bits >> vec2(2u)) / 8191.0 - 1.0;
    let height = 1.0 - abs(point.x) - abs(point.y);
    return normalize(vec3(select(point, folded(point), height < 0.0), height));
}

fn pack_surface(surface: Surface, glow: vec3f) -> Packed {
    return Packed(
        vec4(min(glow, vec3(MAX_HALF)), select(surface.roughness, -surface.roughness, surface.is_layered)),
        vec4(surface.albedo, select(-1.0, surface.openness, surface.is_baked)),
        vec4(surface.reflectance, surface.grazing),
        vec4(pack_normal(surface.normal), pack_normal(surface.geometric_normal)) | ((vec4(u32(surface.bulge)) >> BULGE_PLACES) & vec4(3u)),
    );
}

fn unpack_surface(stored: Packed, position: vec3f) -> Surface {
    return Surface(
        position,
        unpack_normal(stored.normals.xy),
        unpack_normal(stored.normals.zw),
        stored.albedo.xyz,
        stored.reflectance.xyz,
        stored.reflectance.w,
        abs(stored.glow.w),
        f32(dot((stored.normals & vec4(3u)) << BULGE_PLACES, vec4(1u))),
        0.0 > stored.glow.w,
        stored.albedo.w >= 0.0,
        stored.albedo.w,
    );
}
