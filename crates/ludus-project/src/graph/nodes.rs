//! Adding, changing, renaming and removing nodes.

use super::cards::place;
use super::links::{cut, rename_ends};
use super::{Graphs, INPUTS, Site, require_name, split};
use crate::{free_name, refuse};
use glam::IVec2;
use ludus_core::ErrorCode::{RenderGraphCapability, RenderGraphConfiguration, RenderGraphPort, RenderGraphRecursion};
use ludus_core::Result;
use ludus_graph::document::{
    self, Configuration, Edge, Extent, ExtentName, Format, Kind, Load, Mode, Node, PortType, PublicOption, Store,
};
use std::collections::BTreeSet;

pub(super) fn free_id(configuration: &Configuration, stem: &str) -> String {
    free_name(stem, |id| id == INPUTS || configuration.position(id).is_some())
}

pub(super) fn usual_format(r#type: PortType) -> Format {
    match r#type {
        PortType::DepthTexture => Format::Depth32Float,
        PortType::Buffer => Format::Bytes,
        _ => Format::RGBA16Float,
    }
}

/// Brings along the fields that must change with one that has.
fn reconcile(old: &Kind, new: &mut Kind) {
    match (old, new) {
        (Kind::Target(old), Kind::Target(new)) => {
            if new.r#type != old.r#type {
                new.format = usual_format(new.r#type);
            } else if new.format != Format::Bytes {
                new.r#type = new.format.port_type();
            }
            new.reverse_z &= new.r#type == old.r#type;
        }
        (Kind::RenderSize(old), Kind::RenderSize(new)) if new.extent != old.extent => {
            new.scale = (new.extent == Extent::Named(ExtentName::OutputSize)).then_some([1, 1]);
        }
        (Kind::Raster(old), Kind::Raster(new)) if new.mode != old.mode => {
            (new.color_load, new.color_store) =
                (new.mode == Mode::ColorAndDepth).then_some((Load::Clear, Store::Store)).unzip();
        }
        (Kind::Buffer(old), Kind::Buffer(new))
            if new.bytes_per_triangle.is_some() && new.bytes_per_triangle != old.bytes_per_triangle =>
        {
            let round = if new.bytes_per_triangle < old.bytes_per_triangle { 0 } else { 3 };
            new.bytes_per_triangle = new.bytes_per_triangle.map(|size| (size.saturating_add(round) / 4 * 4).max(4));
            (new.bytes, new.bytes_per_pixel, new.extent) = (None, None, None);
        }
        (Kind::Buffer(old), Kind::Buffer(new))
            if (&new.bytes, &new.bytes_per_pixel, &new.bytes_per_triangle, &new.extent)
                != (&old.bytes, &old.bytes_per_pixel, &old.bytes_per_triangle, &old.extent) =>
        {
            new.bytes_per_triangle = None;
            let was_fixed = old.bytes.is_some();
            let is_fixed = if was_fixed {
                new.bytes.is_some() && new.bytes_per_pixel.is_none() && new.extent.is_none()
            } else {
                new.bytes.is_some() || new.bytes_per_pixel.is_none() || new.extent.is_none()
            };
            let size = if is_fixed { new.bytes } else { new.bytes_per_pixel }.unwrap_or(16);
            let size = if size < old.bytes.or(old.bytes_per_pixel).unwrap_or(0) {
                size / 16 * 16
            } else {
                size.saturating_add(15) / 16 * 16
            }
            .max(16);
            (new.bytes, new.bytes_per_pixel) = (is_fixed.then_some(size), (!is_fixed).then_some(size));
            new.extent = (!is_fixed).then_some(Extent::Named(ExtentName::RenderSize));
        }
        _ => {}
    }
}

impl Graphs {
    /// Refuses a Subgraph node in `file` that would import something missing, or that file itself.
    pub fn check_call(&self, file: &str, callee: &Site) -> Result<()> {
        self.require(callee)?;
        let (mut seen, mut pending) = (BTreeSet::new(), vec![callee.file.clone()]);
        while let Some(next) = pending.pop() {
            if seen.insert(next.clone()) {
                pending.extend(self.calls().filter(|(site, ..)| site.file == next).map(|(.., it)| Site::of(it).file));
            }
        }
        match seen.contains(file) {
            true => refuse(
                RenderGraphRecursion,
                format!("{file} would import itself"),
                "choose a graph that does not use this file",
            ),
            false => Ok(()),
        }
    }

    /// Returns its id, which is `stem` with a number if need be.
    pub fn add_node(&mut self, site: &Site, stem: &str, kind: Kind, corner: IVec2) -> Result<String> {
        if let Kind::Subgraph(subgraph) = &kind {
            self.check_call(&site.file, &Site::of(subgraph))?;
        }
        self.change(site, |configuration, _| {
            let id = free_id(configuration, stem);
            configuration.nodes.push(Node { id: id.clone(), kind });
            place(configuration, &id, corner);
            Ok(id)
        })
    }

