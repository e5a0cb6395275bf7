//! Opening a project, a graph or a scene file in place of the open project.

use super::importing::{FIRST_SCENE, merge_import, set_environment_image, stand_in, world_of};
use super::saving::after_saving;
use crate::modal;
use crate::session::{Session, Wanted};
use ludus_io::Import;
use ludus_project::{Draft, Home, Project};
use std::path::{Path, PathBuf};

/// With no path, it goes back to work that a crash left unsaved, or else shows a built-in scene.
pub fn start(session: &mut Session, path: Option<PathBuf>) {
    open(session, &path.or_else(|| session.keeper.crashed_project()).unwrap_or(FIRST_SCENE.into()));
}

/// If opening fails, the project that is open stays.
pub fn open(session: &mut Session, path: &Path) {
    if path.as_os_str().is_empty() {
        open_empty(session);
    } else if !Home::is_named_by(path) {
        session.scene.read(path, Some(session.draft().clone()));
    } else if let Some(home) = session.record(Home::of(path)) {
        open_home(session, home, &path.canonicalize().unwrap_or(path.into()), false);
    }
}

/// Opens another graph of the same project, given its folder.
pub fn open_graph(session: &mut Session, package: &Path) {
    if let Some(home) = session.project.home().cloned() {
        open_home(
            session,
            Home { package: package.into(), graph: "main.lurender.json".into(), ..home },
            &session.opened.clone(),
            true,
        );
    }
}

fn open_home(session: &mut Session, home: Home, opened: &Path, keeps_view: bool) {
    let Some(mut project) = session.record(Project::open(home)) else { return };
    if !project.has_world_on_disk() {
        project.start_from(stand_in());
    }
    session.replace_project(project, opened, keeps_view);
    offer_recovery(session);
    session.scene.is_new = !keeps_view;
}

pub fn open_empty(session: &mut Session) {
    session.replace_project(Project::untitled(), Path::new(""), false);
    offer_recovery(session);
}

fn open_import(session: &mut Session, path: &Path, import: &Import) {
    let mut project = Project::untitled();
    project.start_from(world_of(path, import));
    session.replace_project(project, path, true);
    offer_recovery(session);
}

pub fn take_dropped(session: &mut Session, path: &Path) {
    let path = path.to_owned();
    if Home::is_named_by(&path) {
        after_saving(session, move |session| open(session, &path));
    } else if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("exr") || it.eq_ignore_ascii_case("hdr")) {
        set_environment_image(session, &path);
    } else {
        session.import(&path);
    }
}

/// Opens or merges a scene file that has been read in the background.
pub fn take_import(session: &mut Session) {
    let Some((Wanted { path, replaces }, result)) = session.scene.take_import() else { return };
    let Some(import) = session.record(result) else { return };
    // If the user edited the draft while the file was being read, the file is merged so that the edits survive.
    let is_unedited = |before: &Draft| before.has_world_of(session.draft()) && before.graphs == *session.graphs();
    match replaces.filter(is_unedited) {
        Some(_) => open_import(session, &path, &import),
        None => merge_import(session, &path, &import),
    }
}

/// Asks whether to restore the unsaved work that an earlier run left for this project.
fn offer_recovery(session: &mut Session) {
    let found = session.keeper.find_recovery(&session.project, &session.opened);
    let Some(recovery) = found.and_then(|result| session.record(result)) else { return };
    let text = format!(
        "The editor ended without saving its edits of:\n{}",
        String::from_iter(recovery.names().map(|name| format!("\n{name}")))
    );
    modal::demand(session, "Recover Unsaved Work", text, ["Recover", "Discard"], move |session, answer| {
        if let Some((home, (package, graph))) = session
            .project
            .home()
            .cloned()
            .zip(recovery.graph.clone())
            .filter(|(home, it)| answer == 0 && (&home.package, &home.graph) != (&it.0, &it.1))
        {
            open_home(session, Home { package, graph, ..home }, &session.opened.clone(), false);
            session.dialogs.clear();
        }
        let result = if answer == 0 { recovery.restore(&mut session.project) } else { Ok(()) };
        session.keeper.is_offering = session.record(result).is_none();
        session.scene.is_new |= answer == 0;
    });
}
