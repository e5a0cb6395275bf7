//! `ludus check-sampler`.

use crate::flags::device::AdapterFlags;
use crate::flags::values::numbers;
use crate::output::Outcome;
use clap::Args;
use ludus::Result;
use serde_json::json;
use std::path::PathBuf;

#[derive(Args)]
pub struct CheckSampler {
    /// WGSL with a function from random numbers to a sample, and one from a sample to its density
    pub file: PathBuf,
    /// The function that draws a sample. It returns a vec3f for a direction, a vec2f, or an f32
    #[arg(long, value_name = "FUNCTION", default_value = "sample")]
    pub sample: String,
    /// The function that gives its density
    #[arg(long, value_name = "FUNCTION", default_value = "pdf", visible_alias = "pdf")]
    pub density: String,
    /// Where a sample that is no direction may lie, along each axis
    #[arg(long, value_name = "LEAST,MOST", default_value = "0,1", value_parser = numbers::<f32, 2>, allow_hyphen_values = true)]
    pub domain: [f32; 2],
    #[command(flatten)]
    pub adapter: AdapterFlags,
}

pub fn run(flags: &CheckSampler) -> Result<Outcome> {
    let renderer = flags.adapter.open()?;
    let ludus::SamplerCheck { passes, domain, deviate, integral, share_inside, .. } =
        renderer.check_sampler(&flags.file, [&flags.sample, &flags.density], flags.domain)?;
    let text = format!(
        "`{}` {} `{}` on the {domain} (chi-square deviate {deviate:.1}, which fails from 4)\nthe density integrates to {integral:.3}, and {share_inside:.3} of the samples lie in the domain",
        flags.sample,
        if passes { "follows" } else { "does NOT follow" },
        flags.density
    );
    let lacks_directions = domain == "sphere" && !passes && share_inside < integral - 0.01;
    let text = text + if lacks_directions { "\na direction only counts if its length is 1" } else { "" };
    let record = json!({ "passes": passes, "domain": domain, "deviate": deviate, "integral": integral, "share_inside": share_inside });
    Ok(Outcome { has_failed: !passes, ..Outcome::new("check_sampler", record, text) })
}
