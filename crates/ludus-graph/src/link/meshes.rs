//! Passes that draw the scene: with the author's own vertex and fragment programs, or lit by the raster renderer.

use super::{Linker, built_in, step};
use crate::check::manifest::broken_link;
use crate::codegen::wrapper::Surroundings;
use crate::document::json::to_value;
use crate::document::manifest::{Program, Purpose, SchemaRole, Technique, TechniqueMode};
use crate::document::place::listed;
use crate::document::{Blend, Compare, Cull, Family, Format, Front, Load, Mode, Stage, State};
use crate::link::step::{Action, Input, Output, Route, Step};
use crate::lower::plan::{Operation, Programs, Work};
use ludus_core::ErrorCode::*;
use ludus_core::Result;

struct Choice<'a> {
    vertex: &'a Program,
    fragment: &'a Program,
    state: State,
    technique: Option<&'a Technique>,
}

/// Whether a recipe agrees with every piece of state that a node asks for.
fn agrees(recipe: &State, node: &State) -> bool {
    let (recipe, node) = (to_value(recipe), to_value(node));
    node.as_object().into_iter().flatten().all(|(field, value)| recipe.get(field).is_none_or(|own| own == value))
}

impl<'a> Linker<'a> {
    fn choose(&self, operation: &Operation) -> Result<Choice<'a>> {
        let Work::Raster { technique: stem, programs, .. } = &operation.work else {
            unreachable!("only raster has techniques")
        };
        let (manifest, place) = (self.package.manifest, &operation.place);
        let first = operation
            .writes
            .iter()
            .map(|it| it.resource)
            .find(|&it| self.plan.resources[it].format != Format::Depth32Float);
        let color = first.map(|it| {
            if self.plan.widened.contains(&it) { Format::RGBA8Unorm } else { self.plan.resources[it].format }
        });
        let lacks = |what: String| {
            let fault = place.fault(
                RenderGraphConfiguration,
                format_args!("{} has no {what}", self.package.manifest_name),
                "add it under `techniques`",
            );
            fault.values(stem, listed(manifest.techniques.iter().map(|it| &it.id)))
        };
        let recipe = |technique: &'a Technique, state: &State| {
            technique
                .recipes
                .iter()
                .find(|it| it.fits(color) && agrees(&it.state(), state))
                .map(|it| it.state())
                .ok_or_else(|| {
                    let fault = place.fault(
                        RenderGraphAttachmentMismatch,
                        format_args!("no recipe of {} fits this pass", technique.id),
                        "add one with its colour format and its state",
                    );
                    let wanted = format!("colour {}, state {}", listed(color), to_value(state));
                    ludus_core::Error::from(fault.values(wanted, listed(technique.recipes.iter().map(to_value))))
                })
        };
        let Some(programs @ Programs { state, .. }) = programs else {
            let technique = manifest
                .techniques
                .iter()
                .find(|it| it.id == *stem)
                .ok_or_else(|| lacks(format!("technique {stem}")))?;
            let [vertex, fragment] = [&technique.vertex, &technique.fragment]
                .map(|id| self.package.program(id.as_deref()).expect("the manifest has been checked"));
            return Ok(Choice {
                vertex,
                fragment,
                state: recipe(technique, &State::default())?,
                technique: Some(technique),
            });
        };
        let vertex = self.program(operation, programs, Stage::Vertex, |_| true)?;
        let fragment = self.program(operation, programs, Stage::Fragment, |it| {
            !matches!(it, Purpose::Screen | Purpose::Hook("lighting"))
        })?;
        let is_pair = |it: &&Technique| {
            it.id.starts_with(stem)
                && (it.vertex.as_ref(), it.fragment.as_ref()) == (Some(&vertex.id), Some(&fragment.id))
        };
        let technique = manifest.techniques.iter().find(is_pair);
        let is_lit = [vertex, fragment].iter().any(|it| matches!(it.purpose(), Purpose::Hook(_)));
        // From version 3, a node with programs of its own gives its whole state, and takes none from a recipe.
        if is_lit || self.package.library.root_asset().version < 3 {
            let own = recipe(
                technique
                    .ok_or_else(|| lacks(format!("technique with the programs {} and {}", vertex.id, fragment.id)))?,
                state,
            )?;
            let State { cull, front, depth_compare, depth_write, blend, .. } = *state;
            let (cull, front, blend) = (cull.or(own.cull), front.or(own.front), blend.or(own.blend));
            let state = State {
                cull,
                front,
                blend,
                depth_compare: depth_compare.or(own.depth_compare),
                depth_write: depth_write.or(own.depth_write),
                ..own
            };
            return Ok(Choice { vertex, fragment, state, technique });
        }
        match broken_link(manifest, vertex, fragment) {
            Some(reason) => {
                Err(place.field("shaders").fault(RenderGraphTypeMismatch, reason, "make the two agree").into())
            }
            None => Ok(Choice { vertex, fragment, state: state.clone(), technique }),
        }
    }

    pub(super) fn raster(&mut self, operation: &Operation) -> Result<()> {
        let choice = self.choose(operation)?;
        if choice.vertex.purpose() != Purpose::MeshVertex {
            return self.lit(operation, &choice);
        }
        let (Choice { vertex, fragment, state, .. }, manifest) = (choice, self.package.manifest);
        let around = Surroundings {
            varyings: manifest.find_schema(&vertex.output, SchemaRole::Varying).cloned(),
            ..self.surroundings(operation)
        };
        if state.blend.is_some_and(|blend| blend != Blend::Opaque)
            && !around.targets.iter().all(|it| it.format.blends())
        {
            return Err(operation
                .place
                .fault(RenderGraphCapability, "this format cannot be blended", "use RGBA16Float")
                .into());
        }
        let mut fields = manifest.find_schema(&vertex.input, SchemaRole::Vertex).into_iter().flat_map(|it| &it.fields);
        let action = Action::Meshes {
            vertex: self.unit(operation, vertex, &around)?,
            fragment: self.unit(operation, fragment, &around)?,
            state,
            families: match operation.work {
                Work::Raster { material: Family::DefaultOpaque, .. } => [true, false, false],
                Work::Raster { material: Family::DefaultMasked, .. } => [false, true, false],
                _ => [true; 3],
            },
            numbers_triangles: fields.any(|field| field.semantic.as_deref() == Some("TEXCOORD4")),
            is_diagnostic: false,
        };
        self.steps.push(Step { uniforms: self.uniforms(&[vertex, fragment]), ..step(operation, action) });
        Ok(())
    }

    /// Whether an operation is lit, has this mode, and is seen by the camera of another.
    fn is_lit_beside(&self, index: usize, mode: Mode, other: &Operation) -> bool {
        let operation = &self.plan.operations[index];
        matches!(operation.work, Work::Raster { mode: own, .. } if own == mode)
            && operation.camera == other.camera
            && self.choose(operation).is_ok_and(|it| it.vertex.purpose() != Purpose::MeshVertex)
    }

    fn lit(&mut self, operation: &Operation, choice: &Choice) -> Result<()> {
        let (depth_index, targets) = (self.depth_of(operation), self.surroundings(operation).targets);
        let (depth, color) = (&operation.writes[depth_index], operation.writes.get(1usize.wrapping_sub(depth_index)));
        let refuse = |message, repair| Err(operation.place.fault(RenderGraphCapability, message, repair).into());
        let State { cull, front, depth_compare, depth_write, blend, .. } = choice.state;
        if cull.is_some_and(|it| it != Cull::None)
            || front == Some(Front::Clockwise)
            || !matches!(depth_compare, None | Some(Compare::Less | Compare::LessEqual))
            || depth_write == Some(false)
            || blend.is_some_and(|it| it != Blend::Opaque)
        {
            return refuse(
                "a lit pass takes its culling, depth test and blending from the materials",
                "remove them from its recipe and its state",
            );
        } else if targets.len() > 1 || !operation.reads.is_empty() || targets.iter().any(|it| it.format.is_integer()) {
            return refuse(
                "a lit pass reads no texture, and writes at most one colour, of floats",
                "do the rest in a pass that follows it",
            );
        }
        let has_prepass = depth.load == Load::Load;
        let follows_prepass = self
            .plan
            .writer(depth.resource, depth.version - 1)
            .is_some_and(|it| self.is_lit_beside(it, Mode::DepthOnly, operation));
        if color.is_some_and(|it| it.load == Load::Load) || (has_prepass && !(follows_prepass && color.is_some())) {
            return refuse(
                "a lit pass keeps nothing but the depth of its own prepass",
                "use Clear; to combine two pictures, add a full-screen pass",
            );
        }
        let next = self.sole_successor(depth.resource, depth.version);
        if color.is_none() && next.is_some_and(|next| self.is_lit_beside(next, Mode::ColorAndDepth, operation)) {
            return Ok(());
        }
        // One function cuts the holes of colour, depth and shadows.
        let depth_only = self
            .package
            .manifest
            .techniques
            .iter()
            .filter(|it| it.configuration == TechniqueMode::DepthOnly && color.is_some());
        let coverage = depth_only
            .filter_map(|it| self.package.program(it.fragment.as_deref()))
            .find(|it| it.purpose() == Purpose::Hook("coverage"));
        let lighting = self.package.program(choice.technique.and_then(|it| it.lighting.as_deref()));
        let hooks = [Some(choice.vertex), Some(choice.fragment), coverage, lighting].into_iter().flatten();
        let hooks = hooks.map(|program| self.package.unit(program, &Surroundings::default())).collect::<Result<_>>()?;
        // Tone mapping on the way out keeps radiance above one from being clipped by an RGBA8 target.
        let next = color
            .and_then(|it| self.sole_successor(it.resource, it.version))
            .filter(|next| Some(*next) != self.bypassed);
        let tone_map = next.and_then(|next| Some((next, self.plan.operations[next].work.tone_map()?)));
        self.fused.extend(tone_map.map(|(next, _)| next));
        let transfer = built_in::transfer(&operation.place, color.is_some(), tone_map.map(|(_, curve)| curve));
        let action = Action::Lit {
            lighting: choice.technique.and_then(Technique::lighting).filter(|_| color.is_some()),
            has_prepass,
            hooks,
            transfer,
        };
        let outputs = color.into_iter().chain([depth]).map(|it| Output { resource: it.resource, clears: true });
        self.steps.push(Step {
            inputs: vec![Input::Own(0), Input::Own(1)],
            outputs: outputs.collect(),
            ..step(operation, action)
        });
        Ok(())
    }

    /// Also adds, for each camera that misses a family, the step that can mark those surfaces.
    pub(super) fn routes(&mut self) -> Vec<Route> {
        let (mut routes, resources) = (Vec::new(), &self.plan.resources);
        let is_depth = |output: &&Output| resources[output.resource].format == Format::Depth32Float;
        for camera in 0..self.plan.cameras.len() {
            let families = |step: &Step| match step.action {
                Action::Meshes { families, .. } if step.camera == Some(camera) => Some(families),
                Action::Lit { .. } if step.camera == Some(camera) => Some([true; 3]),
                _ => None,
            };
            let drawing = self.steps.iter().enumerate().filter(|(_, step)| families(step).is_some());
            let has_color = drawing.clone().any(|(_, step)| step.outputs.len() > 1);
            let counted = Vec::from_iter(drawing.filter(|(_, step)| (step.outputs.len() > 1) == has_color));
            let Some(&(last_index, last)) = counted.last() else { continue };
            let counts = [0, 1, 2].map(|family| {
                counted.iter().filter(|(_, step)| families(step).is_some_and(|it| it[family])).count() as u32
            });
            routes.push(Route { camera, counts, allows_repeats: self.package.library.root_asset().version >= 3 });
            let color = last.outputs.iter().find(|it| !is_depth(it) && !resources[it.resource].format.is_integer());
            if let Some((color, depth)) = color.zip(last.outputs.iter().find(is_depth)).filter(|_| counts.contains(&0))
            {
                let (unit, state) =
                    (built_in::diagnostic(&last.place), State { depth_write: Some(false), ..State::default() });
                let families = counts.map(|count| count == 0);
                let action = Action::Meshes {
                    vertex: unit.clone(),
                    fragment: unit,
                    state,
                    families,
                    numbers_triangles: false,
                    is_diagnostic: true,
                };
                let outputs = [color, depth].map(|it| Output { clears: false, ..*it }).into();
                let step = Step {
                    name: format!("{}/diagnostic", last.name),
                    action,
                    inputs: Vec::new(),
                    outputs,
                    uniforms: Vec::new(),
                    ..last.clone()
                };
                self.steps.insert(last_index + 1, step);
            }
        }
        routes
    }
}
