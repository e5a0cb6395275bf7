//! What an MTL material becomes. Phong's terms are not physical, so each is the nearest surface that is.
//!
//! Blender gives the statements meanings of its own, which its importer reverses: `Ka` is the share of metal, `Ks` the
//! level of the gloss, and `Ns` a function of the roughness. Its materials are read that way, and all others as in
//! Ramey, Rose and Tyerman 1995, "MTL material format".

use super::entry::Entry;
use super::libraries::Writer;
use glam::Vec3;
use ludus_core::Result;
use ludus_scene::{Emission, Material, Metal, Opacity, Paint, Principled, Roughness, Scalar, Surface, TextureMap};

/// Beside a mirror or a glass, a diffuse colour this dark is a stand-in for black.
const DARK: f32 = 0.1;

/// The statements that Blender writes before any map, in its order.
const BLENDERS_ORDER: [&str; 8] = ["ns", "ka", "kd", "ks", "ke", "ni", "d", "illum"];

pub fn has_color_map(surface: &Surface) -> bool {
    use Surface::{Diffuse, DiffuseConductorMix, MetallicRoughness};
    matches!(
        surface,
        Diffuse { reflectance: color } | DiffuseConductorMix { reflectance: color, .. } | MetallicRoughness { base_color: color, .. }
            if color.map.is_some()
    )
}

fn is_grey(color: Vec3) -> bool {
    color.min_element() == color.max_element()
}

/// The plain numbers that choose a surface.
struct Terms {
    model: u32,
    ambient: Option<Vec3>,
    specular: Option<Vec3>,
    exponent: Option<f32>,
    filter: Option<Vec3>,
}

/// `default_color` stands in for a missing `Kd`.
pub fn material(entry: &mut Entry, model_size: f32, default_color: f32) -> Result<Material> {
    let terms = Terms {
        model: entry.number("illum")?.unwrap_or(2.0) as u32,
        // Most surfaces have no use for these two, so a mistake in them costs nothing.
        ambient: entry.color("ka").unwrap_or_default(),
        filter: entry.color("tf").unwrap_or_default(),
        specular: entry.color("ks")?,
        exponent: entry.number("ns")?,
    };
    let is_blenders = is_blenders(entry, &terms);
    if is_blenders {
        entry.writer = Writer::Blender;
    }
    let diffuse = entry.diffuse()?;
    let color = diffuse.unwrap_or(Vec3::splat(default_color).into());
    let is_dark = diffuse.is_none_or(|it| it.map.is_none() && it.factor.max_element() <= DARK);
    let is_glass = !is_blenders && matches!(terms.model, 6 | 7) && is_dark;
    let mut material = match is_blenders {
        true => principled(entry, &terms, color)?,
        false if is_glass => glass(entry, &terms)?.into(),
        false => phong(entry, &terms, color)?,
    };
    add_layers(entry, &mut material, if is_blenders { 0.25 } else { 1.0 })?;
    material.bump = entry.bump(model_size)?;
    material.opacity = opacity(entry, &terms, is_glass)?;
    let radiance = entry.paint("ke")?.unwrap_or_default();
    Ok(Material { emission: Emission::new(radiance, is_blenders && radiance.factor != Vec3::ZERO), ..material })
}

/// Whether the values are ones that Blender writes, and its heading, its order or its default gloss is there too.
fn is_blenders(entry: &Entry, terms: &Terms) -> bool {
    let has_metal = terms.ambient.is_some_and(|it| is_grey(it) && it.x > 0.0) || entry.has("pm") || entry.has("map_pm");
    let is_reflecting = matches!(terms.model, 3 | 6);
    let fits =
        terms.specular.is_none_or(is_grey) && if is_reflecting { has_metal } else { matches!(terms.model, 1 | 2 | 9) };
    let lines = &entry.definition.lines;
    let head = &lines[..lines.iter().position(|it| it.is("illum")).map_or(0, |last| last + 1)];
    let has = |keyword: &str| head.iter().any(|it| it.is(keyword)) || entry.has(&format!("map_{keyword}"));
    let mut order = BLENDERS_ORDER.iter();
    let is_in_order = head.iter().all(|line| order.any(|it| line.is(it))) && ["ke", "ni", "d"].into_iter().all(has);
    let has_its_gloss = is_reflecting && terms.specular == Some(Vec3::splat(0.5));
    fits && (entry.writer == Writer::Blender || is_in_order || has_its_gloss)
}

