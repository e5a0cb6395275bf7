use crate::parity::{Numbers, SMALL};
use crate::{GPU, read};
use glam::{DAffine3, DVec3, IVec3, Vec3};
use ludus_accel::RayScene;
use ludus_core::ErrorCode;
use ludus_neural::admission::{ModelScene, Space};
use ludus_neural::decoder::Decoder;
use ludus_neural::description::{Description, Emission};
use ludus_neural::levels::{hilbert_code, morton_code};
use ludus_neural::packet;
use ludus_neural::point_search::{PointSearchTree, sample_farthest};
use ludus_neural::workload::Workload;
use ludus_scene::geometry::shapes;
use ludus_scene::{Instance, Material, Mesh, Opacity, Scene, SceneBuilder};

/// Gives the neighbours at four ranks, from the one that the normal names.
const SEARCH: &str = "@compute @workgroup_size(1) fn main(@builtin(workgroup_id) group: vec3u) {
    find_neighbors(load_packet(), queries[group.x][0].xyz);
    for (var place = 0u; place < 4u; place++) { answers[group.x][place] = f32(neighbors[u32(queries[group.x][1].x) + place].index); }
}";

#[test]
fn neighbour_searches_equal_exhaustive_sorting_with_ties() {
    let (model, mut numbers) = (Numbers::default().draw_model(SMALL), Numbers::default());
    // On a lattice of eight steps a side, most distances are tied, and many points coincide.
    for (count, steps) in [(32, 1.0), (33, 4.0), (700, 4.0), (700, 512.0)] {
        let mut draw = |count: usize| {
            Vec::from_iter(numbers.draw(3 * count).chunks(3).map(|it| (Vec3::from_slice(it) * steps).floor()))
        };
        let (positions, queries) = (draw(count), draw(50));
        let sorted = Vec::from_iter(queries.iter().flat_map(|query| {
            let mut all = Vec::from_iter(0..count as u32);
            all.sort_by_key(|&it| positions[it as usize].distance_squared(*query) as u64);
            all.into_iter().take(32)
        }));
        let tree = PointSearchTree::new(&positions);
        assert_eq!(Vec::from_iter(queries.iter().flat_map(|&it| tree.find_nearest(it, 32))), sorted);

        let mut work = Workload::new(&GPU, 1 << 30).unwrap();
        let latents = work.matrix(&vec![0.0; 32 * count], 32).unwrap();
        let packet = packet::pack(work, &model, Space::SAME, &positions, &latents).unwrap();
        let asked = Vec::from_iter(
            queries.iter().flat_map(|&it| (0..8).map(move |part| [it, Vec3::splat(4.0 * part as f32), it])),
        );
        let found = read(&Decoder::with_kernel(&GPU, &[], SEARCH).unwrap().decode(&packet, &asked).unwrap());
        assert_eq!(Vec::from_iter(found.iter().map(|&it| it as u32)), sorted);
    }
}

#[test]
fn farthest_points_pass_over_the_origin_and_curves_visit_each_cell_once() {
    let line = [0.5, 0.0, 0.25, 0.75, 0.625].map(|x| x * Vec3::X);
    assert_eq!(sample_farthest(&line, 4), [0, 2, 3, 4]);
    assert_eq!([IVec3::X, IVec3::Y, IVec3::Z, IVec3::new(2, 0, 1)].map(|it| morton_code(it, 2)), [4, 2, 1, 33]);
    let mut cells = Vec::from_iter((0..512).map(|it| IVec3::new(it % 8, it / 8 % 8, it / 64)));
    cells.sort_by_key(|&it| hilbert_code(it, 3));
    assert!(cells.iter().map(|&it| hilbert_code(it, 3)).eq(0..512));
    assert!(cells.windows(2).all(|it| (it[0] - it[1]).abs().element_sum() == 1));
}

