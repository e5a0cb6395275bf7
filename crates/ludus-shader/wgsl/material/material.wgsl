// From a material and a surface point to a BSDF.
#define_import_path ludus::material
#import ludus::boundary::Interface
#import ludus::bsdf::{Bsdf, uncoated}
#import ludus::inputs::{MaterialPoint, alpha_input, material_point, share_input}
#import ludus::kinds::read_lobes
#import ludus::layered::{Coat, under_coat}
#import ludus::lobe::is_kind
#import ludus::metallic_roughness::SURFACE_METALLIC_ROUGHNESS
#import ludus::principled::with_layers
#import ludus::records::{NONE, SURFACE_MIX}
#import ludus::surface::SurfacePoint
#import ludus::tables::{load_coat_record, load_layers_record, load_material, load_mix_record}

// The material that shades a hit, with every mix decided by `u`. A mix holds only earlier materials, which bounds the loop.
fn choose_part(surface: SurfacePoint, u: f32) -> MaterialPoint {
    var material = surface.material;
    var rest = u;
    while is_kind(load_material(material).kind, SURFACE_MIX) {
        let point = material_point(material, surface.at, rest);
        let record = load_mix_record(point.material.surface);
        let weight = share_input(point, record.weight, point.varied.weight);
        let takes_second = rest < weight;
        material = select(record.parts.x, record.parts.y, takes_second);
        rest = min(select((rest - weight) / (1.0 - weight), rest / weight, takes_second), 0.99999988);
    }
    return material_point(material, surface.at, rest);
}

// The BSDF for a path that arrives at the front of the surface. The clear coat's normal is in the shading frame.
fn bsdf_at(point: MaterialPoint, clearcoat_normal: vec3f) -> Bsdf {
    var lobes = read_lobes(point);
    if point.material.layers != NONE && lobes.kind == SURFACE_METALLIC_ROUGHNESS {
        lobes = with_layers(lobes, load_layers_record(point.material.layers), point.at, clearcoat_normal);
    }
    if point.material.coat == NONE {
        return uncoated(lobes);
    }
    let record = load_coat_record(point.material.coat);
    let coat = Coat(Interface(record.eta, alpha_input(point, record.roughness, point.varied.coat_roughness)), record.thickness);
    return Bsdf(under_coat(lobes, coat), true, coat);
}
