// From radiance to sRGB.
fn ludus_tone_mapped(radiance: vec3f, gain: f32) -> vec3f {
    let exposed = max(radiance, vec3(0.0)) * (LUDUS_EXPOSURE * gain);
    let curved = select(ludus::color::tone_map_pbr_neutral(exposed), ludus::color::tone_map_reinhard(exposed), LUDUS_IS_REINHARD);
    return ludus::color::srgb_from_linear(saturate(curved));
}
