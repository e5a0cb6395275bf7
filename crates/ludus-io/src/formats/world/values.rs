//! The values of a `materials` entry: as a material of their own, or as changes to one of an asset's.

use super::describe::{number, triple};
use super::document::{self, Triple};
use glam::{DVec3, Vec3};
use ludus_scene::{Emission, Material, Metal, Paint, Roughness, Surface, TextureMap};

pub fn material(entry: &document::Material, map: Option<TextureMap>) -> Material {
    let color = Paint { factor: entry.color.map_or(Vec3::splat(if map.is_some() { 1.0 } else { 0.5 }), narrow), map };
    let [metallic, roughness, transmission] =
        [(entry.metallic, 0.0), (entry.roughness, 0.5), (entry.transmission, 0.0)]
            .map(|(value, default)| (value.unwrap_or(default) as f32).into());
    let eta = Material::index_from_ior(entry.ior.unwrap_or(1.5) as f32);
    let surface = match entry.matte {
        true => Surface::Diffuse { reflectance: color },
        false => Surface::MetallicRoughness {
            base_color: color,
            metallic,
            roughness,
            eta,
            transmission,
            is_solid: !entry.thin,
        },
    };
    Material { emission: Emission::new(narrow(entry.emission.unwrap_or_default()), false), ..surface.into() }
}

/// The factors of a material that an entry's fields stand for. Its textures stay.
#[derive(Default)]
struct Factors<'a> {
    color: Option<&'a mut Vec3>,
    metallic: Option<&'a mut f32>,
    /// One, or a width for each axis.
    roughness: Vec<&'a mut f32>,
    transmission: Option<&'a mut f32>,
    ior: Option<&'a mut f32>,
}

fn widths(roughness: &mut Roughness) -> Vec<&mut f32> {
    roughness.widths.iter_mut().map(|width| &mut width.factor).collect()
}

fn factors(material: &mut Material) -> Factors<'_> {
    let mut found = Factors::default();
    match &mut material.surface {
        Surface::Diffuse { reflectance } | Surface::DiffuseTransmission { reflectance, .. } => {
            found.color = Some(&mut reflectance.factor)
        }
        Surface::Conductor { metal, roughness } => {
            found.color = if let Metal::Reflectance(paint) = metal { Some(&mut paint.factor) } else { None };
            found.roughness = widths(roughness);
        }
        Surface::DiffuseConductorMix { reflectance, roughness, weight, .. } => {
            (found.color, found.metallic) = (Some(&mut reflectance.factor), Some(&mut weight.factor));
            found.roughness = widths(roughness);
        }
        Surface::Dielectric { eta, roughness } => (found.ior, found.roughness) = (Some(eta), widths(roughness)),
        Surface::ThinDielectric { eta } => found.ior = Some(eta),
        Surface::MetallicRoughness { base_color, metallic, roughness, eta, transmission, .. } => {
            (found.color, found.metallic) = (Some(&mut base_color.factor), Some(&mut metallic.factor));
            (found.roughness, found.ior) = (vec![&mut roughness.factor], Some(eta));
            found.transmission = Some(&mut transmission.factor);
        }
        Surface::Mix { .. } | Surface::CosinePower { .. } | Surface::Custom { .. } => {}
    }
    if let Some(coat) = &mut material.coat {
        found.ior = Some(&mut coat.eta);
        if found.roughness.is_empty() {
            found.roughness = widths(&mut coat.roughness);
        }
    }
    found
}

/// Every value that an entry could change in a material, as it is now.
pub fn of(material: &Material) -> document::Material {
    let mut copy = material.clone();
    let Factors { color, metallic, mut roughness, transmission, ior } = factors(&mut copy);
    let [metallic, roughness, transmission, ior] =
        [metallic, roughness.pop(), transmission, ior].map(|factor| factor.map(|it| number(*it)));
    let (color, emission) = (color.map(|it| triple(*it)), Some(triple(material.emission.radiance.factor)));
    let id = material.name.clone();
    document::Material { id, color, metallic, roughness, transmission, ior, emission, ..Default::default() }
}

/// The texture of a material's colour. For an unresolved one, it is that of its source.
pub fn color_map(material: &Material) -> Option<TextureMap> {
    match material.origin.unresolved().map_or(material, |it| &it.recovered).surface {
        Surface::Diffuse { reflectance: color } | Surface::MetallicRoughness { base_color: color, .. } => {
            color.map.filter(|map| !map.second_uvs)
        }
        _ => None,
    }
}

/// Also returns the entry's fields for which the material has no place.
pub fn adjusted(material: &Material, entry: &document::Material) -> (Material, Vec<&'static str>) {
    let mut changed = material.clone();
    changed.emission.radiance.factor = entry.emission.map_or(material.emission.radiance.factor, narrow);
    if entry.thin {
        make_thin(&mut changed);
    } else if entry.transmission.is_some_and(|share| share > 0.0) {
        make_solid(&mut changed);
    }
    // Such glass has no share to change, and lets all through.
    let is_all_glass = entry.transmission == Some(1.0)
        && matches!(changed.surface, Surface::Dielectric { .. } | Surface::ThinDielectric { .. });
    let is_thin = matches!(changed.surface, Surface::ThinDielectric { .. } | Surface::MetallicRoughness { .. });
    let Factors { color, metallic, roughness, transmission, ior } = factors(&mut changed);
    let mut unused = vec![
        ("matte", entry.matte),
        ("thin", entry.thin && !is_thin),
        ("color_image", entry.color_image.is_some()),
        ("color", entry.color.is_some() && color.is_none()),
    ];
    color.into_iter().zip(entry.color).for_each(|(factor, value)| *factor = narrow(value));
    for (field, value, factors) in [
        ("metallic", entry.metallic, Vec::from_iter(metallic)),
        ("roughness", entry.roughness, roughness),
        ("transmission", entry.transmission.filter(|_| !is_all_glass), Vec::from_iter(transmission)),
        ("ior", entry.ior.map(|ior| Material::index_from_ior(ior as f32).into()), Vec::from_iter(ior)),
    ] {
        unused.push((field, value.is_some() && factors.is_empty()));
        factors.into_iter().for_each(|factor| *factor = value.map_or(*factor, |value| value as f32));
    }
    (changed, unused.into_iter().filter_map(|(field, is_unused)| is_unused.then_some(field)).collect())
}

fn make_thin(material: &mut Material) {
    match &mut material.surface {
        Surface::MetallicRoughness { is_solid, .. } => (*is_solid, material.media) = (false, None),
        &mut Surface::Dielectric { eta, .. } => {
            (material.surface, material.media) = (Surface::ThinDielectric { eta }, None)
        }
        _ => {}
    }
}

/// A World's glass bounds a solid, whose far side refracts too.
fn make_solid(material: &mut Material) {
    match &mut material.surface {
        Surface::MetallicRoughness { is_solid, .. } => (*is_solid, material.culls_back) = (true, false),
        &mut Surface::ThinDielectric { eta } => {
            material.surface = Surface::Dielectric { eta, roughness: Roughness::default() }
        }
        _ => {}
    }
}

pub(super) fn narrow(triple: Triple) -> Vec3 {
    DVec3::from(triple).as_vec3()
}
