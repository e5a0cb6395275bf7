// The light that a surface gives off.
#define_import_path ludus::emission
#import ludus::records::{EmissionRecord, NONE}
#import ludus::surface::SurfacePoint
#import ludus::tables::{load_emission_record, load_material}
#import ludus::texture::paint_at
#import ludus::vertices::color_at

// The material must give off light.
fn emission_of(material: u32) -> EmissionRecord {
    return load_emission_record(load_material(material).emission);
}

// The radiance that leaves the surface along `direction`.
fn emission_at(surface: SurfacePoint, direction: vec3f) -> vec3f {
    if load_material(surface.material).emission == NONE {
        return vec3(0.0);
    }
    let emission = emission_of(surface.material);
    if emission.is_two_sided == 0u && !(dot(direction, surface.geometric_normal) > 0.0) {
        return vec3(0.0);
    }
    let radiance = paint_at(emission.radiance, surface.at);
    if emission.is_unlit != 0u {
        return radiance * color_at(surface.at).rgb;
    }
    return radiance;
}
