// Takes the place of `resampling.wgsl` in a kernel that samples emitters by area, which then compiles far sooner.
#define_import_path ludus::resampling
#import ludus::light::IncidentLight
#import ludus::path_vertex::Vertex
#import ludus::random::PixelSampler

struct ResampledVertex {
    unused: u32,
}

fn resampled_vertex(here: Vertex, first_pair: u32) -> ResampledVertex {
    return ResampledVertex();
}

fn resamples(here: ResampledVertex) -> bool {
    return false;
}

fn resample_incident(here: ResampledVertex, numbers: PixelSampler, sample_number: u32) -> array<IncidentLight, 2> {
    return array<IncidentLight, 2>();
}

fn resampled_pdf_solid_angle(here: ResampledVertex, numbers: PixelSampler, sample_number: u32, triangle: u32, direction: vec3f) -> f32 {
    return 0.0;
}
