use crate::cells::{Cell, Cut, Node, Place};
use crate::evidence::Sample;
use crate::lights::{Routes, learn};
use crate::lobe::{FourLobes, Lobe};
use crate::mixture::{Mixture, lit_rays};
use crate::picture::Picture;
use crate::{Guide, Visit};
use glam::{Vec2, Vec3, Vec3A, Vec4};
use ludus_accel::lights::light_tree::{LightTree, NOWHERE};
use ludus_math::chi_square::test_directions;
use ludus_math::random::Stream;
use ludus_shading::{Bindings, Features, cell_at, guide_chance, guide_density, sample_guide};

fn leaf(gain: f32, mixture: Mixture) -> Node {
    Node::Leaf(Cell { gains: [Vec3::splat(gain), Vec3::splat(-gain)], mixture, lights: None }.into())
}

fn with_bindings<T>(tree: &Node, work: impl FnOnce(&Bindings) -> T) -> T {
    let (guide, features) = (Guide::new(tree, 1.0, &[0.0, 2.0], &Picture::new([4, 4])), Features::default());
    let words = guide.rows.as_flattened();
    work(&Bindings { guide_rows: words, guide_words: words, ..Bindings::new(&features) })
}

#[test]
fn the_shader_draws_directions_with_the_density_that_it_and_the_fit_compute() {
    // From the origin, one is narrow, one is seen from the side, one is wide and one is all around.
    let rays = [
        (Vec3A::ZERO, Vec3A::X, 3.0),
        (Vec3A::Y, Vec3A::Z, 1.0),
        (Vec3A::NEG_Z, Vec3A::new(0.6, 0.0, 0.8), 2.0),
        (-0.5 * Vec3A::Y, Vec3A::Y, 1.0),
    ];
    let lobes = rays.map(|(origin, direction, distance)| Lobe::along(origin, direction, distance).unwrap());
    let chances = Vec4::new(0.25, 0.125, 0.0625, 0.0625);
    with_bindings(&leaf(1.0, Mixture { lobes, chances }), |bindings| {
        let details = cell_at(bindings, Vec3::ZERO, Vec3::Z, 0, true).details;
        assert_eq!(guide_chance(bindings, details), 0.5);
        let density = |direction| guide_density(bindings, details, Vec3::ZERO, direction);
        let draw = |stream: &mut Stream| {
            Some(sample_guide(bindings, details, Vec3::ZERO, stream.pair() * Vec2::new(0.5, 1.0)))
        };
        let verdict = test_directions(draw, |direction| 2.0 * density(direction));
        assert!(verdict.passes(), "{verdict:?}");
        for direction in (0..100).filter_map(|seed| draw(&mut Stream::new(seed))) {
            let fitted = FourLobes::new(lobes).passed_by(Vec3A::ZERO, direction.into()).density.dot(chances);
            assert!((fitted / density(direction) - 1.0).abs() < 0.05, "the stored matrix has only eight digits");
        }
    });
}

#[test]
fn the_shader_finds_the_same_cell_as_the_host() {
    let inner = |axes: [u32; 3], children: [Node; 4]| {
        Node::Inner(axes.map(|axis| Cut { axis, threshold: 0.5 }), children.map(Some).into())
    };
    let [a, b, c, d, e, f, g] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0].map(|gain| leaf(gain, Mixture::default()));
    let (tree, mut stream) = (inner([3, 0, 5], [a, inner([2, 4, 6], [b, c, d, e]), f, g]), Stream::new(1));
    with_bindings(&tree, |bindings| {
        for material in (0..200).map(|it| it % 2) {
            let [position, normal] = [0; 2].map(|_| stream.pair().extend(stream.float()));
            let own = tree
                .cell_at(&Place::of(&Visit { position, normal, material, ..Visit::default() }, &[0.0, 2.0]))
                .unwrap();
            assert_eq!(
                [true, false].map(|is_first| cell_at(bindings, position, normal, material, is_first).gains),
                own.gains
            );
        }
    });
}

#[test]
fn a_lobe_moves_to_the_window_that_the_light_comes_through() {
    let (window, mut stream) = (Vec3::new(0.5, 0.0, 2.0), Stream::new(2));
    let sample = |_| {
        let position = (2.0 * stream.pair() - 1.0).extend(0.0);
        let direction = (window + 0.1 * (stream.pair() - 0.5).extend(0.0) - position).normalize();
        let visit = Visit {
            position,
            direction,
            distance: 8.0,
            density: 0.3,
            scattered: 1.0,
            boost: 1.0,
            survival: 1.0,
            ..Visit::default()
        };
        Sample { visit, count: 1.0 }
    };
    let samples = Vec::from_iter((0..500).map(sample));
    let (rays, mut mixture) = (lit_rays(samples.iter(), 512, 8.0), Mixture::default());
    mixture.reseed(&rays, 1, 0);
    (0..60).for_each(|_| mixture.refit(&rays));
    assert!(mixture.lobes[0].center.distance(window.into()) < 0.1, "{mixture:?}");
    assert!(mixture.for_drawing(&rays).chances.x > 0.0);
}

#[test]
fn a_hidden_light_gets_a_small_chance_and_lights_that_are_alike_get_no_entry() {
    let routes = Routes::new(&LightTree { distant_count: 2, places: vec![NOWHERE; 2], ..LightTree::default() }, true);
    let learned = |lights: [f32; 2]| {
        let visit = |leaf: u32| Visit {
            leaf,
            leaf_boost: 1.0,
            shadow_chance: 1.0,
            connected: lights[leaf as usize],
            ..Visit::default()
        };
        learn(Vec::from_iter((0..2000).map(|it| Sample { visit: visit(it % 2), count: 1.0 })).iter(), &routes)
    };
    assert_eq!(learned([0.0, 1.0]).unwrap().factors[1..3], [21, 255]);
    assert!(learned([0.9, 1.0]).is_none());
}
