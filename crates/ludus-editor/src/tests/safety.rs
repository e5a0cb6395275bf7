//! No stall, no lost work, and no lost picture.

use super::{Desk, User, difference};
use crate::arguments::Arguments;
use crate::restart::Restart;
use crate::worker::Worker;
use clap::Parser;
use std::sync::mpsc;

/// Keeps a worker busy until the sender is dropped, so that its next job waits.
fn hold<T: Send + 'static, S: Default + 'static>(worker: &mut Worker<T, S>) -> mpsc::Sender<()> {
    let (sender, receiver) = mpsc::channel();
    worker.start(move |_| Err(ludus_core::Error::invalid_scene(format!("held: {:?}", receiver.recv()), "")));
    sender
}

fn objects(user: &mut User) -> [usize; 2] {
    let session = user.session();
    [session.draft().world.objects.len(), session.scene.loaded.as_ref().unwrap().scene().instances.values().count()]
}

#[test]
fn the_editor_answers_while_a_build_and_a_load_are_held_up_and_rests_after() {
    let desk = Desk::new();
    let mut user = desk.open(None);
    let [count, _] = objects(&mut user);
    let holds = [hold(&mut user.session().builds.builder), hold(&mut user.session().scene.loader)];
    user.click("Add > Cube > Node tonemap > Enabled").press("F7");
    let camera = user.session().orbit.camera.clone();
    let corner = user.find("Viewport picture").left_top() + eframe::egui::vec2(30.0, 60.0);
    user.drag_between(corner, corner + eframe::egui::vec2(60.0, 0.0));
    user.wait_for(|user| user.session().screen.frame().unwrap().content.sight.camera != camera);
    assert!(user.sees("Building…") && objects(&mut user) == [count + 1, count]);

    drop(holds);
    user.has_no_errors();
    assert!(user.sees("The picture is up to date") && objects(&mut user) == [count + 1; 2] && !user.wants_to_draw());
}

#[test]
fn unsaved_work_is_asked_about_and_outlasts_a_crash() {
    let desk = Desk::new();
    let mut user = desk.open_project();
    user.click("Add > Sphere > Source panel > Source text").press("Ctrl+Home").write("// mine").press("Ctrl+N");
    assert!(user.sees("hall has edits that are not saved"));
    user.click("Cancel").wait();
    let draft = user.session().draft().clone();
    drop(user);

    let mut user = desk.open(None);
    user.screenshot("recovery").click("Recover").wait();
    assert!(user.session().draft().has_world_of(&draft) && user.session().draft().graphs == draft.graphs);
    assert_eq!(std::fs::read_dir(&desk.project).unwrap().count(), 0);
    user.press("Ctrl+Q").click("Discard");
    drop(user);

    let mut user = desk.open_project();
    assert!(!user.sees("Recover") && user.sees("Source text"), "the layout is remembered");
    assert_eq!(user.session().preferences.recent_files.len(), 1);
}

#[test]
fn after_a_lost_device_the_next_editor_has_the_draft_and_does_not_start_again_at_once() {
    let desk = Desk::new();
    let mut user = desk.open_project();
    user.click("Add > Sphere").wait();
    let (restart, session) = (Restart::new(Arguments::parse_from(["ludus-editor", "--scale=2"])), user.session());
    let draft = session.draft().clone();
    session.gpu.gpu.device.destroy();
    let arguments = restart.next_arguments(session, "lost").unwrap();
    let next = Arguments::parse_from(["ludus-editor".into()].into_iter().chain(arguments));
    assert_eq!((next.path.as_ref(), next.scale), (Some(&desk.project), 2.0));
    assert!(Restart::new(next.clone()).next_arguments(session, "lost").is_err());
    drop(user);

    let mut user = desk.open(next.path.as_deref());
    user.click("Recover").wait();
    assert!(user.session().draft().has_world_of(&draft));
}

#[test]
fn what_another_program_saves_is_built_and_a_broken_file_keeps_the_picture() {
    let desk = Desk::new();
    let mut user = desk.open_project();
    user.click("Node tonemap > Exposure").write("2").press("Enter Ctrl+S");
    let (bright, path) = (user.picture(), desk.project.join("graphs/Main/main.lurender.json"));
    let text = std::fs::read_to_string(&path).unwrap();
    let save = |user: &mut User, text: &str| {
        std::fs::write(&path, text).unwrap();
        user.wait_for(|user| *user.session().graphs().texts()["main.lurender.json"] == *text);
        user.picture()
    };
    let dim = save(&mut user, &text.replacen("\"exposure\": 2", "\"exposure\": 1", 1));
    assert!(difference(&bright, &dim) > 2.0);
    assert!(save(&mut user, &text.replacen("\"nodes\"", "nodes", 1)) == dim);
    user.click("Error: ");
    let line = text.lines().position(|it| it.contains("\"nodes\"")).unwrap() as u32 + 1;
    let (file, [caret, _]) = user.editor().workspace.panels.source.place();
    assert_eq!((file, caret), ("main.lurender.json", line));

    user.write(" ");
    std::fs::write(&path, &text).unwrap();
    user.press("Ctrl+S").click("Take Theirs").has_no_errors();

    assert_eq!(difference(&user.picture(), &bright), 0.0);
}

#[test]
fn a_scene_that_cannot_be_read_is_listed_and_changes_nothing() {
    let desk = Desk::new();
    let (mut user, path) = (desk.open(None), desk.project.join("cut.obj"));
    std::fs::write(&path, "v 0 0 0\nf 1 2 3\n").unwrap();
    let picture = user.picture();
    user.press("Ctrl+O").screenshot("open").write(&path).press("Enter").wait();
    assert!(user.sees("Error: ") && user.sees("cut.obj") && user.picture() == picture);
    assert_eq!(user.session().project.steps(), [None; 2]);
}
