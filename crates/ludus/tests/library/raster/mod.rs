mod baking;
mod embedding;
pub mod host;
mod oracle;
mod overlays;
mod pixels;
mod shadows;
mod submission;
