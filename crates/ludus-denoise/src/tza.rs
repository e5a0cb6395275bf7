//! Reads Open Image Denoise's tensor archives. All numbers are little-endian.
//!
//! A file starts with the bytes `D7 41`, two bytes of version, and the 64-bit offset of its table. The table has a 32-bit
//! count, and then for each tensor its name, its shape, a letter for each axis, a letter for its type, and its 64-bit offset.

use ludus_core::{Error, Result};
use std::collections::BTreeMap;

/// The largest of Intel's networks has a sixteenth as many.
const MAX_NUMBERS: usize = 1 << 26;

#[derive(Debug)]
pub struct Tensor {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

pub fn malformed(message: impl Into<String>) -> Error {
    Error::malformed(message, "use the weights of Open Image Denoise 2; a clone of their repository needs Git LFS")
}

#[derive(Clone, Copy)]
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.0.split_off(..length).ok_or_else(|| malformed("the weights are cut short"))
    }

    fn number(&mut self, length: usize) -> Result<usize> {
        let number = self.take(length)?.iter().rfold(0, |high: u64, &byte| high << 8 | u64::from(byte));
        Ok(number.try_into().unwrap_or(usize::MAX))
    }

    fn after(mut self, offset: usize) -> Result<Self> {
        self.take(offset).map(|_| self)
    }
}

pub fn read(bytes: &[u8]) -> Result<BTreeMap<String, Tensor>> {
    if !bytes.starts_with(&[0xd7, 0x41, 2]) {
        return Err(malformed("this is not a .tza file of version 2"));
    }
    let (file, mut room) = (Cursor(bytes), MAX_NUMBERS);
    let mut table = file.after(file.after(4)?.number(8)?)?;
    let count = table.number(4)?;
    let entry = |_| {
        let length = table.number(2)?;
        let name = String::from_utf8_lossy(table.take(length)?).into_owned();
        let shape = (0..table.number(1)?).map(|_| table.number(4)).collect::<Result<Vec<_>>>()?;
        let (layout, kind, mut data) = (table.take(shape.len())?, table.take(1)?, file.after(table.number(8)?)?);
        let count = shape.iter().fold(1, |count: usize, &side| count.saturating_mul(side));
        room = room.checked_sub(count).ok_or_else(|| malformed(format!("there are over {MAX_NUMBERS} weights")))?;
        let values: Vec<f32> = match (layout, kind) {
            (b"oihw" | b"x", b"f") => {
                data.take(4 * count)?.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect()
            }
            (b"oihw" | b"x", b"h") => {
                data.take(2 * count)?.as_chunks().0.iter().map(|&it| half::f16::from_le_bytes(it).to_f32()).collect()
            }
            _ => return Err(malformed(format!("the tensor {name:?} has an unknown layout or type"))),
        };
        if !values.iter().all(|it| it.is_finite()) {
            return Err(malformed(format!("the tensor {name:?} is not finite")));
        }
        Ok((name, Tensor { shape, values }))
    };
    (0..count).map(entry).collect()
}
