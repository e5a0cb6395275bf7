//! A file of WGSL, and what its lines say about it.

/// WGSL text, with the name that errors call it by.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub file: &'a str,
    pub text: &'a str,
}

impl<'a> Source<'a> {
    /// The name and the text of each struct, as the library writes them: from the start of a line to a `}` that starts another.
    pub(crate) fn structs(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let text = self.text;
        text.match_indices("\nstruct ").filter_map(move |(start, keyword)| {
            let whole = &text[start..start + text[start..].find("\n}")? + 2];
            Some((whole[keyword.len()..].split(' ').next()?, whole))
        })
    }

    pub(crate) fn import_path(&self) -> Option<&'a str> {
        self.text.lines().find_map(|line| line.strip_prefix("#define_import_path ")).map(str::trim)
    }
}