/// An index of one is what exporters write when they have none.
fn index_of_refraction(entry: &mut Entry) -> Result<f32> {
    Ok(entry.number("ni")?.filter(|&eta| eta > 1.0).unwrap_or(1.5).min(100.0))
}

fn glossy(base_color: Paint, metallic: Scalar, roughness: Scalar, eta: f32, transmission: f32) -> Surface {
    let is_solid = transmission > 0.0;
    Surface::MetallicRoughness { base_color, metallic, roughness, eta, transmission: transmission.into(), is_solid }
}

fn with_principled(surface: Surface, principled: Principled) -> Material {
    Material { principled: (principled != Principled::default()).then(|| principled.into()), ..surface.into() }
}

/// Blender's Principled BSDF.
fn principled(entry: &mut Entry, terms: &Terms, color: Paint) -> Result<Material> {
    let (roughness, metallic) = (entry.scalar("pr")?, entry.scalar("pm")?);
    // Only its physical statements bring `Tf`, as the share of glass.
    let transmission = terms.filter.filter(|_| roughness.is_some()).map_or(0.0, |it| (it.element_sum() / 3.0).min(1.0));
    let (roughness, metallic) = (roughness.or(entry.scalar_map("map_ns")?), metallic.or(entry.scalar_map("map_refl")?));
    let metallic = metallic.or(entry.scalar_map("refl")?);
    let metallic = metallic.or(terms.ambient.filter(|_| matches!(terms.model, 3 | 6)).map(|it| it.x.min(1.0).into()));
    let map = entry.map("map_ks", false).map(|it| it.0);
    let level = if map.is_some() { 1.0 } else { terms.specular.filter(|_| terms.model != 1).map_or(0.0, |it| it.x) };
    if level == 0.0 && roughness.or(metallic).is_none() {
        return Ok(Surface::Diffuse { reflectance: color }.into());
    }
    let roughness = roughness.unwrap_or(terms.exponent.map_or(0.5, |it| 1.0 - (it / 1000.0).min(1.0).sqrt()).into());
    // A level of one half is the reflectance that the index gives.
    let principled = match level {
        0.0 => Principled { specular: 0.0.into(), ..Principled::default() },
        _ => Principled {
            specular_color: Paint { factor: Vec3::splat(2.0 * level.min(1.0)), map },
            ..Principled::default()
        },
    };
    Ok(with_principled(
        glossy(color, metallic.unwrap_or_default(), roughness, index_of_refraction(entry)?, transmission),
        principled,
    ))
}

/// Writers disagree on whether a grey `Tf` is what passes or what is held back, so only a coloured one tints.
fn glass(entry: &mut Entry, terms: &Terms) -> Result<Surface> {
    let (eta, roughness) = (index_of_refraction(entry)?, entry.scalar("pr")?.unwrap_or_default());
    entry.share("pm")?;
    Ok(match terms.filter.filter(|&it| !is_grey(it)) {
        None if roughness == Scalar::default() => Surface::Dielectric { eta, roughness: Roughness::default() },
        tint => glossy(tint.unwrap_or(Vec3::ONE).into(), 0.0.into(), roughness, eta, 1.0),
    })
}

