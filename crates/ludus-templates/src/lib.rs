//! The render graphs that Ludus ships. Each folder of `templates` is one, and is only what a user could have written.
//!
//! A shader that several templates use is kept once, in `shared`. Each of them names it in its `shared.txt`, and a graph
//! that is made from one gets a copy, so that it stands alone. The list is explicit, and is not inferred from imports,
//! because different shaders have the same file name.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

use include_dir::{Dir, File, include_dir};

pub const PICTURE: &str = "picture.jpg";
/// A line for each text that a template's file has had in a release, or has now. A test names the lines to add.
pub const DIGESTS: &str = include_str!("../digests.txt");
/// Each line of this file in a template is a path within `shared`. Users get those shaders, and not the list.
const SHARED_LIST: &str = "shared.txt";

static TEMPLATES: Dir = include_dir!("$TEMPLATES");
static SHARED: Dir = include_dir!("$CARGO_MANIFEST_DIR/shared");
static STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/starter");

#[derive(Clone, Copy, Debug)]
pub struct Folder(&'static Dir<'static>);

/// In the order of their names.
pub fn templates() -> impl Iterator<Item = Folder> {
    TEMPLATES.dirs().map(Folder)
}

/// Unlit programs for any graph of Raster nodes, and a root that draws only depth.
pub fn starter() -> Folder {
    Folder(&STARTER)
}

impl Folder {
    pub fn name(self) -> &'static str {
        self.0.path().to_str().unwrap_or_default()
    }

    /// The first sentence under its README's title.
    pub fn summary(self) -> &'static str {
        let readme = self.0.files().find(|file| file.path().ends_with("README.md"));
        readme.and_then(|file| file.contents_utf8()?.lines().nth(2)).unwrap_or_default()
    }

    /// The JPEG that its README shows.
    pub fn picture(self) -> Option<&'static [u8]> {
        self.0.files().find(|file| file.path().ends_with(PICTURE)).map(|file| file.contents())
    }

    /// The path and the text of each text file that a graph gets from it. Shared shaders lie beside its own.
    pub fn files(self) -> Vec<(String, &'static str)> {
        let own = self.own_files().filter_map(|file| {
            Some((file.path().strip_prefix(self.0.path()).ok()?.to_str()?.replace('\\', "/"), file.contents_utf8()?))
        });
        let shared = self.shared_paths().filter_map(|path| {
            let file = SHARED.get_file(path)?;
            Some((format!("main_shaders/{}", file.path().file_name()?.to_str()?), file.contents_utf8()?))
        });
        own.chain(shared).collect()
    }

    fn own_files(self) -> impl Iterator<Item = &'static File<'static>> {
        files_under(self.0).into_iter().filter(|file| !file.path().ends_with(SHARED_LIST))
    }

    fn shared_paths(self) -> impl Iterator<Item = &'static str> {
        let list = self.0.files().find(|file| file.path().ends_with(SHARED_LIST));
        list.and_then(File::contents_utf8).unwrap_or_default().lines()
    }
}

fn files_under(folder: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    folder.files().chain(folder.dirs().flat_map(files_under)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::{HashMap, HashSet};
    use std::path::Path;

    #[test]
    fn no_file_is_kept_twice() {
        let mut seen = HashMap::new();
        for file in templates().chain([starter()]).flat_map(Folder::own_files).chain(files_under(&SHARED)) {
            if let Some(other) = seen.insert(file.contents(), file.path()) {
                panic!("{other:?} and {:?} are equal: keep one in shared/, and name it in {SHARED_LIST}", file.path());
            }
        }
    }

    #[test]
    fn every_shared_file_is_used_by_two_templates_or_more() {
        for path in files_under(&SHARED).into_iter().map(File::path) {
            let users = templates().filter(|it| it.shared_paths().any(|listed| path == Path::new(listed))).count();
            assert!(users >= 2, "fewer than two templates list {path:?}: move it out of shared/");
        }
    }

    #[test]
    fn every_listed_file_exists_and_has_a_name_of_its_own() {
        for template in templates() {
            let (name, mut seen) = (template.name(), HashSet::new());
            for path in template.shared_paths() {
                assert!(SHARED.get_file(path).is_some(), "{name}/{SHARED_LIST} lists {path:?}, which shared/ lacks");
            }
            for (path, _) in template.files() {
                assert!(seen.insert(path.clone()), "{name} has {path} twice: rename one, or take it off {SHARED_LIST}");
            }
        }
    }
}
