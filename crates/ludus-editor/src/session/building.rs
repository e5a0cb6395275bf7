//! Checking the draft's graph as it is edited, and building graphs for the viewport.

use crate::drawing::{Built, Order, Prepared, Screen};
use crate::worker::Worker;
use eframe::egui::Context;
use ludus_core::{Error, Result};
use ludus_graph::package::Package;
use ludus_project::Project;
use ludus_project::graph::Graphs;
use std::sync::Arc;

pub struct Builds {
    gpu: Arc<ludus_raster::Context>,
    checker: Worker<(Order, Result<Package>)>,
    pub builder: Worker<(Order, Result<Prepared>)>,
    /// The configuration that the user chose. `None` stands for the root graph's default.
    configuration: Option<String>,
    /// The last order that was sent to the checker.
    checking: Option<Order>,
    /// The last order that was sent to the builder.
    building: Option<Order>,
    /// The saved sources as they were last seen, so that a change to them starts a build.
    saved: Option<Graphs>,
    /// The last draft that passed the check, with its plan. Its shaders have not been compiled.
    pub checked: Option<Built>,
    pub check_fault: Option<(Order, Error)>,
    pub build_fault: Option<(Order, Error)>,
}

impl Builds {
    pub fn new(context: &Context, gpu: &Arc<ludus_raster::Context>) -> Self {
        let (configuration, checking, building, saved, checked, check_fault, build_fault) = Default::default();
        Self {
            gpu: gpu.clone(),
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

    fn order(&self, project: &Project, graphs: &Graphs) -> Order {
        let (root, chosen) = (graphs.assets().get(graphs.root()), self.configuration.clone());
        let configuration = chosen
            .filter(|id| root.is_some_and(|it| it.configuration(id).is_some()))
            .unwrap_or(graphs.default_site(graphs.root()).configuration);
        Order { graphs: graphs.clone(), configuration, package: project.home().map(|home| home.package.clone()) }
    }

    pub fn draft_order(&self, project: &Project) -> Order {
        self.order(project, &project.draft().graphs)
    }

    pub fn build(&mut self, order: Order, screen: &Screen) {
        let (gpu, warm_up) = (self.gpu.clone(), screen.warm_up());
        self.building = Some(order.clone());
        self.builder.start(move |()| {
            let package = order.load().and_then(|package| package.check().map(|()| Arc::new(package)));
            let prepared =
                package.and_then(|package| Prepared::new(&gpu, Built { order: order.clone(), package }, warm_up));
            Ok((order, prepared))
        });
    }

    /// Builds a configuration from the sources that were built last, or from the draft if those lack it.
    pub fn choose_configuration(&mut self, id: String, project: &Project, screen: &Screen) {
        self.configuration = Some(id.clone());
        let last = self.building.as_ref().map(|it| self.order(project, &it.graphs));
        self.build(last.filter(|it| it.configuration == id).unwrap_or(self.draft_order(project)), screen);
    }

    /// Checks the draft if it has changed, and builds the saved sources if they have.
    pub fn start(&mut self, project: &Project, screen: &Screen, builds_on_save: bool) {
        let (draft, saved) = (self.draft_order(project), self.order(project, &project.saved().graphs));
        if self.checking.replace(draft.clone()).is_none_or(|last| !last.matches(&draft)) {
            self.checker.start(move |()| Ok((draft.clone(), draft.load())));
        }
        if (builds_on_save || self.saved.is_none())
            && self.saved.replace(saved.graphs.clone()).is_none_or(|last| !last.builds_as(&saved.graphs))
            && self.building.as_ref().is_none_or(|last| !last.matches(&saved))
        {
            self.build(saved, screen);
        }
    }

    /// Makes the viewport return to the saved sources, even if they are unchanged and a draft was built after them.
    pub fn return_to_saved(&mut self) {
        self.saved = None;
    }

    /// Takes the result of a finished check. An error means that the worker itself failed, not the graph.
    pub fn take_check(&mut self) -> Result<()> {
        match self.checker.take().transpose()? {
            Some((order, Ok(package))) => {
                (self.checked, self.check_fault) = (Some(Built { order, package: package.into() }), None)
            }
            Some((order, Err(error))) => self.check_fault = Some((order, error)),
            None => {}
        }
        Ok(())
    }

    /// Offers a finished build to the screen, unless a newer one is under way. Returns whether a graph has just failed
    /// to build. An error means that the worker itself failed.
    pub fn take_build(&mut self, screen: &mut Screen) -> Result<bool> {
        let Some((order, result)) = self.builder.take().transpose()?.filter(|_| !self.builder.is_busy()) else {
            return Ok(false);
        };
        self.build_fault = result.map(|prepared| screen.offer(prepared)).err().map(|error| (order, error));
        Ok(self.build_fault.is_some())
    }
}
