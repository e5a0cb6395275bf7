//! Reading and decoding a scene's files on all threads, before its importer asks for them.
//!
//! The importer still goes through the scene in order, and a file's notes are logged only when it takes the file. So
//! ids, notes and errors are the same as if each file were read in its turn. No file outside the scene's folder is read
//! ahead, since the importer may never ask for it, and then no note would list it.

use super::Folder;
use super::reading::Log;
use rayon::prelude::*;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// How many files are read together. It is fixed, so that a source is asked for the same files on every machine.
const BATCH: usize = 64;

type Job<'a, T> = Box<dyn Fn(Folder) -> T + Send + 'a>;

pub(crate) struct ReadAhead<'a, K, T> {
    /// The batch of each key that is expected.
    batch_numbers: HashMap<K, usize>,
    batches: Vec<Vec<(K, Job<'a, T>)>>,
    ready: HashMap<K, (T, Log)>,
}

impl<K, T> Default for ReadAhead<'_, K, T> {
    fn default() -> Self {
        Self { batch_numbers: HashMap::new(), batches: Vec::new(), ready: HashMap::new() }
    }
}

impl<'a, K: Clone + Eq + Hash + Send, T: Send> ReadAhead<'a, K, T> {
    /// Plans to read something. Plan in about the order of use. A key that is planned again is ignored.
    pub fn expect(&mut self, key: K, read: impl Fn(Folder) -> T + Send + 'a) {
        if !self.batch_numbers.contains_key(&key) {
            let number = self.batch_numbers.len() / BATCH;
            self.batch_numbers.insert(key.clone(), number);
            self.batches.resize_with(number + 1, Vec::new);
            self.batches[number].push((key, Box::new(read)));
        }
    }

    /// What was read for a key, if `is_usable` accepts it. It is given only once, and otherwise the caller reads it.
    pub fn take(&mut self, folder: Folder, key: &K, is_usable: impl FnOnce(&T) -> bool) -> Option<T> {
        let batch = std::mem::take(&mut self.batches[*self.batch_numbers.get(key)?]);
        // The batch draws from a copy of the budget, so that it stops near the limit and spends nothing.
        let triangles = Arc::new(AtomicU64::new(folder.reading.triangles.load(Relaxed)));
        let read = |(key, read): (K, Job<T>)| {
            let reading = folder.reading.aside_with_budget(triangles.clone());
            let value = read(Folder::within(folder, &reading));
            Some((key, (value, reading.into_log()?)))
        };
        self.ready.par_extend(batch.into_par_iter().with_max_len(1).filter_map(read));
        let (value, log) = self.ready.remove(key).filter(|it| is_usable(&it.0))?;
        folder.reading.adopt(log);
        Some(value)
    }
}
