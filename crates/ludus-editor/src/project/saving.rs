//! Saving the project. A save may have to ask a question first, so each function takes what to do once it is done.

use crate::modal::{self, files};
use crate::preferences::remember;
use crate::session::Session;
use ludus_core::ErrorCode;

/// Calls `go_on` once there are no unsaved edits, or the user has given them up.
pub fn after_saving(session: &mut Session, go_on: impl FnOnce(&mut Session) + 'static) {
    if !session.project.is_dirty() {
        return go_on(session);
    }
    let text = format!("{} has edits that are not saved.", session.title());
    modal::question(session, "Unsaved Edits", text, ["Save", "Discard"], |session, answer| {
        if answer == 0 { save_then(session, go_on) } else { go_on(session) }
    });
}

fn finish_save(session: &mut Session, result: ludus_core::Result<usize>, go_on: impl FnOnce(&mut Session)) {
    if let Some(count) = session.record(result) {
        let folder = session.title();
        session.tell(format!("Saved {count} {} in {folder}", if count == 1 { "file" } else { "files" }));
        if session.preferences.builds_on_save {
            session.builds.return_to_saved();
        }
        go_on(session);
    }
}

pub fn save_then(session: &mut Session, go_on: impl FnOnce(&mut Session) + 'static) {
    if session.project.home().is_none() {
        return save_as_then(session, go_on);
    }
    match session.project.save() {
        Err(error) if error.code() == ErrorCode::RenderGraphSourceChanged => {
            let files =
                String::from_iter(session.project.conflicts().iter().map(|path| format!("\n{}", path.display())));
            let text = format!("Another program has changed these since you began to edit them:\n{files}");
            modal::question(session, "Changed on Disk", text, ["Keep Mine", "Take Theirs"], |session, answer| {
                if answer == 0 {
                    session.project.keep_mine()
                } else {
                    session.project.take_theirs()
                }
                save_then(session, go_on);
            });
        }
        result => finish_save(session, result, go_on),
    }
}

pub fn save_as_then(session: &mut Session, go_on: impl FnOnce(&mut Session) + 'static) {
    files::choose(session, files::SAVE_PROJECT, |session, folder| {
        let result = session.project.save_as(&folder);
        if let Some(home) = session.project.home().filter(|_| result.is_ok()).cloned() {
            session.keeper.forget_recovery();
            session.opened = home.folder;
            remember(&mut session.preferences.recent_files, session.opened.clone());
            session.keeper.watch_disk(&session.project);
        }
        finish_save(session, result, go_on);
    });
}

/// Calls `go_on` once the draft's sources are on disk. The default graph, which usually has no files, is written too.
pub fn with_graph_on_disk(session: &mut Session, go_on: impl FnOnce(&mut Session) + 'static) {
    if session.project.has_graph_on_disk() && !session.project.is_dirty() {
        return go_on(session);
    }
    modal::question(
        session,
        "Save First",
        "Another program sees only what is saved in the project.".into(),
        ["Save"],
        |session, _| {
            save_then(session, |session| {
                let result = session.project.save_with_graph();
                finish_save(session, result, go_on);
            })
        },
    );
}
