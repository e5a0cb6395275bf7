//! Error against samples or seconds, as SVG with two logarithmic axes.

use crate::report::{Point, Report};
use maud::{Markup, html};

/// Okabe and Ito 2008, "Color Universal Design".
const COLORS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"];
/// The left and right, and the bottom and top, of the plotted area.
const SIDES: [[f64; 2]; 2] = [[62.0, 510.0], [290.0, 14.0]];

pub fn color(entry: usize) -> &'static str {
    COLORS[entry % COLORS.len()]
}

/// The powers of ten at its ends, and their places.
struct Axis([f64; 2], [f64; 2]);

impl Axis {
    fn around(values: impl Iterator<Item = f64>, places: [f64; 2]) -> Self {
        let ends =
            values.filter(|it| *it > 0.0).map(|it| [it.log10(); 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [least, most] = ends.unwrap_or_default();
        let margin = (0.05 * (most - least)).max(0.5 * (1.0 - (most - least)));
        Self([least - margin, most + margin], places)
    }

    fn place(&self, value: f64) -> f64 {
        let Self([least, most], [start, end]) = self;
        (10.0 * (start + (end - start) * ((value.max(1e-300).log10() - least) / (most - least)).clamp(0.0, 1.0)))
            .round()
            / 10.0
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let steps: &[f64] = if self.0[1] - self.0[0] < 2.5 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let powers = self.0[0].floor() as i32..=self.0[1].floor() as i32;
        let values =
            powers.flat_map(move |power| steps.iter().map(move |step| (power, step, step * 10f64.powi(power))));
        values.filter(|it| (self.0[0]..=self.0[1]).contains(&it.2.log10())).map(|(power, step, value)| {
            let digits = (-power).max(0) as usize;
            (self.place(value), if power.abs() > 3 { format!("{step}e{power}") } else { format!("{value:.digits$}") })
        })
    }
}

/// `mark` is where the entries are compared.
pub fn plot(report: &Report, title: &str, across: fn(&Point) -> f64, mark: f64) -> Markup {
    let points = || report.entries.iter().flat_map(|it| &it.curve);
    let (x, y) =
        (Axis::around(points().map(across), SIDES[0]), Axis::around(points().map(|it| it.relative_mse.mean), SIDES[1]));
    let [[left, right], [bottom, top]] = SIDES;
    let corner = |it: &Point| format!("{},{}", x.place(across(it)), y.place(it.relative_mse.mean));
    html! {
        svg viewBox="0 0 520 332" role="img" aria-label={ "Relative MSE against " (title) } {
            @for (at, label) in x.ticks() {
                line.grid x1=(at) x2=(at) y1=(top) y2=(bottom) {}
                text x=(at) y=(bottom + 16.0) text-anchor="middle" { (label) }
            }
            @for (at, label) in y.ticks() {
                line.grid x1=(left) x2=(right) y1=(at) y2=(at) {}
                text x=(left - 6.0) y=(at + 4.0) text-anchor="end" { (label) }
            }
            text x=(0.5 * (left + right)) y="326" text-anchor="middle" { (title) }
            text transform="translate(12 152) rotate(-90)" text-anchor="middle" { "relative MSE" }
            line.mark x1=(x.place(mark)) x2=(x.place(mark)) y1=(top) y2=(bottom) {}
            @for (place, entry) in report.entries.iter().enumerate() {
                g stroke=(color(place)) fill=(color(place)) {
                    polyline fill="none" stroke-width="2" points=(Vec::from_iter(entry.curve.iter().map(corner)).join(" ")) {}
                    @for point in &entry.curve {
                        @let (at, error) = (x.place(across(point)), point.relative_mse);
                        line x1=(at) x2=(at) y1=(y.place(error.mean - error.standard_error)) y2=(y.place(error.mean + error.standard_error)) {}
                        circle cx=(at) cy=(y.place(error.mean)) r="2.5" { title { (entry.name) ", " (point.samples) " samples: " (error) } }
                    }
                }
            }
        }
    }
}
