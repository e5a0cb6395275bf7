//! The functions of the light-sampling templates and of the shader API, on drawn arguments.

use super::*;
use crate::fixtures::mean;
use glam::{DVec3, Mat3, Vec2, Vec3};
use ludus_math::warp::sample_uniform_sphere;
use ludus_shading::{
    Bindings, PolygonLightReceiver, Reflection, approximate_projected_solid_angle, clip_shading_normal,
    compute_clamped_optimal_weight, evaluate_ltc_density, evaluate_polygon_light_densities, get_local_corners,
    make_receiver, prepare_polygon_light, sample_polygon_light,
};

/// Of 4,096 receivers. Half look from below their horizon, and a quarter have the least roughness.
const DRAWN: &str = "let u = array(sample_scene_random_pair(queries), sample_scene_random_pair(queries), sample_scene_random_pair(queries),
        sample_scene_random_pair(queries), sample_scene_random_pair(queries), sample_scene_random_pair(queries), sample_scene_random_pair(queries));
    let view = sample_uniform_sphere(u[0]);
    let normal = clip_shading_normal(vec3(0.0, 0.0, 1.0), view);
    let ltc = lookup_specular_ltc(max(1.3 * u[1].x - 0.3, 0.045), dot(normal, view));
    let albedos = mat2x3(vec3(0.1 + u[1].y), compute_specular_ltc_albedo(ltc, vec3(0.5)));
    let receiver = PolygonLightReceiver(true, vec3(0.0), 0.0, make_view_frame(normal, view), ltc, albedos);
    let center = 1.5 * sample_uniform_sphere(u[5]);
    let corners = get_local_corners(receiver, mat3x3(center + sample_uniform_sphere(u[2]), center + sample_uniform_sphere(u[3]), center + sample_uniform_sphere(u[4])));
    let light = prepare_polygon_light(receiver, corners);";

fn drawn(scene: &Bindings, pixel: u32) -> (PolygonLightReceiver, Mat3, Vec2) {
    let u = drawn_pairs::<7>(pixel);
    let view = sample_uniform_sphere(u[0]);
    let reflection = Reflection {
        is_opaque: true,
        albedo: Vec3::splat(0.1 + u[1].y),
        normal_reflectance: Vec3::splat(0.5),
        roughness: (1.3 * u[1].x - 0.3).max(0.045),
    };
    let receiver = make_receiver(scene, Vec3::ZERO, 0.0, clip_shading_normal(Vec3::Z, view), view, reflection);
    let [a, b, c] = [2, 3, 4].map(|place| 1.5 * sample_uniform_sphere(u[5]) + sample_uniform_sphere(u[place]));
    (receiver, get_local_corners(receiver, Mat3::from_cols(a, b, c)), u[6])
}

/// The relative differences that 90% and 99% of the pairs stay below, in one channel. A sliver is a difference of
/// edges' terms near one, so below 1e-4 it has too few digits to compare.
fn percentiles(found: &[Vec3], expected: &[Vec3], channel: usize) -> [f32; 2] {
    let pairs = found.iter().zip(expected).map(|(a, b)| (a[channel], b[channel])).filter(|(a, b)| a.max(*b) > 1e-4);
    let mut differences = Vec::from_iter(pairs.map(|(a, b)| (a - b).abs() / a.max(b)));
    differences.sort_by(f32::total_cmp);
    assert!(differences.len() > 1000);
    [90, 99].map(|percent| differences[differences.len() * percent / 100])
}

