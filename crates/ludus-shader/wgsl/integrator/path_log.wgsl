// What happens to a path, for whoever listens. These functions do nothing, except where the CPU traces one path at a
// time: there they are calls into Rust, from which path logs and AOVs are made.
//
// `pdfs` are over solid angle: first the light's, and then the BSDF's.
#define_import_path ludus::path_log
#import ludus::lobe::BsdfSample
#import ludus::path_vertex::Vertex
#import ludus::surface::SurfacePoint

fn log_miss() {}

fn log_hit(surface: SurfacePoint, distance: f32, throughput: vec3f) {}

fn log_found_light(radiance: vec3f, pdfs: vec2f, mis_weight: f32, added: vec3f) {}

fn log_vertex(here: Vertex) {}

// What the next connections lead to: one of the lights' records, or `NONE` for a luminaire.
fn log_source(source: u32) {}

// The same, for a triangle that resampling has chosen.
fn log_resampled(triangle: u32) {}

// `place` tells a vertex's connections apart.
fn log_connection(place: u32, pmf: f32, direction: vec3f, bsdf_cosine: vec3f, pdfs: vec2f, mis_weight: f32) {}

// The share of a connection's radiance that arrives. A connection that has no radiance gets no shadow ray.
fn log_shadow_ray(place: u32, share: vec3f, radiance: vec3f) {}

// A chain of bends to a source, the seeds that it took to find it again, and the light that it adds.
fn log_caustic(source: u32, direction: vec3f, trials: u32, added: vec3f) {}

fn log_scattering(direction: vec3f, drawn: BsdfSample) {}

fn log_roulette(chance: f32, survives: bool) {}
