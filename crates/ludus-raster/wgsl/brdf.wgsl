// The one BRDF of every lit path: the tracers' metallic-roughness model, of which a matte surface and a metal are
// limits.
#define_import_path raster::brdf
#import ludus::fresnel::fresnel_schlick
#import ludus::frame::frame_from_normal
#import ludus::microfacet::{ggx_distribution, ggx_visibility}
#import ludus::multiple_scattering::{albedo_terms, gloss_layer, paint_lobe, passed_share, recovered_lobe}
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
    // How many pixels' widths the curved surface that the normals stand for bulges out of the triangle.
    bulge: f32,
    // Whether the diffuse lobe lies under the glossy one, and no light is lost between them or between microfacets.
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

fn alpha_of(surface: Surface) -> f32 {
    return surface.roughness * surface.roughness;
}

// Pi times the lobes that spread light widely: the paint's, and that of the later bounces between microfacets.
fn broad_lobes(surface: Surface, cos_view: f32, cos_light: f32) -> vec3f {
    if !surface.is_layered {
        return surface.albedo;
    }
    let layer = gloss_layer(surface.reflectance, surface.grazing, alpha_of(surface));
    let of_view = albedo_terms(cos_view, alpha_of(surface));
    let of_light = albedo_terms(max(cos_light, 0.0), alpha_of(surface));
    return recovered_lobe(layer, of_view, of_light) + surface.albedo * paint_lobe(layer, of_view, of_light);
}

// Their albedo under light from all sides.
fn ambient_albedo(surface: Surface, cos_view: f32) -> vec3f {
    if !surface.is_layered {
        return surface.albedo;
    }
    let layer = gloss_layer(surface.reflectance, surface.grazing, alpha_of(surface));
    let of_view = albedo_terms(cos_view, alpha_of(surface));
    return layer.recovered * of_view.x + surface.albedo * passed_share(layer, of_view);
}

// The BRDF times the cosine, in the shading frame.
fn evaluate_brdf(surface: Surface, view: vec3f, light: vec3f) -> vec3f {
    var value = broad_lobes(surface, view.z, light.z) / PI;
    if surface.grazing > 0.0 {
        let halfway = normalize(view + light);
        let alpha = vec2(alpha_of(surface));
        let fresnel = mix(surface.reflectance, vec3(surface.grazing), fresnel_schlick(dot(view, halfway), vec3(0.0)));
        value += fresnel * (ggx_distribution(halfway, alpha) * ggx_visibility(view, light, alpha));
    }
    return value * light.z;
}
