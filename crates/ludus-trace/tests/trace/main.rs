mod bsdfs;
mod lights;
mod rays;
