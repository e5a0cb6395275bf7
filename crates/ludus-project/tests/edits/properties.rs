//! Random edits, and the way back from them.

use crate::{files_in, open, saved_project, wire};
use glam::{DQuat, DVec3, IVec2};
use ludus_core::Result;
use ludus_io::formats::world::document::LightKind;
use ludus_project::Draft;
use ludus_project::graph::arrange::Arrangement;
use ludus_project::graph::presets::presets;
use ludus_project::graph::{interface, shaders, templates};
use ludus_project::source::assist::Scope;
use ludus_project::source::lines::Buffer;
use ludus_project::world::{self, Motion, Section};
use proptest::prelude::*;
use std::collections::BTreeSet;
use std::sync::Arc;

const KINDS: usize = 28;

fn config(cases: u32) -> ProptestConfig {
    let rng_seed = prop::test_runner::RngSeed::Fixed(7);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn pick<T: Clone + Default>(all: impl IntoIterator<Item = T>, number: usize) -> T {
    let all = Vec::from_iter(all);
    number.checked_rem(all.len()).map_or(T::default(), |index| all[index].clone())
}

/// The numbers choose among whatever the draft has by then.
fn edit(Draft { world, graphs }: &mut Draft, (kind, [a, b, c]): (usize, [usize; 3])) -> Result<()> {
    let (world, site) = (Arc::make_mut(world), pick(graphs.sites().map(|(site, _)| site), a));
    let Some(configuration) = graphs.configuration(&site).cloned() else { return Ok(()) };
    let node = |number| pick(configuration.nodes.iter().map(|it| it.id.clone()), number);
    let (nodes, at, name) =
        (BTreeSet::from([node(b), node(c), node(a)]), IVec2::new(b as i32, c as i32), format!("n{}", c % 4));
    let section = [Section::Object, Section::Light, Section::Camera, Section::Material, Section::Luminaire][a % 5];
    let (entry, point) = (section.entry(pick(section.ids(world), b)), DVec3::new(a as f64, b as f64, c as f64) / 300.0);
    let end = |is_input, number| pick(graphs.ends(&configuration, is_input), number);
    let (from, to) = (end(false, b), end(true, c));
    match kind {
        0 => drop(world::add_shape(world, world::SHAPES[a % 4], point, 0.3)),
        1 if a % 2 == 0 => drop(ludus_project::luminaires::add(world, DVec3::Y)),
        1 => drop(world::add_light(world, LightKind::Spot, point, 1.0)),
        2 => drop(world::duplicate(world, &[entry])?),
        3 => world::delete(world, &[entry])?,
        4 => drop(world::rename(world, &entry, &name)?),
        5 => world::apply(world, &entry, Motion::Move(point))?,
        6 => world::apply(world, &entry, Motion::Turn(point, DQuat::from_scaled_axis(point)))?,
        7 => world::set_material(world, &name, |it| it.roughness = Some(point.x)),
        8 => drop(graphs.add_preset(&site, &presets()[b % presets().len()], at, None)?),
        9 => graphs.remove_nodes(&site, &[node(b)].into())?,
        10 => graphs.rename_node(&site, &node(b), &name)?,
        11 => graphs.connect(&site, &wire(&from, &to))?,
        12 => graphs.disconnect(&site, &to, true)?,
        13 => graphs.move_nodes(&site, &nodes, at)?,
        14 => graphs.arrange(
            &site,
            &nodes,
            [Arrangement::Columns, Arrangement::Align(1, 1), Arrangement::Distribute(0)][b % 3],
        )?,
        15 => drop(graphs.paste(&site, &graphs.copy(&site, &nodes).unwrap_or_default(), at)?),
        16 => graphs.set_enabled(&site, &node(b), c % 2 == 0)?,
        17 => graphs.set_frame(&site, graphs.new_frame(&site, &nodes, at))?,
        18 => graphs.set_route(&site, &wire(&from, &to), &[at])?,
        19 => drop(graphs.duplicate_configuration(&site, &name)?),
        20 => graphs.delete_configuration(&site)?,
        21 => drop(graphs.create_subgraph(&site, &name, None, at)?),
        22 => drop(graphs.apply_template(&site, pick(templates::catalog().iter().map(|it| it.name), b), &name, at)?),
        23 => drop(graphs.delete_subgraph_and_library(&site, &node(b))?),
        24 => drop(graphs.remove_unused_shaders()?),
        25 => {
            let mut rows = interface::of(&configuration);
            rows[b % 2].iter_mut().take(1).for_each(|row| row.id = name.clone());
            rows[c % 2].pop();
            graphs.set_interface(&site, &rows)?;
        }
        26 => {
            let Some(mut kind) = graphs.node(&site, &node(b)).cloned() else { return Ok(()) };
            graphs.add_shader(&node(b), &mut kind)?;
            shaders::add_input(&mut kind);
            graphs.set_node(&site, &node(b), kind)?;
        }
        _ => {
            let (file, text) = pick(graphs.texts().clone(), b);
            let at = text.floor_char_boundary(c * text.len() / 1000);
            graphs.set_text(&file, &format!("{}é {}", &text[..at], &text[at..]))?;
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn undoing_random_edits_gives_the_original_bytes(edits in prop::collection::vec((0..KINDS, prop::array::uniform3(0..1000usize)), 1..40)) {
        let (folder, mut project) = saved_project();
        let original = files_in(folder.path());
        for choice in edits {
            let (before, steps) = (project.draft().clone(), format!("{:?}", project.steps()));
            if project.edit(&format!("{choice:?}"), false, |draft| edit(draft, choice)).is_err() {
                prop_assert!(project.draft().has_world_of(&before) && project.draft().graphs == before.graphs);
                prop_assert_eq!(format!("{:?}", project.steps()), steps);
            }
        }
        project.save().unwrap();
        let (edited, reopened) = (files_in(folder.path()), open(folder.path()));
        prop_assert!(reopened.draft().has_world_of(project.draft()) && reopened.draft().graphs == project.draft().graphs);
        while project.undo().is_some() {}
        project.save().unwrap();
        prop_assert!(files_in(folder.path()) == original);
        while project.redo().is_some() {}
        project.save().unwrap();
        prop_assert!(files_in(folder.path()) == edited);
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn commands_and_help_take_any_text(
        words in prop::collection::vec(prop::sample::select(Vec::from_iter("fn |let |var|struct |a|B|é|.|:|,|;|=|(|)|{|}|[|]|<|>|->|\n| |\t|//|/*|*/|\"|1".split('|'))), 0..30),
        places in prop::array::uniform2(0..80usize),
    ) {
        let (text, mut graphs) = (words.concat(), ludus_project::graph::Graphs::default());
        let [start, end] = places.map(|at| text.floor_char_boundary(at));
        graphs.set_text("a.wgsl", &text).unwrap();
        let scope = Scope::new(&graphs, "a.wgsl");
        let _ = (scope.completions(start), scope.signature(start), scope.definition(start));
        let commands: [fn(&mut Buffer); 9] = [
            Buffer::indent, Buffer::outdent, Buffer::toggle_comment, Buffer::duplicate_lines, Buffer::delete_lines, Buffer::break_line,
            |it| it.move_lines(true), |it| it.move_lines(false), |it| _ = it.type_bracket('('),
        ];
        for command in commands {
            let mut buffer = Buffer { text: text.clone(), selection: start.min(end)..start.max(end) };
            command(&mut buffer);
            prop_assert!(buffer.text.get(buffer.selection.clone()).is_some(), "{buffer:?}");
        }
    }
}
