//! Edits of nodes, wires, layouts and interfaces.

use crate::{build, ids, root, wire};
use glam::IVec2;
use ludus_core::ErrorCode::*;
use ludus_graph::document::{Frame, Kind};
use ludus_project::graph::arrange::Arrangement;
use ludus_project::graph::presets::presets;
use ludus_project::graph::tracing::{Direction, Trail, closure};
use ludus_project::graph::{Graphs, Site, interface, shaders};

fn add(graphs: &mut Graphs, name: &str) -> String {
    let preset = presets().into_iter().find(|it| it.name == name).unwrap();
    graphs.add_preset(&root(graphs), &preset, IVec2::ZERO, None).unwrap()
}

fn connect(graphs: &mut Graphs, wires: &str) {
    for (from, to) in wires.split_whitespace().map(|it| it.split_once('>').unwrap()) {
        graphs.connect(&root(graphs), &wire(from, to)).unwrap();
    }
}

fn library(graphs: &Graphs) -> Site {
    let Some(Kind::Subgraph(call)) = graphs.node(&root(graphs), "raster") else { panic!("it is a Subgraph node") };
    Site::of(call)
}

#[test]
fn every_preset_can_be_added() {
    let mut graphs = Graphs::default();
    for preset in presets() {
        let id = add(&mut graphs, &preset.name);
        assert_eq!(graphs.node(&root(&graphs), &id), Some(&preset.kind));
    }
}

#[test]
fn every_kind_of_pipeline_builds_with_the_shaders_that_it_starts_with() {
    let traced = "scene.scene>pass.scene camera.view>pass.view color.texture>pass.color pass.color>tonemap.color";
    let cases = [
        ("Ray Tracing Pipeline", traced.to_owned(), 3),
        ("Compute Pipeline", traced.to_owned(), 1),
        ("Graphics Pipeline", format!("{traced} depth.texture>pass.depth"), 2),
        (
            "Fullscreen Pipeline",
            "renderSize.size>colorTarget.size raster.color>pass.source colorTarget.texture>pass.color \
             pass.color>tonemap.color"
                .into(),
            1,
        ),
    ];
    for (name, wires, stages) in cases {
        let mut graphs = Graphs::default();
        let (site, id) = (root(&graphs), add(&mut graphs, name));
        graphs.rename_node(&site, &id, "pass").unwrap();
        let mut kind = graphs.node(&site, "pass").unwrap().clone();
        if name == "Compute Pipeline" {
            (0..2).for_each(|_| shaders::add_input(&mut kind));
            shaders::add_output(kind.pipeline_mut().unwrap());
        }
        match name {
            "Fullscreen Pipeline" => drop(add(&mut graphs, "Color Target")),
            _ => graphs.remove_nodes(&site, &ids("raster")).unwrap(),
        }
        (0..stages).for_each(|_| graphs.add_shader("pass", &mut kind).unwrap());
        assert!(graphs.add_shader("pass", &mut kind).is_err());
        graphs.set_node(&site, "pass", kind).unwrap();
        connect(&mut graphs, &wires);
        let package = build(&graphs).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(package.plan.operations.iter().any(|it| it.id.ends_with("/pass")), "{name}");
    }
}

#[test]
fn a_wire_is_refused_with_its_reason() {
    let graphs = Graphs::default();
    for (from, to, code) in [
        ("depth.texture", "tonemap.color", RenderGraphTypeMismatch),
        ("tonemap.color", "raster.color", RenderGraphCycle),
        ("color.texture", "tonemap.nothing", RenderGraphPort),
    ] {
        assert_eq!(graphs.clone().connect(&root(&graphs), &wire(from, to)).unwrap_err().code(), code, "{from} to {to}");
    }
}

