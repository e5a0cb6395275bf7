//! `rao-blackwell-mh`, against the same chains on the CPU and against the path tracer.

use super::cpu_paths::{CpuScene, scatter};
use super::estimators::check;
use super::oracles::metropolis::*;
use super::reuse::{assert_within, metal_room};
use super::*;
use glam::Vec3;
use ludus_accel::traversal::Tracer;
use ludus_math::random::{philox, unit_float};

const NAME: &str = "rao-blackwell-mh";
const EXPORTS: [&str; 3] = ["standardOutput", "wasteRecyclingOutput", "output"];
const PROCESSES: [&str; 2] = ["#Default", "#JumpRestore"];
const BURN_IN: u32 = 32;
const FLOOR: f32 = 0.5;

#[derive(Clone, Copy, Default)]
struct State {
    numbers: [Vec3; 4],
    radiance: Vec3,
}

impl State {
    fn target(&self) -> f32 {
        FLOOR + self.radiance.dot(Vec3::new(0.2126, 0.7152, 0.0722))
    }
}

struct Oracle<'a> {
    scene: &'a CpuScene,
    tracer: Tracer<'a>,
    pixel: u32,
    depth: usize,
}

impl Oracle<'_> {
    fn block(&self, step: u32, scope: u32, block: u32) -> Vec3 {
        Vec3::from_slice(&philox([self.pixel, step, block, scope], [0; 2]).map(unit_float))
    }

    /// With no state to start from, it lies anywhere.
    fn propose(&mut self, step: u32, scope: u32, start: Option<State>) -> State {
        let numbers: [Vec3; 4] = std::array::from_fn(|column| {
            let u = self.block(step, scope, column as u32);
            let moved =
                |it: State| std::array::from_fn(|row| mutate_primary_sample(it.numbers[column][row], 0.05, u[row]));
            start.map_or(u, |it| moved(it).into())
        });
        let (mut ray, mut throughput) = (self.scene.camera_ray(self.pixel, numbers[0].truncate()), Vec3::ONE);
        let mut radiance = Vec3::ZERO;
        for event in 0..=self.depth {
            let Some((vertex, emitted)) = self.scene.find(&mut self.tracer, &ray) else { break };
            radiance += throughput * emitted;
            let Some((next, weight, _)) = numbers.get(event + 1).and_then(|&u| scatter(&self.scene.rays, &vertex, u))
            else {
                break;
            };
            (ray, throughput) = (next, throughput * weight);
        }
        State { numbers, radiance }
    }

    /// The estimates of [`EXPORTS`].
    fn run(&mut self, restores: bool, steps: u32) -> [Vec3; 3] {
        let scope = if restores { 4 } else { 2 };
        let (mut current, mut holding) = (self.propose(0, scope - 1, None), make_holding_weight());
        let mut sums = [WeightedSum::default(); 3];
        for step in 0..BURN_IN + steps {
            let mut add = |place: usize, state: State, weight: f32| {
                let weight = weight * f32::from(step >= BURN_IN);
                sums[place] = add_weighted_state(sums[place], state.radiance, state.target(), weight);
            };
            let (u, rate) = (self.block(step, scope, 4), if restores { 1.0 / current.target() } else { 0.0 });
            let is_restored = u.x < rate / (1.0 + rate);
            let is_local = if restores { !is_restored } else { u.x >= 0.3 };
            let proposed = self.propose(step, scope, is_local.then_some(current));
            let time = if restores { -(1.0 - u.z).ln() / (1.0 + rate) } else { 1.0 };
            let acceptance =
                compute_metropolis_acceptance(current.target(), proposed.target()) * f32::from(!is_restored);
            add(0, current, time);
            add(1, current, time * (1.0 - acceptance));
            add(1, proposed, time * acceptance);
            holding = if is_restored { holding } else { update_holding_weight(holding, acceptance) };
            if is_restored || u.y < acceptance {
                add(2, current, holding.weight / (1.0 + rate));
                (current, holding) = (proposed, make_holding_weight());
            }
            holding = if step < BURN_IN { make_holding_weight() } else { holding };
        }
        sums.map(resolve_weighted_sum)
    }
}

fn assert_parity(import: &Import, depth: usize, exports: &[&str]) {
    let scene = CpuScene::at_half_size(import);
    let settings = [format!("MH_BURN_IN={BURN_IN}"), format!("MH_DEPTH={depth}"), format!("MH_TARGET_FLOOR={FLOOR}")];
    for process in PROCESSES {
        let run = |pixel| {
            Oracle { scene: &scene, tracer: scene.tracer(), pixel, depth }
                .run(process != "#Default", import.settings.samples)
        };
        let expected = Vec::from_iter((0..scene.pixels).map(run));
        assert!(expected.iter().filter(|it| it[2].max_element() > 0.01).count() > expected.len() / 2);
        for (place, export) in EXPORTS.into_iter().enumerate().filter(|it| exports.contains(&it.1)) {
            let image =
                render(import, template(NAME, &[process, export, &settings[0], &settings[1], &settings[2]])).unwrap();
            for (pixel, (&found, wanted)) in image.pixels().iter().zip(&expected).enumerate() {
                let difference = (Vec3::from(found) - wanted[place]).abs().max_element();
                assert!(difference < 1e-3, "{process} {export} {pixel}: {found:?}, {}", wanted[place]);
            }
        }
    }
}

#[test]
#[ignore = "long: cargo xtask full"]
fn all_six_estimators_match_the_same_chains_on_the_cpu_in_every_pixel() {
    assert_parity(&metal_room(16, 512), 3, &EXPORTS);
}

#[test]
fn a_chain_starts_over_when_the_camera_moves_and_a_resolver_needs_its_owner() {
    let import = built_in("cornell-box", 16, 64);
    let [first, second] = [[0.0, 1.0, 0.9], [0.5, 1.5, 2.0]].map(|eye| {
        let mut request = template(NAME, &["MH_BURN_IN=4"]);
        request.approach = vec![ludus::Camera::look_at(eye, [0.0, 2.0, 0.0]).unwrap(); 9];
        render(&import, request).unwrap()
    });
    assert!(differing(&first, &second) == 0 && crate::fixtures::mean(&first) > 0.0);

    let project = Project::of_template(NAME);
    project.edit("main_shaders/chain.wgsl", "&& !(*queries).has_failed", "&& launch.age != 130u");
    let mut request = project.request();
    request.export = Some(EXPORTS[0].into());
    assert!(render(&import, request).unwrap_err().message().contains("reason 11"));
}

#[test]
#[ignore = "long: cargo xtask full"]
fn every_chain_estimator_agrees_with_the_path_tracer() {
    (1..=2).for_each(|depth| assert_parity(&metal_room(16, 512), depth, &EXPORTS[2..]));
    // The template's README gives the biases of its estimators, which reach 3% here and do not fall with more steps.
    for process in PROCESSES {
        for export in EXPORTS {
            assert_within(&check(&built_in("penumbra", 32, 8192), template(NAME, &[process, export])), 0.05, export);
        }
    }
}
