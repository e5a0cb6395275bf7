//! `KHR_materials_variants`: named sets of materials.

use super::document::{Document, Place};
use crate::report::Report;
use gltf::json::mesh::Primitive;
use gltf::json::{Index, Material};
use ludus_core::{Error, ErrorCode, Result};
use serde::Deserialize;

const EXTENSION: &str = "KHR_materials_variants";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Variants {
    variants: Vec<Variant>,
    mappings: Vec<Mapping>,
}

#[derive(Deserialize)]
struct Variant {
    name: String,
}

#[derive(Deserialize)]
struct Mapping {
    material: Index<Material>,
    variants: Vec<usize>,
}

/// The number of the variant that has a name.
pub fn choose(document: &Document, name: Option<&str>, report: &mut Report) -> Result<Option<usize>> {
    let place = document.at("extensions");
    let Variants { variants, .. } =
        place.extension(Some(&document.root.extensions.others), EXTENSION)?.unwrap_or_default();
    let names = Vec::from_iter(variants.iter().map(|it| format!("\"{}\"", it.name))).join(", ");
    let Some(name) = name else {
        if !variants.is_empty() {
            report.note(&place, format!("the default materials are used; --variant chooses among {names}"));
        }
        return Ok(None);
    };
    variants.iter().position(|it| it.name == name).map(Some).ok_or_else(|| {
        let help = if variants.is_empty() { "it has none".into() } else { format!("it has {names}") };
        Error::new(ErrorCode::InvalidSettings, format!("the file has no variant named \"{name}\""), help)
    })
}

pub fn material_of(primitive: &Primitive, variant: Option<usize>, place: &Place) -> Result<Option<Index<Material>>> {
    let Some(variant) = variant else { return Ok(primitive.material) };
    let own: Variants =
        place.extension(primitive.extensions.as_ref().map(|all| &all.others), EXTENSION)?.unwrap_or_default();
    Ok(own.mappings.iter().find(|it| it.variants.contains(&variant)).map(|it| it.material).or(primitive.material))
}
