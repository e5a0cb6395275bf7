//! Random choices.

use glam::Vec3;
use ludus_math::random::Stream;
use std::cell::RefCell;

pub struct Chance(RefCell<Stream>);

impl Chance {
    pub fn new(seed: u64) -> Self {
        Self(Stream::new(seed).into())
    }

    pub fn between(&self, least: f32, most: f32) -> f32 {
        least + (most - least) * self.0.borrow_mut().float()
    }

    /// Each octave is as likely.
    pub fn scale(&self, least: f32, most: f32) -> f32 {
        self.between(least.ln(), most.ln()).exp()
    }

    pub fn count(&self, least: u32, most: u32) -> u32 {
        (self.scale(least as f32, most as f32 + 1.0) as u32).min(most)
    }

    pub fn below(&self, end: usize) -> usize {
        (self.between(0.0, end as f32) as usize).min(end - 1)
    }

    pub fn among<T: Copy>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn happens(&self, probability: f32) -> bool {
        self.between(0.0, 1.0) < probability
    }

    pub fn within(&self, least: Vec3, most: Vec3) -> Vec3 {
        least + (most - least) * Vec3::from([(); 3].map(|()| self.between(0.0, 1.0)))
    }

    pub fn direction(&self) -> Vec3 {
        ludus_math::warp::sample_uniform_sphere(self.0.borrow_mut().pair())
    }

    /// A colour whose greatest channel is one. Most are nearly grey, as real things are.
    pub fn tint(&self, strength: f32) -> Vec3 {
        let tint = self.within(Vec3::splat(0.02), Vec3::ONE).powf(strength * self.between(0.0, 1.0).powi(2));
        tint / tint.max_element()
    }

    pub fn albedo(&self) -> Vec3 {
        self.tint(2.5) * if self.happens(0.75) { self.between(0.2, 0.92) } else { self.scale(0.01, 0.3) }
    }
}
