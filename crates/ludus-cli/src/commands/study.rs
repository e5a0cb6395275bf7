//! `ludus study`.

use crate::flags::device::{AdapterFlags, open_renderer_during};
use crate::flags::inputs::Guard;
use crate::flags::scene::{Lighting, SceneFile};
use crate::flags::values::{numbers, region, seconds, size};
use crate::output::{Outcome, tell};
use clap::{Args, value_parser};
use ludus::internal::defaults::fitted;
use ludus::internal::viewpoint::Viewpoint;
use ludus::{Filter, Result};
use ludus_study::{Entry, LeadIn, Report};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Args)]
#[command(after_help = "Try: ludus study builtin:many-lights veach-guibas-mis ris-projected-solid-angle")]
pub struct Study {
    /// A scene file, or builtin:NAME
    pub scene: PathBuf,
    /// A template, a graph's file or folder, or `path`. Add a configuration, an export, SETTING=VALUE or a light-sampling mode, each after a colon
    #[arg(required = true)]
    pub entries: Vec<String>,
    /// A folder for study.html, study.json and study.csv; or NAME.html, with the others beside it
    #[arg(short, long, default_value = "study")]
    pub output: PathBuf,
    /// By default, the scene's shape at 512 pixels on the longer side, or at 128 without a GPU
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// The samples at which the entries are compared. By default, 16, or one after a warm-up
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1 << 20))]
    pub spp: Option<u32>,
    /// Frames that each graph draws first, for its history. By default, none, or 32 if the camera moves
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1 << 16))]
    pub warm_up: Option<u32>,
    /// During the warm-up, the camera comes this far around the scene to its own view
    #[arg(long, value_name = "DEGREES", value_parser = numbers::<f32, 1>, allow_hyphen_values = true)]
    pub orbit: Option<[f32; 1]>,
    /// During the warm-up, the camera passes this eye point and target. Give it once for each point of a path
    #[arg(long, value_name = "EX,EY,EZ,TX,TY,TZ", value_parser = numbers::<f64, 6>, allow_hyphen_values = true, conflicts_with = "orbit")]
    pub via: Vec<[f64; 6]>,
    /// The time at which they are compared. By default, the slowest entry's for those samples
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub seconds: Option<Duration>,
    /// How many runs each entry gets
    #[arg(long, value_name = "N", default_value = "8", value_parser = value_parser!(u32).range(2..=1024))]
    pub seeds: u32,
    /// The runs' seeds follow this one
    #[arg(long, value_name = "N", default_value = "0")]
    pub seed: u64,
    /// For the path tracer, and for a graph whose integral follows the host's depth
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=1024))]
    pub depth: Option<u32>,
    /// By default, 16384, or 2048 without a GPU
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..))]
    pub reference_spp: Option<u32>,
    /// Where references are kept. By default, the folder `references` beside the page
    #[arg(long, value_name = "FOLDER")]
    pub cache: Option<PathBuf>,
    /// Measure only these pixels: the least corner, and the one past the last
    #[arg(long, value_name = "X0,Y0,X1,Y1", value_parser = region)]
    pub region: Option<[u32; 4]>,
    /// Also measure the pixels that show a light or the environment
    #[arg(long)]
    pub keep_lights: bool,
    /// Use this camera of the scene, by name or by number from 0
    #[arg(long, value_name = "NAME")]
    pub camera: Option<String>,
    /// Move the camera to an eye point, and turn it to a target
    #[arg(long, value_name = "EX,EY,EZ,TX,TY,TZ", value_parser = numbers::<f64, 6>, allow_hyphen_values = true)]
    pub look_at: Option<[f64; 6]>,
    #[command(flatten)]
    pub lighting: Lighting,
    #[command(flatten)]
    pub guard: Guard,
    #[command(flatten)]
    pub adapter: AdapterFlags,
}

fn table(report: &Report) -> Vec<String> {
    let width = report.entries.iter().map(|it| it.name.chars().count()).fold(5, usize::max);
    let titles = [format!("at {} samples", report.samples), format!("in {:.3} s", report.seconds)];
    let heading = format!("{:width$}  ms a sample  {:>16}  {:>16}  samples", "entry", titles[0], titles[1]);
    let rows = report.entries.iter().map(|it| {
        let [by_samples, by_time] = [it.equal_samples, it.equal_time].map(|point| point.relative_mse);
        format!(
            "{:width$}  {:11.3}  {by_samples:>16}  {by_time:>16}  {:7}",
            it.name,
            1e3 * it.seconds_per_sample,
            it.equal_time.samples
        )
    });
    ["relative MSE, with its standard error:".into(), heading].into_iter().chain(rows).collect()
}

pub fn run(flags: &Study) -> Result<Outcome> {
    let entries = flags.entries.iter().map(|name| Entry::open(name)).collect::<Result<Vec<_>>>()?;
    let graphs = || entries.iter().filter_map(|it| it.graph.as_ref());
    let file = SceneFile::new(&flags.scene, &flags.guard);
    let (device, adapter) = (flags.adapter.device, flags.adapter.adapter.as_ref());
    let (import, renderer) = open_renderer_during(device, adapter, graphs().next().is_none(), |_| {
        file.load_uncropped(
            &flags.lighting,
            &Viewpoint { name: flags.camera.clone(), look_at: flags.look_at, ..Viewpoint::default() },
            &[],
        )
    })?;
    Report::check_output(&flags.output)?;
    let (is_fast, mut settings) = (renderer.adapter().is_some_and(|it| it.is_hardware), import.settings);
    [settings.width, settings.height] = flags.size.unwrap_or(fitted(&settings, if is_fast { 512 } else { 128 }));
    let mut lead_in = LeadIn { frames: 0, orbit_degrees: flags.orbit.map(|[it]| it), via: flags.via.clone() };
    lead_in.frames = flags.warm_up.unwrap_or(if lead_in.moves() { 32 } else { 0 });
    settings.samples = flags.spp.unwrap_or(if lead_in.frames > 0 { 1 } else { 16 });
    (settings.seed, settings.filter) = (flags.seed, Filter::BOX);
    settings.depth = flags.depth.unwrap_or(settings.depth);
    let paths = Report::paths(&flags.output);
    let study = ludus_study::Study {
        renderer: &renderer,
        scene_name: flags.scene.display().to_string(),
        scene: &import.scene,
        settings,
        seeds: flags.seeds,
        lead_in,
        seconds: flags.seconds.map(|it| it.as_secs_f64()),
        reference_samples: flags.reference_spp.unwrap_or(if is_fast { 16_384 } else { 2048 }),
        cache: flags.cache.clone().unwrap_or(paths[0].with_file_name("references")),
        region: flags.region,
        keeps_lights: flags.keep_lights,
    };
    let report = study.run(&entries, &|step| tell(step))?;
    report.write(&flags.output)?;
    report
        .entries
        .iter()
        .for_each(|entry| entry.notes.iter().for_each(|note| tell(format_args!("{}: {note}", entry.name))));
    report.warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}")));
    let (files, mut json) = (paths.map(|path| path.display().to_string()), serde_json::json!(report));
    let lines = table(&report).into_iter().chain(report.verdicts()).chain([format!("wrote {}", files.join(", "))]);
    json["files"] = files.to_vec().into();
    Ok(Outcome::new("study", json, Vec::from_iter(lines).join("\n")))
}
