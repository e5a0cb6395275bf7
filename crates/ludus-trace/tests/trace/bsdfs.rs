use glam::{Vec2, Vec3A};
use ludus_math::chi_square::test_directions;
use ludus_math::random::Stream;
use ludus_math::warp::sample_uniform_sphere;
use ludus_trace::bsdf::{Bsdf, evaluate_bsdf, sample_bsdf};
use ludus_trace::dielectric::Interface;
use ludus_trace::lobe::{BsdfSample, BsdfValue, flip};
use ludus_trace::multiple_scattering::paint_albedo;
use ludus_trace::opaque::{Conductor, Opaque};

pub fn views() -> [Vec3A; 3] {
    [0.1f32, 0.9, 1.45].map(|theta| Vec3A::new(0.8 * theta.sin(), 0.6 * theta.sin(), theta.cos()))
}

pub fn draw(bsdf: &Bsdf, view: Vec3A, stream: &mut Stream) -> Option<BsdfSample> {
    let (u, u_lobe) = (stream.pair(), stream.float());
    sample_bsdf(bsdf, view, u, || u_lobe, || stream.bits()[0])
}

fn evaluate(bsdf: &Bsdf, view: Vec3A, light: Vec3A) -> BsdfValue {
    evaluate_bsdf(bsdf, view, light, || 0)
}

pub fn perfect(alpha: Vec2) -> Conductor {
    Conductor { eta: Vec3A::ONE, k: Vec3A::splat(1e4), alpha }
}

fn perfect_conductor(alpha: Vec2) -> Bsdf {
    Bsdf::Opaque(Opaque::Conductor(perfect(alpha)))
}

fn gltf(base: f32, metallic: f32, alpha: f32) -> Bsdf {
    let normal_reflectance = Vec3A::splat(0.04 + (base - 0.04) * metallic);
    Bsdf::Opaque(Opaque::MetallicRoughness {
        albedo: paint_albedo(Vec3A::splat(base), metallic, 0.04),
        normal_reflectance,
        alpha: Vec2::splat(alpha),
    })
}

fn glass(eta: f32, alpha: [f32; 2]) -> Bsdf {
    Bsdf::Dielectric { interface: Interface { eta, alpha: alpha.into() }, tint: Vec3A::ONE }
}

fn solid(eta: f32, alpha: f32) -> Bsdf {
    Bsdf::RoughSolid { interface: Interface { eta, alpha: Vec2::splat(alpha) }, tint: Vec3A::ONE }
}

fn sheet(alpha: f32) -> Bsdf {
    Bsdf::Sheet { interface: Interface { eta: 1.5, alpha: Vec2::splat(alpha) }, tint: Vec3A::ONE }
}

const WHITE: Bsdf = Bsdf::Opaque(Opaque::Diffuse { albedo: Vec3A::ONE });
const PAPER: Bsdf = Bsdf::DiffuseTransmission { albedo: Vec3A::splat(0.7), transmittance: Vec3A::splat(0.3) };

fn rough_bsdfs() -> Vec<Bsdf> {
    let copper = Conductor { eta: Vec3A::new(0.2, 0.9, 1.1), k: Vec3A::new(3.9, 2.4, 2.1), alpha: Vec2::splat(0.1) };
    vec![
        WHITE,
        PAPER,
        Bsdf::Opaque(Opaque::Conductor(copper)),
        Bsdf::Opaque(Opaque::DiffuseConductorMix { albedo: Vec3A::ONE, conductor: copper, weight: 0.3 }),
        perfect_conductor(Vec2::splat(0.8)),
        perfect_conductor(Vec2::new(0.15, 0.5)),
        gltf(1.0, 0.0, 0.1),
        gltf(1.0, 0.0, 1.0),
        gltf(0.5, 0.5, 0.3),
        gltf(1.0, 1.0, 0.4),
        glass(1.5, [0.3, 0.3]),
        glass(1.0 / 1.5, [0.3, 0.3]),
        glass(2.0, [0.2, 0.6]),
        sheet(0.25),
        solid(1.5, 0.4),
        solid(1.0 / 1.5, 0.4),
    ]
}

/// The share of energy that is scattered. Radiance also changes by the squared index, which is undone.
pub fn albedo(bsdf: &Bsdf, view: Vec3A) -> f32 {
    let mut stream = Stream::new(4);
    let draws = (0..100_000).filter_map(|_| draw(bsdf, view, &mut stream));
    (draws.map(|sample| f64::from(sample.weight.max_element() * sample.eta * sample.eta)).sum::<f64>() / 1e5) as f32
}

#[test]
fn a_sample_carries_the_value_and_density_of_its_direction() {
    let mut stream = Stream::new(3);
    for (bsdf, view) in rough_bsdfs().into_iter().flat_map(|bsdf| views().map(|view| (bsdf, view))) {
        for sample in (0..200).filter_map(|_| draw(&bsdf, view, &mut stream)) {
            let BsdfValue { value, pdf_solid_angle } = evaluate(&bsdf, view, sample.light);
            assert!((pdf_solid_angle / sample.pdf_solid_angle - 1.0).abs() < 5e-3, "{bsdf:?}: {sample:?}");
            assert!((value / pdf_solid_angle).abs_diff_eq(sample.weight, 1e-4), "{bsdf:?}: {sample:?}");
        }
    }
}

