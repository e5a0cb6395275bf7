// The share of unpolarised light that a smooth boundary reflects.
//
// `eta` is the index of refraction on the far side over that on the near side.
#define_import_path ludus::fresnel

// The cosine of the refracted angle, or zero under total internal reflection.
fn cos_refracted(cos_incident: f32, eta: f32) -> f32 {
    return sqrt(max(1.0 - (1.0 - cos_incident * cos_incident) / (eta * eta), 0.0));
}

// Pharr, Jakob and Humphreys 2023, "Physically Based Rendering", fourth edition, section 9.3.5.
fn fresnel_dielectric(cos_incident: f32, eta: f32) -> f32 {
    let cos_far = cos_refracted(cos_incident, eta);
    let parallel = (eta * cos_incident - cos_far) / (eta * cos_incident + cos_far);
    let perpendicular = (cos_incident - eta * cos_far) / (cos_incident + eta * cos_far);
    return select(0.5 * (parallel * parallel + perpendicular * perpendicular), 1.0, cos_far == 0.0);
}

// The exact reflectance for the complex index `eta + i k`, in real arithmetic.
//
// Lagarde 2013, "Memo on Fresnel Equations".
fn fresnel_conductor(cos_incident: f32, eta: vec3f, k: vec3f) -> vec3f {
    let cosine = clamp(cos_incident, 1e-6, 1.0);
    let cos_squared = cosine * cosine;
    let sin_squared = 1.0 - cos_squared;
    let real = eta * eta - k * k - sin_squared;
    let modulus = sqrt(real * real + 4.0 * eta * eta * k * k);
    let crossed = 2.0 * cosine * sqrt(max(0.5 * (modulus + real), vec3(0.0)));
    let perpendicular = (modulus + cos_squared - crossed) / (modulus + cos_squared + crossed);
    let base = cos_squared * modulus + sin_squared * sin_squared + 1e-20;
    let parallel = perpendicular * (base - crossed * sin_squared) / (base + crossed * sin_squared);
    return max(0.5 * (parallel + perpendicular), vec3(0.0));
}

// Schlick 1994, "An Inexpensive BRDF Model for Physically-based Rendering", eq. 15.
fn fresnel_schlick(cos_incident: f32, normal_reflectance: vec3f) -> vec3f {
    let grazing = max(1.0 - cos_incident, 0.0);
    return normal_reflectance + (1.0 - normal_reflectance) * (grazing * grazing * grazing * grazing * grazing);
}