    /// With their wires, and the options that the configuration passed on to them.
    pub fn remove_nodes(&mut self, site: &Site, ids: &BTreeSet<String>) -> Result<()> {
        let mut options = self.require(site)?.options.clone();
        options.retain(|option| !ids.contains(split(&option.target).0));
        self.set_options(site, options)?;
        self.change(site, |configuration, _| {
            let is_gone = |end: &str| ids.contains(split(end).0) && configuration.position(split(end).0).is_some();
            let gone = Vec::from_iter(configuration.wires().filter(|wire| is_gone(&wire.from) || is_gone(&wire.to)));
            cut(configuration, |wire| gone.contains(wire));
            configuration.nodes.retain(|node| !ids.contains(&node.id));
            Ok(())
        })
    }

    pub fn rename_node(&mut self, site: &Site, old: &str, new: &str) -> Result<()> {
        self.require_node(site, old)?;
        require_name(new, new == INPUTS || (new != old && self.node(site, new).is_some()))?;
        self.change(site, |configuration, graphs| {
            if let Some(card) = graphs.cards(configuration).iter().find(|card| card.id == old && new != old) {
                place(configuration, new, card.area.min);
            }
            let renamed = |(node, rest): (&str, &str)| (node == old).then(|| format!("{new}.{rest}"));
            rename_ends(configuration, |end, _| renamed(end));
            configuration
                .options
                .iter_mut()
                .for_each(|it| it.target = renamed(split(&it.target)).unwrap_or(it.target.clone()));
            configuration.nodes.iter_mut().filter(|node| node.id == old).for_each(|node| node.id = new.into());
            Ok(())
        })
    }

    /// Replaces a node's record. A shader that names a new program gets that program, and a source to start from.
    ///
    /// A change that would strand a wire is refused, but a Subgraph that is bound to another graph drops those that no
    /// longer fit.
    pub fn set_node(&mut self, site: &Site, id: &str, mut kind: Kind) -> Result<()> {
        let (before, old) = (self.clone(), self.require_node(site, id)?.clone());
        reconcile(&old, &mut kind);
        if let (Kind::Subgraph(old), Kind::Subgraph(new)) = (&old, &mut kind)
            && Site::of(old) != Site::of(new)
        {
            let callee = Some(Site::of(new))
                .filter(|it| self.configuration(it).is_some())
                .unwrap_or(self.default_site(&Site::of(new).file));
            self.check_call(&site.file, &callee)?;
            *new = callee.subgraph();
        }
        self.register_programs(&kind)?;
        self.change(site, |configuration, _| {
            configuration.nodes.iter_mut().filter(|node| node.id == id).for_each(|node| node.kind = kind.clone());
            Ok(())
        })?;
        if matches!(kind, Kind::Subgraph(_)) {
            return self.drop_misfits(site, &[id]).map(drop);
        }
        let (was, is) = (before.require(site)?, self.require(site)?);
        if let Some(Edge { from, to }) =
            is.wires().find(|it| before.check_ends(was, it).is_ok() && self.check_ends(is, it).is_err())
        {
            return refuse(
                RenderGraphPort,
                format!("the wire from {from} to {to} would no longer fit"),
                "disconnect it first",
            );
        }
        Ok(())
    }

    /// Bypasses a filter or an Export, or takes it back in.
    pub fn set_enabled(&mut self, site: &Site, id: &str, is_enabled: bool) -> Result<()> {
        let mut kind = self.require_node(site, id)?.clone();
        let Some(field) = enabled_field(&mut kind) else {
            return refuse(
                RenderGraphCapability,
                format!("{id} cannot be disabled"),
                "only Accumulate, Denoise, ToneMap and Export can",
            );
        };
        *field = (!is_enabled).then_some(false);
        self.set_node(site, id, kind)
    }

    pub fn can_disable(kind: &Kind) -> bool {
        enabled_field(&mut kind.clone()).is_some()
    }

    /// What a pipeline or a subgraph lets its user choose.
    pub fn options_of<'a>(&'a self, kind: &'a Kind) -> &'a [PublicOption] {
        match kind {
            Kind::Subgraph(subgraph) => self.configuration(&Site::of(subgraph)).map_or(&[], |it| &it.options),
            other => other.pipeline().map_or(&[], |it| &it.options),
        }
    }

    /// Refuses to take away an option or a value that a caller has chosen.
    pub fn set_options(&mut self, site: &Site, options: Vec<PublicOption>) -> Result<()> {
        let offers = |options: &[PublicOption], id: &String, value| {
            options.iter().any(|it| it.id == *id && it.values.contains(value))
        };
        for (caller, node, subgraph) in self.calls().filter(|(.., it)| Site::of(it) == *site) {
            let old = &self.require(site)?.options;
            if let Some((id, value)) =
                subgraph.overrides.iter().find(|(id, value)| offers(old, id, value) && !offers(&options, id, value))
            {
                return refuse(
                    RenderGraphConfiguration,
                    format!("{node} in {caller} sets {id} to {value}"),
                    "reset that choice first",
                );
            }
        }
        self.change(site, |configuration, _| {
            configuration.options = options;
            Ok(())
        })
    }
}

fn enabled_field(kind: &mut Kind) -> Option<&mut Option<bool>> {
    match kind {
        Kind::Accumulate(document::Accumulate { enabled, .. })
        | Kind::Denoise(document::Denoise { enabled, .. })
        | Kind::ToneMap(document::ToneMap { enabled, .. })
        | Kind::Export(document::Export { enabled, .. }) => Some(enabled),
        _ => None,
    }
}
