//! Applying templates, and removing them again.

use crate::{build, ids, root, wire};
use glam::IVec2;
use ludus_project::graph::Graphs;
use ludus_project::graph::templates::catalog;

/// In place of whatever node feeds the tone curve.
fn apply_and_wire(graphs: &mut Graphs, template: &str, name: &str) -> Vec<String> {
    let site = root(graphs);
    let applied =
        graphs.apply_template(&site, template, name, IVec2::ZERO).unwrap_or_else(|it| panic!("{template}: {it}"));
    let (node, configuration) = (applied.node.unwrap(), graphs.configuration(&site).unwrap().clone());
    let last = configuration.edges.iter().find(|it| it.to == "tonemap.color").unwrap();
    graphs.remove_nodes(&site, &ids(ludus_project::graph::split(&last.from).0)).unwrap();
    for input in graphs.ports(&configuration, &node).inputs {
        let from = ["scene.scene", "camera.view", "color.texture", "depth.texture"]
            .into_iter()
            .find(|it| it.contains(&input.id));
        graphs.connect(&site, &wire(from.unwrap(), &format!("{node}.{}", input.id))).unwrap();
    }
    graphs.connect(&site, &wire(&format!("{node}.color"), "tonemap.color")).unwrap();
    applied.notes
}

#[test]
fn every_template_builds_beside_all_those_before_it() {
    let (mut graphs, all) =
        (Graphs::default(), Vec::from_iter(catalog().into_iter().filter(|it| it.configuration.is_some())));
    assert!(all.len() >= 5);
    for (number, template) in all.iter().enumerate() {
        let mut alone = Graphs::default();
        for graphs in [&mut alone, &mut graphs] {
            apply_and_wire(graphs, template.name, &format!("Copy{number}"));
            assert!(build(graphs).unwrap_or_else(|it| panic!("{}: {it}", template.name)).traces()[0]);
        }
    }
}

#[test]
fn a_second_copy_shares_the_shaders_until_they_are_edited() {
    let mut graphs = Graphs::default();
    apply_and_wire(&mut graphs, "path-tracer", "First");
    let count = graphs.texts().len();
    assert_eq!(apply_and_wire(&mut graphs, "path-tracer", "Second"), [""; 0]);
    assert_eq!(graphs.texts().len(), count + 1);

    let (name, text) = graphs.texts().iter().find(|(name, _)| name.starts_with("path_tracer/")).unwrap();
    let (name, edited) = (name.clone(), format!("{text}// mine\n"));
    graphs.set_text(&name, &edited).unwrap();
    assert!(apply_and_wire(&mut graphs, "path-tracer", "Third")[0].contains("path_tracer_2"));
    assert_eq!(*graphs.texts()[&name], edited);
    build(&graphs).unwrap();
}

#[test]
fn a_budget_that_is_too_small_is_raised_and_reported() {
    let mut graphs = Graphs::default();
    let own = graphs.manifest().unwrap().programs.len() as u32;
    let tighten = |manifest: &mut ludus_graph::document::manifest::Manifest| {
        Ok(std::mem::replace(&mut manifest.budgets.programs, own))
    };
    graphs.change_manifest(tighten).unwrap();
    let applied = graphs.apply_template(&root(&graphs), "path-tracer", "Paths", IVec2::ZERO).unwrap();
    assert_eq!(applied.raised_budget, Some([own, own + 1]));
}

#[test]
fn removing_a_template_leaves_the_files_that_were_there() {
    let mut graphs = Graphs::default();
    graphs.add_text("notes.wgsl", "// No program names this.").unwrap();
    let (site, names) = (root(&graphs), |graphs: &Graphs| Vec::from_iter(graphs.texts().keys().cloned()));
    let before = names(&graphs);
    let applied = graphs.apply_template(&site, "veach-guibas-mis", "Mis", IVec2::ZERO).unwrap();
    let mut by_hand = graphs.clone();
    graphs.delete_subgraph_and_library(&site, "mis").unwrap();
    by_hand.remove_nodes(&site, &ids("mis")).unwrap();
    by_hand.delete_graph(&applied.site.file).unwrap();
    by_hand.remove_unused_shaders().unwrap();
    for graphs in [graphs, by_hand] {
        assert_eq!(names(&graphs), before);
        build(&graphs).unwrap();
    }
}
