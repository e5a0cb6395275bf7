mod baking;
mod embedding;
mod host;
mod oracle;
mod overlays;
mod pixels;
mod shadows;
mod submission;
