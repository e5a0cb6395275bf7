//! Damaged copies of the stored files are refused with a repair, or can be used. Checksums are made right again, so that
//! the damage gets past them. A copy that has a new outcome is damaged further, which finds the deeper checks.

use crate::fixtures::RENDERERS;
use crate::stored::{read_model, stored};
use ludus::{Bake, Checkpoint, Graph, GraphOptions, Image, Import, Merge, Result};
use sha2::{Digest, Sha256};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

const NUMBERS: &str =
    "0 1 -1 2 3 0.5 -0.0 255 65536 2147483648 4294967295 18446744073709551615 1e9 1e20 3e38 1e-20 1e-44 1e999";
const MARKS: [&str; 12] =
    ["", "\"\"", "[]", "{}", "null", "true", "\"", "\\", "[", "\n", "\"\u{e9}/../\u{1f600}\"", "\u{feff}"];
const WORDS: [u32; 12] =
    [0, 1, 2, 3, 255, 1 << 16, 0x4e6e_6b28, 0x7f7f_ffff, 0x7f80_0000, 0x7fc0_0000, 1 << 31, u32::MAX];

static ROOM: LazyLock<Import> = LazyLock::new(|| ludus::load(stored("room.pbrt")).unwrap());

struct Dice(u64);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0 += 1;
        xxh3_64(&self.0.to_le_bytes()) as usize % count.max(1)
    }

    fn among<'a, T>(&mut self, all: &'a [T]) -> &'a T {
        &all[self.below(all.len())]
    }
}

fn damage_bytes(bytes: &mut Vec<u8>, dice: &mut Dice) {
    // Half of the damage falls on the header.
    let reach = *dice.among(&[256, usize::MAX]);
    let at = dice.below(bytes.len().min(reach));
    let run = at..bytes.len().min(at + 1 + dice.below(100));
    match dice.below(10) {
        0 => drop(bytes.drain(run)),
        1 => drop(bytes.splice(at..at, bytes[run].to_vec())),
        2 => bytes.truncate(at),
        3 | 4 => bytes[run].iter_mut().take(1).for_each(|byte| *byte ^= 1 << dice.below(8)),
        _ => bytes[at & !3..].iter_mut().zip(dice.among(&WORDS).to_le_bytes()).for_each(|(byte, new)| *byte = new),
    }
}

/// Mostly swaps a token for another of its kind, which keeps the syntax.
fn damage_text(bytes: &mut Vec<u8>, dice: &mut Dice) {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b".-_".contains(byte);
    let mut tokens = Vec::from_iter(bytes.chunk_by(|a, b| is_word(a) && is_word(b)));
    let kind = dice.below(20);
    let fits = |token: &[u8]| is_word(&token[0]) && token[0].is_ascii_alphabetic() == (kind < 7);
    let places = Vec::from_iter((0..tokens.len()).filter(|&at| fits(tokens[at])));
    if places.is_empty() || kind == 19 {
        return damage_bytes(bytes, dice);
    }
    let (at, other) = (*dice.among(&places), *dice.among(&places));
    match kind {
        0..8 => tokens[at] = tokens[other],
        8..15 => tokens[at] = dice.among(&Vec::from_iter(NUMBERS.split(' '))).as_bytes(),
        15 => tokens[at] = dice.among(&MARKS).as_bytes(),
        _ => {
            tokens = Vec::from_iter(bytes.split_inclusive(|&byte| byte == b'\n'));
            let (at, line) = (dice.below(tokens.len()), *dice.among(&tokens));
            if kind == 16 { _ = tokens.remove(at) } else { tokens.insert(at, line) }
        }
    }
    *bytes = tokens.concat();
}

fn with_checksum(bytes: &mut Vec<u8>, dice: &mut Dice) {
    bytes.truncate(bytes.len().saturating_sub(16));
    damage_bytes(bytes, dice);
    bytes.extend(xxh3_128(bytes).to_le_bytes());
}

fn damage_package(bytes: &mut Vec<u8>, dice: &mut Dice) {
    if bytes.len() < 76 || dice.below(20) == 0 {
        return damage_bytes(bytes, dice);
    }
    let mut body = bytes.split_off(76);
    damage_text(&mut body, dice);
    *bytes = [&bytes[..12], format!("{:x}", Sha256::digest(&body)).as_bytes(), &body].concat();
}

fn render_scene(path: &Path) -> Result<()> {
    let Import { scene, mut settings, .. } = ludus::load(path)?;
    (settings.width, settings.height, settings.samples, settings.depth) = (4, 3, 1, settings.depth.min(4));
    RENDERERS[0].render(&scene, &settings).map(drop)
}

fn open_graph(path: &Path) -> Result<()> {
    Graph::open(path, &GraphOptions::default()).map(drop)
}