/// Two instances of a red square, one with three times the area, and a lamp of area 0.01, each at its own height.
fn squares(alpha: f32) -> Scene {
    let mut builder = SceneBuilder::default();
    let opacity = Some(Opacity { alpha: alpha.into(), cutoff: Some(0.5) });
    let red = Material { opacity, ..Material::diffuse(Vec3::X) };
    let lamp = Material {
        opacity,
        emission: ludus_scene::Emission::new(Vec3::new(100.0, 50.0, 0.0), false),
        ..Material::diffuse(Vec3::ZERO)
    };
    let [red, lamp] = [red, lamp].map(|material| {
        let material = builder.add_material(material).unwrap();
        builder.add_mesh(Mesh::new(shapes::quad(Vec3::ZERO, Vec3::X, Vec3::Y)).unwrap().into(), vec![material]).unwrap()
    });
    for (mesh, [x, y], z) in [(red, [1.0, 1.0], 0.0), (red, [3.0, 1.0], 1.0), (lamp, [0.1, 0.1], 2.0)] {
        let placed = DAffine3::from_translation(DVec3::new(7.0, 0.0, z)) * DAffine3::from_scale(DVec3::new(x, y, 1.0));
        builder.add_instance(Instance::new(mesh, placed)).unwrap();
    }
    builder.build()
}

#[test]
fn surface_points_follow_area_materials_and_the_seed_whatever_the_hierarchy() {
    let plain = Description { world_units_per_model_unit: 4.0, surface_points: 802, ..Description::default() };
    let sample = |description: &Description, budget: u64| {
        ModelScene::new(description, &RayScene::uncut(None, &squares(1.0), budget).unwrap()).unwrap()
    };
    let points = sample(&plain, u64::MAX).points;
    let at = |z: f32| Vec::from_iter(points.iter().filter(|it| it[0].z == z));
    assert_eq!([0.0, 0.25, 0.5].map(|z| at(z).len()), [200, 600, 2]);
    assert!((at(0.25).iter().map(|it| it[0]).sum::<Vec3>() / 600.0).abs_diff_eq(Vec3::new(0.375, 0.125, 0.25), 2e-3));
    assert_eq!(
        [&at(0.0)[0][1..], &at(0.5)[0][1..]],
        [[Vec3::Z, Vec3::X, Vec3::ZERO], [Vec3::Z, Vec3::ZERO, Vec3::new(100.0, 50.0, 0.0)]]
    );
    assert!(points.iter().zip(sample(&plain, 0).points).all(|(a, b)| a[0].abs_diff_eq(b[0], 1e-6)));
    assert_ne!(sample(&Description { seed: 1, ..plain.clone() }, u64::MAX).points, points);

    let shared = sample(&Description { emission: Emission::PowerShare, emitter_points: 10, ..plain }, 0);
    assert!(shared.points[792..].iter().all(|it| it[3] == Vec3::ONE));
    assert!(shared.space.irradiance.abs_diff_eq(Vec3::new(1.0, 0.5, 0.0) * std::f32::consts::PI / 4.01, 1e-4));
}

#[test]
fn each_budget_of_the_preparation_is_named_when_it_runs_out() {
    let plain = Description { world_units_per_model_unit: 4.0, ..Description::default() };
    let cases = [
        (0.0, Description { sampling_attempts: 100_000, ..plain.clone() }, "sampling_attempts"),
        (1.0, Description { surface_bytes: 100, ..plain }, "surface_bytes"),
    ];
    for (alpha, description, named) in cases {
        let error = ModelScene::new(&description, &RayScene::new(&squares(alpha)).unwrap()).unwrap_err();
        assert!(error.code() == ErrorCode::Capacity && error.help().contains(named), "{error}");
    }
    let mut model = Numbers::default().draw_model(SMALL);
    (model.description.world_units_per_model_unit, model.description.surface_points, model.description.gpu_bytes) =
        (4.0, 256, 1 << 18);
    assert!(
        ludus_neural::embed(&GPU, &model, &RayScene::new(&squares(1.0)).unwrap())
            .unwrap_err()
            .help()
            .contains("gpu_bytes")
    );
}
