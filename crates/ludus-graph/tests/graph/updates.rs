//! Updating a package's copy of a template.

use ludus_graph::package::scaffold::{self, Starter, Terminal, new_graph};
use ludus_graph::package::update::{Action, Update, digest_line, digest_lines};
use ludus_templates::DIGESTS;
use std::fs::{read_to_string, remove_file, write};
use std::path::Path;

const TEMPLATE: &str = "restir-di";
const INITIAL: &str = "main_shaders/initial.wgsl";
const SPATIAL: &str = "main_shaders/spatial.wgsl";
const CANDIDATES: &str = "main_shaders/candidates.wgsl";

fn plan(folder: &Path, digests: &str) -> ludus_core::Result<Update> {
    Update::plan(&folder.join("main.lushader.json"), None, digests)
}

fn actions(update: &Update) -> Vec<(&str, Action)> {
    update.differences.iter().map(|it| (it.path.as_str(), it.action)).collect()
}

/// A package with the file of an earlier release, and the digests that know it.
fn aged(folder: &Path) -> (String, String) {
    new_graph(folder, TEMPLATE, None, &Starter::default()).unwrap();
    let old = format!("// Earlier.\n{}", read_to_string(folder.join(INITIAL)).unwrap());
    let saved = format!("\u{feff}{}", old.replace('\n', "\r\n"));
    write(folder.join(INITIAL), &saved).unwrap();
    (saved, format!("{DIGESTS}{}\n", digest_line(TEMPLATE, INITIAL, &old)))
}

#[test]
fn the_digests_know_every_file_of_every_template() {
    let mut missing = Vec::new();
    for (name, _) in scaffold::summaries() {
        missing.extend(digest_lines(name).unwrap().into_iter().filter(|it| !DIGESTS.contains(it)));
    }
    assert!(missing.is_empty(), "add these to crates/ludus-templates/digests.txt:\n{}\n", missing.join("\n"));
}

#[test]
fn a_new_package_is_traced_to_its_own_template() {
    let parent = tempfile::tempdir().unwrap();
    for (name, _) in scaffold::summaries() {
        new_graph(&parent.path().join(name), name, None, &Starter::default()).unwrap();
        let update = plan(&parent.path().join(name), DIGESTS).unwrap();
        assert_eq!((&update.templates[..], actions(&update)), (&[name][..], Vec::new()));
        let readme = std::fs::read_to_string(parent.path().join(name).join("README.md")).unwrap();
        let is_its_own = readme.contains("--graph .") && !readme.contains(&format!("--template {name}"));
        assert!(is_its_own && !readme.contains("](../"), "{readme}");
    }
    let shown = parent.path().join("shown");
    new_graph(&shown, "raster", Some(Terminal::Presentation), &Starter::default()).unwrap();
    assert_eq!(actions(&plan(&shown, DIGESTS).unwrap()), []);
}

#[test]
fn only_unchanged_files_are_replaced_and_each_has_a_backup() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("graph");
    let ((old, digests), texts) = (aged(&folder), scaffold::template(TEMPLATE).unwrap());
    let mine = format!("{}// Mine.\n", texts[SPATIAL]);
    write(folder.join(SPATIAL), &mine).unwrap();
    remove_file(folder.join(CANDIDATES)).unwrap();

    let update = plan(&folder, &digests).unwrap();
    assert_eq!(actions(&update), [(CANDIDATES, Action::Add), (INITIAL, Action::Replace), (SPATIAL, Action::Keep)]);
    assert!(!folder.join(CANDIDATES).exists() && !folder.join("out").exists());
    let backups = update.apply().unwrap().unwrap();
    assert_eq!(read_to_string(backups.join(INITIAL)).unwrap(), old);
    let now = [CANDIDATES, INITIAL, SPATIAL].map(|it| read_to_string(folder.join(it)).unwrap());
    assert_eq!(now, [&*texts[CANDIDATES], &texts[INITIAL], &mine]);

    let again = plan(&folder, &digests).unwrap();
    assert_eq!((actions(&again), again.apply().unwrap()), (vec![(SPATIAL, Action::Keep)], None));
    write(folder.join(INITIAL), &old).unwrap();
    assert_ne!(plan(&folder, &digests).unwrap().apply().unwrap().unwrap(), backups);
}

#[test]
fn an_update_that_would_not_build_or_is_out_of_date_changes_nothing() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("graph");
    let (_, digests) = aged(&folder);
    let update = plan(&folder, &digests).unwrap();
    write(folder.join(CANDIDATES), "// My own file of this name.\n").unwrap();
    assert!(update.apply().is_err());
    let error = plan(&folder, &digests).unwrap_err().to_string();
    assert!(error.contains("nothing was changed") && error.contains("initial.wgsl"), "{error}");
    assert!(read_to_string(folder.join(INITIAL)).unwrap().contains("Earlier") && !folder.join("out").exists());
}

#[test]
fn an_applied_copy_is_found_in_its_numbered_folder() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("graph");
    let (_, digests) = aged(&folder);
    std::fs::create_dir(folder.join("restir_di_2")).unwrap();
    std::fs::rename(folder.join("main_shaders"), folder.join("restir_di_2/main_shaders")).unwrap();
    let manifest = read_to_string(folder.join("main.lushader.json")).unwrap();
    write(folder.join("main.lushader.json"), manifest.replace("main_shaders", "restir_di_2/main_shaders")).unwrap();
    assert_eq!(
        actions(&plan(&folder, &digests).unwrap()),
        [("restir_di_2/main_shaders/initial.wgsl", Action::Replace)]
    );

    write(folder.join("main.lushader.json"), manifest.replace("main_shaders", "mine")).unwrap();
    assert!(plan(&folder, &digests).unwrap_err().message().contains("none of its programs"));
}
