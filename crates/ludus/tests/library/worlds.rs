use crate::fixtures::{RENDERERS, gallery_text, texture};
use crate::references::scenes_folder;
use std::fs;
use std::path::Path;

fn pixels(path: &Path) -> Vec<[f32; 3]> {
    let ludus::Import { scene, mut settings, .. } = ludus::load(path).unwrap();
    (settings.width, settings.height, settings.samples) = (24, 24, 2);
    settings.camera = scene.cameras().next().is_none().then(|| ludus::Camera::framing(&scene).unwrap());
    RENDERERS[0].render(&scene, &settings).unwrap().pixels().to_vec()
}

#[test]
fn a_world_renders_as_its_source_does_even_after_its_folder_moves() {
    let folder = tempfile::tempdir().unwrap();
    let (before, after) = (folder.path().join("before"), folder.path().join("après"));
    ["assets", "worlds"].iter().for_each(|name| fs::create_dir_all(before.join(name)).unwrap());
    fs::write(before.join("assets/my gallery.pbrt"), gallery_text()).unwrap();
    fs::write(before.join("assets/texture.pfm"), texture()).unwrap();
    ludus::import_world(before.join("assets/my gallery.pbrt"), before.join("worlds/a.world.json"), true).unwrap();
    fs::rename(before, &after).unwrap();
    assert_eq!(pixels(&after.join("worlds/a.world.json")), pixels(&after.join("assets/my gallery.pbrt")));
}

#[test]
fn real_scenes_render_the_same_as_worlds() {
    let (Some(scenes), folder) = (scenes_folder(), tempfile::tempdir().unwrap()) else { return };
    for (index, name) in ["pbrt/staircase2/scene-v4.pbrt", "obj/CornellBox/CornellBox-Water.obj"].iter().enumerate() {
        let world = folder.path().join(format!("{index}.world.json"));
        ludus::import_world(scenes.join(name), &world, true).unwrap();
        assert_eq!(pixels(&world), pixels(&scenes.join(name)), "{name}");
    }
}
