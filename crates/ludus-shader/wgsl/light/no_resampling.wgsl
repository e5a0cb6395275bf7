// Takes the place of `resampling.wgsl` in a kernel that samples emitters by area, which then compiles far sooner.
#define_import_path ludus::resampling
#import ludus::bsdf::Bsdf
#import ludus::light::IncidentLight
#import ludus::random::PixelSampler
#import ludus::surface::SurfacePoint

struct Resampler {
    unused: u32,
}

fn make_resampler(surface: SurfacePoint, frame: mat3x3f, view: vec3f, bsdf: Bsdf, numbers: PixelSampler, address: vec2u) -> Resampler {
    return Resampler();
}

fn resamples(resampler: Resampler) -> bool {
    return false;
}

fn resample(resampler: Resampler) -> u32 {
    return 0u;
}

fn incident_by(resampler: Resampler, chosen: u32, technique: u32) -> IncidentLight {
    return IncidentLight();
}

fn resampled_pdf_solid_angle(resampler: Resampler, triangle: u32, direction: vec3f) -> f32 {
    return 0.0;
}