#[test]
fn polygon_integrals_and_estimates_match_the_cpus() {
    let import = card_import(64, 1);
    let rays = ludus_accel::RayScene::new(ludus::internal::contents(&import.scene)).unwrap();
    let drawn = |pixel| drawn(&rays.bindings(), pixel);
    let ending =
        "return vec3(light.cosine.integral, light.glossy.integral, approximate_projected_solid_angle(corners));";
    let found = pixels_of(&Project::kernel(&format!("{DRAWN} {ending}")), &import);
    let expected = Vec::from_iter((0..4096).map(drawn).map(|(receiver, corners, _)| {
        let light = prepare_polygon_light(receiver, corners);
        Vec3::new(light.cosine.integral, light.glossy.integral, approximate_projected_solid_angle(corners))
    }));
    for channel in 0..3 {
        assert!(
            percentiles(&found, &expected, channel)[1] < 5e-4,
            "{channel}: {:?}",
            percentiles(&found, &expected, channel)
        );
    }
    assert!(found.iter().all(|it| it.x == 0.0 || it.z > 0.0));

    // The estimate of both lobes under each visibility, and the worst sum of a direction's two weights.
    let ending = "var sums = vec3(0.0);
        for (var technique = 0u; technique < 2u; technique++) {
            let direction = sample_polygon_light(receiver, light, technique, u[6]);
            if direction.z > 0.0 {
                let densities = evaluate_polygon_light_densities(receiver, light, direction);
                let own = vec2(compute_clamped_optimal_weight(receiver, light, densities, technique, 0.5).x, compute_clamped_optimal_weight(receiver, light, densities, technique, 0.0).x);
                let other = compute_clamped_optimal_weight(receiver, light, densities, 1u - technique, 0.5).x;
                sums += vec3(own * (direction.z + evaluate_ltc_density(ltc, direction)) / densities[technique], abs(own.x + other - 1.0) + f32(light.glossy.integral == 0.0) * other);
            }
        }
        return sums;";
    let found = pixels_of(&Project::kernel(&format!("{DRAWN} {ending}")), &import);
    let expected = Vec::from_iter((0..4096).map(drawn).map(|(receiver, corners, u)| {
        let estimate = |technique: u32| {
            let light = prepare_polygon_light(receiver, corners);
            let direction = Some(sample_polygon_light(receiver, light, technique, u)).filter(|it| it.z > 0.0)?;
            let densities = evaluate_polygon_light_densities(receiver, light, direction);
            let weights = Vec2::new(0.5, 0.0)
                .map(|it| compute_clamped_optimal_weight(receiver, light, densities, technique, it).x);
            Some(
                weights * (direction.z + evaluate_ltc_density(receiver.ltc, direction)) / densities[technique as usize],
            )
        };
        (0..2).filter_map(estimate).sum::<Vec2>().extend(0.0)
    }));
    for channel in 0..2 {
        let [most, nearly_all] = percentiles(&found, &expected, channel);
        assert!(most < 1e-4 && nearly_all < 5e-3, "{channel}: {most} {nearly_all}");
    }
    assert!(
        (found.iter().sum::<Vec3>().x / expected.iter().sum::<Vec3>().x - 1.0).abs() < 2e-3
            && found.iter().all(|it| it.z < 1e-5)
    );
}

