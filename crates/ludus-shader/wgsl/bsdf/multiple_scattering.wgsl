// The light that bounces more than once between microfacets, or between a gloss and the paint under it. Here "gloss" is
// the specular GGX layer, and "paint" the diffuse base. With this light, a white metallic-roughness surface absorbs
// nothing.
//
// Kulla and Conty 2017, "Revisiting Physically Based Shading at Imageworks". Their tables of GGX's albedo are
// polynomials here, so that no renderer needs a texture for them. The polynomials are least-squares fits to numerical
// integrals, reweighted to lower the greatest error.
#define_import_path ludus::multiple_scattering

// The narrowest lobe that the fits cover.
const LEAST_ALPHA: f32 = 0.002;

fn cubic(x: f32) -> vec4f {
    return vec4(1.0, x, x * x, x * x * x);
}

// Two terms of a GGX lobe's directional albedo: the share that one bounce loses, and the share that Schlick's fifth
// power weighs.
fn albedo_terms(cosine: f32, alpha: f32) -> vec2f {
    return masked_albedo_terms(cosine, cosine, alpha);
}

// `albedo_terms`, where the microfacets mask each other as they would at the cosine `cos_masking`.
fn masked_albedo_terms(cosine: f32, cos_masking: f32, any_alpha: f32) -> vec2f {
    let of_lost = mat4x4f(
        -0.2553, 6.1571, 46.9769, -51.1549,
        10.1049, -44.2615, -87.1469, 153.1193,
        -21.6245, 80.848, 28.968, -154.9859,
        12.4659, -44.1551, 17.7266, 51.5853,
    );
    let of_grazing = mat4x4f(
        0.1921, -1.2477, -16.0447, 20.2115,
        -2.5409, -0.2772, 34.934, -45.8702,
        5.2074, -7.9428, -8.7685, 25.6897,
        -2.7073, 5.9304, -6.0936, -1.5864,
    );
    let alpha = max(any_alpha, LEAST_ALPHA);
    let masking = alpha / (alpha + cos_masking);
    let roughness = sqrt(alpha);
    let rest = max(1.0 - cosine, 0.0);
    // The roughness goes in first, so that all directions at a point share that product.
    let lost = masking * masking * (1.0 - masking) * dot(cubic(alpha) * of_lost, cubic(masking))
        + alpha * alpha * cos_masking * (-0.6063 + 0.7063 * cos_masking + alpha * (0.2166 - 0.3242 * cos_masking));
    let grazing = rest * rest * rest * rest * rest * (1.0 + masking * dot(cubic(roughness) * of_grazing, cubic(masking)))
        + rest * alpha * (0.2605 - 0.3538 * masking + roughness * (-0.2432 + 0.3056 * masking));
    return max(vec2(lost, grazing), vec2(0.0));
}

// The cosine-weighted means of `albedo_terms`. The first is above zero.
fn mean_albedo_terms(any_alpha: f32) -> vec2f {
    let alpha = max(any_alpha, LEAST_ALPHA);
    let low = cubic(sqrt(alpha));
    let squared = alpha * alpha;
    return vec2(
        squared / dot(low, vec4(0.4443, -0.0028, -8.0579, 50.2696) + squared * vec4(-124.5255, 161.5177, -106.0064, 28.051)),
        dot(low, vec4(0.0467, 0.0307, -0.112, -1.2257) + squared * vec4(4.4075, -6.0009, 3.7611, -0.9049)),
    );
}

// A GGX lobe with Schlick's Fresnel term, described by how much it reflects in all.
struct GlossLayer {
    normal_reflectance: vec3f,
    grazing_reflectance: f32,
    // Of the light that the first bounce loses, the share that later bounces send out.
    recovered: vec3f,
    mean_terms: vec2f,
}

fn gloss_layer(normal_reflectance: vec3f, grazing_reflectance: f32, alpha: f32) -> GlossLayer {
    let mean_terms = mean_albedo_terms(alpha);
    // Schlick's fifth power has a cosine-weighted mean of 1/21.
    let fresnel = normal_reflectance + (grazing_reflectance - normal_reflectance) / 21.0;
    let recovered = fresnel * fresnel * (1.0 - mean_terms.x) / (1.0 - fresnel * mean_terms.x);
    return GlossLayer(normal_reflectance, grazing_reflectance, recovered, mean_terms);
}

// The share of light that the layer reflects at the first bounce.
fn single_albedo(layer: GlossLayer, terms: vec2f) -> vec3f {
    return layer.normal_reflectance * max(1.0 - terms.x - terms.y, 0.0) + layer.grazing_reflectance * terms.y;
}

// The share of light that the layer lets through.
fn passed_share(layer: GlossLayer, terms: vec2f) -> vec3f {
    return max(1.0 - single_albedo(layer, terms) - layer.recovered * terms.x, vec3(0.0));
}

// Pi times the BRDF of the later bounces. `of_view` and `of_light` are from `albedo_terms`.
fn recovered_lobe(layer: GlossLayer, of_view: vec2f, of_light: vec2f) -> vec3f {
    return layer.recovered * (of_view.x * of_light.x / layer.mean_terms.x);
}

// Pi times the BRDF of white paint under the layer. It sends out all that the layer lets in.
fn paint_lobe(layer: GlossLayer, of_view: vec2f, of_light: vec2f) -> vec3f {
    return passed_share(layer, of_view) * passed_share(layer, of_light) / max(passed_share(layer, layer.mean_terms), vec3(1e-4));
}

// The albedo of the paint under a gloss whose reflectance is a blend of a dielectric's and a metal's. With it, a smooth
// surface reflects just what glTF's blend of the two does.
fn paint_albedo(color: vec3f, metallic: f32, dielectric_reflectance: f32) -> vec3f {
    let passed = (1.0 - metallic) * (1.0 - dielectric_reflectance);
    return color * passed / max(passed + metallic * (1.0 - color), vec3(1e-6));
}
