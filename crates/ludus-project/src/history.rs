//! Undo and redo, as whole earlier states. They share whatever an edit has left alone.

use std::collections::VecDeque;

const MAX_STEPS: usize = 500;

#[derive(Debug)]
pub struct History<T> {
    /// Each with the name of the edit that followed it.
    past: VecDeque<(String, T)>,
    future: Vec<(String, T)>,
    /// Whether another edit of the same name joins the last.
    is_open: bool,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        Self { past: VecDeque::new(), future: Vec::new(), is_open: false }
    }
}

impl<T> History<T> {
    /// With `joins`, edits of one name are one step until [`Self::seal`], as those of a drag or a word are.
    pub fn record(&mut self, name: &str, before: T, joins: bool) {
        if !(joins && self.is_open && self.undo_name() == Some(name)) {
            self.past.push_back((name.into(), before));
        }
        if self.past.len() > MAX_STEPS {
            self.past.pop_front();
        }
        self.future.clear();
        self.is_open = joins;
    }

    pub fn seal(&mut self) {
        self.is_open = false;
    }

    /// Takes back a step that is still open, and leaves nothing to redo.
    pub fn cancel(&mut self) -> Option<T> {
        std::mem::take(&mut self.is_open).then(|| self.past.pop_back()).flatten().map(|(_, before)| before)
    }

    pub fn undo_name(&self) -> Option<&str> {
        self.past.back().map(|(name, _)| name.as_str())
    }

    pub fn redo_name(&self) -> Option<&str> {
        self.future.last().map(|(name, _)| name.as_str())
    }

    pub fn undo(&mut self, present: &mut T) -> Option<String> {
        let (name, earlier) = self.past.pop_back()?;
        self.future.push((name.clone(), std::mem::replace(present, earlier)));
        self.seal();
        Some(name)
    }

    pub fn redo(&mut self, present: &mut T) -> Option<String> {
        let (name, later) = self.future.pop()?;
        self.past.push_back((name.clone(), std::mem::replace(present, later)));
        self.seal();
        Some(name)
    }
}
