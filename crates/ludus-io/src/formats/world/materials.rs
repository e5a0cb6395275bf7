//! A World's `materials`: its own, instances of definitions, and what takes the place of its assets'.

use super::load::{Loader, Place};
use super::{document, values};
use crate::Note;
use crate::definitions::{Definition, Node, lower};
use crate::report::{Locate, grey, shown_in_purple, unresolved};
use ludus_core::json::flattened;
use ludus_core::{Error, ErrorCode, Result};
use ludus_scene::material::program::Instruction;
use ludus_scene::{Instance, Material, MaterialId, TextureMap};
use serde_json::json;
use std::collections::{BTreeSet, HashMap, HashSet};

/// Refuses an entry that is of two kinds at once, or whose own numbers are out of range.
pub fn check(entry: &document::Material) -> Result<()> {
    let (definition, values, map_to) = Default::default();
    let plain = document::Material { id: String::new(), definition, values, map_to, ..entry.clone() };
    let kinds = [plain != Default::default(), entry.definition.is_some(), entry.map_to.is_some()];
    if kinds.into_iter().filter(|&it| it).count() > 1 || (entry.definition.is_none() && !entry.values.is_empty()) {
        let help = "give it a \"definition\" with \"values\", or \"map_to\", or fields such as \"color\"";
        return Err(Error::malformed(
            format!("the material \"{}\" has fields that do not go together", entry.id),
            help,
        ));
    }
    values::material(entry, None).check()
}

