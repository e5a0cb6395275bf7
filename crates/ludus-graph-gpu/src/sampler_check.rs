//! A chi-square test of a user's WGSL sampler against the density that it claims.

use glam::{Vec2, Vec3, Vec4};
use ludus_core::{Error, ErrorCode, Result};
use ludus_gpu::{Gpu, Readback, buffer_type};
use ludus_math::chi_square::{Verdict, test_directions, test_square};
use ludus_math::random::Stream;
use std::cell::RefCell;
use std::path::Path;
use wgpu::BufferUsages;

/// As a share of the integral. With more, a wrong density could hide in it.
const MAX_QUADRATURE_ERROR: f64 = 0.01;

/// What a test of a sampler found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SamplerCheck {
    /// Whether its samples follow its density. A right one fails about three times in 100,000.
    pub passes: bool,
    /// `sphere`, `square` or `interval`, by the type of a sample.
    pub domain: &'static str,
    /// The statistic, as a normal deviate. From four, it fails.
    pub deviate: f64,
    /// The density's integral over the domain.
    pub integral: f64,
    /// The share of the samples that lie in the domain. It should equal the integral.
    pub share_inside: f64,
}

/// `bounds` are those of an interval, or of both sides of a square.
pub fn check_sampler(gpu: &Gpu, path: &Path, functions: [&str; 2], [least, most]: [f32; 2]) -> Result<SamplerCheck> {
    if !(least < most && (most - least).is_finite()) {
        return Err(Error::new(
            ErrorCode::InvalidSettings,
            format!("the domain runs from {least} to {most}"),
            "put the lesser bound first",
        ));
    }
    let (module, size) = ludus_graph::codegen::sampler::compile(path, functions)?;
    let span = most - least;
    // The test runs twice in the same order: once to gather its questions, and once with the device's answers.
    let run = |ask: &dyn Fn(Vec4) -> Vec4, tally: &RefCell<[f64; 2]>| -> Verdict {
        let draw = |stream: &mut Stream| ask(stream.pair().extend(stream.float()).extend(stream.float())).truncate();
        let count = |is_inside: bool| {
            tally.borrow_mut()[0] += f64::from(u8::from(is_inside));
            tally.borrow_mut()[1] += 1.0;
            is_inside
        };
        if size == 3 {
            return test_directions(
                |stream| Some(draw(stream)).filter(|it| count((it.length() - 1.0).abs() < 1e-3)),
                |it: Vec3| ask(it.extend(-1.0)).x,
            );
        }
        let sample = |stream: &mut Stream| {
            let (point, spare) = ((draw(stream).truncate() - least) / span, stream.float());
            Some(if size == 1 { point.with_y(spare) } else { point })
                .filter(|it| count(*it == it.clamp(Vec2::ZERO, Vec2::ONE)))
        };
        test_square(sample, |point| ask((least + span * point).extend(0.0).extend(-1.0)).x * span.powi(size as i32))
    };
    let questions = RefCell::new(Vec::new());
    run(
        &|question| {
            questions.borrow_mut().push(question);
            Vec4::ZERO
        },
        &RefCell::default(),
    );
    let questions = questions.into_inner();
    let answers = answer(gpu, module, &questions)?;
    let is_bad = |(question, answer): &(&Vec4, &Vec4)| !answer.is_finite() || (question.w < 0.0 && answer.x < 0.0);
    if let Some((question, answer)) = questions.iter().zip(&answers).find(is_bad) {
        let (function, given, made) = match question.w < 0.0 {
            true => (functions[1], &question.as_ref()[..size], &answer.as_ref()[..1]),
            false => (functions[0], &question.as_ref()[..], &answer.as_ref()[..size]),
        };
        return Err(Error::new(
            ErrorCode::NonFinite,
            format!("`{function}` gives {made:?} for {given:?}"),
            "a sample must be finite, and a density finite and not negative",
        ));
    }
    let (next, tally) = (RefCell::new(answers.iter().copied()), RefCell::default());
    let verdict = run(&|_| next.borrow_mut().next().unwrap_or_default(), &tally);
    let [inside, all] = tally.into_inner();
    if verdict.quadrature_error > MAX_QUADRATURE_ERROR * verdict.expected {
        return Err(Error::new(
            ErrorCode::InvalidSettings,
            format!("`{}` is too narrow for the test to integrate", functions[1]),
            "test a wider lobe, turn it to +Z, or narrow the domain",
        ));
    }
    let verdict = Verdict { deviate: verdict.lenient_deviate, ..verdict };
    Ok(SamplerCheck {
        passes: verdict.passes(),
        domain: ["interval", "square", "sphere"][size - 1],
        deviate: verdict.deviate,
        integral: verdict.expected / all,
        share_inside: inside / all,
    })
}

fn answer(gpu: &Gpu, module: wgpu::naga::Module, questions: &[Vec4]) -> Result<Vec<Vec4>> {
    let layout = gpu.bind_group_layout(&[buffer_type(wgpu::BufferBindingType::Storage { read_only: false })]);
    let (pipeline, values) = (
        gpu.compute_pipeline("sampler", module, &[&layout]),
        gpu.upload("values", bytemuck::cast_slice(questions), BufferUsages::STORAGE | BufferUsages::COPY_SRC),
    );
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &gpu.bind_group(&layout, [values.as_entire_binding()]), &[]);
    pass.dispatch_workgroups(questions.len().div_ceil(64) as u32, 1, 1);
    drop(pass);
    let readback = Readback::start(gpu, &mut encoder, &values);
    gpu.queue.submit([encoder.finish()]);
    gpu.wait_until(|| readback.is_ready())?;
    readback.read(bytemuck::pod_collect_to_vec)
}
