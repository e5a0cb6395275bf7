//! Whole jobs, from start to end.

use super::{Desk, User, difference};
use eframe::egui::PointerButton::{Primary, Secondary};
use std::io::Write;
use std::path::Path;

fn import_move_undo_save_and_reopen(scene: &Path, name: &str) {
    let desk = Desk::new();
    let mut user = desk.open_project();
    user.press("Ctrl+I").write(scene).press("Enter").has_no_errors();
    user.click("Add > Point Light").wait();
    let (position, before) =
        (|user: &mut User| user.session().draft().world.lights.last().unwrap().position, user.picture());
    let start = position(&mut user);
    user.drag("Move handle X", [90.0, 0.0]);
    let (moved, after) = (position(&mut user), user.picture());
    assert!(moved != start && moved.unwrap()[1..] == start.unwrap()[1..], "{start:?} to {moved:?}");
    assert!(difference(&before, &after) > 0.5, "{}", difference(&before, &after));
    user.screenshot(name).drag("Move handle Y", [0.0, -40.0]);
    assert_ne!(position(&mut user), moved);
    user.press("Ctrl+Z");
    assert_eq!(position(&mut user), moved);
    user.press("Ctrl+S");
    let world = user.session().draft().world.clone();
    drop(user);

    let mut user = desk.open_project();
    user.has_no_errors().click("Light point light");
    assert_eq!(user.session().draft().world, world);
    assert!(difference(&user.picture(), &after) < 0.05);
}

#[test]
fn a_light_is_moved_undone_saved_and_reopened() {
    import_move_undo_save_and_reopen("builtin:plates".as_ref(), "plates");
}

#[test]
#[ignore = "long: cargo xtask full"]
fn a_light_of_the_staircase_is_moved_undone_saved_and_reopened() {
    match std::env::var_os("LUDUS_SCENES") {
        Some(folder) => {
            import_move_undo_save_and_reopen(&Path::new(&folder).join("pbrt/staircase2/scene-v4.pbrt"), "world")
        }
        None => writeln!(std::io::stderr(), "skipped: LUDUS_SCENES is not set").unwrap(),
    }
}

/// Gives the canvas the whole window, or gives that back.
fn toggle_canvas(user: &mut User) {
    if !user.sees("Restore Layout") {
        user.click("Canvas panel");
    }
    user.press("Shift+Alt+Enter");
}

fn quick_add(user: &mut User, name: &str, inward: [f32; 2]) {
    let at = user.on_canvas(inward);
    user.click_at(at, Primary, 2).write(name).press("Enter");
}

#[test]
#[ignore = "long: cargo xtask full"]
fn a_template_is_wired_in_broken_and_mended() {
    let desk = Desk::new();
    let mut user = desk.open_project();
    let raster = user.picture();
    toggle_canvas(&mut user);
    user.click("Node raster").press("Delete");
    let at = user.on_canvas([760.0, 360.0]);
    user.click_at(at, Secondary, 1).click("Apply Configuration Template… > veach-guibas-mis").screenshot("templates");
    user.click("Apply").wire("scene.scene>veachGuibasMis.scene camera.view>veachGuibasMis.view");
    user.wire("color.texture>veachGuibasMis.color veachGuibasMis.color>tonemap.color");
    let (port, free) = (user.find("Output veachGuibasMis.bsdfSampling").center(), user.on_canvas([1110.0, 190.0]));
    user.drag_between(port, free).screenshot("quick-add").write("export").press("Enter");
    user.press("F2").write("bsdf").press("Enter Ctrl+S").has_no_errors().click("Order").screenshot("canvas");
    toggle_canvas(&mut user);

    user.click("Output > Export: export");
    let combined = user.picture();
    user.click("Output > Export: bsdf");
    assert!(difference(&combined, &raster) > 0.2 && difference(&combined, &user.picture()) > 2.0);
    user.click("Output > Export: export");

    break_and_mend(&mut user);
}

