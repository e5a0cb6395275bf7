//! The conditions that all entries of a study are measured under.

use crate::lead_in::LeadIn;
use ludus::{Renderer, Scene, Settings};
use std::path::PathBuf;

pub struct Study<'a> {
    pub renderer: &'a Renderer,
    pub scene_name: String,
    pub scene: &'a Scene,
    /// These give the number of samples at which all entries are compared, and the first seed.
    pub settings: Settings,
    pub seeds: u32,
    pub lead_in: LeadIn,
    /// The time that each seed gets in the comparison at equal time. By default, it is the time that the slowest entry
    /// takes for the settings' samples.
    pub seconds: Option<f64>,
    pub reference_samples: u32,
    pub cache: PathBuf,
    /// The least corner of the pixels that count, and the one past the last.
    pub region: Option<[u32; 4]>,
    /// Whether pixels that show a light count.
    pub keeps_lights: bool,
}