fn merge_capture(path: &Path) -> Result<()> {
    let (image, mut merge) = (Image::open(path)?, Merge::new());
    image.to_bytes("luhdr").and(image.compare(&image))?;
    merge.add(&image).and_then(|()| merge.image())?;
    // The clean file fits only beside a copy whose samples have moved.
    _ = (merge.add(&Image::open(stored("room.luhdr"))?), merge.gaps());
    Ok(())
}

fn resume(path: &Path) -> Result<()> {
    let checkpoint = Checkpoint::open(path)?;
    let mut settings = ROOM.settings.clone();
    settings.caustics = false;
    let mut render = RENDERERS[0].start(&ROOM.scene, &settings)?;
    render.resume(&checkpoint)?;
    render.set_samples(17);
    render.finish()?.to_bytes("luhdr").map(drop)
}

fn open_bake(path: &Path) -> Result<()> {
    Bake::open(path).map(|bake| drop((bake.point_count(), bake.staleness(&ROOM.scene))))
}

fn open_model(path: &Path) -> Result<()> {
    read_model(path.parent().unwrap()).map(drop)
}

struct Target(&'static [&'static str], fn(&mut Vec<u8>, &mut Dice), fn(&Path) -> Result<()>);

fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        std::fs::create_dir_all(to).unwrap();
        from.read_dir().unwrap().flatten().for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())));
    } else {
        std::fs::copy(from, to).unwrap();
    }
}

/// A failure leaves the file that caused it in the folder.
fn fuzz(Target(files, damage, read): Target, name: &str, goes_on: impl Fn(u32) -> bool) {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("fuzzing").join(name);
    copy(&stored(""), &folder);
    println!("damaging {files:?} in {}", folder.display());
    let clean = |file: &str| std::fs::read(stored(file)).unwrap();
    let mut corpus = Vec::from_iter(files.iter().map(|&file| (file, clean(file))));
    files.iter().for_each(|file| read(&folder.join(file)).unwrap());
    let (mut dice, mut outcomes, mut cases, mut slowest) = (Dice(0), HashSet::new(), 0, Duration::ZERO);
    while goes_on(cases) {
        let choices = *dice.among(&[files.len(), corpus.len()]);
        let (file, mut bytes) = dice.among(&corpus[..choices]).clone();
        (0..=dice.below(3)).for_each(|_| damage(&mut bytes, &mut dice));
        std::fs::write(folder.join(file), &bytes).unwrap();
        let (start, error) = (Instant::now(), read(&folder.join(file)).err());
        (cases, slowest) = (cases + 1, slowest.max(start.elapsed()));
        assert!(error.as_ref().is_none_or(|it| !it.help().is_empty()), "{error:?}");
        std::fs::write(folder.join(file), clean(file)).unwrap();
        // An outcome is an error's own words, without what it quotes.
        let words = error.as_ref().and_then(|it| it.message().split(['"', '`', '\'']).next());
        if outcomes.insert(words.map(|it| it.replace(|c: char| !c.is_alphabetic(), "")))
            || (error.is_none() && cases % 64 == 0)
        {
            corpus.push((file, bytes));
        }
    }
    println!("{name}: {cases} cases, {} outcomes, the slowest in {slowest:.2?}", outcomes.len());
    assert!(outcomes.len() > 1);
}

macro_rules! targets {
    ($($name:ident: $target:expr,)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn briefly() {
                fuzz($target, concat!(stringify!($name), "-briefly"), |cases| cases < 100);
            }

            #[test]
            #[ignore = "long: cargo xtask full"]
            fn for_ten_minutes() {
                let start = Instant::now();
                fuzz($target, stringify!($name), |_| start.elapsed() < Duration::from_secs(600));
            }
        }
    )*};
}

targets! {
    pbrt: Target(&["room.pbrt"], damage_text, render_scene),
    world: Target(&["room.world.json", "tiles.material.json", "blue.material.json"], damage_text, render_scene),
    graph: Target(&["graph/main.lurender.json", "graph/library.lurender.json"], damage_text, |it| open_graph(it.parent().unwrap())),
    manifest: Target(&["graph/main.lushader.json"], damage_text, open_graph),
    package: Target(&["graph.lurgrt"], damage_package, open_graph),
    capture: Target(&["room.luhdr", "room-3.luhdr"], |bytes, dice| if bytes.get(8) == Some(&3) { with_checksum(bytes, dice) } else { damage_bytes(bytes, dice) }, merge_capture),
    checkpoint: Target(&["room.checkpoint", "room-2.checkpoint"], with_checksum, resume),
    bake: Target(&["room.lubake"], with_checksum, open_bake),
    model: Target(&["model/model.json", "model/encoder.llte", "model/decoder.lltd"], |bytes, dice| if bytes.is_ascii() { damage_text(bytes, dice) } else { damage_bytes(bytes, dice) }, open_model),
}
