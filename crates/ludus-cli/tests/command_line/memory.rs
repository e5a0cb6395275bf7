//! An image that is too large for memory is refused, and a render is refused before its first sample.

use crate::{folder_with, ludus};
use serde_json::Value;
use std::process::Command;
use tempfile::TempDir;

const SKY: &str = r#"Camera "perspective" WorldBegin LightSource "infinite""#;

fn assert_refused(folder: &TempDir, mebibytes: u32, arguments: &str, subject: &str) {
    let script = format!("ulimit -d {}; exec \"$0\" --json {arguments}", mebibytes << 10);
    let mut shell = Command::new("sh");
    let output = shell.current_dir(folder).args(["-c", &script, env!("CARGO_BIN_EXE_ludus")]).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{arguments}: {output:?}");
    let error = serde_json::from_slice::<Value>(&output.stdout).unwrap()["error"].take();
    let is_named = error["message"].as_str().unwrap().contains(&format!("{subject} needs"));
    assert!(error["code"] == "Capacity" && is_named, "{arguments}: {error}");
}

#[test]
fn a_render_is_refused_before_its_first_sample() {
    let folder = folder_with(&[("sky.pbrt", SKY)]);
    // The film of 2000 x 2000 takes 305 MiB, and these samples would take days.
    let render = "render sky.pbrt --device cpu --threads 1 --spp 1000000 -o a.exr --size";
    for (flags, subject) in
        [("8000x8000", "the film"), ("2000x2000 --aov all", "2000 x 2000"), ("2200x2200", "2200 x 2200")]
    {
        assert_refused(&folder, 460, &format!("{render} {flags}"), subject);
    }
}

#[test]
fn files_that_do_not_fit_are_not_merged_or_resumed() {
    let folder = folder_with(&[("sky.pbrt", SKY)]);
    let render = "render sky.pbrt --device cpu --threads 1 --spp 1 --size 1000x1000 --checkpoint kept";
    assert_eq!(ludus(&folder, &format!("{render} -o a.luhdr")).code, 0);
    assert_refused(&folder, 30, "merge a.luhdr -o a.exr", "reading it");
    assert_refused(&folder, 180, "merge kept -o a.exr", "the checkpoint");
    assert_refused(&folder, 90, &format!("{render} -o a.exr"), "the checkpoint");
}
