//! The BSDF under test, and how it is evaluated and sampled.

use crate::{Error, ErrorCode, MaterialId, Result};
use glam::Vec3;
use ludus_scene::Material;
use ludus_trace_cpu::probe::Probe;

/// Fills in the answers to a batch of probes, on the CPU or on a GPU.
pub type Ask<'a> = &'a dyn Fn(&mut [Probe]) -> Result<()>;

/// One BSDF, on the device that answers for it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub id: MaterialId,
    pub material: &'a Material,
    pub ask: Ask<'a>,
}

impl Subject<'_> {
    pub fn question(&self, view: Vec3, light: Vec3, is_sample: bool) -> Probe {
        Probe { view, material: self.id.0, light, is_sample: is_sample.into(), ..Probe::default() }
    }

    pub fn answered(&self, questions: impl IntoIterator<Item = Probe>) -> Result<Vec<Probe>> {
        let mut probes = Vec::from_iter(questions);
        (self.ask)(&mut probes)?;
        let is_bad = |it: &&Probe| {
            let numbers = it.value.extend(it.pdf_solid_angle);
            !numbers.is_finite() || !it.light.is_finite() || numbers.min_element() < 0.0
        };
        let Some(Probe { view, light, value, pdf_solid_angle, .. }) = probes.iter().find(is_bad) else {
            return Ok(probes);
        };
        let message = format!(
            "the BSDF gives {value} with the density {pdf_solid_angle}, for the view {view} and the light {light}"
        );
        Err(Error::new(
            ErrorCode::NonFinite,
            message,
            "every value, density and direction must be finite, and the first two not negative",
        ))
    }
}
