//! The bytes that a host gives a graph's buffers. They outlast a resize and a replacement.

use crate::resources::Resources;
use ludus_core::{Error, ErrorCode, Result};
use ludus_graph::document::Format;
use ludus_graph::lower::plan::{Plan, is_named};
use ludus_raster::Uploads;
use std::collections::BTreeMap;

/// The bytes by buffer name, each with the buffer that they have been uploaded to.
#[derive(Debug, Default)]
pub struct Contents(BTreeMap<String, (Vec<u8>, Option<wgpu::Buffer>)>);

/// Finds a buffer by its node's id, or by as much of its path as tells it from others.
pub fn find_buffer(plan: &Plan, name: &str) -> Result<usize> {
    let buffers = plan.resources.iter().enumerate().filter(|(_, it)| it.format == Format::Bytes);
    if let [(index, _)] = Vec::from_iter(buffers.clone().filter(|(_, it)| is_named(&it.id, name)))[..] {
        return Ok(index);
    }
    let help = format!("its buffers are [{}]", Vec::from_iter(buffers.map(|(_, it)| it.id.as_str())).join(", "));
    Err(Error::new(
        ErrorCode::RenderGraphConfiguration,
        format!("\"{name}\" does not name one buffer of the graph"),
        help,
    ))
}

impl Contents {
    /// Giving no bytes withdraws the ones that were given before.
    pub fn set(&mut self, plan: &Plan, name: &str, bytes: &[u8]) -> Result<()> {
        find_buffer(plan, name)?;
        let mut whole_words = bytes.to_vec();
        whole_words.resize(bytes.len().next_multiple_of(4), 0);
        self.0.insert(name.into(), (whole_words, None));
        Ok(())
    }

    pub(crate) fn check(&self, plan: &Plan, resources: &Resources) -> Result<()> {
        for (name, (bytes, _)) in &self.0 {
            let room = find_buffer(plan, name).ok().and_then(|index| resources.buffer(index)).map(|it| it.raw.size());
            if let Some(room) = room.filter(|room| *room < bytes.len() as u64) {
                let message = format!("the buffer {name} holds {room} bytes, and was given {}", bytes.len());
                return Err(Error::new(
                    ErrorCode::RenderGraphCapacity,
                    message,
                    "give it fewer, or raise its node's `bytes`",
                ));
            }
        }
        Ok(())
    }

    /// Zeroes the buffers that start over, and fills those that lack their bytes.
    pub(crate) fn upload(
        &mut self,
        (encoder, uploads): (&mut wgpu::CommandEncoder, &mut Uploads),
        plan: &Plan,
        resources: &Resources,
        restarts: bool,
    ) {
        let is_zeroed = |index: usize| restarts && plan.resources[index].restarts;
        for buffer in (0..plan.resources.len()).filter(|&it| is_zeroed(it)).filter_map(|it| resources.buffer(it)) {
            encoder.clear_buffer(&buffer.raw, 0, None);
        }
        for (name, (bytes, holder)) in &mut self.0 {
            if let Ok(index) = find_buffer(plan, name)
                && let Some(buffer) = resources.buffer(index)
                && (holder.replace(buffer.raw.clone()).as_ref() != Some(&buffer.raw) || is_zeroed(index))
            {
                uploads.write(encoder, buffer, bytes);
            }
        }
    }
}
