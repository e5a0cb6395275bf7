//! What `merge` takes beside ranges, and what it leaves alone.

use crate::{SMALL, folder_with, ludus};
use std::path::Path;

#[test]
fn a_checkpoint_under_any_name_gives_its_image() {
    let folder = folder_with(&[]);
    ludus(&folder, &format!("{SMALL} --device cpu --checkpoint kept.luhdr -o a.pfm"));
    assert_eq!(ludus(&folder, "merge kept.luhdr -o b.pfm").json["merge"]["spp"], 4);
    let [rendered, merged] = ["a.pfm", "b.pfm"].map(|name| std::fs::read(folder.path().join(name)).unwrap());
    assert!(rendered == merged);
    assert!(ludus(&folder, "merge kept.luhdr kept.luhdr -o b.pfm").stderr.contains("does not merge with other files"));
}

#[test]
fn a_merge_that_lacks_samples_goes_beside_a_whole_image() {
    let folder = folder_with(&[]);
    for (name, range) in [("a", "0..2"), ("b", "2..4"), ("c", "4..6")] {
        ludus(
            &folder,
            &format!("render builtin:cornell-box --size 8x8 --device cpu --samples {range} -o {name}.luhdr"),
        );
    }
    ludus(&folder, "merge a.luhdr b.luhdr c.luhdr -o all.exr");
    assert!(ludus(&folder, "merge a.luhdr c.luhdr -o all.exr").stderr.contains("the older all.exr is kept"));
    let is_partial = |name: &str| ludus::Image::open(folder.path().join(name)).unwrap().is_partial();
    assert_eq!(["all.exr", "all.partial.exr"].map(is_partial), [false, true]);
}

#[test]
fn a_checkpoint_from_before_a_correction_gives_its_own_image_and_takes_no_samples() {
    let (folder, stored) = (folder_with(&[]), Path::new(env!("CARGO_MANIFEST_DIR")).join("../ludus/tests/stored"));
    for name in
        ["room.world.json", "room.pbrt", "blue.material.json", "tiles.material.json", "world.checkpoint", "world.luhdr"]
    {
        std::fs::copy(stored.join(name), folder.path().join(name)).unwrap();
    }
    let pixels = |name: &str| ludus::Image::open(folder.path().join(name)).unwrap().pixels().to_vec();
    let render = |flags: &str| ludus(&folder, &format!("render room.world.json --device cpu {flags}"));
    for (samples, code, output) in [(16, 0, "a.luhdr"), (32, 1, "b.exr")] {
        let run = render(&format!("--checkpoint world.checkpoint --spp {samples} -o {output}"));
        assert!(run.code == code && run.stderr.contains("has corrected"), "{}", run.stderr);
        assert_eq!(pixels(output), pixels("world.luhdr"));
    }
    assert!(
        std::fs::read(stored.join("world.checkpoint")).unwrap()
            == std::fs::read(folder.path().join("world.checkpoint")).unwrap()
    );
    render("--samples 16..32 -o new.luhdr");
    for old in ["a.luhdr", "world.luhdr"] {
        assert!(ludus(&folder, &format!("merge {old} new.luhdr -o c.exr")).stderr.contains("version of Ludus"));
    }
}

#[cfg(unix)]
#[test]
fn no_spelling_of_the_output_replaces_a_part() {
    let folder = folder_with(&[]);
    let path = |name: &str| folder.path().join(name);
    ludus(&folder, &format!("{SMALL} --device cpu -o a.luhdr"));
    ludus(&folder, &format!("{SMALL} --device cpu --seed 1 -o b.luhdr"));
    std::fs::create_dir(path("sub")).and_then(|()| std::fs::hard_link(path("b.luhdr"), path("hard.exr"))).unwrap();
    std::os::unix::fs::symlink("b.luhdr", path("link.png")).unwrap();
    let before = std::fs::read(path("b.luhdr")).unwrap();
    for output in ["b.luhdr", "sub/../b.luhdr", "link.png", "hard.exr", path("b.luhdr").to_str().unwrap()] {
        let run = ludus(&folder, &format!("merge a.luhdr ./b.luhdr -o {output}"));
        assert!(run.code == 1 && run.stderr.contains("would replace ./b.luhdr"), "{output}: {}", run.stderr);
    }
    assert!(std::fs::read(path("b.luhdr")).unwrap() == before);
}
