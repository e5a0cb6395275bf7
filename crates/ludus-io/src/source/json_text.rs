//! JSON text in which many places are looked up.

use ludus_core::Location;
use ludus_core::json::locate;
use serde_json::value::RawValue;
use std::collections::HashMap;
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::OnceLock;

/// Finding a place parses the text around it, and a file may have a note for each item of its lists. So the items of
/// the outermost lists are found once, and only the one that holds the place is parsed again.
#[derive(Clone, Debug, Default)]
pub struct JsonText {
    text: String,
    lists: OnceLock<HashMap<String, Vec<Item>>>,
}

#[derive(Clone, Debug)]
struct Item {
    bytes: Range<usize>,
    /// The line breaks before it, and the characters between the last of them and it.
    before: [u32; 2],
}

impl From<String> for JsonText {
    fn from(text: String) -> Self {
        Self { text, lists: OnceLock::new() }
    }
}

impl Deref for JsonText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl JsonText {
    /// The same as [`locate`] gives.
    pub fn locate(&self, file: &Path, pointer: &str) -> Location {
        self.locate_in_item(file, pointer).unwrap_or_else(|| locate(file, &self.text, pointer))
    }

    fn locate_in_item(&self, file: &Path, pointer: &str) -> Option<Location> {
        let mut steps = pointer.splitn(3, '/');
        let (name, index) = (steps.next()?, steps.next()?.parse::<usize>().ok()?);
        let Item { bytes, before: [lines, columns] } = self.lists.get_or_init(|| self.lists()).get(name)?.get(index)?;
        let inner = steps.next().map(|rest| locate(file, &self.text[bytes.clone()], rest));
        let (line, column) = inner.and_then(|it| it.line.zip(it.column)).unwrap_or((1, 1));
        Some(Location::new(file.display(), Some(lines + line), Some(if line == 1 { columns + column } else { column })))
    }

    fn lists(&self) -> HashMap<String, Vec<Item>> {
        let items = |list: &RawValue| {
            let (mut end, mut before) = (0, [0, 0]);
            let items = serde_json::from_str::<Vec<&RawValue>>(list.get()).unwrap_or_default();
            Vec::from_iter(items.into_iter().map(|item| {
                let start = item.get().as_ptr().addr() - self.text.as_ptr().addr();
                for character in self.text[std::mem::replace(&mut end, start)..start].chars() {
                    before = if character == '\n' { [before[0] + 1, 0] } else { [before[0], before[1] + 1] };
                }
                Item { bytes: start..start + item.get().len(), before }
            }))
        };
        let members = serde_json::from_str::<HashMap<String, &RawValue>>(&self.text).unwrap_or_default();
        members.into_iter().map(|(name, list)| (name, items(list))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_place_is_where_a_plain_search_finds_it() {
        let text = JsonText::from(String::from(
            "{\"é\": 1, \"a\": [7, {\"b\": 1,\n \"c\": [2, 3]},\n  {}], \"d\": {\"0\": 4}}",
        ));
        for pointer in ["a", "a/0", "a/1", "a/1/b", "a/1/c/1", "a/2", "a/2/x", "a/3", "d/0", "x/0", ""] {
            assert_eq!(text.locate("f".as_ref(), pointer), locate("f".as_ref(), &text, pointer), "{pointer}");
        }
    }
}
