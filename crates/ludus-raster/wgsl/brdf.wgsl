// The one BRDF of every lit path: the tracers' metallic-roughness model, of which a matte surface and a metal are
// limits.
#define_import_path raster::brdf
#import ludus::fresnel::fresnel_schlick
#import ludus::frame::frame_from_normal
#import ludus::microfacet::{ggx_distribution, ggx_visibility}
#import ludus::warp::PI

// Both normals point to the eye's side.
struct Surface {
    position: vec3f,
    normal: vec3f,
    geometric_normal: vec3f,
    albedo: vec3f,
    // Of the glossy lobe: head on, and at a grazing angle. A matte surface has neither.
    reflectance: vec3f,
    grazing: f32,
    // The square root of the GGX width.
    roughness: f32,
    // Whether the diffuse lobe gets only what the glossy one lets in and out.
    is_layered: bool,
    // Whether a bake has given the diffuse lobe its light from emitters and the environment.
    is_baked: bool,
    // If so, the share of the environment that the glossy lobe sees.
    openness: f32,
}

// The shading frame, whose tangent leans towards the eye, and the view within it.
struct Viewed {
    frame: mat3x3f,
    view: vec3f,
}

// As in the tracers, a view that falls below the shading horizon is mirrored above it.
fn viewed_from(surface: Surface, towards_eye: vec3f) -> Viewed {
    let cosine = dot(towards_eye, surface.normal);
    let across = towards_eye - cosine * surface.normal;
    let sine = length(across);
    let tangent = select(frame_from_normal(surface.normal)[0], across / sine, sine > 1e-4);
    return Viewed(mat3x3(tangent, cross(surface.normal, tangent), surface.normal), vec3(sine, 0.0, max(abs(cosine), 1e-6)));
}

// The share of light that crosses the glossy layer at an angle.
fn passed(surface: Surface, cosine: f32) -> vec3f {
    return select(vec3(1.0), 1.0 - fresnel_schlick(cosine, surface.reflectance), surface.is_layered);
}

// The albedo under light from all sides. Schlick's fifth power has a cosine-weighted mean of 1/21.
fn ambient_albedo(surface: Surface, cos_view: f32) -> vec3f {
    let entering = select(vec3(1.0), (1.0 - surface.reflectance) * (20.0 / 21.0), surface.is_layered);
    return surface.albedo * passed(surface, cos_view) * entering;
}

// The BRDF times the cosine, in the shading frame.
fn evaluate_brdf(surface: Surface, view: vec3f, light: vec3f) -> vec3f {
    var value = surface.albedo * passed(surface, view.z) * passed(surface, light.z) / PI;
    if surface.grazing > 0.0 {
        let halfway = normalize(view + light);
        let alpha = vec2(surface.roughness * surface.roughness);
        let fresnel = mix(surface.reflectance, vec3(surface.grazing), fresnel_schlick(dot(view, halfway), vec3(0.0)));
        value += fresnel * (ggx_distribution(halfway, alpha) * ggx_visibility(view, light, alpha));
    }
    return value * light.z;
}
