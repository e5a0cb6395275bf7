//! The commands of a text editor, on a text and its selection.

use super::lexer::{is_in_prose, is_word};
use std::ops::Range;

const INDENT: &str = "    ";
const PAIRS: [(char, char); 3] = [('(', ')'), ('[', ']'), ('{', '}')];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Buffer {
    pub text: String,
    pub selection: Range<usize>,
}

/// Where `needle` occurs. Only ASCII letters can differ in case.
pub fn occurrences(text: &str, needle: &str, matches_case: bool) -> Vec<Range<usize>> {
    let [text, needle] = [text, needle].map(|it| if matches_case { it.to_owned() } else { it.to_ascii_lowercase() });
    text.match_indices(&needle).filter(|_| !needle.is_empty()).map(|(at, _)| at..at + needle.len()).collect()
}

impl Buffer {
    /// The lines that the selection touches, less the last one's end.
    fn lines(&self) -> Range<usize> {
        let Range { start, end } = self.selection;
        let end = end - usize::from(end > start && self.text[..end].ends_with('\n'));
        self.text[..start].rfind('\n').map_or(0, |at| at + 1)
            ..self.text[end..].find('\n').map_or(self.text.len(), |at| end + at)
    }

    /// Leaves the caret after the new text.
    pub fn replace(&mut self, range: Range<usize>, new: &str) {
        self.text.replace_range(range.clone(), new);
        self.selection = range.start + new.len()..range.start + new.len();
    }

    fn shift(&mut self, by: isize) {
        self.selection = self.selection.start.saturating_add_signed(by)..self.selection.end.saturating_add_signed(by);
    }

    /// Rewrites each selected line. A caret stays at its character, and a selection takes in the whole lines.
    fn map_lines(&mut self, change: impl Fn(&str) -> String) {
        let (lines, old) = (self.lines(), self.selection.clone());
        let new = Vec::from_iter(self.text[lines.clone()].split('\n').map(change)).join("\n");
        self.replace(lines.clone(), &new);
        let caret = self.text.floor_char_boundary((old.start + new.len()).saturating_sub(lines.len()).max(lines.start));
        self.selection = if old.is_empty() { caret..caret } else { lines.start..lines.start + new.len() };
    }

    pub fn indent(&mut self) {
        if self.selection.is_empty() {
            let column = self.text[self.lines().start..self.selection.start].chars().count();
            return self.replace(self.selection.clone(), &INDENT[column % INDENT.len()..]);
        }
        self.map_lines(|line| if line.is_empty() { String::new() } else { format!("{INDENT}{line}") });
    }

    pub fn outdent(&mut self) {
        let spaces = |line: &str| line.bytes().take(INDENT.len()).take_while(|byte| *byte == b' ').count();
        self.map_lines(|line| line.strip_prefix('\t').unwrap_or(&line[spaces(line)..]).into());
    }

    pub fn toggle_comment(&mut self) {
        let written = Vec::from_iter(self.text[self.lines()].lines().filter(|line| !line.trim().is_empty()));
        let are_comments = written.iter().all(|line| line.trim_start().starts_with("//"));
        let depth =
            written.iter().map(|line| line.len() - line.trim_start_matches([' ', '\t']).len()).min().unwrap_or(0);
        self.map_lines(|line| match line.split_once("//") {
            _ if line.trim().is_empty() => line.into(),
            Some((margin, rest)) if are_comments => format!("{margin}{}", rest.strip_prefix(' ').unwrap_or(rest)),
            _ => format!("{}// {}", &line[..depth], &line[depth..]),
        });
    }

    pub fn duplicate_lines(&mut self) {
        let lines = self.lines();
        self.text.insert_str(lines.start, &format!("{}\n", &self.text[lines.clone()]));
        self.shift(lines.len() as isize + 1);
    }

    pub fn delete_lines(&mut self) {
        let Range { start, end } = self.lines();
        self.replace(if end < self.text.len() { start..end + 1 } else { start.saturating_sub(1)..end }, "");
    }

    pub fn move_lines(&mut self, is_up: bool) {
        let lines = self.lines();
        let Some(beside) =
            (if is_up { lines.start.checked_sub(1) } else { Some(lines.end + 1) }).filter(|at| *at <= self.text.len())
        else {
            return;
        };
        let other = Self { text: self.text.clone(), selection: beside..beside }.lines();
        let [first, second] = if is_up { [&other, &lines] } else { [&lines, &other] };
        self.text.replace_range(
            first.start..second.end,
            &format!("{}\n{}", &self.text[second.clone()], &self.text[first.clone()]),
        );
        self.selection.end = self.selection.end.min(lines.end);
        self.shift((other.len() as isize + 1) * if is_up { -1 } else { 1 });
    }

    /// Keeps the indentation, and adds a level after an opening brace.
    pub fn break_line(&mut self) {
        let (before, after) = (&self.text[self.lines().start..self.selection.start], &self.text[self.selection.end..]);
        let margin = &before[..before.len() - before.trim_start().len()];
        let opens = before.trim_end().ends_with('{') && !is_in_prose(&self.text, self.selection.start);
        let closing = if opens && after.starts_with('}') { format!("\n{margin}") } else { String::new() };
        self.replace(self.selection.clone(), &format!("\n{margin}{}{closing}", if opens { INDENT } else { "" }));
        self.shift(-(closing.len() as isize));
    }

    /// Adds the partner of an opening bracket, or steps over a closing one. Returns whether it did either.
    pub fn type_bracket(&mut self, typed: char) -> bool {
        let next = self.text[self.selection.end..].chars().next();
        match PAIRS.into_iter().find(|(open, close)| typed == *open || typed == *close) {
            _ if !self.selection.is_empty() || is_in_prose(&self.text, self.selection.start) => return false,
            Some((_, close)) if typed == close && next == Some(close) => {}
            Some((open, close)) if typed == open && !next.is_some_and(is_word) => {
                self.text.insert_str(self.selection.start, &format!("{open}{close}"))
            }
            _ => return false,
        }
        self.shift(1);
        true
    }

    /// Returns whether the caret was within an empty pair of brackets.
    pub fn delete_pair(&mut self) -> bool {
        let (before, after) = self.text.split_at(self.selection.start);
        let is_pair = self.selection.is_empty()
            && PAIRS.iter().any(|(open, close)| before.ends_with(*open) && after.starts_with(*close));
        if is_pair {
            self.replace(self.selection.start - 1..self.selection.start + 1, "");
        }
        is_pair
    }

    /// Selects the next occurrence or the last, going round the ends.
    pub fn find(&mut self, needle: &str, matches_case: bool, is_forward: bool) {
        let all = occurrences(&self.text, needle, matches_case);
        let found = match is_forward {
            true => all.iter().find(|it| it.start >= self.selection.end).or(all.first()),
            false => all.iter().rfind(|it| it.end <= self.selection.start).or(all.last()),
        };
        self.selection = found.unwrap_or(&self.selection).clone();
    }

    /// Returns how many there were.
    pub fn replace_all(&mut self, needle: &str, matches_case: bool, new: &str) -> usize {
        let all = occurrences(&self.text, needle, matches_case);
        all.iter().rev().for_each(|range| self.replace(range.clone(), new));
        all.len()
    }
}
