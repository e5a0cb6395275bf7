//! The rays of one pixel: captured from the viewport's graph, listed, and drawn in the scene.

use crate::drawing::{Content, Marks, frustum, pen};
use crate::plan_text::short;
use crate::session::{Session, brief};
use crate::worker::Worker;
use crate::{theme, widgets};
use eframe::egui::{self, Color32, Ui};
use glam::{DVec2, DVec3, Vec3};
use ludus::{RayEvent, RayInvocation, RayPaths};
use ludus_core::Error;
use ludus_graph::package::Package;
use ludus_project::world::Section;
use ludus_scene::InstanceId;
use std::sync::Arc;

const SAMPLES: u32 = 16;
/// This template traces the paths if the viewport's graph traces no rays.
const STAND_IN: &str = "path-tracer";
const MAX_SEGMENTS: usize = 4096;
const BY_DEPTH: [Color32; 6] = [theme::SELECTED, theme::GOOD, theme::ACCENT, theme::ERROR, theme::WARNING, theme::TEXT];

pub struct Capture {
    paths: RayPaths,
    content: Content,
    package: Option<Arc<Package>>,
    /// The pixel's corners, as fractions of the picture's size.
    footprint: [DVec2; 2],
}

pub struct Rays {
    pub tracer: Worker<Capture>,
    is_picking: bool,
    /// If this is set, only the passes at or under this path are kept.
    pass: Option<String>,
    capture: Option<Result<Capture, Error>>,
    sample: Option<u32>,
    /// An invocation, and one of its events.
    selected: Option<[usize; 2]>,
    colors_by_depth: bool,
    sees_through: bool,
}

fn title_and_color(event: &RayEvent) -> (String, Color32) {
    match event {
        RayEvent::Ray { outcome: "failure", source, .. } => (format!("Failed {source} ray"), Color32::MAGENTA),
        RayEvent::Ray { source: "visibility", outcome: "hit", .. } => ("Shadow ray, blocked".into(), theme::ERROR),
        RayEvent::Ray { source: "visibility", .. } => ("Shadow ray, clear".into(), theme::GOOD),
        RayEvent::Ray { source: "raster", hit: Some(hit), .. } => {
            (format!("Raster hit at {:.4}", hit.distance), Color32::YELLOW)
        }
        RayEvent::Ray { hit: Some(hit), .. } => (format!("Hit at {:.4}", hit.distance), theme::SELECTED),
        RayEvent::Print { label, value, .. } => (format!("Printed {label}: {value:?}"), theme::TEXT),
        _ => ("Miss".into(), theme::ACCENT),
    }
}

fn details(ui: &mut Ui, event: &RayEvent, content: &Content) {
    let RayEvent::Ray { origin, direction, interval: [near, far], hit, .. } = event else { return };
    let mut lines = vec![
        format!("From {origin:.4?}"),
        format!("Towards {direction:.4?}"),
        format!("Within {near:.3e} to {far:.3e}"),
    ];
    lines.extend(hit.and_then(|hit| {
        Some(format!(
            "Triangle {} of {}",
            hit.primitive,
            content.loaded.scene().instances.get(InstanceId(hit.instance)).ok()?.name
        ))
    }));
    widgets::notice(ui, theme::MUTED, lines.join("\n"));
}

impl Rays {
    pub fn new(context: &egui::Context) -> Self {
        let (is_picking, pass, capture, sample, selected, colors_by_depth, sees_through) = Default::default();
        Self {
            tracer: Worker::new(context),
            is_picking,
            pass,
            capture,
            sample,
            selected,
            colors_by_depth,
            sees_through,
        }
    }

    pub fn is_picking(&self) -> bool {
        self.is_picking
    }

    /// Whether captured paths are shown. Meanwhile the scene is rasterized, so that the user can fly around them.
    pub fn is_inspecting(&self) -> bool {
        matches!(self.capture, Some(Ok(_)))
    }

    pub fn start_picking(&mut self, pass: Option<String>) {
        (self.is_picking, self.pass, self.capture) = (true, pass, None);
    }

