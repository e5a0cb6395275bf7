//! The text that a digest is taken of. It is JSON with no spaces, and goes straight into the hasher.

use super::Edition;
use glam::{Affine2, DAffine3, DVec3, Mat3, Vec2, Vec3};
use std::sync::Arc;
use xxhash_rust::xxh3::Xxh3;

pub struct Writer {
    hasher: Xxh3,
    pub edition: Edition,
}

/// A part of a scene that can write itself into a digest's text.
pub trait Meaning {
    fn write(&self, out: &mut Writer);
}

/// A name and its value. A field with no value is left out.
pub type Field<'a> = (&'a str, Option<&'a dyn Meaning>);

pub fn field<'a>(name: &'a str, value: &'a dyn Meaning) -> Field<'a> {
    (name, Some(value))
}

/// A field that is written only where it matters, so that adding it changes no other scene's digest.
pub fn field_if<'a>(matters: bool, name: &'a str, value: &'a dyn Meaning) -> Field<'a> {
    (name, matters.then_some(value))
}

pub fn digest(edition: Edition, value: &dyn Meaning) -> u128 {
    let mut out = Writer { hasher: Xxh3::new(), edition };
    value.write(&mut out);
    out.hasher.digest128()
}

impl Writer {
    fn raw(&mut self, text: &str) {
        self.hasher.update(text.as_bytes());
    }

    fn joined<T>(&mut self, [open, close]: [&str; 2], items: impl IntoIterator<Item = T>, each: impl Fn(&mut Self, T)) {
        self.raw(open);
        for (place, item) in items.into_iter().enumerate() {
            self.raw(if place == 0 { "" } else { "," });
            each(self, item);
        }
        self.raw(close);
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = impl Meaning>) {
        self.joined(["[", "]"], items, |out, item| item.write(out));
    }

    pub fn record(&mut self, fields: &[Field]) {
        let present = fields.iter().filter_map(|&(name, value)| Some((name, value?)));
        self.joined(["{", "}"], present, |out, (name, value)| {
            name.write(out);
            out.raw(":");
            value.write(out);
        });
    }

    /// Writes one variant of an enum, with its own fields.
    pub fn kind(&mut self, name: &str, fields: &[Field]) {
        self.record(&[field(name, &With(|out: &mut Writer| out.record(fields)))]);
    }
}

/// A value whose text is written by a closure.
pub struct With<F>(pub F);

impl<F: Fn(&mut Writer)> Meaning for With<F> {
    fn write(&self, out: &mut Writer) {
        self.0(out)
    }
}

macro_rules! scalars {
    ($($type:ty),*) => {$(
        impl Meaning for $type {
            fn write(&self, out: &mut Writer) {
                serde_json::to_writer(&mut out.hasher, self).expect("a hasher takes any bytes");
            }
        }
    )*};
}

scalars!(bool, u8, u32, u128, f32, f64, str, String);

macro_rules! arrays {
    ($($type:ty: $numbers:ident),*) => {$(
        impl Meaning for $type {
            fn write(&self, out: &mut Writer) {
                out.list(self.$numbers())
            }
        }
    )*};
}

arrays!(Vec2: to_array, Vec3: to_array, DVec3: to_array);
arrays!(Mat3: to_cols_array, Affine2: to_cols_array, DAffine3: to_cols_array);

impl<T: Meaning + ?Sized> Meaning for &T {
    fn write(&self, out: &mut Writer) {
        T::write(self, out)
    }
}

impl<T: Meaning> Meaning for Arc<T> {
    fn write(&self, out: &mut Writer) {
        T::write(self, out)
    }
}

impl<T: Meaning> Meaning for Option<T> {
    fn write(&self, out: &mut Writer) {
        match self {
            Some(value) => value.write(out),
            None => out.raw("null"),
        }
    }
}

impl<T: Meaning, const N: usize> Meaning for [T; N] {
    fn write(&self, out: &mut Writer) {
        out.list(self)
    }
}

impl<T: Meaning> Meaning for Vec<T> {
    fn write(&self, out: &mut Writer) {
        out.list(self)
    }
}
