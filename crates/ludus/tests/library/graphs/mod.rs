mod activation;
mod meshes;
mod passes;
mod project;
mod rays;
mod templates;
