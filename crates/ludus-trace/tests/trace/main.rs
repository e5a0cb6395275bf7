mod bsdfs;
mod coats;
mod lights;
mod lines;
mod luminaires;
mod polygons;
mod rays;
