//! Build folders and runtime packages.

use crate::fixtures::*;
use ludus_core::ErrorCode::*;
use ludus_core::Result;
use ludus_graph::package::build::{Built, Writer};
use ludus_graph::package::generation::Generation;
use ludus_graph::package::open::open;
use ludus_graph::package::scaffold::{Starter, new_build, new_graph};
use ludus_graph::package::{Choices, migrate, runtime_file};
use serde_json::json;
use std::cell::Cell;
use std::fs;
use tempfile::TempDir;

fn build_with(folder: &TempDir, is_cancelled: &dyn Fn() -> bool) -> Result<Built> {
    let (package, snapshot) = open(&folder.path().join("graph"), None, &Choices::default());
    Writer::lock(&folder.path().join("out"))?.build(&package?, is_cancelled, &|| snapshot.check_unchanged())
}

fn build(folder: &TempDir) -> Result<Built> {
    build_with(folder, &|| false)
}

fn edit(folder: &TempDir, file: &str, from: &str, to: &str) {
    let path = folder.path().join("graph").join(file);
    fs::write(&path, fs::read_to_string(&path).unwrap().replacen(from, to, 1)).unwrap();
}

fn current(folder: &TempDir) -> String {
    Generation::open(&folder.path().join("out")).unwrap().digest
}

#[test]
fn a_build_is_the_same_anywhere_and_compiles_only_what_changed() {
    let folder = starter();
    let counts =
        || build(&folder).map(|it| ["cache_misses", "cache_hits"].map(|key| it.report[key].as_u64().unwrap())).unwrap();
    assert_eq!([counts(), counts()], [[3, 0], [0, 3]]);
    let first = current(&folder);
    assert_eq!(build(&starter()).unwrap().generation.digest, first);
    edit(&folder, "main_shaders/color.wgsl", "facing, 1.0", "facing, 0.5");
    assert_eq!(counts(), [1, 2]);
    edit(&folder, MANIFEST, "\"cull\": \"None\"", "\"cull\": \"Back\"");
    assert_eq!(counts(), [0, 3]);
    fs::read_dir(folder.path().join("out/cache"))
        .unwrap()
        .for_each(|entry| fs::write(entry.unwrap().path(), "{\"stage\": 1}").unwrap());
    assert_eq!(counts(), [3, 0]);
    assert!(current(&folder) != first && Generation::open(&folder.path().join("out/generations").join(first)).is_ok());
}

#[test]
fn a_build_that_does_not_end_well_leaves_the_last_generation_current() {
    let folder = starter();
    let first = build(&folder).unwrap().generation.digest;
    edit(&folder, "main_shaders/color.wgsl", "* facing", "* missing");
    assert_eq!(build(&folder).unwrap_err().code(), RenderGraphShader);
    edit(&folder, "main_shaders/color.wgsl", "* missing", "* 2.0");
    for allowed in 0..5 {
        let asked = Cell::new(0);
        assert_eq!(build_with(&folder, &|| asked.replace(asked.get() + 1) == allowed).unwrap_err().code(), Cancelled);
    }
    let meddles = || {
        edit(&folder, "main_shaders/depth.wgsl", "// ", "//  ");
        false
    };
    assert_eq!(build_with(&folder, &meddles).unwrap_err().code(), RenderGraphSourceChanged);
    let out = folder.path().join("out");
    let other = Writer::lock(&out).unwrap();
    assert_eq!(build(&folder).unwrap_err().code(), RenderGraphBusy);
    drop(other);
    assert_eq!(current(&folder), first);
    assert_ne!(build(&folder).unwrap().generation.digest, first);
}

#[test]
fn any_change_to_a_generation_is_found() {
    let folder = starter();
    let Generation { path, files, .. } = build(&folder).unwrap().generation;
    for (name, text) in &files {
        fs::write(path.join(name), format!("{text} ")).unwrap();
        assert_eq!(Generation::open(&path).unwrap_err().code(), RenderGraphIntegrity, "{name}");
        fs::write(path.join(name), text.as_bytes()).unwrap();
    }
    fs::write(path.join("sources/stray"), "").unwrap();
    assert_eq!(build(&folder).unwrap_err().code(), RenderGraphIntegrity);
}

#[test]
fn a_runtime_package_is_the_same_from_source_and_from_a_build_and_notices_damage() {
    let folder = starter();
    build(&folder).unwrap();
    let [bytes, cooked] = ["graph", "out"]
        .map(|name| runtime_file::encode(&open(&folder.path().join(name), None, &Choices::default()).0.unwrap()));
    assert_eq!(bytes, cooked);
    let decode = |bytes: &[u8]| runtime_file::decode(bytes, "a.lurgrt", &Choices::default());
    assert_eq!(runtime_file::encode(&decode(&bytes).unwrap()), bytes);
    for at in (0..bytes.len()).step_by(8) {
        let flipped = [&bytes[..at], &[!bytes[at]], &bytes[at + 1..]].concat();
        assert_eq!(
            decode(&flipped).unwrap_err().code(),
            if at == 8 { RenderGraphVersion } else { RenderGraphIntegrity }
        );
        assert_eq!(decode(&bytes[..at]).unwrap_err().code(), RenderGraphIntegrity);
    }
}

#[test]
fn values_migrate_by_id_and_type() {
    let (old, new) = (
        checked(starter_texts()).unwrap(),
        edited(starter_texts(), "main_shaders/color.wgsl", "material.gain", "material.power"),
    );
    let new = checked(edited(new, MANIFEST, "\"gain\"", "\"power\"")).unwrap();
    assert_eq!(
        migrate::schema_diff(&old.manifest, &old.manifest),
        json!({"cpu_interface": "Compatible", "changes": [], "rebound_programs": []})
    );
    let difference = migrate::schema_diff(&old.manifest, &new.manifest);
    assert_eq!(
        [&difference["cpu_interface"], &difference["changes"][0]["change"], &difference["changes"][1]["change"]],
        ["RestartRequired", "Removed", "Added"]
    );
    let values = serde_json::from_value(json!({"Material": {"tint": [1, 0, 0], "gain": 2}})).unwrap();
    let with = |defaults| {
        migrate::migrate_values(&old.interface, &new.interface, &values, &serde_json::from_value(defaults).unwrap())
            .unwrap()
    };
    assert_eq!((&with(json!({}))["status"], &with(json!({}))["values"]), (&json!("Rejected"), &json!(null)));
    let done = with(json!({"Material": {"power": 3, "tint": [0, 0, 0]}}));
    assert_eq!(
        (&done["values"], &done["dropped"]),
        (&json!({"Material": {"power": 3, "tint": [1, 0, 0]}}), &json!(["Material.gain"]))
    );
}

#[test]
fn nothing_that_a_user_wrote_is_replaced_and_no_link_leads_out() {
    let folder = starter();
    let graph = folder.path().join("graph");
    assert_eq!(new_graph(&graph, "raster", None, &Starter::default()).unwrap_err().code(), Io);
    assert_eq!(new_build(&graph.join(MAIN), None, &Starter::default()).unwrap_err().code(), Io);
    assert_eq!(open(&graph, None, &Choices::default()).0.unwrap().texts, starter_texts());
    #[cfg(unix)]
    {
        fs::rename(graph.join("main_shaders"), folder.path().join("outside")).unwrap();
        std::os::unix::fs::symlink("../outside", graph.join("main_shaders")).unwrap();
        assert_eq!(build(&folder).unwrap_err().code(), RenderGraphSource);
    }
}
