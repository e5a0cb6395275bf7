use crate::materials::*;
use glam::{Vec2, Vec3};
use ludus_accel::RayScene;
use ludus_math::chi_square::test_directions;
use ludus_math::random::{PixelSampler, Sampler, Stream, mix_bits};
use ludus_math::warp::sample_uniform_sphere;
use ludus_scene::Material;
use ludus_shading::{Bsdf, BsdfSample, BsdfValue, MeshPoint, bsdf_at, evaluate_bsdf, material_point, sample_bsdf};

/// A material's BSDF, made as a path makes it.
pub struct Tested {
    pub scene: RayScene,
    pub bsdf: Bsdf,
}

impl Tested {
    pub fn new(material: &Material) -> Self {
        let (scene, at) = (card_of(material), MeshPoint::default());
        let bsdf = bsdf_at(&scene.bindings(), material_point(&scene.bindings(), 0, at, 0.5), Vec3::Z);
        Self { scene, bsdf }
    }

    fn sample(&self, view: Vec3, u: Vec2, u_lobe: f32, seed: u32) -> Option<BsdfSample> {
        Some(sample_bsdf(&self.scene.bindings(), self.bsdf, view, u, u_lobe, seed)).filter(|it| it.weight != Vec3::ZERO)
    }

    pub fn draw(&self, view: Vec3, stream: &mut Stream) -> Option<BsdfSample> {
        self.sample(view, stream.pair(), stream.float(), stream.bits()[0])
    }

    pub fn evaluate(&self, view: Vec3, light: Vec3, seed: u32) -> BsdfValue {
        evaluate_bsdf(&self.scene.bindings(), self.bsdf, view, light, seed)
    }

    /// The share of energy that is scattered. Radiance also changes by the squared index, which is undone.
    pub fn albedo(&self, view: Vec3) -> f32 {
        const COUNT: u32 = 1 << 17;
        let numbers = PixelSampler::new(Sampler::Sobol, 4, 0);
        let draws =
            (0..COUNT).filter_map(|it| self.sample(view, numbers.pair(it, 0), numbers.pair(it, 1).x, mix_bits(it)));
        (draws.map(|it| f64::from(it.weight.max_element() * it.eta * it.eta)).sum::<f64>() / f64::from(COUNT)) as f32
    }
}

impl std::fmt::Debug for Tested {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.bsdf.fmt(formatter)
    }
}

pub fn views() -> [Vec3; 3] {
    [0.1f32, 0.9, 1.45].map(|theta| Vec3::new(0.8 * theta.sin(), 0.6 * theta.sin(), theta.cos()))
}

fn flip(direction: Vec3) -> Vec3 {
    direction.with_z(-direction.z)
}

#[test]
fn a_sample_carries_the_value_and_density_of_its_direction() {
    let mut stream = Stream::new(3);
    for bsdf in rough_materials().iter().map(Tested::new) {
        for view in views() {
            for sample in (0..200).filter_map(|_| bsdf.draw(view, &mut stream)) {
                let BsdfValue { value, pdf_solid_angle } = bsdf.evaluate(view, sample.light, 0);
                assert!((pdf_solid_angle / sample.pdf_solid_angle - 1.0).abs() < 5e-3, "{bsdf:?}: {sample:?}");
                assert!((value / pdf_solid_angle).abs_diff_eq(sample.weight, 1e-4), "{bsdf:?}: {sample:?}");
            }
        }
    }
}

#[test]
fn samples_follow_their_densities() {
    for bsdf in rough_materials().iter().map(Tested::new) {
        for view in views() {
            let verdict = test_directions(
                |stream| bsdf.draw(view, stream).map(|sample| sample.light),
                |light| bsdf.evaluate(view, light, 0).pdf_solid_angle,
            );
            assert!(verdict.passes(), "{bsdf:?} from {view}: {verdict:?}");
        }
    }
}

#[test]
fn no_bsdf_gains_energy_in_a_white_furnace() {
    let materials = rough_materials().into_iter().chain([gltf(1.0, 0.0, 0.002)]);
    // A rough solid has its own test below, with the bounds of its table.
    for bsdf in materials.filter(|it| !it.may_be_rough_solid()).map(|it| Tested::new(&it)) {
        for view in views() {
            let albedo = bsdf.albedo(view);
            assert!((0.35..=1.003).contains(&albedo), "{bsdf:?} from {view}: {albedo}");
        }
    }
}

