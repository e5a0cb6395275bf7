//! Inspect Resource: what a port carries, in the draft and in the graph that is drawing.

use super::sheet::Hit;
use crate::plan_text::describe;
use crate::session::{Request, Session};
use crate::widgets::{self, row};
use eframe::egui::{self, Ui};
use ludus_graph::document::Format;
use ludus_project::graph::tracing::Trail;

pub struct Inspector {
    trail: Trail,
    end: String,
    is_input: bool,
    /// An inspector that is not pinned follows the pointer.
    is_pinned: bool,
}

impl Inspector {
    pub fn new(session: &Session, end: &str, is_input: bool) -> Self {
        Self { trail: session.place.trail.clone(), end: end.into(), is_input, is_pinned: true }
    }

    fn fields(&self, ui: &mut Ui, session: &mut Session) -> Result<(), String> {
        let graphs = session.graphs().clone();
        let site = self.trail.sites(&graphs).into_iter().nth(self.trail.nodes.len()).ok_or("its subgraph is gone")?;
        let configuration = graphs.configuration(&site).ok_or("its configuration is gone")?;
        let mut line = |name: &str, text: String| row(ui, name, "", |ui| widgets::notice(ui, crate::theme::TEXT, text));
        line("Port", self.end.clone());
        line(
            "Type",
            graphs
                .port(configuration, &self.end, self.is_input)
                .map_err(|it| it.message().to_owned())?
                .r#type
                .to_string(),
        );
        let output = if self.is_input {
            configuration.wires().find(|it| it.to == self.end).ok_or("nothing feeds it")?.from
        } else {
            self.end.clone()
        };
        line("Producer", output.clone());
        line(
            "Consumers",
            Vec::from_iter(configuration.wires().filter(|it| it.from == output).map(|it| it.to)).join(", "),
        );
        let (trail, node) = graphs.origin(&self.trail, &output)?;
        let path = trail.path_to(&graphs, &node).ok_or("it depends on the caller; enter this graph from the root")?;
        line("Declared by", path.clone());
        let built = session.screen.built().cloned().ok_or("no graph of this project has drawn")?;
        let index = built
            .package
            .plan
            .resources
            .iter()
            .position(|it| it.id == path)
            .ok_or("the graph that is drawing has no such texture or buffer")?;
        line(if session.is_current(&built) { "Current" } else { "Stale" }, describe(&built.package.plan, index));
        if built.package.plan.resources[index].format != Format::Bytes && ui.button("Open in Textures").clicked() {
            session.requests.push(Request::Texture(path));
        }
        Ok(())
    }

    /// Returns whether it is still open.
    pub fn show(&mut self, ui: &Ui, session: &mut Session, hovered: &Hit) -> bool {
        match hovered {
            _ if self.is_pinned => {}
            Hit::Port(end, is_input) => *self = Self { is_pinned: false, ..Self::new(session, end, *is_input) },
            Hit::Wire(wire, _) | Hit::Point(wire, _) => {
                *self = Self { is_pinned: false, ..Self::new(session, &wire.to, true) }
            }
            _ => {}
        }
        let (mut is_open, corner) = (true, ui.clip_rect().right_top() + egui::vec2(-8.0, -40.0));
        let window = egui::Window::new("Resource")
            .open(&mut is_open)
            .collapsible(false)
            .resizable(false)
            .pivot(egui::Align2::RIGHT_BOTTOM)
            .default_pos(corner);
        window.show(ui.ctx(), |ui| {
            ui.set_width(320.0);
            if let Err(reason) = self.fields(ui, session) {
                widgets::hint(ui, format!("Unavailable: {reason}."));
            }
            ui.checkbox(&mut self.is_pinned, "Pin")
                .on_hover_text("Unpinned, it follows the port or the wire under the pointer");
        });
        is_open
    }
}
