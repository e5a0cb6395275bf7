//! The dialog that edits the public options of a pipeline or a configuration.

use crate::form;
use crate::modal::{self, confirm_or_cancel, scrolled};
use crate::session::Session;
use ludus_graph::document::{OptionType, PublicOption};
use ludus_project::free_name;
use ludus_project::graph::{Graphs, Site};

/// Suggests a new option. For a configuration, it is an option of one of its nodes that it does not expose yet.
fn fresh_option(graphs: &Graphs, site: &Site, node: Option<&str>, taken: &[PublicOption]) -> PublicOption {
    let nodes = graphs.configuration(site).into_iter().flat_map(|it| &it.nodes).filter(|_| node.is_none());
    let mut offered = nodes.flat_map(|node| {
        graphs
            .options_of(&node.kind)
            .iter()
            .map(|it| PublicOption { target: format!("{}.{}", node.id, it.id), ..it.clone() })
    });
    let option = offered.find(|new| taken.iter().all(|it| it.target != new.target)).unwrap_or_else(|| {
        let (name, values) =
            ("Traversal".to_owned(), ["ComputeBvh", "TriangleLoop"].map(serde_json::Value::from).to_vec());
        let target = if node.is_some() { "invocation.traversal" } else { "NODE.OPTION" }.into();
        PublicOption {
            id: name.clone(),
            label: name,
            r#type: OptionType::Enum,
            target,
            default: values[0].clone(),
            values,
        }
    });
    PublicOption { id: free_name(&option.id, |id| taken.iter().any(|it| it.id == id)), ..option }
}

/// Edits the options of a pipeline node, or those of the configuration if `node` is `None`.
pub fn open(session: &mut Session, node: Option<String>) {
    let (graphs, site) = (session.graphs().clone(), session.site());
    let own = node.as_ref().and_then(|id| graphs.node(&site, id)).cloned();
    let mut options = own
        .as_ref()
        .map(|kind| graphs.options_of(kind))
        .or(graphs.configuration(&site).map(|it| &it.options[..]))
        .unwrap_or_default()
        .to_vec();
    modal::open(session, "Public Options", 460.0, move |ui, session| {
        scrolled(ui, |ui| {
            let mut index = 0;
            options.retain_mut(|option| {
                index += 1;
                let edited = ui.push_id(index, |ui| form::record(ui, "PublicOption", option, |_| true)).inner;
                *option = edited.and_then(|it| session.report(it)).unwrap_or(option.clone());
                !(ui.button(format!("Remove {}", option.id)).clicked(), ui.separator()).0
            });
            if ui.button("Add Option").clicked() {
                options.push(fresh_option(&graphs, &site, node.as_deref(), &options));
            }
        });
        let apply = |graphs: &mut Graphs, site: &Site| match node.as_ref().zip(own.clone()) {
            Some((id, mut kind)) => {
                kind.pipeline_mut().into_iter().for_each(|it| it.options = options.clone());
                graphs.set_node(site, id, kind)
            }
            None => graphs.set_options(site, options.clone()),
        };
        confirm_or_cancel(ui, "Apply Options", false, || session.edit_graph("Edit Options", apply).is_some())
    });
}
