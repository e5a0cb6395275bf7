//! Figures, what they are compared with, and the list of the worst gaps.

use crate::bench::measure::Usage;
use crate::process::Outcome;
use std::fmt;

/// How many gaps are listed besides the missed targets, which all are.
const OTHER_GAPS: usize = 15;

/// The error of a row that needs something which this machine lacks.
#[derive(Debug)]
pub struct Skipped(pub String);

impl fmt::Display for Skipped {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Skipped {}

pub fn skip<T>(reason: impl Into<String>) -> Outcome<T> {
    Err(Skipped(reason.into()).into())
}

pub struct Figure {
    name: String,
    value: f64,
    unit: &'static str,
    is_more_better: bool,
    /// What it is compared with, as it is printed.
    remarks: String,
    /// The greatest factor by which it is worse than any of those.
    gap: f64,
    misses_target: bool,
}

impl Figure {
    /// A figure of which less is better.
    pub fn cost(name: impl Into<String>, value: f64, unit: &'static str) -> Self {
        let name = name.into();
        Self { name, value, unit, is_more_better: false, remarks: String::new(), gap: 0.0, misses_target: false }
    }

    pub fn gain(name: impl Into<String>, value: f64, unit: &'static str) -> Self {
        Self { is_more_better: true, ..Self::cost(name, value, unit) }
    }

    /// The wall time, the CPU time and the peak memory.
    pub fn of_process(usage: Usage) -> [Self; 3] {
        [
            Self::cost("wall time", usage.wall_seconds, "s"),
            Self::cost("CPU time", usage.cpu_seconds, "s"),
            Self::cost("peak memory", usage.peak_mebibytes, "MiB"),
        ]
    }

    pub fn beside(mut self, other: &str, value: f64) -> Self {
        self.gap = self.gap.max(self.shortfall(value));
        self.remarks += &format!("; {:.2} of {other}, {}", self.value / value, rounded(value));
        self
    }

    pub fn target(self, target: impl Into<Option<f64>>) -> Self {
        let Some(target) = target.into() else { return self };
        Self { misses_target: self.shortfall(target) > 1.0, ..self.beside("the target", target) }
    }

    fn shortfall(&self, other: f64) -> f64 {
        if self.is_more_better { other / self.value } else { self.value / other }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let verdict = if self.misses_target { "; MISSED" } else { "" };
        write!(formatter, "{} {} {}{}{verdict}", self.name, rounded(self.value), self.unit, self.remarks)
    }
}

/// To three significant digits, or to a whole number.
fn rounded(value: f64) -> String {
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}

#[derive(Default)]
pub struct Report {
    figures: Vec<(String, Figure)>,
    measured: usize,
    skipped: usize,
    failed: Vec<String>,
}

impl Report {
    /// Prints the row at once, since a whole run is long.
    pub fn add(&mut self, row: &str, outcome: Outcome<Vec<Figure>>) {
        match outcome {
            Ok(figures) => {
                self.measured += 1;
                for (place, figure) in figures.into_iter().enumerate() {
                    println!("{:<42} {figure}", if place == 0 { row } else { "" });
                    self.figures.push((row.into(), figure));
                }
            }
            Err(error) if error.is::<Skipped>() => {
                self.skipped += 1;
                println!("{row:<42} skipped: {error}");
            }
            Err(error) => {
                self.failed.push(row.into());
                println!("{row:<42} FAILED: {error}");
            }
        }
    }

    /// A missed target is a finding, so only a row that could not be measured makes this an error.
    pub fn finish(mut self) -> Outcome {
        self.figures.retain(|(_, figure)| figure.gap > 1.0);
        self.figures.sort_by(|(_, a), (_, b)| b.gap.total_cmp(&a.gap));
        println!("\nRows measured: {}. Skipped: {}. Failed: {}.", self.measured, self.skipped, self.failed.len());
        println!("{}", if self.figures.is_empty() { "The measured rows have no gaps." } else { "The worst gaps:" });
        let mut others = 0;
        for (row, figure) in &self.figures {
            others += usize::from(!figure.misses_target);
            if figure.misses_target || others <= OTHER_GAPS {
                println!("{:7.2} x  {row}: {figure}", figure.gap);
            }
        }
        if self.failed.is_empty() { Ok(()) } else { Err(format!("these failed: {}", self.failed.join(", ")).into()) }
    }
}
