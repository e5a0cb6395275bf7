//! `Option`, and the directives before `WorldBegin` that say how to sample the film.

use super::Importer;
use super::lexer::{Lexer, Token};
use super::params::{Entity, Type};
use crate::Preferences;
use crate::report::Report;
use ludus_core::Result;
use ludus_scene::{Filter, Integral};

/// The integrators that look at media. The others pass through them as through a vacuum.
const VOLUMETRIC: [&str; 4] = ["volpath", "simplevolpath", "bdpt", "mlt"];

/// What `Option` directives have set.
#[derive(Debug, Default)]
pub struct Switches {
    /// Every ray leaves the middle of its pixel, of the lens and of the shutter's time.
    pub disables_jitter: bool,
    seed: f64,
}

impl Switches {
    /// Reads one option. pbrt takes a bare name and a value, and its manual writes them as a parameter.
    pub fn read(&mut self, lexer: &mut Lexer, report: &mut Report) -> Result<()> {
        let (place, written) = (lexer.place.clone(), lexer.string()?.to_string());
        let written = written.split_whitespace().last().unwrap_or_default();
        let is_bracketed = lexer.accept(Token::Open)?;
        let (Token::Word(value) | Token::Quoted(value)) = lexer.token else {
            return Err(lexer.expected("the option's value", "write it after the option's name"));
        };
        let flag = || match value {
            b"true" | b"false" => Ok(value == b"true"),
            _ => Err(lexer.expected("`true` or `false`", "this option has one of those two values")),
        };
        match &*written.replace(['_', '-'], "").to_lowercase() {
            "disablepixeljitter" => self.disables_jitter = flag()?,
            "seed" => self.seed = lexer.peek_number()?,
            "forcediffuse" | "disablewavelengthjitter" if !flag()? => {}
            // Ludus filters no texture over a pixel, and the rest leave the picture as it is.
            "disabletexturefiltering" | "pixelstats" | "wavefront" => _ = flag()?,
            "displacementedgescale" | "msereferenceimage" | "msereferenceout" | "rendercoordsys" => {}
            _ => report.loss(&place, format!("the option \"{written}\" is not supported")),
        }
        lexer.advance()?;
        if is_bracketed && !lexer.accept(Token::Close)? {
            return Err(lexer.expected("`]`", "an option has one value"));
        }
        Ok(())
    }
}

impl Importer<'_> {
    /// Adds the camera, and returns the rest. What the file leaves out takes pbrt's default.
    pub fn read_options(&mut self) -> Result<Preferences> {
        let (options, switches) = (&self.description.options, &self.description.switches);
        let sampler = options.get("Sampler");
        let seed = sampler.and_then(|it| it.find("seed", &[Type::Integer]));
        let [seed] = seed.map_or(Ok([switches.seed]), |param| param.exactly())?;
        let filter = options.get("PixelFilter");
        let preferences = Preferences {
            samples: Some(sampler.map_or(Ok(16), |entity| self.samples(entity))?),
            depth: Some(options.get("Integrator").map_or(Ok(5), |entity| self.depth(entity))?),
            // pbrt's seed is a signed number of 32 bits.
            seed: Some(u64::from(seed as i64 as u32)),
            filter: Some(match filter {
                _ if switches.disables_jitter => Filter::Center,
                Some(entity) => self.filter(entity)?,
                None => Filter::GAUSSIAN,
            }),
            ..self.read_film_and_camera()?
        };
        filter.filter(|_| !switches.disables_jitter).into_iter().for_each(|it| it.report_unread(&mut self.report));
        for directive in ["Sampler", "Integrator", "Accelerator"] {
            options.get(directive).into_iter().for_each(|entity| entity.note_unread(&mut self.report));
        }
        Ok(preferences)
    }

    pub fn renders_media(&self) -> bool {
        self.description.options.get("Integrator").is_none_or(|entity| VOLUMETRIC.contains(&&*entity.kind))
    }

    fn samples(&mut self, sampler: &Entity) -> Result<u32> {
        let samples = match &*sampler.kind {
            "stratified" => sampler.count("xsamples", 4)?.saturating_mul(sampler.count("ysamples", 4)?),
            kind => sampler.count("pixelsamples", if kind == "independent" { 4 } else { 16 })?,
        };
        if samples == 0 {
            return Err(sampler.place.error("the sampler takes no samples", "ask for 1 or more"));
        }
        if !sampler.kind.ends_with("sobol") {
            self.report.note(&sampler.place, format!("the \"{}\" sampler is replaced by Ludus's own", sampler.kind));
        }
        Ok(samples)
    }

    fn depth(&mut self, integrator: &Entity) -> Result<u32> {
        let Entity { kind, place, .. } = integrator;
        if kind != "path" {
            // These two draw something other than the scene's light.
            let is_loss = ["ambientocclusion", "function"].contains(&&**kind);
            self.report.add(place, format!("the \"{kind}\" integrator is replaced by the path tracer"), is_loss, 1);
        }
        if integrator.flag("regularize", false)? {
            self.report.loss(place, "\"regularize\" is not supported: caustics stay sharp");
        }
        let depth = integrator.count("maxdepth", 5)?;
        if depth > Integral::MAX_DEPTH {
            let message = format!("the depth is lowered to {}, the most that Ludus traces", Integral::MAX_DEPTH);
            self.report.note(place, message);
        }
        Ok(depth.min(Integral::MAX_DEPTH))
    }

    fn filter(&mut self, entity: &Entity) -> Result<Filter> {
        let radius = |default| -> Result<[f32; 2]> {
            Ok([entity.float("xradius", default)? as f32, entity.float("yradius", default)? as f32])
        };
        let filter = match entity.kind.as_str() {
            "box" => Filter::Box { radius: radius(0.5)? },
            "triangle" => Filter::Tent { radius: radius(2.0)? },
            "gaussian" => {
                let [x, y] = radius(1.5)?;
                if x != y {
                    self.report.loss(&entity.place, "the Gaussian filter is made round, with the larger radius");
                }
                Filter::Gaussian {
                    radius: if x.min(y) < 0.0 { x.min(y) } else { x.max(y) },
                    sigma: entity.float("sigma", 0.5)? as f32,
                }
            }
            other => {
                entity.pass_over(&["xradius", "yradius", "B", "C", "tau"]);
                self.report.loss(&entity.place, format!("the \"{other}\" filter is replaced by a Gaussian"));
                Filter::GAUSSIAN
            }
        };
        if !filter.is_valid() {
            return Err(entity
                .place
                .error("the filter's size is out of range", "use radii from 0 to 1024, and a positive sigma"));
        }
        Ok(filter)
    }
}
