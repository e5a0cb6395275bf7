// A stand-in for a surface, small enough for each record to keep. Any pass can then ask what another pixel, or the last
// frame, would have made of a sample. It only steers the choice of samples: shading uses the true material.

// No direction is ruled out, since the true material may scatter where the stand-in does not.
const LEAST_REFLECTION = 2e-4;

struct Receiver {
    // Just off the surface, on the view's side.
    position: vec3f,
    normal: vec3f,
    view: vec3f,
    diffuse: f32,
    specular: f32,
    roughness: f32,
    transmitted: f32,
}

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

// Cigolle, Donow, Evangelakos, Mara, McGuire and Meyer 2014, "A Survey of Efficient Representations for Independent
// Unit Vectors", section 3.
fn pack_direction(direction: vec3f) -> u32 {
    let flat = direction.xy / dot(abs(direction), vec3(1.0));
    let folded = (1.0 - abs(flat.yx)) * select(vec2(-1.0), vec2(1.0), flat >= vec2(0.0));
    return pack2x16snorm(select(flat, folded, direction.z < 0.0));
}

fn unpack_direction(word: u32) -> vec3f {
    let flat = unpack2x16snorm(word);
    let height = 1.0 - abs(flat.x) - abs(flat.y);
    return normalize(vec3(flat - sign(flat) * max(-height, 0.0), height));
}

fn get_receiver_position(seen: SpecularChain) -> vec3f {
    return spawn_surface_ray(seen.hit, seen.view_direction_world, 0.0).origin_world;
}

fn pack_surface(seen: SpecularChain) -> vec3u {
    let material = seen.material;
    let albedo = luminance(material.base_color);
    let is_glass = is_dielectric_material(material);
    let roughness = select(material.roughness, material.coating_roughness, material.model == MATERIAL_MODEL_COATED_DIFFUSE);
    // No light sample falls within a smooth lobe.
    let is_matte = material.model <= MATERIAL_MODEL_DIFFUSE_TRANSMISSION || roughness < 0.03;
    let diffuse = max(albedo * (1.0 - material.metallic) * f32(!is_glass), 0.02);
    let specular = select(mix(0.04, albedo, material.metallic), 0.0, is_matte);
    let lobes = vec4(diffuse, specular, roughness, f32(is_transmitting_material(material)));
    let normal = get_facing_normal(material, seen.view_direction_world);
    // The true material also mirrors a view from below its horizon.
    let view = seen.view_direction_world - 2.0 * min(dot(seen.view_direction_world, normal), 0.0) * normal;
    return vec3(pack_direction(normal), pack_direction(view), pack4x8unorm(lobes));
}

fn unpack_receiver(position: vec3f, surface: vec3u) -> Receiver {
    let lobes = unpack4x8unorm(surface.z);
    return Receiver(position, unpack_direction(surface.x), unpack_direction(surface.y), lobes.x, lobes.y, lobes.z, lobes.w);
}

// About the luminance of the BSDF times the cosine: Lambert's lobe and a GGX one, with the masking term of Hammon 2017,
// "PBR Diffuse Lighting for GGX+Smith Microsurfaces".
fn approximate_reflection(receiver: Receiver, direction: vec3f) -> f32 {
    let cos_light = dot(receiver.normal, direction);
    if cos_light <= 0.0 {
        return LEAST_REFLECTION - receiver.transmitted * cos_light / PI;
    }
    let cos_view = max(dot(receiver.normal, receiver.view), 0.01);
    let between = receiver.view + direction;
    let cos_half = saturate((cos_view + cos_light) / max(length(between), 1e-6));
    let alpha = max(receiver.roughness * receiver.roughness, 0.004);
    let spread = alpha / mix(1.0, alpha * alpha, cos_half * cos_half);
    let masking = 0.5 / mix(2.0 * cos_light * cos_view, cos_light + cos_view, alpha);
    let grazing = pow(max(1.0 - 0.5 * length(between), 1e-6), 5.0);
    let fresnel = mix(receiver.specular, f32(receiver.specular > 0.0), grazing);
    return LEAST_REFLECTION + cos_light / PI * (receiver.diffuse + fresnel * masking * spread * spread);
}
