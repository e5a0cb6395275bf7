// The boundary of a clear solid, smooth or rough.
//
// `Lobes.color` is its tint, and `fresnel` its relative index. `more.x` is one for the glass of a metallic-roughness
// surface, since only that gives back the light that bounces between microfacets.
#define_import_path ludus::dielectric
#import ludus::boundary::{Interface, evaluate_dielectric, interface_of, is_smooth, sample_dielectric, tinted_sample, tinted_value}
#import ludus::features::HAS_ROUGH_SOLIDS
#import ludus::inputs::{MaterialPoint, alpha_input, widths_input}
#import ludus::lobe::{BsdfSample, BsdfValue, Lobes, Summary, Traits}
#import ludus::records::Roughness
#import ludus::rough_solid::{evaluate_rough_solid, sample_rough_solid}

const SURFACE_DIELECTRIC: u32 = 4u;

struct DielectricRecord {
    eta: f32,
    roughness: Roughness,
}

fn traits_of(face: Interface) -> Traits {
    return Traits(is_smooth(face), !is_smooth(face), true, false);
}

fn dielectric_lobes(face: Interface, tint: vec3f, conserves_energy: bool) -> Lobes {
    return Lobes(SURFACE_DIELECTRIC, traits_of(face), tint, vec3(face.eta), face.alpha, vec4(f32(conserves_energy), 0.0, 0.0, 0.0), mat4x4f());
}

fn read(record: DielectricRecord, point: MaterialPoint) -> Lobes {
    return dielectric_lobes(Interface(record.eta, alpha_input(point, record.roughness, point.varied.roughness)), vec3(1.0), false);
}

fn summary(record: DielectricRecord, point: MaterialPoint) -> Summary {
    return Summary(vec3(1.0), 0.0, true, widths_input(point, record.roughness, point.varied.roughness), vec3(record.eta), vec3(0.0));
}

fn from_behind(lobes: Lobes) -> Lobes {
    var behind = lobes;
    behind.fresnel.x = 1.0 / lobes.fresnel.x;
    behind.traits = traits_of(interface_of(behind));
    return behind;
}

fn is_rough_solid(lobes: Lobes) -> bool {
    return HAS_ROUGH_SOLIDS && lobes.more.x != 0.0 && !lobes.traits.is_specular;
}

fn evaluate(lobes: Lobes, view: vec3f, light: vec3f) -> BsdfValue {
    if is_rough_solid(lobes) {
        return tinted_value(evaluate_rough_solid(interface_of(lobes), view, light), lobes.color, light);
    }
    return tinted_value(evaluate_dielectric(interface_of(lobes), view, light), lobes.color, light);
}

fn sample(lobes: Lobes, view: vec3f, u: vec2f, u_lobe: f32) -> BsdfSample {
    if is_rough_solid(lobes) {
        return tinted_sample(sample_rough_solid(interface_of(lobes), view, u, u_lobe), lobes.color);
    }
    return tinted_sample(sample_dielectric(interface_of(lobes), view, u, select(u_lobe, u.x, lobes.traits.is_specular)), lobes.color);
}