fn break_and_mend(user: &mut User) {
    let good = user.picture();
    user.press("Ctrl+P").write("shade.wgsl").press("Enter Ctrl+F").write("seen.throughput * radiance").press("Escape");
    let (file, [line, _]) = user.editor().workspace.panels.source.place();
    let file = file.to_owned();
    user.write("thruput * radiance").press("Ctrl+Home Ctrl+S").wait();
    assert!(user.sees("Build failed: showing the last good graph") && user.picture() == good);

    user.click("Canvas panel > Error: ").screenshot("source");
    let (shown, [caret, _]) = user.editor().workspace.panels.source.place();
    assert_eq!((shown, caret), (&*file, line));
    assert!(user.sees("Underline: "));
    user.press("Ctrl+Shift+ArrowRight").write("0.1").press("Ctrl+S").has_no_errors();
    assert!(difference(&user.picture(), &good) > 2.0);
}

#[test]
fn a_ray_pass_is_built_from_an_empty_node() {
    let desk = Desk::new();
    let mut user = desk.open_project();
    toggle_canvas(&mut user);
    user.click("Node raster").press("Delete");
    quick_add(&mut user, "compute pipeline", [760.0, 360.0]);
    user.press("F2").write("rays").press("Enter").double_click("Node rays");
    user.click("Add Input > Add Input > Add Resource > Add Shader").screenshot("details").click("Close");
    user.wire("scene.scene>rays.scene camera.view>rays.view color.texture>rays.color rays.color>tonemap.color");
    user.right_click("Node rays").click("View Shaders > main_shaders/rays.wgsl");
    user.press("Ctrl+F").write("evaluate_material(found.hit).base_color").press("Escape");
    user.write("evaluate_material(found.hit).").write("emi").screenshot("completion").press("Enter");
    user.write(" + vec3f(0.0, 0.0, 0.5)").click("Restore Layout").press("F7").has_no_errors();
    let picture = user.picture();
    let blue = picture.iter().filter(|[red, green, blue, _]| *red < 30 && *green < 30 && *blue > 160).count();
    assert!(blue > picture.len() / 3, "{blue} of {}", picture.len());
    assert!(!desk.project.join("graphs").exists());
}

#[test]
#[ignore = "long: cargo xtask full"]
fn a_pixels_paths_are_captured_and_the_view_is_compared_with_the_reference() {
    let desk = Desk::new();
    let mut user = desk.open_project();
    user.press("Ctrl+Shift+N").click("path-tracer > Create").has_no_errors();
    user.click("Ray Paths panel > Pick a Pixel > Viewport picture").wait();
    assert!(user.sees("Sample 15") && user.sees("Shadow ray"));
    user.drag("Viewport picture", [70.0, 25.0]).click("Hit at").screenshot("rays");
    assert!(user.sees("Triangle ") && user.session().selection.len() == 1);

    user.click("Leave > Camera > Look Through > Reference panel > Samples")
        .write("8")
        .press("Enter")
        .click("Capture")
        .wait();
    let figures = user.editor().workspace.panels.reference.outcome.as_ref().unwrap().figures;
    // A million paths each, with other seeds.
    assert!((figures.mean_ratio - 1.0).abs() < 0.02 && figures.rmse > 0.0, "{figures:?}");
    assert!(user.sees("Mean ratio") && user.sees("Reference, 8 samples"));
    user.press("Shift+Alt+Enter").screenshot("reference").click("Show Difference").screenshot("difference");
    assert!(user.sees("Red: the graph is brighter"));
}

#[test]
#[ignore = "long: cargo xtask full"]
fn a_luminaire_is_added_from_its_warning_moved_and_undone() {
    let desk = Desk::new();
    let folder = desk.home.path().join("beams");
    ludus_graph::package::scaffold::new_graph(&folder, "slice-sampling-luminaire", None, &Default::default()).unwrap();
    let mut user = desk.open(Some(&folder));
    let dark = user.picture();
    assert!(user.sees("Warning: there is no luminaire"));
    user.click("Warning: there is no luminaire").screenshot("luminaire-repair").click("Cancel");
    assert!(!user.session().project.is_dirty());
    user.click("Warning: there is no luminaire").click("Add Luminaire").wait();
    user.screenshot("luminaire");
    assert!(!user.sees("there is no luminaire"));
    let place = |user: &mut User| user.session().draft().world.luminaires[0].translation;
    let hung = place(&mut user);
    user.drag("Move handle X", [-20.0, 0.0]);
    assert_ne!(place(&mut user), hung);
    user.press("Ctrl+Z");
    assert_eq!(place(&mut user), hung);
    // With no handles in view, only its light can have changed the picture.
    assert!(user.click("Environment").picture() != dark);
}
