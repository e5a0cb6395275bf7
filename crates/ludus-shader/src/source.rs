//! A file of WGSL, and the modules that it names.

/// WGSL text, with the name that errors call it by.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub file: &'a str,
    pub text: &'a str,
}

impl<'a> Source<'a> {
    /// The first two steps of every path in its code.
    pub(crate) fn named_modules(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let code = self.text.lines().filter_map(|line| line.split("//").next());
        let words = code
            .flat_map(|line| line.split(|c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == ':')))
            .map(|word| word.trim_start_matches(':'));
        words
            .filter(|word| word.contains("::"))
            .map(|word| word.match_indices("::").nth(1).map_or(word, |(end, _)| &word[..end]))
    }

    pub(crate) fn import_path(&self) -> Option<&'a str> {
        self.text.lines().find_map(|line| line.strip_prefix("#define_import_path ")).map(str::trim)
    }
}
