//! Bringing scene files and environment images into the draft's World.

use crate::session::Session;
use ludus_io::formats::world;
use ludus_io::{FileSystem, Import};
use ludus_project::world::Section;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

pub const FIRST_SCENE: &str = "builtin:cornell-box";

pub fn world_of(path: &Path, import: &Import) -> world::document::World {
    world::bring_in(
        Default::default(),
        Path::new(""),
        (&path.to_string_lossy().replace('\\', "/"), &Default::default()),
        import,
    )
    .0
}

/// The World that is shown for a project which has none on disk.
pub fn stand_in() -> world::document::World {
    world_of(
        Path::new(FIRST_SCENE),
        &ludus_io::import(&FileSystem, Path::new(FIRST_SCENE)).expect("the scene is built in"),
    )
}

/// The built-in scene that stands in for a missing World gives way to the first import.
pub fn merge_import(session: &mut Session, path: &Path, import: &Import) {
    let replaces = !session.project.has_world_on_disk() && *session.draft().world == stand_in();
    let is_first = replaces || session.draft().world.objects.is_empty();
    let before = session.draft().world.clone();
    let notes = session.edit("Import", false, |draft| {
        let old = if replaces { Default::default() } else { Arc::unwrap_or_clone(draft.world.clone()) };
        let is_same = |it: &&String| {
            Path::new(it).canonicalize().is_ok_and(|it| path.canonicalize().is_ok_and(|path| path == it))
        };
        let known = old.assets.iter().map(|asset| &asset.path).find(is_same).cloned();
        let (merged, notes) = world::bring_in(
            old,
            Path::new(""),
            (&known.unwrap_or(path.to_string_lossy().replace('\\', "/")), &Default::default()),
            import,
        );
        draft.world = merged.into();
        Ok(notes)
    });
    if let Some(notes) = notes {
        session.scene.is_new |= is_first;
        let known = HashSet::<&str>::from_iter(Section::Object.ids(&before));
        let new = Section::Object.ids(&session.draft().world).into_iter().filter(|id| !is_first && !known.contains(id));
        session.select(new.map(|id| Section::Object.entry(id)).collect());
        let notes = String::from_iter(notes.iter().map(|note| format!("; {}", note.message)));
        session.tell(format!(
            "Imported {}: {} triangles{notes}",
            path.file_name().unwrap_or_default().display(),
            import.scene.triangle_count()
        ));
    }
}

pub fn set_environment_image(session: &mut Session, path: &Path) {
    session.edit_world("Set Environment", |world| {
        world.environment =
            world::document::Environment { image: Some(path.to_string_lossy().into()), ..Default::default() };
        Ok(())
    });
}
