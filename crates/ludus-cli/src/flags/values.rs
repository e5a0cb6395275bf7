//! Parsers for the values of flags.

use ludus::internal::exposure::Exposure;
use std::ops::Range;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

pub fn pixel(text: &str) -> Result<[u32; 2], &'static str> {
    match text.split_once(',').map(|(x, y)| (x.trim().parse(), y.trim().parse())) {
        Some((Ok(x), Ok(y))) => Ok([x, y]),
        _ => Err("give a column and a row, counted from 0 at the top left, such as 320,240"),
    }
}

pub fn size(text: &str) -> Result<[u32; 2], &'static str> {
    match text.split_once(['x', 'X']).map(|(width, height)| (width.trim().parse(), height.trim().parse())) {
        Some((Ok(width @ 1..), Ok(height @ 1..))) => Ok([width, height]),
        _ => Err("give a width and a height from 1 to 32768, such as 1280x720"),
    }
}

pub fn sample_range(text: &str) -> Result<Range<u32>, &'static str> {
    match text.split_once("..").map(|(start, end)| (start.parse(), end.parse())) {
        Some((Ok(start), Ok(end))) if start < end => Ok(start..end),
        _ => Err("give a first sample and a larger end, such as 64..128"),
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("give a number of seconds above zero, such as 30")
}

pub fn exposure(text: &str) -> Result<Exposure, &'static str> {
    let stops = text.parse().ok().filter(|stops: &f32| stops.abs() <= 100.0).map(Exposure::Stops);
    stops.or((text == "auto").then_some(Exposure::Auto)).ok_or("give a number from -100 to 100, or auto")
}

pub fn numbers<T: FromStr + Into<f64> + Copy, const N: usize>(text: &str) -> Result<[T; N], String> {
    let parsed: Option<Vec<T>> =
        text.split(',').map(|part| part.trim().parse().ok().filter(|&x: &T| x.into().is_finite())).collect();
    let help =
        if N == 1 { "give a finite number".into() } else { format!("give {N} finite numbers, with commas between") };
    parsed.and_then(|numbers| numbers.try_into().ok()).ok_or(help)
}

#[derive(Clone)]
pub enum EnvironmentChoice {
    Even([f32; 3]),
    Image(PathBuf),
}

pub fn environment(text: &str) -> Result<EnvironmentChoice, String> {
    match text {
        "none" => Ok(EnvironmentChoice::Even([0.0; 3])),
        _ if text.split(',').all(|part| part.trim().parse::<f32>().is_ok()) => {
            numbers(text).map(EnvironmentChoice::Even)
        }
        _ => Ok(EnvironmentChoice::Image(text.into())),
    }
}

pub fn assignment(text: &str) -> Result<(String, String), String> {
    text.split_once('=')
        .map(|(name, value)| (name.trim().into(), value.trim().into()))
        .ok_or_else(|| "write NAME=VALUE".into())
}

pub fn region(text: &str) -> Result<[u32; 4], &'static str> {
    let parsed: Option<Vec<u32>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    parsed.and_then(|corners| corners.try_into().ok()).ok_or("give four whole numbers, such as 0,64,128,96")
}

pub fn light_sampling() -> impl clap::builder::TypedValueParser<Value = ludus::LightSampling> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    let names = ludus::LightSampling::NAMES;
    PossibleValuesParser::new(names.map(|it| it.0))
        .map(move |name| names.iter().find(|it| it.0 == name).map(|it| it.1).unwrap_or_default())
}

pub fn limit(text: &str) -> Result<(String, u64), String> {
    let (name, value) = assignment(text)?;
    let value = value.parse().map_err(|_| "give a whole number with no unit, such as 1000000")?;
    ludus::Limits::default().set(&name, value).map_err(|error| error.help().to_owned())?;
    Ok((name, value))
}
