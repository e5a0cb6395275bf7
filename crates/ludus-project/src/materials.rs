//! Edits that give a World's material a definition, or repair one that could not be imported.

use crate::refuse;
use crate::world::{World, set_material};
use ludus_core::{ErrorCode, Result};
use ludus_io::definitions::{Definition, IMPORTED_COLOR, Parameter};
use ludus_io::formats::world::{document, values};
use ludus_scene::{Material, Scene, Surface};
use serde_json::{Value, json};

/// The material that an id stands for in a World's scene. One that it has replaced comes earlier.
pub fn find<'a>(scene: &'a Scene, id: &str) -> Option<(ludus_scene::MaterialId, &'a Material)> {
    scene.materials.iter().filter(|it| it.1.name == id).last()
}

/// Each object and slot that shows a material.
pub fn uses<'a>(scene: &'a Scene, id: &'a str) -> impl Iterator<Item = (&'a str, usize)> {
    scene.instances.values().flat_map(move |instance| {
        let slots = scene.materials_of(instance).enumerate().filter(move |it| scene.materials[it.1].name == id);
        slots.map(|(slot, _)| (instance.name.as_str(), slot))
    })
}

/// Every slot that has a material gets another in its place, and so will any that a later import brings.
pub fn map_to(world: &mut World, id: &str, target: &str) -> Result<()> {
    let next = |id: &&str| world.materials.iter().find(|it| it.id == *id)?.map_to.as_deref();
    if std::iter::successors(Some(target), next).take(world.materials.len() + 1).any(|it| it == id) {
        return refuse(
            ErrorCode::InvalidScene,
            format!("\"{target}\" leads back to \"{id}\""),
            "choose another material",
        );
    }
    set_material(world, id, |it| {
        *it = document::Material { id: id.into(), map_to: Some(target.into()), ..Default::default() }
    });
    Ok(())
}

/// However each is written: one number stands for three equal ones.
pub fn is_default(parameter: &Parameter, value: &Value) -> bool {
    *value == parameter.value
        || parameter.numbers(value).is_some_and(|it| Some(it) == parameter.numbers(&parameter.value))
}

/// Makes a material an instance of a definition. It keeps each of its values that the definition has a place for.
pub fn instantiate(world: &mut World, id: &str, now: &Material, (name, definition): (&str, &Definition)) {
    let mut known = json!(values::of(now.origin.unresolved().map_or(now, |it| &it.recovered)));
    let is_of_asset = crate::world::is_of_asset(world, id);
    set_material(world, id, |entry| {
        let imported = (is_of_asset && values::color_map(now).is_some()).then(|| IMPORTED_COLOR.into());
        known["color_image"] = json!(entry.color_image.clone().or(imported));
        // A width is the square of a roughness, and only glTF's model holds the latter.
        if !matches!(now.origin.unresolved().map_or(now, |it| &it.recovered).surface, Surface::MetallicRoughness { .. })
        {
            known["roughness"] = Value::Null;
        }
        let kept = definition.parameters.iter().filter_map(|parameter| {
            let value = entry
                .values
                .get(&parameter.name)
                .or(known.get(&parameter.name).filter(|_| !now.origin.is_defined()))?;
            (parameter.takes(value) && !is_default(parameter, value) && !value.is_null())
                .then(|| (parameter.name.clone(), value.clone()))
        });
        *entry = document::Material {
            id: id.into(),
            definition: Some(name.into()),
            values: kept.collect(),
            ..Default::default()
        };
    });
}

/// The built-in definition that holds what was recovered of an unresolved material.
pub fn definition_for(unresolved: &ludus_scene::Unresolved) -> &'static str {
    match unresolved.recovered.surface {
        Surface::Diffuse { .. } => "builtin:diffuse",
        _ => "builtin:metallic-roughness",
    }
}
