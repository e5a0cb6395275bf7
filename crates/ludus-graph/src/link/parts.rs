//! The parts of a package that linking reads.

use crate::check::library::Library;
use crate::check::manifest::program_place;
use crate::codegen::imports::Piece;
use crate::codegen::interface::Interface;
use crate::codegen::unit::Unit;
use crate::codegen::wrapper::{Surroundings, Wrapping};
use crate::document::files::Texts;
use crate::document::manifest::{Manifest, Program};
use crate::document::place::Place;
use ludus_core::Result;
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
pub struct PackageParts<'a> {
    pub library: &'a Library,
    pub manifest: &'a Manifest,
    pub manifest_name: &'a str,
    pub texts: &'a Texts,
    pub interface: &'a Interface,
    /// Each shader file with the files that it imports, by the path that names it.
    pub sources: &'a BTreeMap<String, Vec<Piece>>,
}

impl<'a> PackageParts<'a> {
    pub fn program(&self, id: Option<&str>) -> Option<&'a Program> {
        Some(&self.manifest.programs[self.manifest.find_program(id?)?])
    }

    pub fn program_place(&self, program: &Program) -> Place {
        let index = self.manifest.find_program(&program.id).expect("the program is this manifest's");
        program_place(&Place::file(self.manifest_name, &self.texts[self.manifest_name]), index, program)
    }

    pub fn wrapping<'b>(&'b self, program: &'b Program, pieces: &'b [Piece], around: &'b Surroundings) -> Wrapping<'b> {
        Wrapping {
            manifest: self.manifest,
            interface: self.interface,
            program,
            place: self.program_place(program),
            pieces,
            around,
        }
    }

    pub fn unit(&self, program: &Program, around: &Surroundings) -> Result<Unit> {
        self.wrapping(program, &self.sources[&program.source], around).unit()
    }
}
