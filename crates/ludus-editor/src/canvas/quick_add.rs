//! Quick Add and Find Node.

use super::sheet::whole;
use crate::dialogs::templates;
use crate::fields::graph::kind_name;
use crate::modal::chooser::{Choice, choose};
use crate::session::Session;
use eframe::egui::Pos2;
use ludus_graph::document::Kind;
use ludus_project::graph::Site;
use ludus_project::graph::presets::{Preset, presets};
use ludus_project::graph::templates::{Template, catalog};

enum Addition {
    Node(Box<Preset>),
    Template(Template),
}

pub fn add(session: &mut Session, preset: &Preset, at: Pos2, from: Option<&str>) {
    if let Some(id) =
        session.edit_graph("Add Node", |graphs, site| graphs.add_preset(site, preset, whole(at.to_vec2()), from))
    {
        session.select_nodes([id]);
    }
}

/// With an output to come `from`, it offers only what can take that.
pub fn open(session: &mut Session, at: Pos2, from: Option<String>) {
    let (graphs, site) = (session.graphs(), session.site());
    let fits =
        |preset: &Preset| from.as_ref().is_none_or(|from| graphs.accepting_input(&site, &preset.kind, from).is_some());
    let nodes = presets().into_iter().chain(graphs.graph_presets(&site.file)).filter(fits).map(|preset| {
        let refusal = if let Kind::Subgraph(it) = &preset.kind {
            graphs.check_call(&site.file, &Site::of(it)).err()
        } else {
            None
        };
        let choice = Choice {
            category: preset.category,
            refusal: refusal.map(|it| it.message().into()),
            ..Choice::new(&preset.name, &preset.purpose)
        };
        (choice, Addition::Node(preset.into()))
    });
    let templates = catalog().into_iter().filter(|_| from.is_none()).map(|template| {
        let detail = format!(
            "{}{}",
            if template.configuration.is_some() { "" } else { "A whole new graph. " },
            template.summary
        );
        (Choice { category: "Templates", ..Choice::new(template.name, detail) }, Addition::Template(template))
    });
    let (all, title) = (
        Vec::from_iter(nodes.chain(templates)),
        from.as_ref().map_or("Quick Add".into(), |from| format!("Quick Add from {from}")),
    );
    choose(session, &title, all, move |session, addition| match addition {
        Addition::Node(preset) => add(session, preset, at, from.as_deref()),
        Addition::Template(Template { name, configuration: Some(_), .. }) => {
            templates::apply_template(session, Some(name), whole(at.to_vec2()))
        }
        Addition::Template(Template { name, .. }) => templates::new_graph(session, Some(name)),
    });
}

pub fn find_node(session: &mut Session) {
    let nodes = session.graphs().configuration(&session.site()).into_iter().flat_map(|it| &it.nodes);
    let mut all = Vec::from_iter(nodes.map(|node| (Choice::new(&node.id, kind_name(&node.kind)), node.id.clone())));
    all.sort_by(|a, b| a.1.cmp(&b.1));
    choose(session, "Find Node", all, |session, id| session.reveal_node(session.place.trail.clone(), id));
}
