//! One large mesh of rolling hills, as a PLY, an OBJ or a whole pbrt scene.

use super::inputs::write_lines;
use crate::process::Outcome;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

/// A point from which the hills fill the picture. They lie around the origin, with +Y up.
pub const EYE: &str = "0,1.2,1.2";

/// A square grid, with this many cells along a side.
pub struct Hills(u32);

impl Hills {
    pub fn of_about(triangles: usize) -> Self {
        Self((triangles as f64 / 2.0).sqrt().ceil() as u32)
    }

    fn positions(&self) -> impl ExactSizeIterator<Item = [f32; 3]> {
        let cells = self.0;
        (0..(cells + 1).pow(2)).map(move |index| {
            let [x, z] = [index % (cells + 1), index / (cells + 1)].map(|it| 2.0 * it as f32 / cells as f32 - 1.0);
            [x, 0.1 * (9.0 * x).sin() * (7.0 * z).cos() + 0.01 * (83.0 * x + 61.0 * z).sin(), z]
        })
    }

    fn triangles(&self) -> impl ExactSizeIterator<Item = [u32; 3]> {
        let cells = self.0;
        (0..2 * cells * cells).map(move |index| {
            let near = index / 2 + index / 2 / cells;
            let far = near + cells + 1;
            if index % 2 == 0 { [near, far, near + 1] } else { [near + 1, far, far + 1] }
        })
    }

    /// Writes `hills.ply`, which is binary.
    pub fn write_ply(&self, folder: &Path) -> Outcome {
        let mut file = BufWriter::new(File::create(folder.join("hills.ply"))?);
        writeln!(file, "ply\nformat binary_little_endian 1.0\nelement vertex {}", self.positions().len())?;
        writeln!(file, "property float x\nproperty float y\nproperty float z")?;
        writeln!(file, "element face {}\nproperty list uchar int vertex_indices\nend_header", self.triangles().len())?;
        for position in self.positions() {
            file.write_all(position.map(f32::to_le_bytes).as_flattened())?;
        }
        for corners in self.triangles() {
            file.write_all(&[3])?;
            file.write_all(corners.map(u32::to_le_bytes).as_flattened())?;
        }
        Ok(file.flush()?)
    }

    /// Writes `hills.obj`.
    pub fn write_obj(&self, folder: &Path) -> Outcome {
        let vertices = self.positions().map(|[x, y, z]| format!("v {x:.6} {y:.6} {z:.6}"));
        let faces = self.triangles().map(|[a, b, c]| format!("f {} {} {}", a + 1, b + 1, c + 1));
        write_lines(&folder.join("hills.obj"), vertices.chain(faces))
    }

    /// Writes `hills.pbrt` and its PLY. It has a camera and a light, so every interface renders the same picture.
    pub fn write_scene(&self, folder: &Path) -> Outcome {
        let text = format!(
            r#"LookAt {} 0 0 0 0 1 0 Camera "perspective" "float fov" 40
            WorldBegin LightSource "infinite"
            MakeNamedMaterial "ground" "string type" "diffuse" NamedMaterial "ground"
            Shape "plymesh" "string filename" "hills.ply""#,
            EYE.replace(',', " ")
        );
        fs::write(folder.join("hills.pbrt"), text)?;
        self.write_ply(folder)
    }
}
