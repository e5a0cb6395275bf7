//! The host side of the structs that the kernels of this crate declare. Their WGSL documents the fields.

use ludus_shader::records;

records! {
    struct Dispatch {
        size: [u32; 2],
        rows: [u32; 2],
        seed: [u32; 2],
        first_sample: u32,
        sample_count: u32,
        first_region: u32,
        depth: u32,
        place_count: u32,
        most_pixels: u32,
        zero: u32,
        spread: u32,
    } + 2

    struct Gathering {
        rows: [u32; 2],
        width: u32,
        first_region: u32,
        place_count: u32,
        spread: u32,
        layers: u32,
        zero: u32,
    } + 0

    struct Status {
        bad_sample: [u32; 4],
        overflowed_sample: [u32; 4],
        overflows: u32,
        failures: u32,
        finished_paths: u32,
        fault: u32,
        taken: u32,
    } + 3

    struct Seeing {
        seed: [u32; 2],
        first_sample: u32,
        samples: u32,
        width: u32,
        first_pixel: u32,
        pixel_count: u32,
        subject: u32,
        specular_events: u32,
    } + 3

    struct Query {
        origin: [f32; 3],
        t_max: f32,
        direction: [f32; 3],
        mask: u32,
        seed: u32,
        wants_any: u32,
    } + 2

    struct Answer {
        barycentric: [f32; 2],
        t: f32,
        triangle: u32,
        instance: u32,
        is_finished: u32,
    } + 2
}