fn phong(entry: &mut Entry, terms: &Terms, reflectance: Paint) -> Result<Material> {
    // Walter et al. 2007, "Microfacet Models for Refraction through Rough Surfaces", section 5.2.
    let exponent = terms.exponent.unwrap_or(10.0);
    let alpha = if exponent >= 1000.0 { 0.0 } else { (2.0 / (exponent + 2.0)).sqrt() };
    let (stated, metallic) = (entry.scalar("pr")?, entry.scalar("pm")?);
    let is_physical = stated.or(metallic).is_some() || ["ps", "map_ps", "pc"].iter().any(|it| entry.has(it));
    let map = (terms.model >= 2).then(|| entry.map("map_ks", true)).flatten().map(|it| it.0);
    let factor = if map.is_some() { entry.factor_of_map(terms.specular) } else { terms.specular.unwrap_or_default() };
    let (matte, shiny) = (reflectance.factor.max_element(), factor.max_element());
    let is_refracting = matches!(terms.model, 6 | 7);
    if !is_physical && !is_refracting && (terms.model < 2 || shiny <= 0.0) {
        return Ok(Surface::Diffuse { reflectance }.into());
    }
    let gloss_map = if stated.is_none() { entry.scalar_map("map_ns")? } else { None };
    // The map multiplies the exponent, so black is fully rough. With no exponent, it is the roughness, as in Blender.
    let from_exponent = |white: f32| match gloss_map {
        Some(scalar) if terms.exponent.is_some() => {
            let ends = |it: TextureMap| TextureMap { range: it.range.map(|end| 1.0 + (white - 1.0) * end), ..it };
            Scalar { map: scalar.map.map(ends), ..scalar }
        }
        other => other.unwrap_or(white.into()),
    };
    if !is_physical && matches!(terms.model, 3 | 5 | 8) {
        let roughness = Roughness { widths: [from_exponent(alpha); 2], is_squared: false };
        if matte <= DARK * shiny {
            return Ok(Surface::Conductor { metal: Metal::Reflectance(Paint { factor, map }), roughness }.into());
        }
        // Both lobes are scaled so that together they reflect no more than all of the light.
        let (total, weight) = ((matte + shiny).min(1.0), (shiny / (matte + shiny)).into());
        let reflectance = Paint { factor: reflectance.factor * total / matte, ..reflectance };
        let metal = Metal::Reflectance(Paint { factor: factor * total / shiny, map });
        return Ok(Surface::DiffuseConductorMix { reflectance, metal, roughness, weight }.into());
    }
    // What is not reflected passes, as far as the filter lets it. The refraction is sharp whatever the exponent.
    let passing = (1.0 - shiny).max(0.0) * terms.filter.map_or(1.0, |it| it.max_element().min(1.0));
    let (eta, transmission) = if is_refracting { (index_of_refraction(entry)?, passing) } else { (1.5, 0.0) };
    let roughness = stated.unwrap_or(from_exponent(if transmission > 0.0 { 0.0 } else { alpha.sqrt() }));
    let principled = Principled { specular_color: Paint { factor: Vec3::ONE, map }, ..Principled::default() };
    Ok(with_principled(glossy(reflectance, metallic.unwrap_or_default(), roughness, eta, transmission), principled))
}

/// The sheen, the clear coat and the anisotropy of the physical statements. Blender writes four times its coat.
fn add_layers(entry: &mut Entry, material: &mut Material, coat_scale: f32) -> Result<()> {
    if !matches!(material.surface, Surface::MetallicRoughness { .. }) {
        return Ok(());
    }
    let mut principled = material.principled.take().map_or_else(Principled::default, |it| *it);
    let (sheen, map) = (entry.share("ps")?.unwrap_or(0.0), entry.map("map_ps", false).map(|it| it.0));
    if sheen > 0.0 || map.is_some() {
        principled.sheen_color = Paint { factor: Vec3::splat(if map.is_some() { 1.0 } else { sheen }), map };
        principled.sheen_roughness = 0.5.into();
    }
    if let Some(coat) = entry.number("pc")?.filter(|&it| it > 0.0) {
        principled.clearcoat = (coat * coat_scale).min(1.0).into();
        principled.clearcoat_roughness = entry.scalar("pcr")?.unwrap_or_default();
    }
    if let Some(anisotropy) = entry.share("aniso")?.filter(|&it| it > 0.0) {
        principled.anisotropy = anisotropy.into();
        principled.anisotropy_radians = entry.share("anisor")?.unwrap_or(0.0) * std::f32::consts::TAU;
    }
    *material = with_principled(material.surface.clone(), principled);
    Ok(())
}

fn opacity(entry: &mut Entry, terms: &Terms, is_glass: bool) -> Result<Option<Opacity>> {
    // MeshLab and scanners write `Tr 1` for what is opaque.
    let transparency = entry.number("tr")?.filter(|&transparency| transparency < 1.0);
    // Maya writes `illum 4` for every material, and its opacity as `Tf`.
    let mayas = terms.filter.filter(|_| terms.model == 4).map(|it| it.element_sum() / 3.0).filter(|&it| it > 0.0);
    let factor = entry.number("d")?.or(transparency.map(|transparency| 1.0 - transparency)).or(mayas);
    let alpha = match entry.alpha_map()? {
        Some(mask) => Scalar { factor: mask.factor * entry.factor_of_map(factor.map(Vec3::splat)).x, ..mask },
        // Beside glass, `d` is a stand-in for renderers that cannot refract.
        None => factor.filter(|_| !is_glass).unwrap_or(1.0).into(),
    };
    Ok((alpha.map.is_some() || alpha.factor < 1.0).then_some(Opacity { alpha, cutoff: None }))
}
