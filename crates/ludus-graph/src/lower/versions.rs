//! Follows each resource through its writes. A write makes a new version of the same memory, so only the latest can be
//! read or written, and each version knows whether it has contents and which cameras they show.

use super::Site;
use crate::document::place::Place;
use crate::document::{Blend, Element, Format, Integral, Load, Store};
use crate::lower::plan::{Camera, NOMINAL_VIEW, Operation, Plan, Read, Resource, Root, Size, Work, Write};
use ludus_core::ErrorCode::*;
use ludus_core::Result;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug)]
pub struct Handle {
    pub declared: usize,
    pub version: u32,
    /// Whether it is what the last frame left.
    pub is_previous: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Access {
    Read,
    Write(Load, Store),
}

#[derive(Clone, Debug)]
pub struct Use {
    pub port: String,
    pub handle: Handle,
    pub access: Access,
    pub element: Option<Element>,
}

impl Use {
    pub fn read(port: &str, handle: Handle, element: Option<Element>) -> Self {
        Self { port: port.into(), handle, access: Access::Read, element }
    }
}

#[derive(Clone, Debug, Default)]
struct Contents {
    is_defined: bool,
    is_encoded: bool,
    cameras: BTreeSet<usize>,
    writer: Option<usize>,
}

#[derive(Debug)]
struct Declared {
    resource: Resource,
    /// Its place in the plan, once something has used it.
    slot: Option<usize>,
    latest: Contents,
}

#[derive(Debug, Default)]
pub struct Versions {
    declared: Vec<Declared>,
    plan: Plan,
    camera_places: Vec<Place>,
    roots: Vec<(Handle, Place)>,
}

impl Versions {
    pub fn declare(&mut self, resource: Resource) -> Handle {
        self.declared.push(Declared {
            latest: Contents { is_defined: resource.persistent, ..Contents::default() },
            resource,
            slot: None,
        });
        Handle { declared: self.declared.len() - 1, version: 0, is_previous: false }
    }

    pub fn resource(&self, handle: Handle) -> &Resource {
        &self.declared[handle.declared].resource
    }

    pub fn slot(&mut self, handle: Handle) -> usize {
        let declared = &mut self.declared[handle.declared];
        *declared.slot.get_or_insert_with(|| {
            self.plan.resources.push(declared.resource.clone());
            self.plan.resources.len() - 1
        })
    }

    pub fn operation_count(&self) -> usize {
        self.plan.operations.len()
    }

    pub fn add_camera(&mut self, camera: Camera, place: Place) -> usize {
        self.plan.cameras.push(camera);
        self.camera_places.push(place);
        self.plan.cameras.len() - 1
    }

    /// Sizes a buffer that counts the pixels of its first pass.
    pub fn size_if_open(&mut self, handle: Handle, size: Option<Size>, place: &Place) -> Result<()> {
        let resource = &mut self.declared[handle.declared].resource;
        if resource.size == Size::Fixed([0, 1]) {
            let message = format!("{} counts the pixels of a colour target, and this pass has none", resource.id);
            let repair = "give it a number as its count, or use a Buffer with `bytes_per_pixel`";
            resource.size = size.ok_or_else(|| place.fault(RenderGraphAttachmentMismatch, message, repair))?;
            resource.extent = resource.size.resolve(NOMINAL_VIEW);
        }
        Ok(())
    }

    /// What a version holds, if it is still there and has contents.
    fn contents(&self, handle: Handle, place: &Place) -> Result<Contents> {
        let Declared { resource, latest, .. } = &self.declared[handle.declared];
        if handle.is_previous {
            return Ok(Contents { is_defined: true, ..Contents::default() });
        }
        if handle.version != resource.version {
            let writer = latest.writer.map_or("", |writer| &self.plan.operations[writer].id);
            let repair =
                format!("use the output of {writer}, list this node before it, or give that pass a target of its own");
            let fault = place.fault(
                RenderGraphStaleVersion,
                format_args!("{} has been written again since", resource.id),
                repair,
            );
            return Err(fault
                .values(format_args!("version {}", resource.version), format_args!("version {}", handle.version))
                .into());
        }
        if !latest.is_defined {
            let fault = place.fault(
                RenderGraphInitialization,
                format_args!("{} has no contents here", resource.id),
                "take it from a pass that clears and stores it",
            );
            return Err(fault.values("initialised", "undefined").into());
        }
        Ok(latest.clone())
    }

