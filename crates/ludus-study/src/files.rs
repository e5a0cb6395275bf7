//! The files that hold a report: a page, JSON and CSV.

use crate::report::{Figure, Point, Report};
use ludus::Result;
use ludus_core::whole_file;
use std::path::{Path, PathBuf};

/// A spreadsheet would run a cell that begins like a formula.
fn cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}

impl Report {
    /// The paths of the page, the JSON and the CSV. `output` is their folder, or the page's own path.
    pub fn paths(output: &Path) -> [PathBuf; 3] {
        let is_page = output.extension().is_some_and(|it| it.eq_ignore_ascii_case("html"));
        let page = if is_page { output.into() } else { output.join("study.html") };
        [page.clone(), page.with_extension("json"), page.with_extension("csv")]
    }

    /// Makes the folder, and finds out before any rendering whether the files could be written.
    pub fn check_output(output: &Path) -> Result<()> {
        let paths = Self::paths(output);
        paths[0]
            .parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .map_err(|error| whole_file::unwritable(output, error))?;
        paths.iter().try_for_each(|path| whole_file::check(path))
    }

    pub fn write(&self, output: &Path) -> Result<()> {
        let [page, json, csv] = Self::paths(output);
        let table = self.csv().map_err(|error| whole_file::unwritable(&csv, error))?;
        whole_file::write(&json, format!("{:#}\n", serde_json::json!({ "schema": 1, "study": self })).as_bytes())?;
        whole_file::write(&csv, &table)?;
        whole_file::write(&page, crate::page::page(self).into_string().as_bytes())
    }

    fn csv(&self) -> csv::Result<Vec<u8>> {
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record([
            "scene",
            "entry",
            "integral",
            "samples",
            "seconds",
            "relative_mse",
            "standard_error",
            "equal_samples",
            "equal_time",
        ])?;
        for entry in &self.entries {
            let texts = [&self.scene, &entry.name, &self.references[entry.reference].integral].map(|it| cell(it));
            for Point { samples, seconds, relative_mse: Figure { mean, standard_error } } in &entry.curve {
                let marks = [entry.equal_samples, entry.equal_time].map(|it| it.samples == *samples);
                table.serialize((&texts, samples, seconds, mean, standard_error, marks))?;
            }
        }
        table.into_inner().map_err(|error| error.into_error().into())
    }
}
