// The guide of a render kernel that follows one.
#define_import_path ludus::guide_storage
#import ludus::forks::{KeptFork, push_fork}
#import ludus::guide_records::Fork
#import ludus::ray::Hit

@group(1) @binding(4) var<storage, read> guide_rows: array<vec4u>;

fn guide_row(index: u32) -> vec4u {
    return guide_rows[index];
}

fn guide_word(index: u32) -> u32 {
    return guide_rows[index / 4u][index % 4u];
}

fn keep_fork(slot: u32, fork: Fork, hit: Hit, scramble: u32) {
    push_fork(KeptFork(fork, hit, scramble));
}

// Only the CPU learns.
fn note(slot: u32, row: u32, values: vec4f) {}
