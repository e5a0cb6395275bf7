//! The materials that a model's faces name, each added to the scene once.

use super::entry::Entry;
use super::libraries::{Definition, Libraries, stands_for_none};
use super::maps::Images;
use super::statements::unquoted;
use super::{Name, surfaces};
use crate::report::{Locate, Report, grey, shown_in_purple, unresolved};
use crate::source::text::shown;
use crate::source::{Folder, without_quotes};
use glam::Vec3;
use ludus_core::{Error, Result};
use ludus_scene::{Material, MaterialId, SceneBuilder};
use std::collections::HashMap;

pub struct Materials<'a> {
    definitions: HashMap<Name, Definition<'a>>,
    lacks_a_file: bool,
    model_size: f32,
    has_colors: bool,
    added: HashMap<Option<Name>, MaterialId>,
    images: Images<'a>,
}

impl<'a> Materials<'a> {
    pub fn new(folder: Folder<'a>, libraries: &'a Libraries, model_size: f32, has_colors: bool) -> Self {
        Self {
            definitions: libraries.definitions(),
            lacks_a_file: libraries.lacks_a_file,
            model_size,
            has_colors,
            added: HashMap::new(),
            images: Images::new(folder),
        }
    }

    pub fn get(
        &mut self,
        name: Option<&[u8]>,
        user: &impl Locate,
        scene: &mut SceneBuilder,
        report: &mut Report,
    ) -> Result<MaterialId> {
        let key = name.map(Name::from);
        if let Some(&id) = self.added.get(&key) {
            return Ok(id);
        }
        let default_color = if self.has_colors { 1.0 } else { 0.5 };
        // The missing file is a loss already, and purple would spoil the colours that a scan still has.
        let shows_colors = self.lacks_a_file && self.has_colors;
        let title = name.map_or("default".into(), shown);
        let material = match name.map(|name| (name, self.definitions.get(unquoted(name)))) {
            Some((_, Some(definition))) => {
                let mut entry = Entry::new(definition, &mut self.images, scene, report);
                match surfaces::material(&mut entry, self.model_size, default_color)
                    .and_then(|it| it.check().map(|()| it))
                {
                    Ok(material) => {
                        entry.finish();
                        material
                    }
                    Err(error) => broken(definition, error.about(format_args!("material \"{title}\"")), report),
                }
            }
            Some((name, None)) if !(shows_colors || stands_for_none(name, self.lacks_a_file)) => {
                let help = match self.lacks_a_file {
                    true => "its file could not be read",
                    false => "define it with newmtl, in a file that mtllib names",
                };
                let error = Error::malformed(format!("no material is named \"{title}\""), help);
                report.broken(user, &error);
                unresolved(shown_in_purple(&error), [], grey())
            }
            _ => Material::diffuse(Vec3::splat(default_color)),
        };
        let id = scene.add_material(Material { name: title.into(), ..material })?;
        self.added.insert(key, id);
        Ok(id)
    }
}

/// A purple material that keeps the definition's colour and lines, so that a World can repair it.
fn broken(definition: &Definition, error: Error, report: &mut Report) -> Material {
    let place = error.location().cloned().unwrap_or_else(|| definition.heading.locate());
    let error = if definition.is_outside { without_quotes(error) } else { error };
    report.broken(&place, &error);
    let color = definition.lines.iter().find(|it| it.is("kd")).and_then(|it| {
        let numbers = shown(it.rest()).split_whitespace().map(|word| word.parse().ok()).collect::<Option<Vec<f32>>>();
        <[f32; 3]>::try_from(numbers?).ok()
    });
    let lines = definition.lines.iter().filter(|_| !definition.is_outside).map(|it| it.parts());
    let source = lines.map(|(keyword, rest)| (shown(keyword).into(), shown(rest).into()));
    unresolved(shown_in_purple(&error), source, color.map_or_else(grey, |it| Material::diffuse(it.into())))
}
