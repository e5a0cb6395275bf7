//! Ray passes. A kernel also averages and tone-maps its picture, so that an RGBA8 target never clips its radiance.

use super::{Linker, launch_shape, step};
use crate::codegen::ray_wrapper::{Callback, RayWrapping, rename};
use crate::codegen::wrapper::Surroundings;
use crate::document::manifest::{LineTraversal, Program, Purpose, SceneInterface, TechniqueMode};
use crate::document::{Format, InvocationType, Stage, Traversal};
use crate::link::step::{Action, Input, Output, RayAction};
use crate::lower::plan::{Operation, Programs, Work};
use ludus_core::ErrorCode::{RenderGraphCapability, RenderGraphConfiguration};
use ludus_core::Result;

const DEFAULT_QUERIES: u32 = 16;
const MAX_PAYLOAD_BYTES: u32 = 4096;

impl Linker<'_> {
    /// Takes the operation that next writes a version into the pass before it, if `pick` wants it.
    fn absorb<T>(
        &mut self,
        resource: usize,
        version: &mut u32,
        pick: impl Fn(&Work) -> Option<T>,
    ) -> Option<(usize, T)> {
        let next = self.sole_successor(resource, *version).filter(|next| Some(*next) != self.bypassed)?;
        let picked = pick(&self.plan.operations[next].work)?;
        *version += 1;
        self.fused.insert(next);
        Some((next, picked))
    }

    pub(super) fn ray(&mut self, operation: &Operation, programs: &Programs) -> Result<()> {
        let (invocation, manifest) = (&programs.invocation, self.package.manifest);
        if invocation.r#type == Some(InvocationType::RayTracing) {
            let repair = "use the type Compute, with the traversal NativeQuery where the adapter has ray queries";
            return Err(operation
                .place
                .field("invocation.type")
                .fault(RenderGraphCapability, "wgpu has no hardware ray pipelines", repair)
                .into());
        }
        let stages: &[Stage] = if programs.shaders.len() == 1 {
            &[Stage::Compute]
        } else {
            &[Stage::RayGeneration, Stage::Miss, Stage::ClosestHit]
        };
        let chosen = stages
            .iter()
            .map(|&stage| self.program(operation, programs, stage, |it| it == Purpose::Ray))
            .collect::<Result<Vec<_>>>()?;
        let technique = manifest.techniques.iter().find(|it| it.configuration == TechniqueMode::RayTracing);
        if technique.is_none() && self.package.library.root_asset().version < 3 {
            return Err(operation
                .place
                .fault(
                    RenderGraphConfiguration,
                    "the manifest has no technique RendererTriangles.RayTracing",
                    "add it under `techniques`",
                )
                .into());
        }
        let interface = technique.and_then(|it| it.scene_interface.as_ref());
        let budget = |pick: fn(&SceneInterface) -> Option<u32>| interface.and_then(pick).unwrap_or(DEFAULT_QUERIES);

        let color = operation.writes.iter().position(|it| self.plan.resources[it.resource].format != Format::Bytes);
        let (mut accumulate, mut denoise, mut tone_map) = (None, None, None);
        if let Some((resource, mut version)) =
            color.map(|it| (operation.writes[it].resource, operation.writes[it].version))
        {
            accumulate = self.absorb(resource, &mut version, |work| {
                if let Work::Accumulate { samples } = work { Some(*samples) } else { None }
            });
            denoise = self.absorb(resource, &mut version, |work| {
                if let Work::Denoise { quality } = work { Some(*quality) } else { None }
            });
            tone_map = self.absorb(resource, &mut version, Work::tone_map).map(|(_, curve)| curve);
        }
        let (mut around, mut own) = (self.surroundings(operation), step(operation, Action::Copy));
        let (threads, group_size) = launch_shape(programs);
        around.group_size = group_size;
        // A file's radiance is denoised once, at the end.
        let denoise = denoise.filter(|_| !self.is_for_file);
        let target = color.map(|color| own.outputs[color].resource);
        if let Some(color) = color {
            if denoise.is_some() {
                own.outputs[color].resource = self.scratch(operation, own.outputs[color].resource, Format::RGBA32Float);
            }
            let port = &mut around.ports[operation.reads.len() + color];
            (port.name, port.format) = ("ludus_color".into(), self.plan.resources[own.outputs[color].resource].format);
        }
        let traversal = self
            .plan
            .forced_traversal
            .filter(|_| invocation.traversal != Some(Traversal::Custom))
            .or(invocation.traversal)
            .unwrap_or(Traversal::ComputeBvh);
        let extra = [
            interface.and_then(|it| it.payload.as_ref()),
            invocation.traversal_source.as_ref().filter(|_| traversal == Traversal::Custom),
        ];
        let (pieces, callbacks) = self.join(&chosen, extra.into_iter().flatten());
        self.type_buffers(operation, &chosen, &pieces, &mut around)?;
        let wrapping = RayWrapping {
            base: self.package.wrapping(chosen[0], &pieces, &around),
            callbacks,
            traversal,
            color: color.map(|color| &around.ports[operation.reads.len() + color]),
            tone_map: tone_map.filter(|_| denoise.is_none()),
            payload_bytes: interface.and_then(|it| it.local_payload_bytes).unwrap_or(MAX_PAYLOAD_BYTES),
        };
        let warm_up = |program: &&Program| {
            manifest.settings.iter().find(|it| Some(&it.id) == program.capture_warmup_setting.as_ref())?.value.as_u64()
        };
        let visibility_queries = budget(|it| it.visibility_queries);
        let scans_lines = interface.and_then(|it| it.line_traversal) == Some(LineTraversal::TriangleLoop)
            && wrapping.base.mentions("find_visible_line");
        own.action = Action::Ray(Box::new(RayAction {
            loops_over_triangles: traversal == Traversal::TriangleLoop
                || scans_lines
                || wrapping.base.mentions("trace_triangle_loop"),
            scans_lines,
            uses_luminaires: wrapping.base.mentions("get_luminaire_"),
            reads_history_stamp: wrapping.base.mentions(".history_stamp"),
            uses_bvh: wrapping.base.mentions("get_geometry_hierarchy"),
            unit: wrapping.unit(),
            place: self.steps.iter().filter(|it| it.ray().is_some()).count() as u32,
            traversal,
            threads: threads.map(|[width, height, _]| [width, height]),
            group_size: [group_size[0], group_size[1]],
            color: color.map(|color| own.outputs[color].resource),
            clips: tone_map.is_none() && target.is_some_and(|it| self.plan.resources[it].format == Format::RGBA8Unorm),
            sample_limit: accumulate.map(|(_, samples)| samples),
            surface_queries: budget(|it| it.surface_queries),
            visibility_queries: interface
                .and_then(|it| it.capture_visibility_queries)
                .filter(|_| self.is_for_file)
                .unwrap_or(visibility_queries),
            visibility_queries_per_light: invocation.visibility_queries_per_light,
            line_queries: interface.and_then(|it| it.line_queries).unwrap_or(0),
            scene_data: operation.scene_data,
            warm_up: chosen.iter().filter_map(warm_up).max().unwrap_or(0) as u32,
            failures: chosen.iter().flat_map(|it| &it.failures).cloned().collect(),
            guarantees: (chosen.iter().flat_map(|it| &it.material_requirements))
                .map(|&it| ludus_scene::Guarantee::ALL[it as usize])
                .collect(),
            only_on_scene_change: invocation.when.is_some(),
        }));
        own.uniforms = self.uniforms(&chosen);
        let noisy = color.map(|color| own.outputs[color].resource);
        self.steps.push(own);
        if let (Some((index, quality)), Some(noisy), Some(resource)) = (denoise, noisy, target) {
            let operation = &self.plan.operations[index];
            let action = Action::Denoise { quality, unit: super::built_in::denoised(&operation.place, tone_map) };
            let (inputs, outputs) =
                (vec![Input::Resource(noisy), Input::Own(0)], vec![Output { resource, clears: true }]);
            self.steps.push(crate::link::step::Step {
                inputs,
                outputs,
                camera: self.steps.last().and_then(|it| it.camera),
                ..step(operation, action)
            });
        }
        Ok(())
    }

    /// The files of a pass's programs and of some others, each once.
    fn join<'p>(
        &self,
        programs: &[&'p Program],
        others: impl Iterator<Item = &'p String>,
    ) -> (Vec<crate::codegen::imports::Piece>, Vec<Callback<'p>>) {
        let (mut pieces, mut callbacks) = (Vec::<crate::codegen::imports::Piece>::new(), Vec::<Callback>::new());
        for source in others.chain(programs.iter().map(|it| &it.source)) {
            let new = Vec::from_iter(
                self.package.sources[source]
                    .iter()
                    .filter(|piece| pieces.iter().all(|it| it.file != piece.file))
                    .cloned(),
            );
            pieces.extend(new);
        }
        for &program in programs {
            let mut function = program.function.clone();
            if callbacks.iter().any(|it| it.function == function && it.program.source != program.source) {
                function = format!("{function}_{}", program.stage);
                let file = self.package.sources[&program.source].last().map(|it| &it.file);
                pieces
                    .iter_mut()
                    .filter(|it| Some(&it.file) == file)
                    .for_each(|piece| rename(piece, &program.function, &function));
            }
            callbacks.push(Callback { program, function, place: self.package.program_place(program) });
        }
        (pieces, callbacks)
    }

    /// Gives each buffer the struct that a program binds it as, and checks its stride. `graph_buffer0` and
    /// `graph_buffer1` name the first two by their place.
    pub(super) fn type_buffers(
        &self,
        operation: &Operation,
        programs: &[&Program],
        pieces: &[crate::codegen::imports::Piece],
        around: &mut Surroundings,
    ) -> Result<()> {
        let resources = Vec::from_iter(
            operation.reads.iter().map(|it| it.resource).chain(operation.writes.iter().map(|it| it.resource)),
        );
        let port_of =
            |resource: usize| resources.iter().position(|it| *it == resource).filter(|it| *it < around.ports.len());
        let buffers = Vec::from_iter(
            operation.buffers.iter().filter_map(|(id, resource)| Some((id, *resource, port_of(*resource)?))),
        );
        for (place, &(_, _, port)) in buffers.iter().enumerate() {
            let name = format!("graph_buffer{place}");
            if pieces.iter().any(|piece| piece.text.contains(&name)) {
                around.ports[port].name = name;
            }
        }
        for (program, binding) in
            programs.iter().flat_map(|program| program.bindings.iter().map(move |binding| (program, binding)))
        {
            let Some(schema) =
                self.package.manifest.find_schema(&binding.schema, crate::document::manifest::SchemaRole::Storage)
            else {
                continue;
            };
            let refuse = |code, message: String, repair: &str| {
                operation.place.port("input", &binding.id).fault(code, message, repair)
            };
            let &(_, resource, port) = buffers.iter().find(|(id, ..)| **id == binding.id).ok_or_else(|| {
                refuse(
                    RenderGraphConfiguration,
                    format!("{} binds the buffer {}, which the pass lacks", program.id, binding.id),
                    "add a Buffer input with that id",
                )
            })?;
            let (resource, port, stride) = (&self.plan.resources[resource], &mut around.ports[port], schema.stride());
            let writes = binding.access.map(|it| it == crate::document::manifest::Access::ReadWrite);
            if writes.is_some_and(|it| it != port.is_written) || port.schema.as_ref().is_some_and(|it| *it != schema.id)
            {
                return Err(refuse(
                    ludus_core::ErrorCode::RenderGraphTypeMismatch,
                    format!("{} is bound otherwise than it is wired", binding.id),
                    "its access is ReadWrite if an output targets it, and Read if none does; all programs need one schema",
                )
                .into());
            } else if resource.stride % stride != 0
                && (resource.restarts
                    || resource.per_triangle
                    || resource.size != crate::lower::plan::Size::Fixed([1, 1]))
                || (resource.restarts && resource.stride != stride)
            {
                let fault = refuse(
                    ludus_core::ErrorCode::RenderGraphAttachmentMismatch,
                    format!("{} does not hold whole records of {}", resource.id, schema.id),
                    "give it the schema's size",
                );
                return Err(fault.values(format_args!("a stride of {stride}"), resource.stride).into());
            }
            (port.name, port.schema) = (binding.id.clone(), Some(schema.id.clone()));
        }
        Ok(())
    }
}
