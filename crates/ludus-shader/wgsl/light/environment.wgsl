// The environment as a light.
#define_import_path ludus::environment
#import ludus::distribution::{choose, pmf_of}
#import ludus::features::HAS_ENVIRONMENT_MAP
#import ludus::random::unit_floats
#import ludus::sphere_map::{direction_at, point_of, solid_angle_per_area}
#import ludus::storage::header
#import ludus::tables::load_map
#import ludus::texture::texel
#import ludus::warp::{UNIFORM_SPHERE_PDF, sample_uniform_sphere}

// The environment in one direction.
struct Sky {
    direction: vec3f,
    radiance: vec3f,
    // The density once the environment has been chosen, except in the result of `sky_along`.
    pdf_solid_angle: f32,
}

fn columns_of(row: u32) -> vec3u {
    return header.sky_columns + vec3(vec2(row * header.sky_row_words), 0u);
}

// Chooses a map's texel by its power: first a row, and then a column in it.
//
// Pharr, Jakob and Humphreys 2023, "Physically Based Rendering", fourth edition, section 12.5.2.
fn sample_environment(bits: vec2u) -> Sky {
    if !HAS_ENVIRONMENT_MAP {
        return Sky(sample_uniform_sphere(unit_floats(bits)), header.environment, UNIFORM_SPHERE_PDF);
    }
    let row = choose(header.sky_rows, bits.x);
    let column = choose(columns_of(row.index), bits.y);
    let place = vec2(column.index, row.index);
    let point = (vec2f(place) + vec2(column.remainder, row.remainder)) / vec2f(load_map(header.sky_map).size);
    return sky_in_texel(place, direction_at(header.is_equal_area != 0u, point), row.pmf * column.pmf);
}

fn evaluate_environment(direction: vec3f) -> Sky {
    if !HAS_ENVIRONMENT_MAP {
        return Sky(direction, header.environment, UNIFORM_SPHERE_PDF);
    }
    let local = (header.world_from_sky * direction).xyz;
    let size = load_map(header.sky_map).size;
    let place = min(vec2u(point_of(header.is_equal_area != 0u, local) * vec2f(size)), size - 1u);
    return sky_in_texel(place, local, pmf_of(header.sky_rows, place.y) * pmf_of(columns_of(place.y), place.x));
}

fn sky_in_texel(place: vec2u, local: vec3f, pmf: f32) -> Sky {
    let map = load_map(header.sky_map);
    return Sky(
        vec4(local, 0.0) * header.world_from_sky,
        header.environment * texel(map, place.x, place.y).rgb,
        pmf * f32(map.size.x) * f32(map.size.y) / solid_angle_per_area(header.is_equal_area != 0u, local),
    );
}
