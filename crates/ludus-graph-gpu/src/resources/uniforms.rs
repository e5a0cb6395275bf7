//! The values that a host gives a graph's uniforms: one set for all, and others for single instances.

use ludus_core::{Error, ErrorCode, Result};
use ludus_graph::codegen::interface::{BLOCK_BYTES, Interface};
use ludus_raster::{Buffer, Category, Context, Uploads};
use ludus_scene::InstanceId;
use std::collections::{BTreeMap, HashMap};

#[derive(Debug)]
pub struct Uniforms {
    /// With `None`, the graph's defaults.
    shared: Option<Vec<f32>>,
    own: BTreeMap<InstanceId, Vec<f32>>,
    /// The shared values that `bytes` was packed with, unless something has been set since.
    packed: Option<Vec<f32>>,
    /// Equal values share a set, so that their instances stay in one draw. Set 0 holds the shared values.
    sets: HashMap<InstanceId, u32>,
    bytes: Vec<u8>,
    is_uploaded: bool,
    pub buffer: Buffer,
}

impl Uniforms {
    pub fn new(context: &Context) -> Result<Self> {
        let buffer = context.buffer("uniforms", Category::Views, BLOCK_BYTES as u64, wgpu::BufferUsages::UNIFORM)?;
        Ok(Self {
            shared: None,
            own: BTreeMap::new(),
            packed: None,
            sets: HashMap::new(),
            bytes: Vec::new(),
            is_uploaded: false,
            buffer,
        })
    }

    /// Giving `None` for the values withdraws the ones that were set before.
    pub fn set(&mut self, interface: &Interface, instance: Option<InstanceId>, values: Option<&[f32]>) -> Result<()> {
        let count = interface.defaults.len();
        if let Some(values) =
            values.filter(|values| values.len() != count || !values.iter().all(|value| value.is_finite()))
        {
            let message = format!("the graph's uniforms take {count} finite numbers, and these are {values:?}");
            return Err(Error::new(
                ErrorCode::InvalidSettings,
                message,
                "give every field of every uniform schema, with the schemas in the order of their ids",
            ));
        }
        match (instance, values.map(Vec::from)) {
            (None, values) => self.shared = values,
            (Some(id), Some(values)) => _ = self.own.insert(id, values),
            (Some(id), None) => _ = self.own.remove(&id),
        }
        self.packed = None;
        Ok(())
    }

    pub fn plan(&mut self, context: &Context, interface: &Interface) -> Result<()> {
        let shared = self.shared.as_ref().unwrap_or(&interface.defaults);
        if self.packed.as_ref() == Some(shared) {
            return Ok(());
        }
        let mut known: HashMap<&[u32], u32> = HashMap::new();
        self.bytes.clear();
        let mut set_of = |values| {
            let next = known.len() as u32;
            *known.entry(bytemuck::cast_slice(values)).or_insert_with(|| {
                interface.pack(values, &mut self.bytes);
                next
            })
        };
        set_of(&shared[..]);
        self.sets = self.own.iter().map(|(&id, values)| (id, set_of(&values[..]))).collect();
        context.reserve(&mut self.buffer, "uniforms", self.bytes.len())?;
        (self.packed, self.is_uploaded) = (Some(shared.clone()), false);
        Ok(())
    }

    pub fn upload(&mut self, encoder: &mut wgpu::CommandEncoder, uploads: &mut Uploads) {
        if !std::mem::replace(&mut self.is_uploaded, true) {
            uploads.write(encoder, &self.buffer, &self.bytes);
        }
    }

    pub fn set_of(&self, instance: InstanceId) -> u32 {
        self.sets.get(&instance).copied().unwrap_or(0)
    }
}
