//! Editing WGSL as text. Everything here is lexical, so it works on a file that does not compile.
//!
//! Places in a text are byte offsets, unless they are said to be lines and columns.

pub mod assist;
pub mod lexer;
pub mod lines;
pub mod symbols;

/// The file that a line of `file` imports, from the package's root.
pub fn imported(file: &str, line: &str) -> Option<String> {
    let rest = ["#import", "#include"].iter().find_map(|word| line.trim_start().strip_prefix(word))?;
    Some(ludus_graph::beside(file, rest.trim().strip_prefix('"')?.split_once('"')?.0))
}

/// Both count from one, and the column in characters. A place past a line's end, or the text's, is that end.
pub fn offset_at(text: &str, line: u32, column: u32) -> usize {
    let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1) as usize).map(str::len).sum();
    let own = text[start..].lines().next().unwrap_or_default();
    start + own.char_indices().nth(column.saturating_sub(1) as usize).map_or(own.len(), |(at, _)| at)
}

/// The line and the column.
pub fn place_at(text: &str, offset: usize) -> [u32; 2] {
    let before = &text[..text.floor_char_boundary(offset)];
    [before.matches('\n').count(), before.chars().rev().take_while(|it| *it != '\n').count()]
        .map(|count| count as u32 + 1)
}

/// The part of `new` that differs from `old`, if the two are one edit apart.
pub fn changed_range(old: &str, new: &str) -> std::ops::Range<usize> {
    let start = new.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count());
    let tail = old.as_bytes()[start..]
        .iter()
        .rev()
        .zip(new.as_bytes()[start..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    start..new.ceil_char_boundary(new.len() - tail)
}

/// Where a place in `old` lies in `new`.
pub fn follow(old: &str, new: &str, offset: usize) -> usize {
    let changed = changed_range(old, new);
    let from_end = old.len().saturating_sub(offset);
    new.floor_char_boundary(if offset <= changed.start {
        offset
    } else {
        new.len().saturating_sub(from_end).max(changed.end)
    })
}