    /// Adds an operation, and returns the versions that it writes.
    pub(super) fn operate(
        &mut self,
        site: &Site,
        work: Work,
        (scene, camera): (Option<String>, Option<usize>),
        uses: &[Use],
    ) -> Result<Vec<Handle>> {
        self.check_attachments(site, &work, uses)?;
        let writer = Some(self.plan.operations.len());
        let mut made = Contents {
            is_defined: true,
            is_encoded: matches!(work, Work::ToneMap { .. }),
            cameras: camera.into_iter().collect(),
            writer,
        };
        let covers_all = match &work {
            Work::Raster { .. } | Work::Compute(_) => false,
            Work::Fullscreen(programs) => programs.state.blend.is_none_or(|blend| blend == Blend::Opaque),
            _ => true,
        };
        let (mut reads, mut writes, mut handles, mut dependencies) =
            (Vec::new(), Vec::new(), Vec::new(), BTreeSet::new());
        for Use { port, handle, access, element } in uses.iter().cloned() {
            let resource = self.slot(handle);
            let Access::Write(load, store) = access else {
                let contents = self.contents(handle, &site.place.port("input", &port))?;
                dependencies.extend(contents.writer);
                made.cameras.extend(contents.cameras);
                made.is_encoded |= contents.is_encoded;
                reads.push(Read { port, resource, version: handle.version, previous: handle.is_previous, element });
                continue;
            };
            let (place, declared) = (site.place.port("output", &port), &self.declared[handle.declared]);
            if handle.is_previous || handle.version != declared.resource.version {
                let other = declared
                    .latest
                    .writer
                    .filter(|_| !handle.is_previous)
                    .map_or("the last frame", |writer| &self.plan.operations[writer].id);
                let message = format!("{other} has already written this version of {}", declared.resource.id);
                let fault = place.fault(
                    RenderGraphMultipleWriters,
                    message,
                    "connect the first pass's output to the second's input, or use two targets",
                );
                return Err(fault
                    .values(
                        format_args!("version {}", declared.resource.version),
                        format_args!("version {}", handle.version),
                    )
                    .into());
            }
            dependencies.extend(declared.latest.writer);
            let mut contents =
                Contents { is_defined: store == Store::Store && (load != Load::Discard || covers_all), ..made.clone() };
            if load == Load::Load {
                let kept = self.contents(handle, &place)?;
                contents.cameras.extend(kept.cameras);
                contents.is_encoded |= kept.is_encoded;
            }
            let (declared, version) = (&mut self.declared[handle.declared], handle.version + 1);
            writes.push(Write { port, resource, version, load, store, initialized: contents.is_defined, element });
            (declared.latest, declared.resource.version, self.plan.resources[resource].version) =
                (contents, version, version);
            handles.push(Handle { version, ..handle });
        }
        let (asset, configuration, dependencies) =
            (site.scope.file.asset.id.clone(), site.scope.configuration.id.clone(), dependencies.into_iter().collect());
        let operation = Operation {
            id: site.path.clone(),
            asset,
            configuration,
            work,
            scene,
            scene_data: 0,
            buffers: Vec::new(),
            camera,
            reads,
            writes,
            dependencies,
            place: site.place.clone(),
        };
        self.plan.operations.push(operation);
        Ok(handles)
    }

    /// Adds what only a pipeline knows to the operation that it has just made.
    pub fn describe_last(&mut self, scene_data: u32, buffers: impl Iterator<Item = (String, Handle)>) {
        let buffers = buffers.map(|(id, handle)| (id, self.slot(handle))).collect();
        if let Some(operation) = self.plan.operations.last_mut() {
            (operation.scene_data, operation.buffers) = (scene_data, buffers);
        }
    }

    fn check_attachments(&self, site: &Site, work: &Work, uses: &[Use]) -> Result<()> {
        let written = || uses.iter().filter(|it| matches!(it.access, Access::Write(..)));
        let refuse = |it: &Use, message: String, repair: &str| {
            site.place.port("output", &it.port).fault(RenderGraphAttachmentMismatch, message, repair)
        };
        for it in written() {
            let resource = self.resource(it.handle);
            if uses
                .iter()
                .filter(|other| other.handle.declared == it.handle.declared && !other.handle.is_previous)
                .count()
                > 1
            {
                return Err(refuse(
                    it,
                    format!("the pass uses {} twice, and writes it", resource.id),
                    "write another target",
                )
                .into());
            }
            let first = written().map(|first| self.resource(first.handle)).find(|first| first.format != Format::Bytes);
            if let Some(first) = first.filter(|first| {
                matches!(work, Work::Raster { .. } | Work::Fullscreen(_)) && first.size != resource.size
            }) {
                let fault = refuse(
                    it,
                    format!("{} and {} differ in size", first.id, resource.id),
                    "take both sizes from one node",
                );
                return Err(fault.values(first.size, resource.size).into());
            }
        }
        let is_filter = matches!(work, Work::Upscale { .. } | Work::ToneMap { .. });
        match uses.iter().find(|it| is_filter && self.resource(it.handle).format.is_integer()) {
            Some(it) => Err(refuse(
                it,
                format!("{} holds integers, which are no colours", self.resource(it.handle).id),
                "use a float format",
            )
            .into()),
            None => Ok(()),
        }
    }

