//! What `merge` takes beside ranges, and what it leaves alone.

use crate::{SMALL, folder_with, ludus};

#[test]
fn a_checkpoint_under_any_name_gives_its_image() {
    let folder = folder_with(&[]);
    ludus(&folder, &format!("{SMALL} --device cpu --checkpoint kept.luhdr -o a.pfm"));
    assert_eq!(ludus(&folder, "merge kept.luhdr -o b.pfm").json["merge"]["spp"], 4);
    let [rendered, merged] = ["a.pfm", "b.pfm"].map(|name| std::fs::read(folder.path().join(name)).unwrap());
    assert!(rendered == merged);
    assert!(ludus(&folder, "merge kept.luhdr kept.luhdr -o b.pfm").stderr.contains("does not merge with other files"));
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
