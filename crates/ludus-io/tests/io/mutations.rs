//! Damaged files give a scene or a located error, and never a panic.

use crate::{gltf, images, load, obj, pbrt, world};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

const PIECES: [&str; 14] =
    ["", "0", "-1", "9", "4294967295", "1e38", "1e-40", "nan", "[", "]", "\"", "\\", "\n", "\u{e9}"];

fn survives(cases: u32, clean: &[u8], read: impl Fn(&[u8]) -> Option<ludus_core::Error>) {
    assert_eq!(read(clean), None);
    let config = Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let edits = prop::collection::vec((any::<Index>(), 0..3usize, prop::sample::select(&PIECES[..])), 1..4);
    let outcome = TestRunner::new(config).run(&(edits, prop::option::weighted(0.1, any::<Index>())), |(edits, cut)| {
        let mut bytes = clean.to_vec();
        for (place, removed, piece) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + removed), piece.bytes());
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        prop_assert!(read(&bytes).is_none_or(|error| error.location().is_some() && !error.help().is_empty()));
        Ok(())
    });
    outcome.unwrap();
}

fn damage_every_format(cases: u32) {
    let (scene, ply) = (pbrt::EVERYTHING.as_bytes(), pbrt::PLY.as_bytes());
    survives(cases, scene, |bytes| load(&[("a.pbrt", bytes), ("meshes/quad.ply", ply)]).err());
    survives(cases, ply, |bytes| load(&[("a.pbrt", scene), ("meshes/quad.ply", bytes)]).err());
    survives(cases, ply, |bytes| load(&[("a.ply", bytes)]).err());
    survives(cases, gltf::JSON.as_bytes(), |bytes| load(&[("a.gltf", bytes), ("my data.bin", &gltf::binary())]).err());
    survives(cases, &gltf::glb(), |bytes| load(&[("a.glb", bytes)]).err());
    let (model, library) = (obj::OBJ.as_bytes(), obj::MTL.as_bytes());
    survives(cases, model, |bytes| load(&[("a.obj", bytes), ("my parts/é.mtl", library)]).err());
    survives(cases, library, |bytes| load(&[("a.obj", model), ("my parts/é.mtl", bytes)]).err());
    survives(cases, world::BY_HAND.as_bytes(), |bytes| load(&[("a.world.json", bytes), ("quad.ply", ply)]).err());
    let capture = images::capture();
    let luhdr = ludus_io::images::luhdr::encode(&capture.raster, &capture.counts, (None, None), &capture.provenance);
    for (name, clean) in [("a.luhdr", luhdr), ("a.pfm", b"Pf\n1 2\n-1.0\n\0\0\0\0\0\0\0\0".into())] {
        survives(cases, &clean, |bytes| {
            ludus_io::images::read_image(
                &ludus_io::MemoryFiles::default().with(name, bytes),
                name.as_ref(),
                &mut Vec::new(),
            )
            .err()
        });
    }
}

#[test]
fn damaged_files_never_panic() {
    damage_every_format(1000);
}

#[test]
#[ignore = "long: cargo xtask full"]
fn many_damaged_files_never_panic() {
    damage_every_format(100_000);
}