#[test]
#[ignore = "long: cargo xtask full"]
fn light_sampling_weights_sum_to_one_and_densities_agree() {
    let import = built_in("cornell-box", 64, 1);
    let worst = |project: Project| pixels_of(&project, &import).into_iter().reduce(Vec3::max).unwrap();
    let stand_in = "let pmf = sample_scene_random(queries) * 0.5;
        let density = compute_stand_in_pmf(1.0, 3.0, pmf) * exp2(40.0 * sample_scene_random(queries) - 20.0);
        let cap = 1.0 - pow(1.0 - pmf, 8.0);
        return abs(vec3(compute_stand_in_pmf(1.0, 0.0, pmf) - cap, compute_stand_in_pmf(0.0, 0.0, pmf), power_heuristic(density, 1.0) + power_heuristic(1.0, density) - 1.0));";
    assert!(
        worst(Project::probe("ris-projected-solid-angle", "shade_multiple_importance", stand_in)).max_element() < 1e-5
    );

    // The weights; the gains in full view; and chords through the corners.
    let lines = "var pdfs = exp2(60.0 * vec3(sample_scene_random_pair(queries), sample_scene_random(queries)) - 20.0);
        pdfs *= vec3(1.0, vec2f(launch.position_pixel % 4u != vec2(0u)));
        pdfs.y = select(pdfs.y, pdfs.x, launch.position_pixel.x % 4u == 1u);
        let sum = compute_mis_weight(pdfs.x, pdfs.y, pdfs.z) + compute_mis_weight(pdfs.y, pdfs.z, pdfs.x) + compute_mis_weight(pdfs.z, pdfs.x, pdfs.y);
        let receiver = trace_closest(queries, Ray(vec3(0.0, 1.6, 0.0), 0.0, vec3(1.0, 0.0, 0.0), 9.0)).hit;
        let point = draw_emitter_point(launch, 0u, 8u);
        let gains = query_both_lines(queries, receiver, point, LINE_U, KEEP_POINT).gains;
        let corner = EmitterPoint(point.triangle, array(vec2(0.0), vec2(1.0, 0.0), vec2(0.0, 1.0))[launch.pixel_index % 3u]);
        let at_corner = query_both_lines(queries, receiver, corner, LINE_V, 0.5).gains;
        let pdf = evaluate_emitter_point(point, receiver.position_world).conditional_probability;
        let plain = evaluate_light_pdf_solid_angle(receiver.position_world, get_surface_hit(point.triangle.triangle_index, point.barycentric));
        return abs(vec3(sum - 1.0, length(gains * pdf / plain - 1.0), length(at_corner - 1.0)));";
    for heuristic in [0, 1] {
        let project = Project::probe("salesin-jarosz-lines", "shade_multiple_importance", lines);
        project.change(MANIFEST, |manifest| manifest["settings"][0]["value"] = heuristic.into());
        let worst = worst(project);
        assert!(worst.max_element() < 1e-5, "{worst}");
    }
}

#[test]
#[ignore = "long: cargo xtask full"]
fn the_light_sampling_density_over_geometry_is_normalised() {
    // With all importance even, one over the density is the area. With any, a drawn point has the density of its walk.
    let body = "let ends = PathEnds(PathEnd(vec3(0.0, 0.5, 0.8), false, vec3(0.0), false), PathEnd(vec3(0.0, 1.9, 0.0), false, vec3(0.0), false));
        let drawn = sample_geometry(launch, ends, 0u);
        let count = get_scene_info().triangle_count;
        let even = launch.pixel_index % count;
        let mass = evaluate_geometry_pdf_area(launch, ends, even) * get_triangle(even).area_world * f32(launch.pixel_index < count);
        return vec3(mass, 1.0 / (drawn.pdf_area * hierarchy[0].area), abs(evaluate_geometry_pdf_area(launch, ends, drawn.hit.triangle_index) / drawn.pdf_area - 1.0));";
    let mut import = built_in("cornell-box", 128, 16);
    let mut builder = import.scene.edit();
    add(&mut builder, ludus::Mesh::sphere(0.2), Material::metallic_roughness([0.9; 3], 1.0, 0.3), [0.4, 1.2, 0.0]);
    import.scene = builder.build();
    assert!((2048..128 * 128).contains(&import.scene.info().triangles));
    let pixels = pixels_of(&Project::probe("one-more-vertex-nee", "shade_multiple_importance", body), &import);
    let sum: DVec3 = pixels.iter().map(|it| it.as_dvec3()).sum();
    assert!(
        (sum.x - 1.0).abs() < 1e-3
            && (sum.y / pixels.len() as f64 - 1.0).abs() < 0.03
            && pixels.iter().all(|it| it.z < 1e-4),
        "{sum}"
    );
}

