//! The names that commands give to the files that they write.

use ludus::Note;
use ludus_io::images::Partial;
use std::path::{Path, PathBuf};

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// `image.png` becomes `image.WORD.png`.
pub fn tagged(path: &Path, word: &str) -> PathBuf {
    path.with_extension(format!("{word}.{}", path.extension().unwrap_or_default().display()))
}

/// Chooses the files of a partial image, so that none replaces a better image. An older file is better if it is not
/// marked as partial, or if it has more than `samples`, or more than `most` under the name that was asked for. Then all
/// the files get other names, such as `image.partial.png`.
pub fn sparing_older(
    first: &Path,
    paths_of: impl Fn(&Path) -> Vec<PathBuf>,
    [samples, most]: [u32; 2],
    note: &mut impl FnMut(Note),
) -> Vec<PathBuf> {
    let may_replace = |path: &PathBuf, most: u32| {
        path.symlink_metadata().is_err() || Partial::of_file(path).is_some_and(|older| older.samples <= most)
    };
    let Some(kept) = paths_of(first).into_iter().find(|path| !may_replace(path, most)) else { return paths_of(first) };
    let words = (1..).map(|number: u64| if number == 1 { "partial".into() } else { format!("partial-{number}") });
    let mut choices = words.map(|word| paths_of(&tagged(first, &word)));
    let beside = choices.find(|paths| paths.iter().all(|path| may_replace(path, samples))).expect("a name is free");
    note(Note::new(format!("the older {} is kept, and this render goes to {}", kept.display(), beside[0].display())));
    beside
}

/// Where a scene's bake is kept, unless the user says otherwise. A built-in scene has no such place.
pub fn bake_beside(scene: &Path) -> Option<PathBuf> {
    let name = scene.file_name()?.to_str().filter(|name| !name.starts_with("builtin:"))?;
    let stem = Path::new(name.strip_suffix(".gz").unwrap_or(name)).file_stem()?.to_str()?;
    Some(scene.with_file_name(format!("{stem}.lubake")))
}
