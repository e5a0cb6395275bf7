use crate::fixtures::*;
use ludus_graph::check::read_asset;
use ludus_graph::document::json::canonical;
use ludus_graph::link::PictureRequest;
use ludus_graph::package::files::{Files, Texts};
use ludus_graph::package::scaffold::{summaries, template};
use ludus_graph::package::{Choices, Package};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use std::sync::LazyLock;

static PACKAGES: LazyLock<Vec<Texts>> =
    LazyLock::new(|| summaries().map(|(name, _)| template(name).unwrap()).chain([starter_texts()]).collect());

fn pointers(value: &Value, here: String, found: &mut Vec<String>) {
    value
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .for_each(|(index, it)| pointers(it, format!("{here}/{index}"), found));
    value.as_object().into_iter().flatten().for_each(|(key, it)| pointers(it, format!("{here}/{key}"), found));
    found.push(here);
}

/// Puts another value in one place: one from a like place in the document, an odd one, or the list without an entry.
fn mutate(document: &mut Value, (place, donor, kind): &(Index, Index, u8)) {
    let mut all = Vec::new();
    pointers(document, String::new(), &mut all);
    let (place, plain) = (place.get(&all), |pointer: &str| pointer.replace(char::is_numeric, ""));
    let alike = Vec::from_iter(all.iter().filter(|other| plain(other) == plain(place)));
    let odd = [
        json!(null),
        json!(0),
        json!(u32::MAX),
        json!(-1),
        json!(""),
        json!("é.\n"),
        json!([]),
        json!({}),
        json!(true),
        json!(false),
        json!("Load"),
        json!("Discard"),
        json!("input.color"),
    ];
    let value =
        if *kind < 5 { document.pointer(donor.get(&alike).as_str()).unwrap().clone() } else { donor.get(&odd).clone() };
    match document.pointer_mut(place).unwrap() {
        Value::Array(items) if *kind == 7 && !items.is_empty() => drop(items.remove(donor.index(items.len()))),
        Value::Object(fields) if *kind == 7 && !fields.is_empty() => {
            drop(fields.remove(&fields.keys().nth(donor.index(fields.len())).unwrap().clone()))
        }
        other => *other = value,
    }
}

fn survives(package: Index, file: Index, changes: &[(Index, Index, u8)]) {
    let mut texts = package.get(&PACKAGES).clone();
    let name = file.get(&Vec::from_iter(texts.keys().filter(|name| name.ends_with(".json")).cloned())).clone();
    let mut document = serde_json::from_str(&texts[&name]).unwrap();
    changes.iter().for_each(|change| mutate(&mut document, change));
    texts.insert(name.clone(), document.to_string().into());
    if let Ok(asset) = read_asset(&name, &texts[&name]) {
        let saved = canonical(&asset);
        let again = read_asset(&name, &saved.as_str().into()).unwrap();
        assert_eq!((&again, canonical(&again)), (&asset, saved));
    }
    match Package::load(&mut Files::in_memory(texts), MANIFEST, &Choices::default()) {
        Ok(package) => drop(package.link_picture(PictureRequest { is_raw: true, ..Default::default() })),
        Err(error) => {
            assert!(error.diagnostics().iter().all(|it| !it.repair.is_empty()) && !error.diagnostics().is_empty())
        }
    }
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() }
}

fn changes() -> impl Strategy<Value = Vec<(Index, Index, u8)>> {
    prop::collection::vec((any::<Index>(), any::<Index>(), 0..8u8), 1..4)
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_mutated_document_never_panics_and_saves_as_it_loads(package: Index, file: Index, changes in changes()) {
        survives(package, file, &changes);
    }
}

proptest! {
    #![proptest_config(seeded(100_000))]

    #[test]
    #[ignore = "long: cargo xtask full"]
    fn many_mutated_documents_never_panic(package: Index, file: Index, changes in changes()) {
        survives(package, file, &changes);
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn moving_nodes_keeps_the_digest(places in prop::collection::vec((-1_000_000..=1_000_000, -1_000_000..=1_000_000), 0..=6)) {
        let mut moved = Draft::simple();
        let positions = Vec::from_iter(moved.list("nodes").iter().zip(places).map(|(node, (x, y))| json!({"node": node["id"], "x": x, "y": y})));
        moved.0["configurations"][0]["layout"] = json!({"positions": positions});
        prop_assert_eq!(moved.plan().unwrap().digest(), Draft::simple().plan().unwrap().digest());
        prop_assert_ne!(moved.set("draw", "depth_store", "Discard").plan().unwrap().digest(), Draft::simple().plan().unwrap().digest());
    }
}
