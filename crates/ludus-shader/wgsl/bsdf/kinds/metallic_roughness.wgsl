// The glTF model: a diffuse base under an isotropic GGX layer, with all the light that bounces between and within them.
// Where the surface transmits, each hit is either that or glass.
//
// `Lobes.color` is the base's albedo, and `fresnel` the layer's reflectance at normal incidence. For `with_layers` in
// `principled.wgsl`, `more` holds the base colour and the metallic weight, and `extra[3].x` the dielectric's reflectance.
// `extra[3].y` is one for a metal that is as smooth as the model allows. `bend.wgsl` may make that specular.
#define_import_path ludus::metallic_roughness
#import ludus::boundary::Interface
#import ludus::dielectric::dielectric_lobes
#import ludus::fresnel::{fresnel_dielectric, fresnel_schlick}
#import ludus::glossy::{ggx_reflection, glossy_chance}
#import ludus::inputs::{MaterialPoint, color_input, share_input}
#import ludus::lobe::{BsdfSample, BsdfValue, Lobes, Summary, flip, several_lobes, weigh}
#import ludus::microfacet::sample_ggx_visible_normal
#import ludus::multiple_scattering::{albedo_terms, gloss_layer, paint_albedo, paint_lobe, recovered_lobe}
#import ludus::records::{Paint, Scalar}
#import ludus::sheet::sheet_lobes
#import ludus::warp::{cosine_hemisphere_pdf, sample_cosine_hemisphere}

const SURFACE_METALLIC_ROUGHNESS: u32 = 7u;

// The least perceptual roughness of the opaque part, which has no smooth lobe. Its square is about twice `SMOOTH_ALPHA`.
const MIN_ROUGHNESS: f32 = 0.045;

struct MetallicRoughnessRecord {
    base_color: Paint,
    metallic: Scalar,
    roughness: Scalar,
    eta: f32,
    transmits: u32,
    transmission: Scalar,
    is_solid: u32,
}

fn read(record: MetallicRoughnessRecord, point: MaterialPoint) -> Lobes {
    let color = color_input(point, record.base_color);
    var metallic = share_input(point, record.metallic, point.varied.weight);
    let roughness = share_input(point, record.roughness, point.varied.roughness.x);
    if record.transmits != 0u {
        let glass = (1.0 - metallic) * share_input(point, record.transmission, point.varied.transmission);
        let face = Interface(record.eta, vec2(roughness * roughness));
        if point.u < glass && record.is_solid != 0u {
            // A path crosses a solid's boundary twice, so each crossing tints by the square root of the colour.
            return dielectric_lobes(face, sqrt(color), true);
        } else if point.u < glass {
            return sheet_lobes(face, color);
        }
        metallic = min(metallic / (1.0 - glass), 1.0);
    }
    let contrast = (record.eta - 1.0) / (record.eta + 1.0);
    let head_on = contrast * contrast;
    let floored = max(roughness, MIN_ROUGHNESS);
    let is_polished = min(metallic, record.metallic.factor) >= 1.0 && max(roughness, record.roughness.factor) <= MIN_ROUGHNESS;
    return Lobes(
        SURFACE_METALLIC_ROUGHNESS,
        several_lobes(),
        paint_albedo(color, metallic, head_on),
        mix(vec3(head_on), color, metallic),
        vec2(floored * floored),
        vec4(color, metallic),
        mat4x4(vec4(0.0), vec4(0.0), vec4(0.0), vec4(head_on, f32(is_polished), 0.0, 0.0)),
    );
}

fn summary(record: MetallicRoughnessRecord, point: MaterialPoint) -> Summary {
    let roughness = share_input(point, record.roughness, point.varied.roughness.x);
    let metallic = share_input(point, record.metallic, point.varied.weight);
    return Summary(color_input(point, record.base_color), metallic, true, vec2(roughness * roughness), vec3(record.eta), vec3(0.0));
}

fn pane_share(record: MetallicRoughnessRecord, point: MaterialPoint, cosine: f32) -> vec3f {
    if record.transmits == 0u {
        return vec3(0.0);
    }
    let lobes = read(record, point);
    return select(vec3(0.0), lobes.color * (1.0 - fresnel_dielectric(cosine, record.eta)), lobes.traits.is_pane);
}

fn albedo(lobes: Lobes) -> vec3f {
    return lobes.fresnel + lobes.color * (1.0 - lobes.fresnel);
}

fn evaluate(lobes: Lobes, view: vec3f, light: vec3f) -> BsdfValue {
    if light.z <= 0.0 {
        return BsdfValue();
    }
    let cosine_pdf = cosine_hemisphere_pdf(light.z);
    let halfway = normalize(view + light);
    let glossy = ggx_reflection(view, light, halfway, lobes.alpha, fresnel_schlick(dot(view, halfway), lobes.fresnel));
    let layer = gloss_layer(lobes.fresnel, 1.0, lobes.alpha.x);
    let of_view = albedo_terms(view.z, lobes.alpha.x);
    let of_light = albedo_terms(light.z, lobes.alpha.x);
    let broad = recovered_lobe(layer, of_view, of_light) + lobes.color * paint_lobe(layer, of_view, of_light);
    let chance = glossy_chance(lobes.color, layer, of_view, 0.0);
    return BsdfValue(glossy.value + broad * cosine_pdf, chance * glossy.pdf_solid_angle + (1.0 - chance) * cosine_pdf);
}

fn sample(lobes: Lobes, view: vec3f, u: vec2f, u_lobe: f32) -> BsdfSample {
    if lobes.traits.is_specular {
        return BsdfSample(flip(-view), fresnel_schlick(view.z, lobes.fresnel), 0.0, 1.0);
    }
    var light = sample_cosine_hemisphere(u);
    if u_lobe < glossy_chance(lobes.color, gloss_layer(lobes.fresnel, 1.0, lobes.alpha.x), albedo_terms(view.z, lobes.alpha.x), 0.0) {
        light = reflect(-view, sample_ggx_visible_normal(view, lobes.alpha, u));
    }
    return weigh(light, evaluate(lobes, view, light));
}
