//! Typed arrays: packed or interleaved, sparse, and quantised.

use super::document::{Document, EXPORT_AGAIN, Place};
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::buffer::View;
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};
use ludus_core::Result;

/// Where some elements lie, and how each is stored.
struct Layout {
    view: Index<View>,
    offset: u64,
    count: u64,
    component: ComponentType,
    components: usize,
}

impl Document<'_> {
    /// An accessor's elements, each cut or filled with ones to `N` components. Integers are exact.
    pub fn read<const N: usize>(&self, index: Index<Accessor>, user: &Place) -> Result<Vec<[f64; N]>> {
        let accessor = user.follow(&self.root.accessors, index, "accessor")?;
        let place = self.at(format!("accessors/{index}"));
        let (Checked::Valid(GenericComponentType(component)), Checked::Valid(kind)) =
            (accessor.component_type, accessor.type_)
        else {
            return Err(place.error("its type is not one of glTF's", EXPORT_AGAIN));
        };
        let (components, count) = (kind.multiplicity(), accessor.count.0);
        // A colour may leave out its alpha.
        if components != N && (components, N) != (3, 4) {
            return Err(
                user.error(format!("it needs {N} components, and accessor {index} has {components}"), EXPORT_AGAIN)
            );
        }
        let layout = |view, offset, count| Layout { view, offset, count, component, components };
        let mut elements = match accessor.buffer_view {
            Some(view) => {
                self.elements(layout(view, accessor.byte_offset.map_or(0, |offset| offset.0), count), &place)?
            }
            None if count <= self.limits().most_unpacked(0) / size_of::<[f64; N]>() as u64 => {
                vec![std::array::from_fn(|k| f64::from(k >= components)); count as usize]
            }
            None => return Err(place.error(format!("it has {count} elements and no data"), EXPORT_AGAIN)),
        };
        if let Some(sparse) = &accessor.sparse {
            let Checked::Valid(IndexComponentType(component)) = sparse.indices.component_type else {
                return Err(place.error("the type of its sparse indices is not one of glTF's", EXPORT_AGAIN));
            };
            let values =
                self.elements(layout(sparse.values.buffer_view, sparse.values.byte_offset.0, sparse.count.0), &place)?;
            let indices = layout(sparse.indices.buffer_view, sparse.indices.byte_offset.0, sparse.count.0);
            for ([target], value) in
                self.elements(Layout { component, components: 1, ..indices }, &place)?.into_iter().zip(values)
            {
                *elements.get_mut(target as usize).ok_or_else(|| {
                    // No message quotes a buffer, which may be any file of the machine.
                    place.error(format!("a sparse index is out of range for {count} elements"), EXPORT_AGAIN)
                })? = value;
            }
        }
        self.spend(size_of_val(&elements[..]))?;
        normalize(accessor, &mut elements);
        Ok(elements)
    }

    fn elements<const N: usize>(&self, layout: Layout, place: &Place) -> Result<Vec<[f64; N]>> {
        let (bytes, stride) = self.view(layout.view, place)?;
        let size = layout.component.size();
        let stride = stride.unwrap_or(size * layout.components);
        let last = u128::from(layout.count.saturating_sub(1)) * stride as u128;
        let end = u128::from(layout.offset) + last + (size * layout.components) as u128;
        if end > bytes.len() as u128 {
            return Err(
                place.error(format!("it ends at byte {end} of a buffer view that has {}", bytes.len()), EXPORT_AGAIN)
            );
        }
        let number = |at: usize| match (layout.component, &bytes[at..at + size]) {
            (ComponentType::I8, &[a]) => f64::from(a as i8),
            (ComponentType::I16, &[a, b]) => f64::from(i16::from_le_bytes([a, b])),
            (ComponentType::F32, &[a, b, c, d]) => f64::from(f32::from_le_bytes([a, b, c, d])),
            (_, unsigned) => unsigned.iter().rev().fold(0.0, |high, &byte| 256.0 * high + f64::from(byte)),
        };
        let element =
            |start: usize| std::array::from_fn(|k| if k < layout.components { number(start + k * size) } else { 1.0 });
        Ok((0..layout.count as usize).map(|index| element(layout.offset as usize + index * stride)).collect())
    }
}

/// Turns integers into shares of their range, if the accessor says so.
pub fn normalize<const N: usize>(accessor: &Accessor, elements: &mut [[f64; N]]) {
    let (true, Checked::Valid(GenericComponentType(component)), Checked::Valid(kind)) =
        (accessor.normalized, accessor.component_type, accessor.type_)
    else {
        return;
    };
    let greatest = match component {
        ComponentType::I8 => 127.0,
        ComponentType::U8 => 255.0,
        ComponentType::I16 => 32767.0,
        ComponentType::U16 => 65535.0,
        ComponentType::U32 | ComponentType::F32 => 1.0,
    };
    for value in elements.iter_mut().flat_map(|element| element.iter_mut().take(kind.multiplicity())) {
        *value = (*value / greatest).max(-1.0);
    }
}
