mod analytic;
mod fixtures;
mod parity;
mod progressive;
mod references;