#[test]
fn renaming_and_pasting_keep_the_wires() {
    let mut graphs = Graphs::default();
    let site = root(&graphs);
    assert_eq!(graphs.clone().rename_node(&site, "color", "depth").unwrap_err().code(), RenderGraphDuplicateIdentity);
    graphs.rename_node(&site, "color", "radiance").unwrap();
    build(&graphs).unwrap();
    let copies = graphs.paste(&site, &graphs.copy(&site, &ids("tonemap export")).unwrap(), IVec2::ZERO).unwrap();
    assert_eq!(copies, ids("tonemap2 export2"));
    assert_eq!(closure(graphs.configuration(&site).unwrap(), ids("export2"), Direction::Upstream), copies);
}

#[test]
fn a_layout_changes_no_build_and_forgets_what_is_gone() {
    let (mut graphs, before) = (Graphs::default(), Graphs::default());
    let (site, last) = (root(&graphs), wire("tonemap.color", "export.texture"));
    let cards = |graphs: &Graphs| graphs.cards(graphs.configuration(&site).unwrap());
    let all = cards(&graphs);
    assert!(all.iter().all(|a| all.iter().all(|b| a.id == b.id || !a.area.meets(b.area))));

    graphs.move_nodes(&site, &ids("export"), [900, 700].into()).unwrap();
    graphs.arrange(&site, &ids("tonemap export"), Arrangement::Align(1, 2)).unwrap();
    let frame = graphs.new_frame(&site, &ids("tonemap export"), IVec2::ZERO);
    graphs.set_frame(&site, Frame { collapsed: true, ..frame.clone() }).unwrap();
    graphs.move_frame(&site, &frame.id, [0, 500].into()).unwrap();
    assert_eq!(Graphs::members(&graphs.frames(&site)[0], &cards(&graphs)), ids("tonemap export"));
    assert!(graphs.clone().set_frame(&site, Frame { colour: "blue".into(), ..frame }).is_err());
    graphs.set_route(&site, &last, &[[3, 4].into()]).unwrap();
    assert!(graphs != before && graphs.builds_as(&before));
    assert_eq!(build(&graphs).unwrap().plan.digest(), build(&before).unwrap().plan.digest());

    assert_eq!(Graphs::route(graphs.configuration(&site).unwrap(), &last), [IVec2::new(3, 4)]);
    graphs.disconnect(&site, &last.to, true).unwrap();
    assert!(Graphs::route(graphs.configuration(&site).unwrap(), &last).is_empty());
}

#[test]
fn an_interface_repairs_its_callers() {
    let mut graphs = Graphs::default();
    let inner = library(&graphs);
    let mut rows = interface::of(graphs.configuration(&inner).unwrap());
    rows.iter_mut().flatten().for_each(|row| row.id += "X");
    assert_eq!(graphs.set_interface(&inner, &rows).unwrap(), [""; 0]);
    build(&graphs).unwrap();

    let mut rows = interface::of(graphs.configuration(&inner).unwrap());
    rows[0].retain(|row| row.id != "viewX");
    let repairs = graphs.set_interface(&inner, &rows).unwrap();
    assert!(repairs.contains(&"main#Default: camera.view no longer feeds raster.viewX".into()), "{repairs:?}");
}

#[test]
fn what_is_in_use_cannot_be_deleted_or_made_to_import_itself() {
    let mut graphs = Graphs::default();
    let inner = library(&graphs);
    assert!(graphs.delete_configuration(&inner).unwrap_err().message().contains("raster in main#Default"));
    assert!(graphs.delete_graph(&inner.file).is_err());
    assert_eq!(graphs.check_call(&inner.file, &root(&graphs)).unwrap_err().code(), RenderGraphRecursion);
    let copy = graphs.duplicate_graph(&inner.file, "Copy").unwrap();
    graphs.delete_graph(&copy.file).unwrap();
    assert!(graphs == Graphs::default());
}

#[test]
fn a_port_leads_back_through_a_subgraph_to_its_resource() {
    let graphs = Graphs::default();
    let trail = Trail::at(root(&graphs));
    let path = trail.path_to(&graphs, "depth");
    assert!(build(&graphs).unwrap().plan.resources.iter().any(|it| Some(&it.id) == path.as_ref()), "{path:?}");
    assert_eq!(graphs.origin(&trail, "raster.depth"), Ok((trail, "depth".into())));
}
