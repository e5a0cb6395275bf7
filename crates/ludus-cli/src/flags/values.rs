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

pub fn frames(text: &str) -> Result<ludus::Frames, &'static str> {
    let range = sample_range(text).ok().map(ludus::Frames::Range);
    range
        .or((text == "all").then_some(ludus::Frames::All))
        .ok_or("give the first frame and a larger end, such as 0..24, or all")
}

/// A rate of video such as 30000/1001 may be a fraction.
pub fn rate(text: &str) -> Result<f64, &'static str> {
    let (over, under) = text.split_once('/').unwrap_or((text, "1"));
    let rate = over.parse::<f64>().ok().zip(under.parse::<f64>().ok()).map(|(over, under)| over / under);
    rate.filter(|it| it.is_finite() && *it > 0.0).ok_or("give a number above zero, such as 24 or 30000/1001")
}

pub fn positive(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|it: &f32| it.is_finite() && *it > 0.0).ok_or("give a number above zero")
}

pub fn strength(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|it: &f32| it.is_finite() && *it >= 0.0).ok_or("give a number that is not negative")
}

pub fn white_balance(text: &str) -> Result<ludus::WhiteBalance, &'static str> {
    let plain = numbers(text).map(|[kelvin]| ludus::WhiteBalance::of_temperature(kelvin));
    let balance = plain.or_else(|_| numbers(text).map(|[kelvin, tint]| ludus::WhiteBalance { kelvin, tint }));
    balance
        .ok()
        .filter(|it| it.fault().is_none())
        .ok_or("give 1000 to 40000 kelvin, and maybe a tint from -150 to 150, such as 3200,10")
}

/// The brackets of a list of rows, as `--json` prints one, may stay.
pub fn matrix(text: &str) -> Result<[[f64; 4]; 4], &'static str> {
    let text = text.replace(['[', ']'], "");
    let all = numbers::<f64, 16>(&text).or_else(|_| numbers(&format!("{text},0,0,0,1")));
    let all = all.map_err(|_| "give the 16 numbers of a 4 x 4 matrix by rows, or the first 12, with commas between")?;
    Ok(std::array::from_fn(|row| std::array::from_fn(|column| all[4 * row + column])))
}

pub fn aov() -> impl clap::builder::TypedValueParser<Value = Vec<ludus::Aov>> {
    use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
    let others = ["colour", "beauty", "shading-normal", "id"].map(|name| PossibleValue::new(name).hide(true));
    PossibleValuesParser::new(ludus::Aov::names().map(PossibleValue::new).chain(others))
        .try_map(|name| ludus::Aov::named(&name))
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

/// One of the values that the library names.
pub fn named<T: Copy + Default + Send + Sync>(
    names: &'static [(&'static str, T)],
) -> impl clap::builder::TypedValueParser<Value = T> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    PossibleValuesParser::new(names.iter().map(|it| it.0))
        .map(move |name| names.iter().find(|it| it.0 == name).map(|it| it.1).unwrap_or_default())
}

pub fn limit(text: &str) -> Result<(String, u64), String> {
    let (name, value) = assignment(text)?;
    let value = value.parse().map_err(|_| "give a whole number with no unit, such as 1000000")?;
    ludus::Limits::default().set(&name, value).map_err(|error| error.help().to_owned())?;
    Ok((name, value))
}

pub fn noise(text: &str) -> Result<f32, String> {
    let noise = text.parse().unwrap_or(f32::NAN);
    ludus::Settings::check_noise(noise).map(|()| noise).map_err(|error| error.help().into())
}
