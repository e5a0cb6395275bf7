// The boundary of a metallic-roughness solid, which gives back the light that bounces between its microfacets.
//
// This is the lobe of Kulla and Conty 2017, "Revisiting Physically Based Shading at Imageworks", spread over both
// sides. Each direction takes a share by what one bounce loses there and by its squared index, which keeps the lobe
// reciprocal. The interface must be rough and isotropic.
#define_import_path ludus::rough_solid
#import ludus::boundary::{Interface, evaluate_dielectric, sample_dielectric}
#import ludus::lobe::{BsdfSample, BsdfValue, flip, null_sample, weigh}
#import ludus::storage::{header, word}
#import ludus::warp::{cosine_hemisphere_pdf, sample_cosine_hemisphere}

const LOST_SHARES_SIDE: u32 = 16u;
// The last column of each row of the table is that row's cosine-weighted mean.
const MEAN_COLUMN: f32 = f32(LOST_SHARES_SIDE - 1u);
// The table reaches indices of 4 and 1/4, whose contrast `(eta - 1) / (eta + 1)` has this size.
const GREATEST_CONTRAST: f32 = 0.6;

fn column_at(cosine: f32) -> f32 {
    return min(sqrt(abs(cosine)), 0.9999) * f32(LOST_SHARES_SIDE - 2u);
}

// One column's entries in two neighbouring rows of two neighbouring layers.
fn corners_at(first: u32) -> vec4f {
    return bitcast<vec4f>(vec4(word(first), word(first + LOST_SHARES_SIDE * LOST_SHARES_SIDE), word(first + LOST_SHARES_SIDE), word(first + LOST_SHARES_SIDE * LOST_SHARES_SIDE + LOST_SHARES_SIDE)));
}

// The share of light that one bounce loses. The table has layers by the signed square root of the contrast, rows by
// roughness, and columns by the square root of the cosine.
fn lost_share(eta: f32, alpha: f32, column: f32) -> f32 {
    let contrast = (eta - 1.0) / (eta + 1.0) / GREATEST_CONTRAST;
    let place = clamp(vec2(sqrt(alpha), 0.5 + 0.5 * sign(contrast) * sqrt(abs(contrast))), vec2(0.0), vec2(0.9999)) * f32(LOST_SHARES_SIDE - 1u);
    let first = header.lost_shares + (u32(place.y) * LOST_SHARES_SIDE + u32(place.x)) * LOST_SHARES_SIDE;
    let corners = mix(corners_at(first + u32(column)), corners_at(first + u32(ceil(column))), fract(column));
    // A narrow lobe's loss grows at least as the cube of its roughness, and linear interpolation would lie above that.
    let below = floor(place.x);
    let layers = mix(corners.xy, corners.zw, (place.x * place.x * place.x - below * below * below) / (3.0 * below * (below + 1.0) + 1.0));
    return mix(layers.x, layers.y, fract(place.y));
}

// The share that is lost from the view, and the cosine-weighted means of that share on the view's side and on the
// other. The last includes the squared index.
fn lost_terms(face: Interface, view: vec3f) -> vec3f {
    let alpha = face.alpha.x;
    let means = vec2(lost_share(face.eta, alpha, MEAN_COLUMN), face.eta * face.eta * lost_share(1.0 / face.eta, alpha, MEAN_COLUMN));
    return vec3(lost_share(face.eta, alpha, column_at(view.z)), max(means, vec2(1e-9)));
}

// `terms` is from `lost_terms`.
fn evaluate_with(face: Interface, terms: vec3f, view: vec3f, light: vec3f) -> BsdfValue {
    let spread = terms.x * cosine_hemisphere_pdf(abs(light.z)) / (terms.y + terms.z);
    let single = evaluate_dielectric(face, view, light);
    let of_light = lost_share(select(1.0 / face.eta, face.eta, light.z > 0.0), face.alpha.x, column_at(light.z));
    return BsdfValue(single.value + spread * of_light, (1.0 - terms.x) * single.pdf_solid_angle + spread * select(terms.z, terms.y, light.z > 0.0));
}

fn evaluate_rough_solid(face: Interface, view: vec3f, light: vec3f) -> BsdfValue {
    return evaluate_with(face, lost_terms(face, view), view, light);
}

fn sample_rough_solid(face: Interface, view: vec3f, u: vec2f, u_lobe: f32) -> BsdfSample {
    let terms = lost_terms(face, view);
    let above = sample_cosine_hemisphere(u);
    var light = select(flip(above), above, u_lobe * (terms.y + terms.z) < terms.x * terms.y);
    if u_lobe >= terms.x {
        let single = sample_dielectric(face, view, u, (u_lobe - terms.x) / (1.0 - terms.x));
        if single.weight.x <= 0.0 {
            return null_sample();
        }
        light = single.light;
    }
    var drawn = weigh(light, evaluate_with(face, terms, view, light));
    drawn.eta = select(1.0, face.eta, light.z < 0.0);
    return drawn;
}