    pub fn capture(&mut self, session: &Session, point: DVec2) {
        let Some(content) = session.screen.frame().map(|frame| frame.content.clone()) else { return };
        let (own, gpu, pass) = (
            session.screen.built().map(|it| it.package.clone()).filter(|it| it.traces()[0]),
            session.gpu.clone(),
            self.pass.clone(),
        );
        (self.is_picking, self.sample, self.selected) = (false, None, None);
        self.tracer.start(move |()| {
            let package =
                own.clone().map_or_else(|| Package::template(STAND_IN, &Default::default()).map(Arc::new), Ok)?;
            let (scene, mut settings) = super::reference::settings(&content, content.sight.size, SAMPLES);
            let (plan, view) = (&package.linked.plan, [settings.width, settings.height]);
            let traced = package.linked.steps.iter().find_map(|step| step.ray()?.color);
            let size = glam::UVec2::from(traced.map_or(view, |it| plan.resources[it].size.resolve(view))).as_dvec2();
            let pixel = (point * size).floor().min(size - 1.0);
            settings.graph = Some(ludus::GraphRender::new(ludus::internal::graph(package)));
            let mut paths = ludus::internal::renderer(&gpu).ray_paths(&scene, &settings, pixel.as_uvec2().into())?;
            paths.invocations.retain(|it| {
                pass.as_ref().is_none_or(|pass| it.pass == *pass || it.pass.starts_with(&format!("{pass}/")))
            });
            Ok(Capture { paths, content, package: own, footprint: [pixel / size, (pixel + 1.0) / size] })
        });
    }