#[test]
fn lossless_bsdfs_keep_all_energy() {
    let others = [matte(1.0), paper(), glass(1.5, [0.002; 2]), glass(1.0, [0.5; 2]), perfect_conductor([0.002; 2])];
    for bsdf in smooth_materials().iter().chain(&others).map(Tested::new) {
        for view in views() {
            assert!((bsdf.albedo(view) - 1.0).abs() < 5e-4, "{bsdf:?} from {view}");
        }
    }
}

#[test]
fn white_metallic_roughness_keeps_its_energy_at_any_roughness_and_angle() {
    for (metallic, alpha) in [0.0, 0.5, 1.0].into_iter().flat_map(|it| [0.01, 0.1, 0.4, 1.0].map(|alpha| (it, alpha))) {
        for view in views() {
            let albedo = Tested::new(&gltf(1.0, metallic, alpha)).albedo(view);
            assert!((albedo - 1.0).abs() < 0.01, "metallic {metallic}, alpha {alpha} from {view}: {albedo}");
        }
    }
}

/// The bounds are the error of interpolating the table of lost light, which has 16 entries along each axis.
#[test]
fn a_rough_solid_keeps_its_energy_from_either_side() {
    for eta in [1.1, 1.33, 1.5, 2.42].into_iter().flat_map(|eta| [eta, 1.0 / eta]) {
        for (alpha, view) in [0.01, 0.09, 0.3, 1.0].into_iter().flat_map(|alpha| views().map(|view| (alpha, view))) {
            let albedo = Tested::new(&gltf_glass(eta, alpha, true)).albedo(view);
            assert!((0.985..1.007).contains(&albedo), "index {eta}, alpha {alpha} from {view}: {albedo}");
        }
    }
}

#[test]
fn reflection_is_reciprocal() {
    let mut stream = Stream::new(5);
    for bsdf in rough_materials().iter().map(Tested::new) {
        for _ in 0..200 {
            let [a, b] = [(); 2].map(|()| sample_uniform_sphere(stream.pair())).map(|w| w.with_z(w.z.abs()));
            let (forth, back) = (bsdf.evaluate(a, b, 0).value / b.z, bsdf.evaluate(b, a, 0).value / a.z);
            assert!(forth.abs_diff_eq(back, 1e-4 * forth.max_element()), "{bsdf:?}: {forth} against {back}");
        }
    }
}

#[test]
fn transmission_is_reciprocal_up_to_the_squared_index() {
    let mut stream = Stream::new(5);
    let widths = [0.2, 0.5];
    for (there, back, eta) in [
        (glass(1.5, widths), glass(1.0 / 1.5, widths), 1.5),
        (gltf_glass(1.5, 0.6, true), gltf_glass(1.0 / 1.5, 0.6, true), 1.5),
        (gltf_glass(1.5, 0.3, false), gltf_glass(1.5, 0.3, false), 1.0),
        (paper(), paper(), 1.0),
    ] {
        let (there, back, mut lit) = (Tested::new(&there), Tested::new(&back), 0);
        for _ in 0..400 {
            let [a, b] = [(); 2].map(|()| sample_uniform_sphere(stream.pair())).map(|w| w.with_z(w.z.abs()));
            let (forth, back) =
                (there.evaluate(a, flip(b), 0).value.x / b.z, back.evaluate(b, flip(a), 0).value.x / a.z);
            assert!((forth * eta * eta - back).abs() <= 2e-3 * back + 1e-6, "{there:?}: {forth} against {back}");
            lit += u32::from(forth > 0.0);
        }
        assert!(lit > 50);
    }
}

#[test]
fn refraction_obeys_snell_and_retraces_its_way() {
    let refract = |eta, view| Tested::new(&glass(eta, [0.0; 2])).sample(view, Vec2::splat(0.999), 0.0, 0).unwrap();
    for view in views() {
        let inside = refract(1.5, view);
        assert!((1.5 * inside.light.truncate().length() - view.truncate().length()).abs() < 1e-6);
        let outside = refract(1.0 / 1.5, flip(inside.light));
        assert!(outside.light.abs_diff_eq(flip(view), 1e-5));
        assert!((inside.weight * outside.weight).abs_diff_eq(Vec3::ONE, 1e-6));
    }
}