#[test]
fn samples_follow_their_densities() {
    for bsdf in rough_bsdfs() {
        for view in views() {
            let verdict = test_directions(
                |stream| draw(&bsdf, view, stream).map(|sample| sample.light.into()),
                |light| evaluate(&bsdf, view, light.into()).pdf_solid_angle,
            );
            assert!(verdict.passes(), "{bsdf:?} from {view}: {verdict:?}");
        }
    }
}

#[test]
fn no_bsdf_gains_energy_in_a_white_furnace() {
    for bsdf in rough_bsdfs().into_iter().chain([gltf(1.0, 0.0, 0.002)]) {
        for view in views() {
            let albedo = albedo(&bsdf, view);
            assert!((0.35..=1.003).contains(&albedo), "{bsdf:?} from {view}: {albedo}");
        }
    }
}

#[test]
fn lossless_bsdfs_keep_all_energy() {
    for bsdf in [
        WHITE,
        PAPER,
        sheet(0.0),
        glass(1.5, [0.002; 2]),
        glass(1.0, [0.5; 2]),
        perfect_conductor(Vec2::ZERO),
        perfect_conductor(Vec2::splat(0.002)),
        glass(1.5, [0.0; 2]),
        glass(1.0 / 1.5, [0.0; 2]),
        Bsdf::ThinDielectric { eta: 1.5 },
    ] {
        for view in views() {
            assert!((albedo(&bsdf, view) - 1.0).abs() < 5e-4, "{bsdf:?} from {view}");
        }
    }
}

#[test]
fn white_metallic_roughness_keeps_its_energy_at_any_roughness_and_angle() {
    for (metallic, alpha) in [0.0, 0.5, 1.0].into_iter().flat_map(|it| [0.01, 0.1, 0.4, 1.0].map(|alpha| (it, alpha))) {
        for view in views() {
            let albedo = albedo(&gltf(1.0, metallic, alpha), view);
            assert!((albedo - 1.0).abs() < 0.01, "metallic {metallic}, alpha {alpha} from {view}: {albedo}");
        }
    }
}

#[test]
fn a_rough_solid_keeps_its_energy_from_either_side() {
    for eta in [1.1, 1.33, 1.5, 2.42].into_iter().flat_map(|eta| [eta, 1.0 / eta]) {
        for (alpha, view) in [0.01, 0.09, 0.3, 1.0].into_iter().flat_map(|alpha| views().map(|view| (alpha, view))) {
            let albedo = albedo(&solid(eta, alpha), view);
            assert!((0.985..1.007).contains(&albedo), "index {eta}, alpha {alpha} from {view}: {albedo}");
        }
    }
}

#[test]
fn reflection_is_reciprocal() {
    let mut stream = Stream::new(5);
    for bsdf in rough_bsdfs() {
        for _ in 0..200 {
            let [a, b] = [(); 2].map(|()| sample_uniform_sphere(stream.pair())).map(|w| w.with_z(w.z.abs()));
            let (forth, back) =
                (evaluate(&bsdf, a.into(), b.into()).value / b.z, evaluate(&bsdf, b.into(), a.into()).value / a.z);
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
        (solid(1.5, 0.6), solid(1.0 / 1.5, 0.6), 1.5),
        (sheet(0.3), sheet(0.3), 1.0),
        (PAPER, PAPER, 1.0),
    ] {
        let mut lit = 0;
        for _ in 0..400 {
            let [a, b] = [(); 2].map(|()| sample_uniform_sphere(stream.pair())).map(|w| w.with_z(w.z.abs()));
            let (forth, back) = (
                evaluate(&there, a.into(), flip(b.into())).value.x / b.z,
                evaluate(&back, b.into(), flip(a.into())).value.x / a.z,
            );
            assert!((forth * eta * eta - back).abs() <= 2e-3 * back + 1e-6, "{there:?}: {forth} against {back}");
            lit += u32::from(forth > 0.0);
        }
        assert!(lit > 50);
    }
}

#[test]
fn refraction_obeys_snell_and_retraces_its_way() {
    let refract = |eta, view| sample_bsdf(&glass(eta, [0.0; 2]), view, Vec2::splat(0.999), || 0.0, || 0).unwrap();
    for view in views() {
        let inside = refract(1.5, view);
        assert!((1.5 * inside.light.truncate().length() - view.truncate().length()).abs() < 1e-6);
        let outside = refract(1.0 / 1.5, inside.light * Vec3A::new(1.0, 1.0, -1.0));
        assert!(outside.light.abs_diff_eq(view * Vec3A::new(1.0, 1.0, -1.0), 1e-5));
        assert!((inside.weight * outside.weight).abs_diff_eq(Vec3A::ONE, 1e-6));
    }
}
