// The GGX (Trowbridge-Reitz) distribution, in the shading frame.
//
// `alpha` holds the widths along the tangent and the bitangent. Equations are from Heitz 2014, "Understanding the
// Masking-Shadowing Function in Microfacet-Based BRDFs".
#define_import_path ludus::microfacet
#import ludus::warp::{PI, unit_circle}

// Below this width a surface is smooth, as in pbrt. Narrower lobes are lost in the rounding of a direction.
const SMOOTH_ALPHA: f32 = 1e-3;

// The density of microfacet normals, eq. 85, in a form that stays accurate for narrow lobes.
fn ggx_distribution(halfway: vec3f, alpha: vec2f) -> f32 {
    let stretched = halfway / vec3(alpha, 1.0);
    let squared = dot(stretched, stretched);
    return 1.0 / (PI * alpha.x * alpha.y * squared * squared);
}

// This equals `|cos| (1 + 2 lambda)`, with Smith's lambda of eq. 86.
fn stretched_length(direction: vec3f, alpha: vec2f) -> f32 {
    return length(direction * vec3(alpha, 1.0));
}

// Smith's height-correlated masking-shadowing term, eq. 99, divided by `4 |cos_view cos_light|`.
fn ggx_visibility(view: vec3f, light: vec3f, alpha: vec2f) -> f32 {
    return 0.5 / (abs(light.z) * stretched_length(view, alpha) + abs(view.z) * stretched_length(light, alpha));
}

// The share of what the view sees that the light sees too: eq. 99 over the view's own masking.
fn ggx_unshadowed(view: vec3f, light: vec3f, alpha: vec2f) -> f32 {
    return 2.0 * abs(light.z) * (view.z + stretched_length(view, alpha)) * ggx_visibility(view, light, alpha);
}

// The density over solid angle of the view reflected in a visible normal.
fn ggx_reflection_pdf(view: vec3f, halfway: vec3f, alpha: vec2f) -> f32 {
    return 0.5 * ggx_distribution(halfway, alpha) / (view.z + stretched_length(view, alpha));
}

// Draws a microfacet normal, in proportion to the area that it shows to the view.
//
// Dupuy and Benyoub 2023, "Sampling Visible GGX Normals with Spherical Caps".
fn sample_ggx_visible_normal(view: vec3f, alpha: vec2f, u: vec2f) -> vec3f {
    let stretched = normalize(view * vec3(alpha, 1.0));
    let height = (1.0 - u.x) * (1.0 + stretched.z);
    let z = height - stretched.z;
    let around = sqrt(max(1.0 - z * z, 0.0)) * unit_circle(u.y);
    return normalize(vec3((around + stretched.xy) * alpha, height));
}
