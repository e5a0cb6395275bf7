//! The Material document.

use super::{Desk, User, difference};
use serde_json::{Value, json};

impl Desk {
    fn write(&self, name: &str, text: impl ToString) {
        std::fs::write(self.project.join(name), text.to_string()).unwrap();
    }

    fn saved_materials(&self) -> Value {
        serde_json::from_slice::<Value>(&std::fs::read(self.project.join("main.world.json")).unwrap()).unwrap()["materials"].take()
    }
}

fn is_purple(user: &mut User) -> bool {
    user.picture().iter().filter(|[red, green, blue, _]| *red.min(blue) > green.saturating_add(60)).count() > 100
}

#[test]
fn an_instance_is_edited_and_saved_and_a_broken_definition_keeps_the_picture() {
    let desk = Desk::new();
    let coated = ludus_io::definitions::BUILT_IN.iter().find(|it| it.0 == "builtin:coated-diffuse").unwrap().1;
    desk.write("wood.material.json", coated);
    desk.write(
        "main.world.json",
        json!({"format": "ludus-world", "version": 1, "assets": [{"id": "s", "path": "builtin:shapes"}],
            "materials": [{"id": "wood", "definition": "wood.material.json", "values": {"color": [0.6, 0.3, 0.1]}}],
            "objects": [{"id": "ball", "mesh": "s/sphere", "overrides": {"0": "wood"}}]}),
    );
    let mut user = desk.open_project();
    user.click("Viewport picture > Open Material").wait();
    let before = user.picture();
    assert!(
        ["Material preview", "Up to date", "surface: layer", "ball, slot 0", "Lacks FixedDimension"]
            .iter()
            .all(|it| user.sees(it))
    );
    user.screenshot("material").click("Colour X").write("0.02").press("Enter");
    let edited = user.picture();
    assert!(difference(&edited, &before) > 1.0);
    assert!(user.press("Ctrl+Z").picture() == before && !user.session().project.is_dirty());
    user.press("Ctrl+Shift+Z Ctrl+S").wait();
    assert_eq!(
        desk.saved_materials(),
        json!([{"id": "wood", "definition": "wood.material.json", "values": {"color": [0.02, 0.3, 0.1]}}])
    );

    drop(user);
    let mut user = desk.open_project();
    user.click("Viewport picture > Open Material").wait();
    assert!(user.picture() == edited);
    // While the loader is held, the edit is pending.
    let (release, held) = std::sync::mpsc::channel::<()>();
    let last = user.session().scene.loaded.clone().unwrap();
    user.session().scene.loader.start(move |_| Ok((held.recv(), last).1));
    desk.write("wood.material.json", coated.replace("color_image(uv)", "colour_image(uv)"));
    user.wait_for(|user| user.sees("Preparing…") && user.sees("Material preview"));
    drop(release);
    user.wait_for(|user| user.sees("The last good material is shown"));
    assert!(user.sees("wood.material.json:16:") && user.picture() == edited);
    desk.write("wood.material.json", coated.replace("color_image(uv)", "0.1"));
    user.wait_for(|user| user.sees("Up to date"));
    assert!(difference(&user.has_no_errors().picture(), &edited) > 1.0);
}

#[test]
#[ignore = "long: cargo xtask full"]
fn an_unsupported_material_is_repaired_in_one_step_and_stays_so_through_an_import() {
    let desk = Desk::new();
    let scene = r#"WorldBegin MakeNamedMaterial "fur" "string type" "hair" "rgb reflectance" [0.5 0.25 0] "float beta_m" 0.4
        MakeNamedMaterial "green" "string type" "diffuse" "rgb reflectance" [0 0.5 0]
        NamedMaterial "fur" Shape "sphere" Translate 0 1.2 0 Shape "sphere" "float radius" 0.3"#;
    let import = |text: &str| {
        desk.write("a.pbrt", format!(r#"LookAt 0 0 6 0 0 0 0 1 0 Camera "perspective" "float fov" 40 {text}"#));
        ludus::import_world(desk.project.join("a.pbrt"), desk.project.join("main.world.json"), false).unwrap();
    };
    import(scene);
    let mut user = desk.open_project();
    assert!(is_purple(&mut user));
    user.click("Viewport picture > Repair Material").wait();
    assert!(user.sees("beta_m: 0.4"));
    user.click("Existing material > a/green").screenshot("repair");
    assert!(user.sees("This changes 2 slots") && user.sees("a/fur sphere#2, slot 0"));
    assert!(!is_purple(user.click("Map Material")) && !user.sees("shown in purple"));
    assert!(is_purple(user.press("Ctrl+Z")) && !user.session().project.is_dirty());

    user.click("Canvas panel > click here to repair it > Create from Import… > Create Material");
    assert!(!is_purple(&mut user) && user.session().project.steps()[0] == Some("Create Material"));
    user.press("Ctrl+S").wait();
    drop(user);
    import(&format!(r#"{scene} Translate 0 -2 1 Shape "sphere" "float radius" 0.6"#));
    assert_eq!(
        desk.saved_materials(),
        json!([{"id": "a/fur", "definition": "builtin:diffuse", "values": {"color": [0.5, 0.25, 0]}}])
    );
    let mut user = desk.open_project();
    assert!(!is_purple(&mut user) && user.session().draft().world.objects.len() == 3 && !user.sees("shown in purple"));
}
