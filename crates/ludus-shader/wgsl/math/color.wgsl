// Colour, and its way to a screen.
//
// Every RGB triple is linear, with Rec. 709 primaries and a D65 white, unless its name says sRGB.
#define_import_path ludus::color

fn luminance(rgb: vec3f) -> f32 {
    return dot(rgb, vec3(0.2126, 0.7152, 0.0722));
}

fn linear_from_srgb(encoded: vec3f) -> vec3f {
    return select(pow((encoded + 0.055) / 1.055, vec3(2.4)), encoded / 12.92, encoded <= vec3(0.04045));
}

fn srgb_from_linear(rgb: vec3f) -> vec3f {
    return select(1.055 * pow(rgb, vec3(1.0 / 2.4)) - 0.055, rgb * 12.92, rgb <= vec3(0.0031308));
}

// Reinhard et al. 2002, "Photographic Tone Reproduction for Digital Images", eq. 3, in each channel.
fn tone_map_reinhard(radiance: vec3f) -> vec3f {
    return radiance / (1.0 + radiance);
}

// Compresses radiance into [0, 1], and leaves the hue and the mid tones as they were authored.
//
// Khronos 2024, "PBR Neutral Tone Mapper Specification".
fn tone_map_pbr_neutral(radiance: vec3f) -> vec3f {
    let darkest = min(radiance.x, min(radiance.y, radiance.z));
    let color = radiance - select(0.04, darkest - 6.25 * darkest * darkest, darkest <= 0.08);
    let peak = max(color.x, max(color.y, color.z));
    if peak <= 0.76 {
        return color;
    }
    let new_peak = 1.0 - 0.0576 / (peak - 0.52);
    return mix(vec3(new_peak), color * (new_peak / peak), 1.0 / (0.15 * (peak - new_peak) + 1.0));
}
