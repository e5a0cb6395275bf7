//! A cache that does not keep its entries alive.

use ludus_core::Result;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Finds an asset by its content while anything still holds it.
#[derive(Debug)]
pub struct Cache<K, T>(Mutex<HashMap<K, Weak<T>>>);

impl<K, T> Default for Cache<K, T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, T> Cache<K, T> {
    /// The lock is not held while `make` runs, so a thread that prepares never stalls one that draws.
    pub fn get_or_make(&self, key: K, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        if let Some(known) = lock(&self.0).get(&key).and_then(Weak::upgrade) {
            return Ok(known);
        }
        let (made, mut entries) = (Arc::new(make()?), lock(&self.0));
        if entries.len() == entries.capacity() {
            entries.retain(|_, entry| entry.strong_count() > 0);
            let live = entries.len();
            entries.reserve(live);
        }
        entries.insert(key, Arc::downgrade(&made));
        Ok(made)
    }
}
