//! Collects the errors, warnings and notes of the World, the graph and the viewport into one list.

use super::Session;
use crate::drawing::Order;
use crate::theme;
use eframe::egui::Color32;
use ludus_core::{Error, ErrorCode, GraphLocation, Location};
use ludus_graph::document::Configuration;
use ludus_project::graph::{Graphs, INPUTS, Site};
use ludus_project::source::{follow, offset_at};
use ludus_scene::Material;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Level {
    Error,
    Warning,
    Note,
}

impl Level {
    pub fn color(self) -> Color32 {
        [theme::ERROR, theme::WARNING, theme::MUTED][self as usize]
    }
}

/// What a click does for a problem that has no place in a graph.
#[derive(Clone, Debug)]
pub enum Repair {
    PlaceLuminaire,
    /// Opens the material with this id, which could not be imported.
    OpenMaterial(String),
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub level: Level,
    pub message: String,
    pub help: String,
    /// The location, as the Error List shows it.
    pub place: String,
    /// The location in a graph, with the version of the sources that it refers to.
    pub in_graph: Option<(GraphLocation, Graphs)>,
    /// Whether the draft has changed since the problem was found.
    pub is_stale: bool,
    pub repair: Option<Repair>,
}

/// Writes a location without its folders, since a panel is narrow.
fn short_place(location: Option<&Location>) -> String {
    let text = location.map_or(String::new(), ToString::to_string);
    text.rsplit(['/', '\\']).next().unwrap_or_default().into()
}

impl Problem {
    fn plain(level: Level, message: impl Into<String>, help: &str, place: impl ToString) -> Self {
        Self {
            level,
            message: message.into(),
            help: help.into(),
            place: place.to_string(),
            in_graph: None,
            is_stale: false,
            repair: None,
        }
    }

    fn of(error: &Error, graphs: &Graphs, is_stale: bool) -> Vec<Self> {
        if error.diagnostics().is_empty() {
            return vec![Self::plain(
                Level::Error,
                error.message(),
                error.help(),
                error.location().map_or(String::new(), ToString::to_string),
            )];
        }
        let problem = |it: &ludus_core::Diagnostic| {
            let values = it
                .expected
                .as_ref()
                .zip(it.actual.as_ref())
                .map(|(expected, actual)| format!("expected {expected}, and found {actual}; "));
            let place = Location::new(&it.location.source, it.location.line, it.location.column);
            let plain = Self::plain(
                Level::Error,
                &it.message,
                &(values.unwrap_or_default() + &it.repair),
                format!("{place}  {:?}", it.code),
            );
            Self { in_graph: Some((it.location.clone(), graphs.clone())), is_stale, ..plain }
        };
        error.diagnostics().iter().map(problem).collect()
    }

    pub fn is_error(&self) -> bool {
        self.level == Level::Error
    }

    /// Finds the faulty bytes in a text that may have been edited since. A location with no length covers the rest of
    /// its line.
    pub fn range_in(&self, file: &str, text: &str) -> Option<Range<usize>> {
        let (location, graphs) = self.in_graph.as_ref().filter(|(location, _)| location.source == file)?;
        let (old, line, column) = (graphs.texts().get(file)?, location.line?, location.column.unwrap_or(1));
        let [start, end] = [column, column.saturating_add(location.length.unwrap_or(u32::MAX))]
            .map(|column| follow(old, text, offset_at(old, line, column)));
        Some(start..end.max(start))
    }

    /// Gives the configuration that has the problem, and the id of the card in it.
    pub fn card(&self) -> Option<(Site, String)> {
        let (location, _) = self.in_graph.as_ref()?;
        let side = location.direction.map(|it| if it == "output" { Configuration::OUTPUTS } else { INPUTS }.to_owned());
        Some((
            Site { file: location.source.clone(), configuration: location.configuration.clone()? },
            location.node.clone().or(side).unwrap_or_default(),
        ))
    }
}

impl Session {
    /// Gives a warning if the viewport's graph is lit by luminaires, and no luminaire lights much of the scene.
    pub fn luminaire_warning(&self) -> Option<&str> {
        let is_forced = self.screen.frame().is_some_and(|it| it.content.forces_raster);
        let is_needed = !is_forced && self.screen.built().is_some_and(|it| it.package.linked.uses_luminaires());
        self.scene.loaded.as_ref()?.luminaire_warning.as_deref().filter(|_| is_needed)
    }

