// glTF's metallic-roughness surface with its specular tint, anisotropy, sheen and clear coat.
//
// A sheen or a clear coat dims the specular lobe under it by what it reflects itself, towards the view or the light,
// whichever is more. glTF's own formulas take the view alone, and are not reciprocal. A white diffuse base under either
// sends out all that gets in.
//
// Its material is a metallic-roughness one that has `layers`, so it has no record of its own.
#define_import_path ludus::principled
#import ludus::frame::{frame_from_normal, max_element}
#import ludus::glossy::{ggx_reflection, glossy_chance}
#import ludus::lobe::{BsdfSample, BsdfValue, Lobes, several_lobes, weigh}
#import ludus::metallic_roughness::MIN_ROUGHNESS
#import ludus::microfacet::sample_ggx_visible_normal
#import ludus::multiple_scattering::{GlossLayer, albedo_terms, gloss_layer, masked_albedo_terms, paint_albedo, paint_lobe}
#import ludus::multiple_scattering::{passed_share, recovered_lobe}
#import ludus::records::{LayersRecord, NONE}
#import ludus::storage::{header, word}
#import ludus::texture::look_up
#import ludus::vertices::MeshPoint
#import ludus::warp::{PI, cosine_hemisphere_pdf, sample_cosine_hemisphere}

const SURFACE_PRINCIPLED: u32 = 13u;

// A smoother sheen is a rim too thin to sample.
const MIN_SHEEN_ROUGHNESS: f32 = 0.07;
// The reflectance at normal incidence of a clear coat whose index is 1.5.
const COAT_REFLECTANCE: f32 = 0.04;
// The cosine-weighted variance of Schlick's fifth power, over the square of its mean.
const GRAZING_COVARIANCE: f32 = 441.0 / 66.0 - 1.0;
const SHEEN_SIDE: u32 = 32u;

struct Principled {
    albedo: vec3f,
    normal_reflectance: vec3f,
    // `normal_reflectance` with the specular tint made grey, so that the diffuse lobe does not take on the opposite
    // colour.
    untinted_reflectance: vec3f,
    grazing_reflectance: f32,
    alpha: vec2f,
    sheen_color: vec3f,
    sheen_roughness: f32,
    clearcoat: f32,
    clearcoat_alpha: f32,
    // This is in the shading frame.
    clearcoat_normal: vec3f,
}

fn lobes_of(it: Principled) -> Lobes {
    let layers = mat4x4(vec4(it.clearcoat_normal, it.clearcoat), vec4(it.sheen_color, it.sheen_roughness), vec4(it.clearcoat_alpha, 0.0, 0.0, 0.0), vec4(0.0));
    return Lobes(SURFACE_PRINCIPLED, several_lobes(), it.albedo, it.normal_reflectance, it.alpha, vec4(it.untinted_reflectance, it.grazing_reflectance), layers);
}

fn principled_of(lobes: Lobes) -> Principled {
    let layers = lobes.extra;
    return Principled(lobes.color, lobes.fresnel, lobes.more.xyz, lobes.more.w, lobes.alpha, layers[1].xyz, layers[1].w, layers[0].w, layers[2].x, layers[0].xyz);
}

// Adds the layers to the opaque lobes of a metallic-roughness surface. The clear coat's normal is in the shading frame.
fn with_layers(base: Lobes, layers: LayersRecord, at: MeshPoint, clearcoat_normal: vec3f) -> Lobes {
    var maps = array(
        layers.specular_color.map,
        layers.specular.map,
        layers.sheen_color.map,
        layers.sheen_roughness.map,
        layers.clearcoat.map,
        layers.clearcoat_roughness.map,
        layers.anisotropy.map,
    );
    // Each holds a result of `look_up`. They are read in a loop, so that the lookup is compiled once.
    var texels: array<vec4f, 7>;
    for (var place = 0u; place < 7u; place++) {
        texels[place] = vec4(1.0);
        if maps[place] != NONE {
            texels[place] = look_up(maps[place], at);
        }
    }
    let color = base.more.rgb;
    let metallic = base.more.w;
    let specular = min(layers.specular.factor * texels[1].a, 1.0);
    let tinted = min(base.extra[3].x * layers.specular_color.factor * texels[0].rgb, vec3(1.0)) * specular;
    let anisotropy = min(layers.anisotropy.factor * texels[6].a, 1.0);
    let coat_roughness = clamp(layers.clearcoat_roughness.factor * texels[5].a, MIN_ROUGHNESS, 1.0);
    return lobes_of(Principled(
        paint_albedo(color, metallic, max_element(tinted)),
        mix(tinted, color, metallic),
        mix(vec3(max_element(tinted)), color, metallic),
        mix(specular, 1.0, metallic),
        vec2(mix(base.alpha.x, 1.0, anisotropy * anisotropy), base.alpha.x),
        min(layers.sheen_color.factor * texels[2].rgb, vec3(1.0)),
        min(layers.sheen_roughness.factor * texels[3].a, 1.0),
        min(layers.clearcoat.factor * texels[4].a, 1.0),
        coat_roughness * coat_roughness,
        clearcoat_normal,
    ));
}

