//! Opening, saving, conflicts and recovery.

use crate::{edit_world, files_in, ids, open, root, saved_project};
use ludus_core::ErrorCode;
use ludus_project::recovery::Recovery;
use ludus_project::{Project, world};

fn shader(project: &Project) -> String {
    project.draft().graphs.texts().keys().find(|name| name.ends_with(".wgsl")).unwrap().clone()
}

fn set_text(project: &mut Project, name: &str, text: &str) {
    project.edit("Typing", false, |draft| draft.graphs.set_text(name, text)).unwrap();
}

#[test]
fn opening_a_folder_writes_nothing_and_saving_writes_only_what_changed() {
    let folder = tempfile::tempdir().unwrap();
    let mut project = open(folder.path());
    assert_eq!((project.save().unwrap(), files_in(folder.path()).len()), (0, 0));
    edit_world(&mut project, |world| Ok(world::add_material(world))).unwrap();
    assert_eq!((project.save().unwrap(), files_in(folder.path()).len()), (1, 1));
    assert!(!project.is_dirty());
}

#[test]
fn a_file_keeps_its_byte_order_mark_and_its_line_ends() {
    let (folder, clean) = saved_project();
    for (path, bytes) in files_in(folder.path()) {
        std::fs::write(path, format!("\u{feff}{}", String::from_utf8(bytes).unwrap().replace('\n', "\r\n"))).unwrap();
    }
    let mut project = open(folder.path());
    assert!(project.draft().has_world_of(clean.draft()) && project.draft().graphs == clean.draft().graphs);
    set_text(&mut project, &shader(&clean), "// a\n// b\n");
    project.save().unwrap();
    let saved = std::fs::read_to_string(clean.home().unwrap().package.join(shader(&clean))).unwrap();
    assert_eq!(saved, "\u{feff}// a\r\n// b\r\n");
}

#[test]
fn an_outside_change_is_taken_in_unless_the_file_is_edited_here_too() {
    let (folder, mut project) = saved_project();
    let (name, path) = (shader(&project), project.home().unwrap().package.join(shader(&project)));
    std::fs::write(&path, "// theirs").unwrap();
    assert!(project.refresh().unwrap() && !project.is_dirty());
    assert_eq!(&*project.draft().graphs.texts()[&name], "// theirs");

    for (takes_theirs, expected) in [(true, "// theirs true"), (false, "// mine")] {
        set_text(&mut project, &name, "// mine");
        edit_world(&mut project, |world| Ok(world::add_material(world))).unwrap();
        std::fs::write(&path, format!("// theirs {takes_theirs}")).unwrap();
        let before = files_in(folder.path());
        assert_eq!(project.save().unwrap_err().code(), ErrorCode::RenderGraphSourceChanged);
        assert!(files_in(folder.path()) == before);
        if takes_theirs {
            project.take_theirs()
        } else {
            project.keep_mine()
        }
        project.save().unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), expected);
    }
}

#[test]
fn a_world_that_cannot_be_read_is_never_written_over() {
    let (folder, project) = saved_project();
    let path = &project.home().unwrap().world;
    std::fs::write(path, "{\n  \"format\": oops").unwrap();
    let mut project = open(folder.path());
    assert_eq!(project.world_fault().unwrap().location().unwrap().line, Some(2));
    assert!(edit_world(&mut project, |world| Ok(world::add_material(world))).is_err());
    project.save().unwrap();
    assert_eq!(std::fs::read_to_string(path).unwrap(), "{\n  \"format\": oops");
}

#[test]
fn save_as_replaces_no_file() {
    let ((folder, _), (_other, mut project)) = (saved_project(), saved_project());
    let before = files_in(folder.path());
    edit_world(&mut project, |world| Ok(world::add_material(world))).unwrap();
    assert!(project.save_as(folder.path()).unwrap_err().message().contains("exists already"));
    assert!(files_in(folder.path()) == before && project.is_dirty());
}

#[test]
fn unsaved_work_comes_back_as_one_step() {
    let ((folder, mut project), store) = (saved_project(), tempfile::tempdir().unwrap());
    assert!(Recovery::of(&project, folder.path()).is_none());
    edit_world(&mut project, |world| Ok(world::add_material(world))).unwrap();
    project.edit("Delete", false, |it| it.graphs.delete_subgraph_and_library(&root(&it.graphs), "raster")).unwrap();
    set_text(&mut project, "new.wgsl", "// new");
    let path = ludus_project::recovery::path(store.path(), folder.path());
    Recovery::of(&project, folder.path()).unwrap().write(&path).unwrap();

    let mut again = open(folder.path());
    Recovery::read(&path).unwrap().unwrap().restore(&mut again).unwrap();
    assert!(again.draft().has_world_of(project.draft()) && again.draft().graphs == project.draft().graphs);
    assert!(again.undo().is_some() && !again.is_dirty());
}

#[test]
fn a_drag_is_one_step_and_can_be_cancelled() {
    let mut project = Project::untitled();
    let drag = |project: &mut Project| {
        for _ in 0..3 {
            project
                .edit("Move", true, |it| it.graphs.move_nodes(&root(&it.graphs), &ids("scene"), [5, 0].into()))
                .unwrap();
        }
    };
    drag(&mut project);
    project.seal();
    let after_one = project.draft().graphs.clone();
    drag(&mut project);
    project.cancel();
    assert!(project.draft().graphs == after_one);
    assert_eq!((project.undo().as_deref(), project.steps()), (Some("Move"), [None, Some("Move")]));
}

/// Version 1 of the file. Add others, and never change it.
#[test]
fn stored_unsaved_work_still_comes_back() {
    let (stored, mut project) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/recovery.json"), Project::untitled());
    Recovery::read(stored.as_ref()).unwrap().unwrap().restore(&mut project).unwrap();
    assert_eq!(project.draft().world.materials[0].id, "brass");
    assert_eq!(&*project.draft().graphs.texts()["new.wgsl"], "// new");
}