    fn invocations<'a>(&self, capture: &'a Capture) -> impl Iterator<Item = (usize, &'a RayInvocation)> + use<'a> {
        let sample = self.sample;
        capture
            .paths
            .invocations
            .iter()
            .enumerate()
            .filter(move |(_, it)| sample.is_none_or(|sample| sample == it.sample))
    }

    pub fn add_marks(&mut self, ui: &Ui, marks: &mut Marks) {
        self.capture = self.tracer.take().or(self.capture.take());
        self.is_picking &= !ui.input(|input| input.key_pressed(egui::Key::Escape));
        let Some(Ok(capture @ Capture { content, footprint, .. })) = &self.capture else { return };
        let (reach, scale) =
            (content.loaded.scene().bounds().map_or(1.0, |it| it.min.distance(it.max)), ui.pixels_per_point());
        for (part, color) in [([DVec2::ZERO, DVec2::ONE], theme::MUTED), (*footprint, Color32::YELLOW)] {
            marks.lines.extend(frustum(&content.sight, part, 0.08 * reach).map(|ends| (ends, pen(color, 1.0, scale))));
        }
        let events = self.invocations(capture).flat_map(|(index, it)| {
            it.events.iter().enumerate().map(move |(number, event)| ([index, number], it, event))
        });
        for (place @ [_, number], invocation, event) in events.take(MAX_SEGMENTS) {
            let RayEvent::Ray { origin, direction, interval, hit, .. } = event else { continue };
            let [origin, direction] = [origin, direction].map(|it| Vec3::from(*it).as_dvec3());
            let end = origin + direction * hit.map_or(f64::from(interval[1]).min(reach), |hit| hit.distance.into());
            let depth = invocation.events[..number]
                .iter()
                .filter(|it| matches!(it, RayEvent::Ray { hit: Some(_), .. }))
                .count();
            let color = if self.colors_by_depth { BY_DEPTH[depth % BY_DEPTH.len()] } else { title_and_color(event).1 };
            let pen = match self.selected {
                Some(selected) if selected == place => pen(Color32::WHITE, 1.0, 3.0 * scale).on_top(),
                _ if invocation.is_truncated => pen(color, 0.4, scale),
                _ => pen(color, 0.9, 1.5 * scale),
            };
            let cross = DVec3::AXES.map(|axis| [-1.0, 1.0].map(|side| end + 0.004 * reach * side * axis));
            let lines = [[origin, end]].into_iter().chain(cross.into_iter().filter(|_| hit.is_some()));
            marks.lines.extend(lines.map(|ends| (ends, if self.sees_through { pen.on_top() } else { pen })));
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        self.capture = self.tracer.take().or(self.capture.take());
        ui.horizontal_wrapped(|ui| {
            session
                .requests
                .extend(ui.button("Pick a Pixel").clicked().then_some(crate::session::Request::PickRays(None)));
            if self.is_inspecting() {
                self.capture
                    .take_if(|_| ui.button("Leave").on_hover_text("Returns to the graph's own picture").clicked());
                widgets::toggle(ui, "X-ray", &mut self.sees_through, "Draws the rays through the scene");
                widgets::toggle(ui, "By depth", &mut self.colors_by_depth, "Colours each ray by the hits before it");
            }
        });
        match self.capture.take() {
            _ if self.tracer.is_busy() => widgets::hint(ui, "Tracing…"),
            Some(result) => {
                match &result {
                    Ok(capture) => self.list(ui, session, capture),
                    Err(error) => widgets::notice(ui, theme::ERROR, brief(error)),
                }
                self.capture = Some(result);
            }
            None => widgets::hint(
                ui,
                format!("Captures {SAMPLES} samples of one pixel, and draws their rays in the scene."),
            ),
        }
    }

    fn list(&mut self, ui: &mut Ui, session: &mut Session, capture: &Capture) {
        let ([x, y], scene) = (capture.paths.pixel, capture.content.loaded.scene());
        ui.horizontal(|ui| {
            let all = [(None, "All samples".into())]
                .into_iter()
                .chain((0..SAMPLES).map(|it| (Some(it), format!("Sample {it} alone"))));
            self.sample = widgets::choice(ui, "Sample", 120.0, &self.sample, all).unwrap_or(self.sample);
            ui.label(format!("Pixel {x}, {y}"));
        });
        let is_same_graph = capture
            .package
            .as_ref()
            .is_none_or(|own| session.screen.built().is_some_and(|it| Arc::ptr_eq(&it.package, own)));
        widgets::list().show(ui, |ui| {
            if !is_same_graph || session.scene.loaded.as_ref().is_some_and(|it| !it.scene().is(scene)) {
                widgets::notice(ui, theme::WARNING, "Stale: the World or the graph has changed since.");
            }
            if capture.package.is_none() {
                widgets::hint(ui, format!("The graph traces no rays, so these are the {STAND_IN} template's."));
            }
            for (place, (index, invocation)) in self.invocations(capture).enumerate() {
                let state = invocation
                    .failure
                    .map(|reason| format!(", failed ({reason})"))
                    .or(invocation.is_truncated.then(|| ", truncated".into()));
                let title = format!(
                    "Sample {}: {}{}",
                    invocation.sample,
                    short(&invocation.pass),
                    state.as_deref().unwrap_or_default()
                );
                egui::CollapsingHeader::new(title).id_salt(index).default_open(place == 0 || state.is_some()).show(
                    ui,
                    |ui| {
                        widgets::hint(ui, format!("Radiance {:.4?}", invocation.radiance));
                        for (number, event) in invocation.events.iter().enumerate() {
                            let ((title, color), is_selected) =
                                (title_and_color(event), self.selected == Some([index, number]));
                            if widgets::item(ui, is_selected, egui::RichText::new(title).color(color)).clicked() {
                                self.selected = (!is_selected).then_some([index, number]);
                                let hit = if let RayEvent::Ray { hit, .. } = event { *hit } else { None };
                                session.select(Vec::from_iter(
                                    hit.and_then(|it| scene.instances.get(InstanceId(it.instance)).ok())
                                        .map(|it| Section::Object.entry(&it.name)),
                                ));
                            }
                            if is_selected {
                                details(ui, event, &capture.content);
                            }
                        }
                    },
                );
            }
        });
    }
}
