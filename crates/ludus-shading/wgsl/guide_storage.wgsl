// The guide of a queue of paths, and what each slot leaves for the host.
#define_import_path ludus::guide_storage
#import ludus::guide_records::{Fork, NOTE_ROWS}
#import ludus::ray::Hit

// These two are the same memory.
@group(2) @binding(0) var<storage> guide_rows: array<vec4u>;
@group(2) @binding(1) var<storage> guide_words: array<u32>;
@group(2) @binding(2) var<storage, read_write> forks: array<Fork>;
@group(2) @binding(3) var<storage, read_write> notes: array<vec4f>;

fn guide_row(index: u32) -> vec4u {
    return guide_rows[index];
}

fn guide_word(index: u32) -> u32 {
    return guide_words[index];
}

// The host has the hit and the random numbers.
fn keep_fork(slot: u32, fork: Fork, hit: Hit, scramble: u32) {
    forks[slot] = fork;
}

fn fork_in(slot: u32) -> Fork {
    return forks[slot];
}

fn note(slot: u32, row: u32, values: vec4f) {
    notes[NOTE_ROWS * slot + row] = values;
}