    /// Lists every problem, with the errors first.
    pub fn problems(&self) -> Vec<Problem> {
        let (draft, mut all) = (self.draft_order(), Vec::new());
        let of_world =
            [self.failure.as_ref(), self.project.world_fault(), self.scene.fault.as_ref(), self.screen.fault.as_ref()];
        all.extend(of_world.into_iter().flatten().flat_map(|error| Problem::of(error, self.graphs(), false)));
        let checked = self.builds.check_fault.as_ref();
        // A build that failed before its shaders says no more than the draft's own check.
        let is_news = |(order, error): &&(_, Error)| match checked {
            Some((_, own)) => own != error,
            None => {
                draft.matches(order)
                    || error.code() == ErrorCode::RenderGraphShader
                    || order.graphs.builds_as(&self.project.saved().graphs)
            }
        };
        let is_undone = |(order, _): &&(Order, _)| {
            !order.matches(&draft) && self.screen.built().is_some_and(|it| it.order.matches(&draft))
        };
        for (order, error) in
            checked.into_iter().chain(self.builds.build_fault.as_ref().filter(is_news).filter(|it| !is_undone(it)))
        {
            all.extend(Problem::of(error, &order.graphs, !order.matches(&draft)));
        }
        for failure in self.screen.frame().iter().flat_map(|frame| &frame.failures) {
            let ([problem, repair], [x, y]) = (failure.explanation(), failure.example);
            let mut row = Problem::plain(
                Level::Error,
                format!("{} pixels failed, among them {x},{y}: {problem}", failure.pixels),
                repair,
                &failure.pass,
            );
            row.in_graph = self.screen.built().and_then(|built| {
                let (operation, mut location) =
                    (built.package.plan.operations.iter().find(|it| it.id == failure.pass)?, GraphLocation::default());
                let (file, _) = built.order.graphs.assets().iter().find(|(_, asset)| asset.id == operation.asset)?;
                (location.source, location.configuration) = (file.clone(), Some(operation.configuration.clone()));
                (location.node, location.instance) =
                    (failure.pass.rsplit('/').next().map(String::from), Some(failure.pass.clone()));
                Some((location, built.order.graphs.clone()))
            });
            all.push(row);
        }
        let conflict = |path: &std::path::PathBuf| {
            Problem::plain(
                Level::Warning,
                "it has changed on disk, and here too",
                "Save asks which to keep",
                path.display(),
            )
        };
        all.extend(self.project.conflicts().iter().map(conflict));
        all.extend(self.luminaire_warning().map(|warning| Problem {
            repair: Some(Repair::PlaceLuminaire),
            ..Problem::plain(Level::Warning, warning, "only luminaires light this graph; click here to place one", "")
        }));
        for note in self.scene.loaded.iter().flat_map(|it| &*it.notes).take(200) {
            let (level, times) = (
                if note.is_loss { Level::Warning } else { Level::Note },
                if note.count > 1 { format!(" ({} times)", note.count) } else { String::new() },
            );
            let is_meant = |it: &&Material| it.origin.unresolved().is_some_and(|it| note.message.ends_with(&it.reason));
            let mut materials =
                self.scene.loaded.iter().filter(|_| note.is_loss).flat_map(|it| it.scene().materials.values());
            let material = materials.find(is_meant).map(|it| it.name.clone());
            let help = if material.is_some() { "click here to repair it" } else { "" };
            all.push(Problem {
                repair: material.map(Repair::OpenMaterial),
                ..Problem::plain(level, note.message.clone() + &times, help, short_place(note.location.as_ref()))
            });
        }
        all.sort_by_key(|it| it.level as u8);
        all
    }

    /// Gives the error that `--screenshot` exits with, if there is one.
    pub fn first_error(&self) -> Option<Error> {
        let of_graph = self.builds.build_fault.as_ref().map(|(_, error)| error);
        [
            self.failure.as_ref(),
            self.project.world_fault(),
            self.scene.fault.as_ref(),
            of_graph,
            self.screen.fault.as_ref(),
        ]
        .into_iter()
        .flatten()
        .next()
        .cloned()
    }
}
