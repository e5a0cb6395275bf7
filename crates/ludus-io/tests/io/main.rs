mod gltf;
mod images;
mod mutations;
mod pbrt;

use ludus_io::{Import, MemoryFiles};
use ludus_scene::Result;

/// Imports the first of these files.
fn load(files: &[(&str, &[u8])]) -> Result<Import> {
    let source = files.iter().fold(MemoryFiles::default(), |source, (name, bytes)| source.with(name, *bytes));
    ludus_io::import(&source, files[0].0.as_ref())
}
