//! Temporary files, and turns at a file that several change.

use ludus_core::whole_file;
use std::fs;
use std::path::Path;

fn names(folder: &Path) -> Vec<String> {
    let mut names = Vec::from_iter(folder.read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn what_a_dead_run_left_is_removed_and_what_a_live_one_holds_is_not() {
    let temporary = tempfile::tempdir().unwrap();
    let (folder, left) = (temporary.path(), tempfile::tempdir().unwrap());
    fs::write(folder.join(".ludus-notes.tmp"), "mine").unwrap();
    whole_file::write_folder(&folder.join("graph"), |draft| {
        let live = names(folder);
        whole_file::check(&folder.join("other"))?;
        assert_eq!((names(folder), live.len()), (live.clone(), 3));
        // A run that is killed now leaves these names, with no lock on them.
        for name in live {
            match folder.join(&name).is_dir() {
                true => fs::create_dir_all(left.path().join(name).join("shaders")).unwrap(),
                false => fs::write(left.path().join(name), "half").unwrap(),
            }
        }
        whole_file::write(&draft.join("a"), b"whole")
    })
    .unwrap();
    assert_eq!(names(folder), [".ludus-notes.tmp", "graph"]);
    assert_eq!(names(&folder.join("graph")), ["a"]);
    whole_file::write(&left.path().join("next"), b"").unwrap();
    assert_eq!(names(left.path()), [".ludus-notes.tmp", "next"]);
}

#[cfg(unix)]
#[test]
fn a_draft_that_is_taken_away_is_written_again_with_the_old_permissions() {
    use std::os::unix::fs::PermissionsExt;
    use std::sync::atomic::AtomicU32;
    use std::sync::atomic::Ordering::Relaxed;
    let (folder, attempts) = (tempfile::tempdir().unwrap(), AtomicU32::new(0));
    // The longest name that most disks allow.
    let path = folder.path().join("a".repeat(255));
    fs::write(&path, "old").and_then(|()| fs::set_permissions(&path, fs::Permissions::from_mode(0o640))).unwrap();
    whole_file::write_with(&path, &|file| {
        if attempts.fetch_add(1, Relaxed) == 0 {
            fs::remove_file(folder.path().join(&names(folder.path())[0]))?;
        }
        file.write_all(b"new")
    })
    .unwrap();
    assert_eq!((attempts.into_inner(), fs::read(&path).unwrap()), (2, b"new".into()));
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert!(whole_file::check(&folder.path().join("a".repeat(256))).is_err());
}

#[test]
fn those_who_take_turns_lose_no_change() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("count");
    let read = || fs::read_to_string(&path).map_or(0, |text| text.parse::<u32>().unwrap());
    let count = || {
        for _ in 0..25 {
            let _turn = whole_file::lock(&path);
            whole_file::write(&path, (read() + 1).to_string().as_bytes()).unwrap();
            whole_file::check(&path).unwrap();
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(count)));
    assert_eq!((read(), names(folder.path())), (100, vec!["count".into()]));
}
