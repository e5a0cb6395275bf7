//! Choosing a file or a folder. It is drawn in the window, so it needs no desktop's services.

use super::{confirm_or_cancel, first_field};
use crate::session::Session;
use crate::widgets;
use eframe::egui;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
pub struct Purpose {
    title: &'static str,
    verb: &'static str,
    hint: &'static str,
    /// The extensions of the files to list, separated by spaces.
    endings: &'static str,
    takes_folders: bool,
}

const SCENES: &str = ".pbrt .gz .gltf .glb .obj .ply";
pub const OPEN: Purpose = Purpose {
    title: "Open",
    verb: "Open",
    hint: "A project's folder, a World, a graph, or a scene file",
    endings: ".world.json .lurender.json .pbrt .gz .gltf .glb .obj .ply",
    takes_folders: true,
};
pub const IMPORT: Purpose = Purpose {
    title: "Import a Scene",
    verb: "Import",
    hint: "pbrt, glTF, OBJ or PLY. The file stays where it is",
    endings: SCENES,
    takes_folders: false,
};
pub const IMAGE: Purpose = Purpose {
    title: "Choose an Image",
    verb: "Choose",
    hint: "EXR, HDR, PFM, PNG, JPEG, WebP, KTX2, TGA, BMP or TIFF",
    endings: ".exr .hdr .pfm .png .jpg .jpeg .webp .ktx2 .tga .bmp .tif .tiff",
    takes_folders: false,
};
pub const DEFINITION: Purpose = Purpose {
    title: "Choose a Definition",
    verb: "Choose",
    hint: "A material's definition, or an instance of one",
    endings: ludus_io::definitions::ENDING,
    takes_folders: false,
};
pub const SAVE_IMAGE: Purpose = Purpose {
    title: "Save the Reference",
    verb: "Save",
    hint: "End the name in .exr, .pfm, .luhdr or .png",
    endings: ".exr .pfm .luhdr .png",
    takes_folders: false,
};
pub const SAVE_PROJECT: Purpose = Purpose {
    title: "Save as a Project",
    verb: "Save",
    hint: "A folder, which is made if it is not there",
    endings: "",
    takes_folders: true,
};

/// Lists a folder's entries, folders first. The flag says whether an entry is a folder.
fn entries(folder: &Path, endings: &str) -> Vec<(bool, String)> {
    let all = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| (it.path().is_dir(), it.file_name().to_string_lossy().into_owned()));
    let is_listed = |name: &str| endings.split_whitespace().any(|ending| name.to_lowercase().ends_with(ending));
    let mut listed =
        Vec::from_iter(all.filter(|(is_folder, name)| !name.starts_with('.') && (*is_folder || is_listed(name))));
    listed.sort_by_key(|(is_folder, name)| (!is_folder, name.to_lowercase()));
    folder.parent().map(|_| (true, "..".into())).into_iter().chain(listed).collect()
}

pub fn choose(session: &mut Session, purpose: Purpose, then: impl FnOnce(&mut Session, PathBuf) + 'static) {
    let start =
        session.project.home().map(|home| home.folder.clone()).or(std::env::current_dir().ok()).unwrap_or_default();
    let (mut typed, mut listing, mut then) =
        (start.join("").display().to_string(), (PathBuf::new(), Vec::new()), Some(then));
    super::open(session, purpose.title, 560.0, move |ui, session| {
        widgets::hint(ui, purpose.hint);
        let mut is_entered = first_field(ui, "Path", &mut typed);
        let mut path = if typed.starts_with("builtin:") { PathBuf::from(&typed) } else { start.join(typed.trim()) };
        let folder = path.ancestors().find(|it| it.is_dir()).unwrap_or(&start).to_owned();
        if listing.0 != folder {
            listing = (folder.clone(), entries(&folder, purpose.endings));
        }
        let list = egui::ScrollArea::vertical()
            .id_salt(&folder)
            .max_height(260.0)
            .min_scrolled_height(260.0)
            .auto_shrink(false);
        list.show_rows(ui, ui.spacing().interact_size.y, listing.1.len(), |ui, rows| {
            for (is_folder, name) in &listing.1[rows] {
                let own = if name == ".." { folder.parent().unwrap_or(&folder).into() } else { folder.join(name) };
                let row = widgets::item(ui, own == path, format!("{name}{}", if *is_folder { "/" } else { "" }));
                is_entered |= row.double_clicked() && own == path;
                if row.clicked() {
                    (typed, path) = (if *is_folder { own.join("") } else { own.clone() }.display().to_string(), own);
                }
            }
        });
        confirm_or_cancel(ui, purpose.verb, is_entered, || {
            let fits = purpose.takes_folders || !path.is_dir();
            then.take_if(|_| fits).map(|then| then(session, path)).is_some()
        })
    });
}