// The back's frame has the front's tangent and the opposite of its other axes, and its coat has the opposite normal.
fn from_behind(lobes: Lobes) -> Lobes {
    var behind = lobes;
    behind.extra[0].x = -lobes.extra[0].x;
    return behind;
}

fn albedo(lobes: Lobes) -> vec3f {
    return ludus::metallic_roughness::albedo(lobes);
}

// Estevez and Kulla 2017, "Production Friendly Microfacet Sheen BRDF", eq. 2, with the visibility of Neubelt and
// Pettineo 2013, "Crafting a Next-Gen Material Pipeline for The Order: 1886". The result includes the light's cosine.
fn sheen_lobe(view: vec3f, light: vec3f, roughness: f32) -> f32 {
    let floored = max(roughness, MIN_SHEEN_ROUGHNESS);
    let power = 1.0 / (floored * floored);
    let halfway = normalize(view + light);
    let distribution = (2.0 + power) * pow(max(1.0 - halfway.z * halfway.z, 1e-12), 0.5 * power) / (2.0 * PI);
    return distribution * light.z / (4.0 * (light.z + view.z - light.z * view.z));
}

// What a white sheen reflects, which may exceed one. The table has rows by roughness, and columns by the square root of
// the cosine.
fn sheen_albedo(principled: Principled, cosine: f32) -> f32 {
    if all(principled.sheen_color == vec3(0.0)) {
        return 0.0;
    }
    let place = min(vec2(sqrt(cosine), principled.sheen_roughness), vec2(0.9999)) * f32(SHEEN_SIDE - 1u);
    let first = header.sheen_albedos + u32(place.y) * SHEEN_SIDE + u32(place.x);
    let corners = bitcast<vec4f>(vec4(word(first), word(first + SHEEN_SIDE), word(first + 1u), word(first + SHEEN_SIDE + 1u)));
    let rows = mix(corners.xy, corners.zw, fract(place.x));
    return mix(rows.x, rows.y, fract(place.y));
}

