// glTF's metallic-roughness surface with its specular tint, anisotropy, sheen and clear coat. Twin of `finish.rs`.
#define_import_path ludus::finish
#import ludus::frame::{frame_from_normal, max_element}
#import ludus::lobe::{BsdfSample, BsdfValue, weigh}
#import ludus::microfacet::sample_ggx_visible_normal
#import ludus::multiple_scattering::{GlossLayer, albedo_terms, gloss_layer, masked_albedo_terms, paint_lobe, passed_share, recovered_lobe}
#import ludus::opaque::{ggx_reflection, glossy_chance}
#import ludus::storage::{header, word}
#import ludus::warp::{PI, cosine_hemisphere_pdf, sample_cosine_hemisphere}

const MIN_SHEEN_ROUGHNESS: f32 = 0.07;
const COAT_REFLECTANCE: f32 = 0.04;
const GRAZING_COVARIANCE: f32 = 441.0 / 66.0 - 1.0;
const SHEEN_SIDE: u32 = 32u;

struct Finished {
    albedo: vec3f,
    normal_reflectance: vec3f,
    untinted_reflectance: vec3f,
    grazing_reflectance: f32,
    alpha: vec2f,
    sheen_color: vec3f,
    sheen_roughness: f32,
    clearcoat: f32,
    clearcoat_alpha: f32,
    clearcoat_normal: vec3f,
}

// Estevez and Kulla 2017, "Production Friendly Microfacet Sheen BRDF", eq. 2, with the visibility of Neubelt and
// Pettineo 2013, "Crafting a Next-Gen Material Pipeline for The Order: 1886".
fn sheen_lobe(view: vec3f, light: vec3f, roughness: f32) -> f32 {
    let floored = max(roughness, MIN_SHEEN_ROUGHNESS);
    let power = 1.0 / (floored * floored);
    let halfway = normalize(view + light);
    let distribution = (2.0 + power) * pow(max(1.0 - halfway.z * halfway.z, 1e-12), 0.5 * power) / (2.0 * PI);
    return distribution * light.z / (4.0 * (light.z + view.z - light.z * view.z));
}

fn sheen_albedo(finished: Finished, cosine: f32) -> f32 {
    if all(finished.sheen_color == vec3(0.0)) {
        return 0.0;
    }
    let place = min(vec2(sqrt(cosine), finished.sheen_roughness), vec2(0.9999)) * f32(SHEEN_SIDE - 1u);
    let first = header.sheen_albedos + u32(place.y) * SHEEN_SIDE + u32(place.x);
    let corners = bitcast<vec4f>(vec4(word(first), word(first + SHEEN_SIDE), word(first + 1u), word(first + SHEEN_SIDE + 1u)));
    let rows = mix(corners.xy, corners.zw, fract(place.x));
    return mix(rows.x, rows.y, fract(place.y));
}

fn mean_sheen_albedo(finished: Finished) -> f32 {
    let place = min(finished.sheen_roughness, 0.9999) * f32(SHEEN_SIDE - 1u);
    let first = header.sheen_albedos + SHEEN_SIDE * SHEEN_SIDE + u32(place);
    return mix(bitcast<f32>(word(first)), bitcast<f32>(word(first + 1u)), fract(place));
}

fn schlick_between(cosine: f32, head_on: vec3f, grazing: f32) -> vec3f {
    let rest = saturate(1.0 - cosine);
    return mix(head_on, vec3(grazing), rest * rest * rest * rest * rest);
}

fn coat_reflectance(cosine: f32) -> f32 {
    return schlick_between(cosine, vec3(COAT_REFLECTANCE), 1.0).x;
}

fn round_alpha(alpha: vec2f) -> f32 {
    return sqrt(0.5 * dot(alpha, alpha)) - 0.03 * abs(alpha.x - alpha.y);
}

fn terms_towards(alpha: vec2f, direction: vec3f) -> vec2f {
    let rounded = round_alpha(alpha);
    return masked_albedo_terms(direction.z, direction.z / length(vec3(direction.xy * alpha / rounded, direction.z)), rounded);
}

fn layer_of(finished: Finished, normal_reflectance: vec3f) -> GlossLayer {
    return gloss_layer(normal_reflectance, finished.grazing_reflectance, round_alpha(finished.alpha));
}