    /// Accumulate, Denoise or ToneMap. They come in that order, each at most once, and the first two follow a ray pass.
    pub(super) fn filter(&mut self, site: &Site, work: Work, handle: Handle) -> Result<Handle> {
        let rank = |work: &Work| match work {
            Work::Ray(_) => 1,
            Work::Accumulate { .. } => 2,
            Work::Denoise { .. } => 3,
            Work::ToneMap { .. } => 4,
            _ => 0,
        };
        let latest = &self.declared[handle.declared].latest;
        let writer = latest
            .writer
            .map(|writer| &self.plan.operations[writer])
            .filter(|_| handle.version == self.resource(handle).version);
        if let Some(writer) = writer
            .filter(|it| latest.is_encoded || rank(&it.work) >= rank(&work) || (rank(&it.work) == 0 && rank(&work) < 4))
        {
            let repair =
                "Accumulate and Denoise follow a ray pass, and ToneMap comes last; disable one, or change their order";
            return Err(site
                .place
                .port("input", "color")
                .fault(RenderGraphCapability, format_args!("this cannot follow {}", writer.id), repair)
                .into());
        }
        let resource = self.resource(handle);
        // The next frame must find radiance, so the colours for a screen get a texture of their own.
        if (resource.history || resource.persistent) && work.tone_map().is_some() {
            let own =
                Resource { id: site.path.clone(), history: false, persistent: false, version: 0, ..resource.clone() };
            let write = Use {
                access: Access::Write(Load::Discard, Store::Store),
                ..Use::read("color", self.declare(own), None)
            };
            return Ok(self.operate(site, work, (None, None), &[Use::read("color", handle, None), write])?[0]);
        }
        let write = Use { access: Access::Write(Load::Load, Store::Store), ..Use::read("color", handle, None) };
        Ok(self.operate(site, work, (None, None), &[write])?[0])
    }

    pub fn add_root(
        &mut self,
        id: String,
        (kind, resolved, integral): (&'static str, bool, Option<Integral>),
        handle: Handle,
        place: Place,
    ) -> Result<()> {
        let resource = self.resource(handle);
        if kind == "Present" && !resource.presentation {
            let fault = place.fault(
                RenderGraphCameraTarget,
                format_args!("{} is not a presentation target", resource.id),
                "set its `imported` and `presentation`, or use Export",
            );
            return Err(fault.values("presentation: true", false).into());
        } else if handle.is_previous {
            return Err(place
                .fault(RenderGraphStaleVersion, "the last frame cannot be a result", "use this frame's version")
                .into());
        }
        let root =
            Root { id, kind, resource: self.slot(handle), version: handle.version, encoded: false, resolved, integral };
        self.plan.roots.push(root);
        self.roots.push((handle, place));
        Ok(())
    }

    pub fn finish(mut self, place: &Place) -> Result<Plan> {
        if self.roots.is_empty() {
            return Err(place
                .fault(
                    RenderGraphUnboundOutput,
                    "the graph has no result",
                    "add an Export, a Present or an output, or enable one",
                )
                .into());
        }
        let results =
            self.roots.iter().map(|(handle, place)| self.contents(*handle, place)).collect::<Result<Vec<_>>>()?;
        for (number, (camera, place)) in self.plan.cameras.iter().zip(&self.camera_places).enumerate() {
            // A target that a pass reads hands its camera on.
            let is_read =
                self.plan.operations.iter().flat_map(|it| &it.reads).any(|read| read.resource == camera.target);
            if !self
                .plan
                .roots
                .iter()
                .zip(&results)
                .any(|(root, it)| it.cameras.contains(&number) && (is_read || root.resource == camera.target))
            {
                let repair = "draw with it into its target, keep that with Load, and export or present the last version; or turn `active` off";
                let fault = place.fault(
                    RenderGraphCameraRouteMissing,
                    "nothing that the camera draws reaches a result",
                    repair,
                );
                return Err(fault
                    .values(format_args!("a route to {}", self.plan.resources[camera.target].id), "none")
                    .into());
            }
        }
        if let Some(Declared { resource, .. }) =
            self.declared.iter().find(|it| it.resource.history && it.latest.writer.is_some() && !it.latest.is_defined)
        {
            return Err(place
                .fault(
                    RenderGraphInitialization,
                    format_args!("{} leaves nothing for the next frame", resource.id),
                    "store its last write",
                )
                .into());
        }
        self.plan.roots.iter_mut().zip(results).for_each(|(root, contents)| root.encoded = contents.is_encoded);
        Ok(self.plan)
    }
}
