//! Everything that is wrong or worth knowing, from wherever it came, and the way to each.

use super::{Request, Session};
use crate::workspace::Tab;
use ludus_core::{Error, ErrorCode, GraphLocation, Location};
use ludus_graph::document::Configuration;
use ludus_project::graph::tracing::Trail;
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

#[derive(Clone, Debug)]
pub struct Problem {
    pub level: Level,
    pub message: String,
    pub help: String,
    /// As it is shown.
    pub place: String,
    /// With the sources that it was found in.
    pub in_graph: Option<(GraphLocation, Graphs)>,
    /// Whether the draft has changed since.
    pub is_stale: bool,
    /// What opening it does, where it has no place.
    pub repair: Option<fn(&mut Session)>,
    /// The id of one that is unresolved.
    pub material: Option<String>,
}

/// With the file's name alone, since a panel is narrow.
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
            material: None,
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

    /// The faulty text, where edits have moved it to. With no length, it is the rest of the line.
    pub fn range_in(&self, file: &str, text: &str) -> Option<Range<usize>> {
        let (location, graphs) = self.in_graph.as_ref().filter(|(location, _)| location.source == file)?;
        let (old, line, column) = (graphs.texts().get(file)?, location.line?, location.column.unwrap_or(1));
        let [start, end] = [column, column.saturating_add(location.length.unwrap_or(u32::MAX))]
            .map(|column| follow(old, text, offset_at(old, line, column)));
        Some(start..end.max(start))
    }

    /// The configuration, and the card in it.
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
    /// The errors first.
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
        let is_undone = |(order, _): &&(super::building::Order, _)| {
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
            repair: Some(Self::offer_luminaire),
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
                material,
                ..Problem::plain(level, note.message.clone() + &times, help, short_place(note.location.as_ref()))
            });
        }
        all.sort_by_key(|it| it.level as u8);
        all
    }

    /// For a command line.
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

    /// To its node, port or field, or else to its line.
    pub fn go_to(&mut self, problem: &Problem) {
        problem.repair.iter().for_each(|repair| repair(self));
        problem.material.iter().for_each(|id| crate::panels::material::open(self, id));
        let Some((location, _)) = &problem.in_graph else { return };
        let Some((site, card)) = problem.card().filter(|(site, _)| self.graphs().configuration(site).is_some()) else {
            let text = self.graphs().texts().get(&location.source);
            let range = text.and_then(|text| problem.range_in(&location.source, text)).map(|it| it.start..it.start);
            return self.requests.extend(text.map(|_| Request::Source { file: location.source.clone(), range }));
        };
        let root = Site { file: self.graphs().root().into(), configuration: self.draft_order().configuration };
        let trails =
            location.instance.iter().map(|path| Trail::of_path(root.clone(), path).0).chain([self.place.trail.clone()]);
        let leads_there = |trail: &Trail| trail.sites(self.graphs()).get(trail.nodes.len()) == Some(&site);
        let trail = Vec::from_iter(trails).into_iter().find(leads_there).unwrap_or(Trail::at(site.clone()));
        self.reveal_node(trail, &card);
        self.place.ringed = location.port.as_ref().map(|port| {
            (format!("{card}.{port}"), location.direction == Some("input") || card == Configuration::OUTPUTS)
        });
        if location.field.is_some() && self.graphs().node(&site, &card).is_some() {
            crate::dialogs::graph::details(self, location.field.clone());
        }
        self.active = Tab::Canvas;
    }
}
