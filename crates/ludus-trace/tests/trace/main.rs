mod bsdfs;
mod coats;
mod lights;
mod rays;