#[test]
#[ignore = "long: cargo xtask full"]
fn light_sampling_by_slices_is_unbiased_and_far_less_noisy() {
    // Each row has one of two beam profiles, and a receiver on a tile's beam: from its middle to near its edge.
    let start = "var luminaire = get_luminaire_info(0u);
        let row = launch.position_pixel.y;
        luminaire.beam_spread *= f32(row < 8u);
        luminaire.beam_twist *= f32(row < 8u);
        luminaire.beam_width = WIDTH;
        let source = (vec2f(vec2(row % 8u % 3u, row % 8u / 3u)) - 1.0) / 1.5 + vec2(0.045 * f32(row % 8u), 0.0);
        let axis = slope_from_point(luminaire) * source + get_tile(luminaire, row % 8u).steering;
        let receiver = PanelReceiver(luminaire, vec3(source + 5.6 * axis, 5.6));
        let u = vec3(sample_scene_random_pair(queries), sample_scene_random(queries));
        let u_area = sample_scene_random_pair(queries);
        let u_choice = sample_scene_random(queries);";
    let estimates = "return vec3(sample_mixture(receiver, 0.0, u_choice, u, u_area).light.y, sample_mixture(receiver, 0.1, u_choice, u, u_area).light.y, sample_mixture(receiver, 1.0, u_choice, u, u_area).light.y);";
    let normalisers = "let weight = compute_seed_weight(receiver, vec2(standard_normal_quantile(u.x), standard_normal_quantile(u.y)));
        let point = 2.0 * u_area - 1.0;
        let tile = get_tile(luminaire, tile_under(point));
        let guide = evaluate_guide(tile, deviation_of(luminaire, tile, point, (receiver.position.xy - point) / 5.6));
        let drawn = sample_slice(receiver, u.xy, u.z);
        return vec3(weight, 4.0 * guide / (5.6 * 5.6), f32(weight > 0.0 && abs(replay_point(receiver, drawn.point).slice_pdf / drawn.slice_pdf - 1.0) > 1e-3));";
    let mut import = built_in("luminaire", 16, 1);
    import.settings.width = 8192;
    let moments = |ending: &str, width: &str| {
        let start = start.replace("WIDTH", width);
        let project =
            Project::probe("slice-sampling-luminaire", "shade_defensive_slice_sampling", &format!("{start} {ending}"));
        let (mut render, mut sums) = (
            RENDERERS[1].start(&import.scene, &with(&import.settings, project.request())).unwrap(),
            [[DVec3::ZERO; 2]; 16],
        );
        let mut settings = with(&import.settings, project.request());
        for seed in 0..32 {
            settings.seed = seed;
            render.update(&import.scene, &settings).unwrap();
            let image = render.finish().unwrap();
            assert!(mean(&image) > 0.0);
            for (pixel, value) in image.pixels().iter().map(|it| DVec3::from(it.map(f64::from))).enumerate() {
                sums[pixel / 8192] =
                    [sums[pixel / 8192][0] + value / 262_144.0, sums[pixel / 8192][1] + value * value / 262_144.0];
            }
        }
        sums.map(|[mean, square]| (mean, square - mean * mean))
    };
    let agree = |(mean, variance): (DVec3, DVec3), a: usize, b: usize| {
        (mean[a] - mean[b]).abs() < 5.0 * ((variance[a] + variance[b]) / 262_144.0).sqrt()
    };
    for row @ (mean, variance) in moments(estimates, "0.02") {
        assert!(agree(row, 0, 2) && agree(row, 1, 2), "{row:?}");
        let is_inside = variance.x < 0.5 * mean.x * mean.x;
        assert!(
            variance.z > 10.0 * variance.y && variance.z > variance.x * if is_inside { 50.0 } else { 10.0 },
            "{row:?}"
        );
    }
    // Wide beams give a seed several roots.
    assert!(moments(estimates, "0.15").into_iter().all(|row| agree(row, 0, 2) && agree(row, 1, 2)));
    assert!(moments(normalisers, "0.02").into_iter().all(|row| agree(row, 0, 1) && row.0.z < 1e-4));
}
