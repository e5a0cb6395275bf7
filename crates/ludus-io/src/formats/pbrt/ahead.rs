//! The images and PLY files that a scene is going to use, so that they are read on all threads.

use super::Importer;
use super::directives::Shape;
use super::images::{Purpose, default_encoding_name, is_always_srgb, read_image};
use super::lexer::Name;
use super::params::{Entity, Type};
use crate::formats::ply::{self, Ply};
use crate::images::Encoding;
use crate::report::Report;
use crate::source::{File, Folder, ReadAhead, extension, unpack};
use ludus_core::Result;
use ludus_scene::Texture;
use std::collections::HashSet;

/// With less room than this, meshes are read one at a time, so that the import stops at the file that passes the limit.
const LEAST_ROOM_FOR_TRIANGLES: u64 = 1 << 24;

#[derive(Default)]
pub struct Files {
    /// By name, by whether each is sRGB, and by purpose.
    images: ReadAhead<'static, (Vec<u8>, bool, Purpose), Result<Texture>>,
    meshes: ReadAhead<'static, Vec<u8>, Option<(Ply, Report)>>,
}

fn read_ply(folder: Folder, name: &[u8], report: &mut Report) -> Result<Ply> {
    let File { path, bytes, .. } = folder.open(name)?;
    ply::read(folder, &path, &unpack(&path, bytes, &folder.limits())?, report)
}

impl<'a> Importer<'a> {
    /// A wrong guess here costs only time, since whatever was not expected is read when it is needed.
    pub fn expect_files(&mut self) {
        let (description, mut placed) = (self.description, HashSet::new());
        let objects = description.instances.iter().map(|it| &it.object).filter(|name| placed.insert(*name));
        let of_objects = objects.filter_map(|name| description.objects.get(name)).flatten();
        let shapes = Vec::from_iter(description.shapes.iter().chain(of_objects).map(|it: &Shape| &it.entity));
        let mut seen = HashSet::new();
        for user in description.materials.iter().map(|it| &it.1).chain(shapes.iter().copied()) {
            self.expect_images(user, &mut seen);
        }
        for name in shapes.iter().filter(|it| it.kind == "plymesh").filter_map(|it| it.peek_string("filename")) {
            let name = name.as_ref().to_vec();
            self.ahead.meshes.expect(name.clone(), move |folder| {
                let mut report = Report::default();
                let ply = read_ply(folder, &name, &mut report).ok()?;
                folder.draw_triangles(ply.room_needed).ok().map(|()| (ply, report))
            });
        }
    }

    /// Follows the textures that a material or a shape names. `seen` holds those that were followed before.
    fn expect_images(&mut self, user: &'a Entity, seen: &mut HashSet<&'a Name>) {
        self.expect_image(user, "normalmap", Purpose::Normals);
        let mut pending = vec![user];
        while let Some(entity) = pending.pop() {
            let names = entity.params.iter().filter(|it| it.kind == Type::Texture).flat_map(|it| &it.strings);
            for name in names.filter(|name| seen.insert(*name)) {
                for (is_spectrum, purpose) in [(true, Purpose::Color), (false, Purpose::Number)] {
                    match self.description.textures.get(&(name.clone(), is_spectrum)) {
                        Some(texture) if texture.kind == "imagemap" => self.expect_image(texture, "filename", purpose),
                        Some(texture) if matches!(&*texture.kind, "scale" | "mix") => pending.push(texture),
                        _ => {}
                    }
                }
            }
        }
    }

    fn expect_image(&mut self, entity: &Entity, parameter: &str, purpose: Purpose) {
        let Some(name) = entity.peek_string(parameter).filter(|it| !it.is_empty()) else { return };
        let (name, format) = (name.as_ref().to_vec(), extension(&self.folder.locate(name)));
        let encoding =
            match entity.peek_string("encoding").map_or(default_encoding_name(&format, purpose), Name::keyword) {
                stated if stated == "sRGB" || is_always_srgb(&format) => Encoding::Srgb,
                "linear" => Encoding::Linear,
                _ => return,
            };
        let key = (name.clone(), encoding == Encoding::Srgb, purpose);
        self.ahead.images.expect(key, move |folder| read_image(folder, &name, &format, encoding, purpose));
    }

    pub fn take_image(&mut self, name: &Name, format: &str, encoding: Encoding, purpose: Purpose) -> Result<Texture> {
        let key = (name.as_ref().to_vec(), encoding == Encoding::Srgb, purpose);
        let may_be_ready = !matches!(encoding, Encoding::Gamma(_));
        let ready = may_be_ready.then(|| self.ahead.images.take(self.folder, &key, |_| true)).flatten();
        ready.unwrap_or_else(|| read_image(self.folder, name.as_ref(), format, encoding, purpose))
    }

    /// A file that failed is read again, since its error depends on how much room the scene has by now.
    pub fn take_ply(&mut self, name: &Name) -> Result<Ply> {
        let room = self.folder.room_for_triangles();
        let fits = |read: &Option<(Ply, Report)>| read.as_ref().is_some_and(|it| it.0.room_needed <= room);
        if room >= LEAST_ROOM_FOR_TRIANGLES
            && let Some(Some((ply, report))) = self.ahead.meshes.take(self.folder, &name.as_ref().to_vec(), fits)
        {
            self.report.merge(report);
            return Ok(ply);
        }
        read_ply(self.folder, name.as_ref(), &mut self.report)
    }
}