fn passed_by_coat(finished: Finished, coat: GlossLayer, terms: vec2f) -> f32 {
    return 1.0 - finished.clearcoat * (1.0 - passed_share(coat, terms).x);
}

fn lobe_chances(finished: Finished, view: vec3f) -> vec2f {
    let cos_coat = dot(view, finished.clearcoat_normal);
    let coat = select(0.0, finished.clearcoat * clamp(coat_reflectance(cos_coat), 0.25, 0.9), cos_coat > 0.0);
    let sheen = max_element(finished.sheen_color) * max(sheen_albedo(finished, view.z), 0.1);
    let layer = layer_of(finished, finished.normal_reflectance);
    return vec2(coat, (1.0 - coat) * glossy_chance(finished.albedo, layer, terms_towards(finished.alpha, view), sheen));
}

fn evaluate_finished(finished: Finished, view: vec3f, light: vec3f) -> BsdfValue {
    if light.z <= 0.0 {
        return BsdfValue();
    }
    let halfway = normalize(view + light);
    let cosine_pdf = cosine_hemisphere_pdf(light.z);
    let chances = lobe_chances(finished, view);
    let grazing = finished.grazing_reflectance;
    let glossy = ggx_reflection(view, light, halfway, finished.alpha, schlick_between(dot(view, halfway), finished.normal_reflectance, grazing));
    let of_view = terms_towards(finished.alpha, view);
    let of_light = terms_towards(finished.alpha, light);
    let layer = layer_of(finished, finished.normal_reflectance);
    let paint = finished.albedo * paint_lobe(layer_of(finished, finished.untinted_reflectance), of_view, of_light);
    var sharp = glossy.value;
    var broad = (recovered_lobe(layer, of_view, of_light) + paint) * cosine_pdf;
    var pdf_solid_angle = chances.y * glossy.pdf_solid_angle + (1.0 - chances.x - chances.y) * cosine_pdf;

    if any(finished.sheen_color != vec3(0.0)) {
        let albedos = vec3(sheen_albedo(finished, view.z), sheen_albedo(finished, light.z), mean_sheen_albedo(finished));
        let passed = 1.0 - max_element(finished.sheen_color) * min(albedos, vec3(1.0));
        let sheen = sheen_lobe(view, light, finished.sheen_roughness) / max(max_element(albedos), 1.0);
        sharp *= min(passed.x, passed.y);
        broad = broad * (passed.x * passed.y / passed.z) + finished.sheen_color * sheen;
    }
    if finished.clearcoat > 0.0 {
        let own = transpose(frame_from_normal(finished.clearcoat_normal)) * mat3x3(view, light, halfway);
        let coat_layer = gloss_layer(vec3(COAT_REFLECTANCE), 1.0, finished.clearcoat_alpha);
        let to_view = passed_by_coat(finished, coat_layer, albedo_terms(abs(own[0].z), finished.clearcoat_alpha));
        let to_light = passed_by_coat(finished, coat_layer, albedo_terms(abs(own[1].z), finished.clearcoat_alpha));
        let covariance = GRAZING_COVARIANCE * finished.clearcoat * coat_layer.mean_terms.y * layer.mean_terms.y;
        sharp *= min(to_view, to_light);
        broad *= to_view * to_light / (passed_by_coat(finished, coat_layer, coat_layer.mean_terms) + covariance);
        if own[0].z > 0.0 && own[2].z > 0.0 {
            let coat = ggx_reflection(own[0], own[1], own[2], vec2(finished.clearcoat_alpha), vec3(coat_reflectance(dot(view, halfway))));
            sharp += finished.clearcoat * max(coat.value, vec3(0.0));
            pdf_solid_angle += chances.x * coat.pdf_solid_angle;
        }
    }
    return BsdfValue(sharp + broad, pdf_solid_angle);
}

fn sample_finished(finished: Finished, view: vec3f, u: vec2f, u_lobe: f32) -> BsdfSample {
    let chances = lobe_chances(finished, view);
    var light = sample_cosine_hemisphere(u);
    if u_lobe < chances.x {
        let frame = frame_from_normal(finished.clearcoat_normal);
        light = reflect(-view, frame * sample_ggx_visible_normal(view * frame, vec2(finished.clearcoat_alpha), u));
    } else if u_lobe < chances.x + chances.y {
        light = reflect(-view, sample_ggx_visible_normal(view, finished.alpha, u));
    }
    return weigh(light, evaluate_finished(finished, view, light));
}
