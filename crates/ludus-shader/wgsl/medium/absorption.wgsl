// Media that absorb light and do not scatter it.
#define_import_path ludus::absorption
#import ludus::features::HAS_MEDIA
#import ludus::records::NONE
#import ludus::surface::SurfacePoint
#import ludus::tables::{load_material, load_media_record}

// The absorption along a ray that leaves the surface along `direction`, for a path that came through `current`.
fn medium_towards(surface: SurfacePoint, direction: vec3f, current: vec3f) -> vec3f {
    if !HAS_MEDIA || load_material(surface.material).media == NONE {
        return current;
    }
    let media = load_media_record(load_material(surface.material).media);
    return select(media.behind, media.in_front, dot(direction, surface.shading_normal) > 0.0);
}

// The share of light that crosses the distance `span`, by Beer's law.
fn transmittance(absorption: vec3f, span: f32) -> vec3f {
    if !HAS_MEDIA {
        return vec3(1.0);
    }
    return exp(-min(min(absorption, vec3(1e8)) * span, vec3(200.0)));
}
