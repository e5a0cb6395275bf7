//! Ids, which come from the names that an asset gives its parts, and so outlast changes to the rest of it.

use std::collections::{HashMap, HashSet};

/// Gives out each name once. A name that repeats gets `#2`, `#3`, and so on.
#[derive(Default)]
pub struct Unique {
    taken: HashSet<String>,
    uses: HashMap<String, u32>,
}

impl Unique {
    pub fn among(taken: impl Iterator<Item = String>) -> Self {
        Self { taken: taken.collect(), ..Self::default() }
    }

    pub fn take(&mut self, name: &str) -> String {
        let uses = self.uses.entry(name.into()).or_default();
        loop {
            *uses += 1;
            let candidate = if *uses == 1 { name.into() } else { format!("{name}#{uses}") };
            if self.taken.insert(candidate.clone()) {
                return candidate;
            }
        }
    }
}

/// The id of each of an asset's parts of one kind, in order.
pub fn ids<'a>(asset: &str, names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut unique = Unique::default();
    names.map(|name| format!("{asset}/{}", unique.take(if name.is_empty() { "unnamed" } else { name }))).collect()
}
