//! Tables of scene objects. An id names one object for good: it survives every edit, and is never used again.

use std::marker::PhantomData;
use std::ops::Index;
use std::sync::Arc;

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
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(#[doc(hidden)] pub u32);

        impl $name {
            /// For messages.
            #[doc(hidden)]
            pub fn described(self, name: &str) -> String {
                let plain = format!("{} {}", $noun, self.0);
                if name.is_empty() { plain } else { format!("{plain} (\"{name}\")") }
            }
        }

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

/// Rows are shared between snapshots in runs of this many, so an edit copies only the runs that it touches.
pub const CHUNK_ROWS: usize = 256;

pub type Chunk<T> = Arc<Vec<Option<T>>>;

/// Objects in the order that they were added. A removed one leaves a hole.
#[derive(Clone, Debug)]
pub struct Table<I, T> {
    chunks: Vec<Chunk<T>>,
    id: PhantomData<I>,
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self { chunks: Vec::new(), id: PhantomData }
    }
}

impl<I: Id, T> Table<I, T> {
    pub fn get(&self, id: I) -> ludus_core::Result<&T> {
        let row = self.chunks.get(id.index() / CHUNK_ROWS).and_then(|chunk| chunk.get(id.index() % CHUNK_ROWS));
        row.and_then(Option::as_ref).ok_or_else(|| {
            ludus_core::Error::invalid_scene(
                format!("the scene has no {} {}", I::NOUN, id.index()),
                "use an id that this scene gave out, for an object that has not been removed",
            )
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.rows().enumerate().filter_map(|(index, row)| Some((I::from_index(index), row.as_ref()?)))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.rows().flatten()
    }

    pub fn count(&self) -> usize {
        self.values().count()
    }

    /// Every row, holes included, so that an id's number is its position.
    pub fn rows(&self) -> impl Iterator<Item = &Option<T>> {
        self.chunks.iter().flat_map(|chunk| chunk.iter())
    }

    /// The id that the next object gets.
    pub fn next_id(&self) -> I {
        I::from_index(self.chunks.last().map_or(0, |last| (self.chunks.len() - 1) * CHUNK_ROWS + last.len()))
    }

    pub fn chunks(&self) -> &[Chunk<T>] {
        &self.chunks
    }

    /// A table with every object changed, and the same ids.
    pub(crate) fn map(&self, change: impl Fn(&T) -> T) -> Self {
        let chunk = |rows: &Chunk<T>| Arc::new(rows.iter().map(|row| row.as_ref().map(&change)).collect());
        Self { chunks: self.chunks.iter().map(chunk).collect(), id: PhantomData }
    }

    /// Whether both are the same version of the table, with no edit between them.
    pub fn is(&self, other: &Self) -> bool {
        self.chunks.iter().map(Arc::as_ptr).eq(other.chunks.iter().map(Arc::as_ptr))
    }
}

impl<I: Id, T: Clone> Table<I, T> {
    pub(crate) fn add(&mut self, value: T) -> I {
        self.push(Some(value))
    }

    /// Adds a row, which may be a hole that keeps an id for a hidden object.
    pub(crate) fn push(&mut self, row: Option<T>) -> I {
        let id = self.next_id();
        self.chunks.resize_with(id.index() / CHUNK_ROWS + 1, Arc::default);
        Arc::make_mut(&mut self.chunks[id.index() / CHUNK_ROWS]).push(row);
        id
    }

    /// Replaces or removes an object that exists.
    pub(crate) fn set(&mut self, id: I, value: Option<T>) -> ludus_core::Result<()> {
        self.get(id)?;
        self.put(id, value);
        Ok(())
    }

    /// Writes a row that the table has, even if it is a hole.
    pub(crate) fn put(&mut self, id: I, value: Option<T>) {
        Arc::make_mut(&mut self.chunks[id.index() / CHUNK_ROWS])[id.index() % CHUNK_ROWS] = value;
    }
}

/// Indexing is for ids that the same snapshot holds, since the builder has checked those.
impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        let row = &self.chunks[id.index() / CHUNK_ROWS][id.index() % CHUNK_ROWS];
        row.as_ref().expect("a snapshot refers only to objects that it holds")
    }
}