impl Loader<'_> {
    /// Notes what is valid, and likely a slip.
    pub(super) fn review_material(&mut self, asset_ids: &HashSet<&str>, entry: &document::Material, place: Place) {
        let (id, of_asset) = (&entry.id, self.materials.get(&entry.id));
        let owner = id.split_once('/').map(|it| it.0).filter(|asset| asset_ids.contains(asset));
        if let Some(asset) = owner.filter(|_| of_asset.is_none()) {
            self.report.note(&place, format!("the asset \"{asset}\" has no material \"{id}\", so this is a new one"));
        }
        let has_image = entry.color_image.is_some()
            || of_asset.is_some_and(|&it| values::color_map(&self.scene.materials[it]).is_some());
        let fractions = entry.color.filter(|_| !has_image).into_iter().flatten().map(|it| ("color", Some(it)));
        let mut fractions = fractions.chain([("metallic", entry.metallic), ("transmission", entry.transmission)]);
        if let Some((field, _)) = fractions.find(|it| it.1 > Some(1.0)) {
            self.report
                .note(&place, format!("the \"{field}\" of \"{id}\" runs from 0 to 1, and what is above counts as 1"));
        }
    }

    pub(super) fn add_material(&mut self, entry: &document::Material, place: Place) -> Result<()> {
        check(entry)?;
        let of_asset = self.materials.get(&entry.id).copied();
        let made = match (&entry.definition, of_asset) {
            _ if entry.map_to.is_some() => return Ok(()),
            (Some(name), _) => self.instance(name, entry, place),
            (None, Some(id)) => {
                let (material, unused) = values::adjusted(&self.scene.materials[id], entry);
                for field in unused {
                    self.report.loss(&place, format!("the material \"{}\" has no \"{field}\" to change", entry.id));
                }
                return self.scene.set_material(id, material);
            }
            (None, None) => {
                let image = entry.color_image.as_ref().map(|name| self.assets.files.image(self.folder, name, true));
                image.transpose().map(|it| {
                    values::material(
                        entry,
                        it.map(|it| TextureMap::new(self.scene.add_texture(it.clone())).fitted(&it)),
                    )
                })
            }
        };
        let material = match made {
            // A mistake in a definition is the author's to see, while the last good material stays up.
            Err(error) if entry.definition.is_some() && error.code() != ErrorCode::Io => return Err(error),
            Err(error) => {
                self.report.broken(&error.location().cloned().unwrap_or_else(|| place.locate()), &error);
                unresolved(shown_in_purple(&error), flattened(&json!(entry)), values::material(entry, None))
            }
            Ok(material) => material,
        };
        let id = self.scene.add_material(Material { name: entry.id.clone(), ..material })?;
        self.rename(&entry.id, id);
        Ok(())
    }

    fn instance(&mut self, name: &str, entry: &document::Material, place: Place) -> Result<Material> {
        let definition = Definition::named(self.folder, name, &mut self.assets.files, 0)?;
        self.assets.definitions.insert(entry.id.clone(), definition.clone().into());
        let pointer = format!("{}/{}/values", place.section, place.index.unwrap_or_default());
        let values = Node { file: place.file, text: place.text, pointer, value: &json!(entry.values) };
        let imported = self.materials.get(&entry.id).and_then(|&id| values::color_map(&self.scene.materials[id]));
        lower(self.folder, &definition.with_values(Some(values))?, imported, &mut self.assets.files, &mut self.scene)
    }

    /// From now on, a name stands for this material.
    fn rename(&mut self, name: &str, id: MaterialId) {
        self.replaced.extend(self.materials.insert(name.into(), id).map(|old| [old, id]));
    }

    /// Gives every slot that had a name's earlier material the one that has replaced it.
    pub(super) fn replace_in_slots(&mut self) {
        let mut last = HashMap::new();
        // A replacement may be replaced in its turn, so the later ones are resolved first.
        for &[old, new] in self.replaced.iter().rev() {
            last.insert(old, *last.get(&new).unwrap_or(&new));
        }
        let slots = self.models.values_mut().flat_map(|model| &mut model.materials);
        slots.for_each(|slot| *slot = *last.get(slot).unwrap_or(slot));
    }

    /// `targets` holds the `map_to` of each entry, by its id.
    pub(super) fn map_material(
        &mut self,
        targets: &HashMap<&String, Option<&String>>,
        entry: &document::Material,
        place: Place,
    ) -> Result<()> {
        let next = |id: &&String| *targets.get(*id)?;
        let mut seen = BTreeSet::new();
        let Some(last) = std::iter::successors(entry.map_to.as_ref(), next).take_while(|it| seen.insert(*it)).last()
        else {
            return Ok(());
        };
        if next(&last).is_some() {
            return Err(Error::malformed(
                format!("\"{}\" is mapped in a cycle", entry.id),
                "map it to a material that has values",
            ));
        }
        self.material(last, place).map(|id| self.rename(&entry.id, id))
    }

    pub(super) fn material(&mut self, id: &str, user: Place) -> Result<MaterialId> {
        if !self.materials.contains_key(id) {
            let help = "add it to \"materials\", or use an asset's, such as \"asset/name\"";
            let error = Error::malformed(format!("no material has the id \"{id}\""), help);
            self.report.broken(&user, &error);
            let purple = Material { name: id.into(), ..unresolved(shown_in_purple(&error), [], grey()) };
            self.materials.insert(id.into(), self.scene.add_material(purple)?);
        }
        Ok(self.materials[id])
    }

    pub(super) fn report_missing_uvs(&mut self, instance: &Instance, place: Place) {
        let mesh = self.scene.mesh_of(instance).data();
        let is_missing =
            |it: &Instruction| matches!(it, Instruction::Uv { is_second } if mesh.uv_set(*is_second).is_empty());
        for id in self.scene.materials_of(instance).filter(|&id| self.scene.materials[id].origin.is_defined()) {
            if self.scene.any_part(id, |part| part.program.iter().any(is_missing)) {
                let name = &self.scene.materials[id].name;
                self.report
                    .loss(&place, format!("\"{name}\" is the same all over a mesh that has no coordinates for it"));
            }
        }
    }

    /// Drops the loss of each unresolved material whose place another has taken.
    pub(super) fn forget_repaired(&mut self) {
        let reason = |id: MaterialId| self.scene.materials[id].origin.unresolved().map(|it| it.reason.as_str());
        let named = self.materials.values().flat_map(|&id| self.scene.with_parts(id));
        let open = BTreeSet::from_iter(named.filter_map(reason));
        let all = self.scene.materials.iter().filter_map(|it| reason(it.0));
        let repaired = HashSet::<&str>::from_iter(all.filter(|it| !open.contains(it)));
        let lengths = BTreeSet::from_iter(repaired.iter().map(|it| it.len()));
        self.report.notes.retain(|Note { message, .. }| {
            let mut endings = lengths.iter().filter_map(|&length| message.get(message.len().checked_sub(length)?..));
            !endings.any(|ending| repaired.contains(ending))
        });
    }
}
