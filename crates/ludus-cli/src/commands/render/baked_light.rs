//! Finding the bake for a raster render.

use super::arguments::Render;
use crate::file_names::bake_beside;
use ludus::{Bake, Import, Note, Result};
use std::path::Path;

/// Gives a raster render the bake that `--bake` names, or else the one beside the scene, unless only direct light is
/// asked for.
pub fn attach(import: &mut Import, flags: &Render) -> Result<()> {
    let path = match &flags.raster.bake {
        Some(named) => Some(named.clone()).filter(|named| named != Path::new("none")),
        None => {
            let own = bake_beside(&flags.file(None).scene).filter(|_| flags.depth.is_none_or(|depth| depth > 1));
            own.map(|path| flags.guard.refuse_link(path)).transpose()?.filter(|path| path.exists())
        }
    };
    let Some(path) = path else {
        if flags.depth.is_some_and(|depth| depth != 1) {
            import.notes.push(Note::new("without a bake, raster draws direct light, whatever the depth"));
        }
        return Ok(());
    };
    let bake = Bake::open(&path)?;
    import.notes.push(Note::new(format!(
        "baked light and its shadows are read from {}; --bake none leaves them out",
        path.display()
    )));
    let mut builder = import.scene.edit();
    builder.set_bake(Some(bake));
    import.scene = builder.build();
    Ok(())
}