// The table's last row holds the cosine-weighted mean of each other row, with no value counted above one.
fn mean_sheen_albedo(principled: Principled) -> f32 {
    let place = min(principled.sheen_roughness, 0.9999) * f32(SHEEN_SIDE - 1u);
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

// The width of the isotropic lobe that loses about as much light as an anisotropic one.
fn round_alpha(alpha: vec2f) -> f32 {
    return sqrt(0.5 * dot(alpha, alpha)) - 0.03 * abs(alpha.x - alpha.y);
}

// `albedo_terms` for an anisotropic lobe. Along its wider axis, microfacets mask each other as those of an isotropic
// lobe do at a more grazing angle.
fn terms_towards(alpha: vec2f, direction: vec3f) -> vec2f {
    let rounded = round_alpha(alpha);
    return masked_albedo_terms(direction.z, direction.z / length(vec3(direction.xy * alpha / rounded, direction.z)), rounded);
}

fn layer_of(principled: Principled, normal_reflectance: vec3f) -> GlossLayer {
    return gloss_layer(normal_reflectance, principled.grazing_reflectance, round_alpha(principled.alpha));
}

fn passed_by_coat(principled: Principled, coat: GlossLayer, terms: vec2f) -> f32 {
    return 1.0 - principled.clearcoat * (1.0 - passed_share(coat, terms).x);
}

// The chances of sampling the clear coat and the specular lobe. The rest goes to cosine sampling, which serves the
// sheen too.
fn lobe_chances(principled: Principled, view: vec3f) -> vec2f {
    let cos_coat = dot(view, principled.clearcoat_normal);
    let coat = select(0.0, principled.clearcoat * clamp(coat_reflectance(cos_coat), 0.25, 0.9), cos_coat > 0.0);
    let sheen = max_element(principled.sheen_color) * max(sheen_albedo(principled, view.z), 0.1);
    let layer = layer_of(principled, principled.normal_reflectance);
    return vec2(coat, (1.0 - coat) * glossy_chance(principled.albedo, layer, terms_towards(principled.alpha, view), sheen));
}

fn evaluate(lobes: Lobes, view: vec3f, light: vec3f) -> BsdfValue {
    let principled = principled_of(lobes);
    if light.z <= 0.0 {
        return BsdfValue();
    }
    let halfway = normalize(view + light);
    let cosine_pdf = cosine_hemisphere_pdf(light.z);
    let chances = lobe_chances(principled, view);
    let grazing = principled.grazing_reflectance;
    let glossy = ggx_reflection(view, light, halfway, principled.alpha, schlick_between(dot(view, halfway), principled.normal_reflectance, grazing));
    let of_view = terms_towards(principled.alpha, view);
    let of_light = terms_towards(principled.alpha, light);
    let layer = layer_of(principled, principled.normal_reflectance);
    let paint = principled.albedo * paint_lobe(layer_of(principled, principled.untinted_reflectance), of_view, of_light);
    var sharp = glossy.value;
    var broad = (recovered_lobe(layer, of_view, of_light) + paint) * cosine_pdf;
    var pdf_solid_angle = chances.y * glossy.pdf_solid_angle + (1.0 - chances.x - chances.y) * cosine_pdf;

    if any(principled.sheen_color != vec3(0.0)) {
        let albedos = vec3(sheen_albedo(principled, view.z), sheen_albedo(principled, light.z), mean_sheen_albedo(principled));
        let passed = 1.0 - max_element(principled.sheen_color) * min(albedos, vec3(1.0));
        let sheen = sheen_lobe(view, light, principled.sheen_roughness) / max(max_element(albedos), 1.0);
        sharp *= min(passed.x, passed.y);
        broad = broad * (passed.x * passed.y / passed.z) + principled.sheen_color * sheen;
    }
    if principled.clearcoat > 0.0 {
        let own = transpose(frame_from_normal(principled.clearcoat_normal)) * mat3x3(view, light, halfway);
        let coat_layer = gloss_layer(vec3(COAT_REFLECTANCE), 1.0, principled.clearcoat_alpha);
        let to_view = passed_by_coat(principled, coat_layer, albedo_terms(abs(own[0].z), principled.clearcoat_alpha));
        let to_light = passed_by_coat(principled, coat_layer, albedo_terms(abs(own[1].z), principled.clearcoat_alpha));
        // The coat and the specular lobe both reflect most at grazing angles, so the mean of their product has a
        // covariance.
        let covariance = GRAZING_COVARIANCE * principled.clearcoat * coat_layer.mean_terms.y * layer.mean_terms.y;
        sharp *= min(to_view, to_light);
        broad *= to_view * to_light / (passed_by_coat(principled, coat_layer, coat_layer.mean_terms) + covariance);
        if own[0].z > 0.0 && own[2].z > 0.0 {
            let coat = ggx_reflection(own[0], own[1], own[2], vec2(principled.clearcoat_alpha), vec3(coat_reflectance(dot(view, halfway))));
            sharp += principled.clearcoat * max(coat.value, vec3(0.0));
            pdf_solid_angle += chances.x * coat.pdf_solid_angle;
        }
    }
    return BsdfValue(sharp + broad, pdf_solid_angle);
}

fn sample(lobes: Lobes, view: vec3f, u: vec2f, u_lobe: f32) -> BsdfSample {
    let principled = principled_of(lobes);
    let chances = lobe_chances(principled, view);
    var light = sample_cosine_hemisphere(u);
    if u_lobe < chances.x {
        let frame = frame_from_normal(principled.clearcoat_normal);
        light = reflect(-view, frame * sample_ggx_visible_normal(view * frame, vec2(principled.clearcoat_alpha), u));
    } else if u_lobe < chances.x + chances.y {
        light = reflect(-view, sample_ggx_visible_normal(view, principled.alpha, u));
    }
    return weigh(light, evaluate(lobes, view, light));
}
