//! Checking the draft's graph as it is edited, and building graphs for the viewport.

use super::{Request, Session};
use crate::theme;
use crate::viewport::Prepared;
use crate::worker::Worker;
use eframe::egui::{Color32, Context};
use ludus_core::{Error, Result};
use ludus_graph::package::{Choices, Package};
use ludus_project::graph::Graphs;
use std::path::PathBuf;
use std::sync::Arc;

/// Sources, and the configuration of their root graph that is wanted.
#[derive(Clone, Debug)]
pub struct Order {
    pub graphs: Graphs,
    pub configuration: String,
    package: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Built {
    pub order: Order,
    pub package: Arc<Package>,
}

pub struct Builds {
    checker: Worker<(Order, Result<Package>)>,
    pub builder: Worker<(Order, Result<Prepared>)>,
    /// With `None`, the root graph's default.
    pub configuration: Option<String>,
    /// The last that went to each.
    checking: Option<Order>,
    building: Option<Order>,
    /// The saved sources, as of the last time that they were looked at.
    saved: Option<Graphs>,
    /// The last draft that was whole, with its plan. No shader of it has been compiled.
    pub checked: Option<Built>,
    pub check_fault: Option<(Order, Error)>,
    pub build_fault: Option<(Order, Error)>,
}

impl Order {
    /// Whether the two would build the same.
    pub fn matches(&self, other: &Self) -> bool {
        self.configuration == other.configuration && self.graphs.builds_as(&other.graphs)
    }

    fn load(&self) -> Result<Package> {
        let choices = Choices {
            configuration: Some(self.configuration.clone()).filter(|it| !it.is_empty()),
            ..Choices::default()
        };
        Package::load(&mut self.graphs.files(self.package.as_deref()), self.graphs.root(), &choices)
    }
}

impl Builds {
    pub fn new(context: &Context) -> Self {
        let (configuration, checking, building, saved, checked, check_fault, build_fault) = Default::default();
        Self {
            checker: Worker::new(context),
            builder: Worker::new(context),
            configuration,
            checking,
            building,
            saved,
            checked,
            check_fault,
            build_fault,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.checker.is_busy() || self.builder.is_busy()
    }
}

impl Session {
    fn order(&self, graphs: &Graphs) -> Order {
        let (root, chosen) = (graphs.assets().get(graphs.root()), self.builds.configuration.clone());
        let configuration = chosen
            .filter(|id| root.is_some_and(|it| it.configuration(id).is_some()))
            .unwrap_or(graphs.default_site(graphs.root()).configuration);
        Order { graphs: graphs.clone(), configuration, package: self.project.home().map(|home| home.package.clone()) }
    }

    pub fn draft_order(&self) -> Order {
        self.order(self.graphs())
    }

    pub fn is_current(&self, built: &Built) -> bool {
        built.order.matches(&self.draft_order())
    }

    fn build(&mut self, order: Order) {
        let (gpu, warm_up) = (self.gpu.clone(), self.screen.warm_up());
        self.builds.building = Some(order.clone());
        self.builds.builder.start(move |()| {
            let package = order.load().and_then(|package| package.check().map(|()| Arc::new(package)));
            let prepared =
                package.and_then(|package| Prepared::new(&gpu, Built { order: order.clone(), package }, warm_up));
            Ok((order, prepared))
        });
    }

    /// Saved or not.
    pub fn build_draft(&mut self) {
        self.build(self.draft_order());
    }

    /// Builds it from the sources that were built last, if they have it.
    pub fn choose_configuration(&mut self, id: String) {
        self.builds.configuration = Some(id.clone());
        let last = self.builds.building.as_ref().map(|it| self.order(&it.graphs));
        self.build(last.filter(|it| it.configuration == id).unwrap_or(self.draft_order()));
    }

    pub(super) fn start_builds(&mut self) {
        let (draft, saved) = (self.draft_order(), self.order(&self.project.saved().graphs));
        if self.builds.checking.replace(draft.clone()).is_none_or(|last| !last.matches(&draft)) {
            self.builds.checker.start(move |()| Ok((draft.clone(), draft.load())));
        }
        if (self.preferences.builds_on_save || self.builds.saved.is_none())
            && self.builds.saved.replace(saved.graphs.clone()).is_none_or(|last| !last.builds_as(&saved.graphs))
            && self.builds.building.as_ref().is_none_or(|last| !last.matches(&saved))
        {
            self.build(saved);
        }
    }

    /// A save shows what was saved, even where a draft has been built since the last.
    pub(super) fn note_save(&mut self) {
        self.builds.saved.take_if(|_| self.preferences.builds_on_save);
    }

    pub(super) fn take_builds(&mut self) {
        match self.builds.checker.take().and_then(|result| self.report(result)) {
            Some((order, Ok(package))) => {
                (self.builds.checked, self.builds.check_fault) = (Some(Built { order, package: package.into() }), None)
            }
            Some((order, Err(error))) => self.builds.check_fault = Some((order, error)),
            None => {}
        }
        match self
            .builds
            .builder
            .take()
            .and_then(|result| self.report(result))
            .filter(|_| !self.builds.builder.is_busy())
        {
            Some((_, Ok(prepared))) => {
                self.builds.build_fault = None;
                self.screen.offer(prepared);
            }
            Some((order, Err(error))) => {
                self.builds.build_fault = Some((order, error));
                self.requests.push(Request::ShowErrors);
            }
            None => {}
        }
    }

    /// How the picture stands to the draft.
    pub fn build_state(&self) -> (Color32, &'static str) {
        let draft = self.draft_order();
        match (&self.builds.build_fault, self.screen.built()) {
            _ if self.builds.builder.is_busy() => (theme::ACCENT, "Building…"),
            (_, Some(built)) if built.order.matches(&draft) => (theme::GOOD, "The picture is up to date"),
            (Some((order, _)), Some(_)) if order.matches(&draft) => {
                (theme::ERROR, "Build failed: showing the last good graph")
            }
            (Some((order, _)), None) if order.matches(&draft) => {
                (theme::ERROR, "Build failed: showing the default graph")
            }
            (None, None) => (theme::MUTED, "Preparing…"),
            _ if self.preferences.builds_on_save => (theme::WARNING, "Edited: save, or press F7, to build"),
            _ => (theme::WARNING, "Edited: press F7 to build"),
        }
    }
}
