//! Tables of scene objects. An id names one object for good: it survives every edit, and is never used again.

use serde::Serialize;
use std::{marker::PhantomData, ops::Index};

/// A typed position in a [`Table`].
pub trait Id: Copy {
    /// What the id names, for messages.
    const NOUN: &str;
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($name:ident $noun:literal),*) => {$(
        #[doc = concat!("Names one ", $noun, " in a scene, and in every snapshot edited from it.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        pub struct $name(#[doc(hidden)] pub u32);

        impl Id for $name {
            const NOUN: &str = $noun;

            fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(MeshId "mesh", TextureId "texture", MaterialId "material", InstanceId "instance", LightId "light", CameraId "camera");

/// Objects in the order that they were added. A removed one leaves a hole.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Table<I, T> {
    rows: Vec<Option<T>>,
    #[serde(skip)]
    id: PhantomData<I>,
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self { rows: Vec::new(), id: PhantomData }
    }
}

impl<I: Id, T> Table<I, T> {
    pub fn get(&self, id: I) -> crate::Result<&T> {
        self.rows.get(id.index()).and_then(Option::as_ref).ok_or_else(|| {
            crate::Error::invalid_scene(
                format!("the scene has no {} {}", I::NOUN, id.index()),
                "use an id that this scene gave out, for an object that has not been removed",
            )
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.rows.iter().enumerate().filter_map(|(index, row)| Some((I::from_index(index), row.as_ref()?)))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.rows.iter().flatten()
    }

    pub fn count(&self) -> usize {
        self.values().count()
    }

    /// Every row, holes included, so that an id's number is its position.
    pub fn rows(&self) -> &[Option<T>] {
        &self.rows
    }

    pub(crate) fn add(&mut self, value: T) -> I {
        self.rows.push(Some(value));
        I::from_index(self.rows.len() - 1)
    }

    /// Replaces or removes an object that exists.
    pub(crate) fn set(&mut self, id: I, value: Option<T>) -> crate::Result<()> {
        self.get(id)?;
        self.rows[id.index()] = value;
        Ok(())
    }
}

/// For ids that the same snapshot holds, which the builder has checked.
impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        self.rows[id.index()].as_ref().expect("a snapshot refers only to objects that it holds")
    }
}
