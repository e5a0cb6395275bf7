// Where a kernel keeps its guide. This module is for those that have none; each path tracer has its own.
#define_import_path ludus::guide_storage
#import ludus::guide_records::Fork
#import ludus::ray::Hit

fn guide_row(index: u32) -> vec4u {
    return vec4(0u);
}

fn guide_word(index: u32) -> u32 {
    return 0u;
}

// Keeps a fork until its further branches are traced. `scramble` is that of the path's random numbers.
fn keep_fork(slot: u32, fork: Fork, hit: Hit, scramble: u32) {}

// Tells the guide that is learning about a vertex.
fn note(slot: u32, row: u32, values: vec4f) {}
