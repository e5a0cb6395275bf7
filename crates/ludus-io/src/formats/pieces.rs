//! Work on a large file, in pieces that all threads read and that one thread puts together in order.

use rayon::prelude::*;

/// About how much text makes a piece. What is read from it is still in a cache when it is put together.
pub const PIECE_BYTES: usize = if cfg!(test) { 16 } else { 1 << 17 };

/// Gives `join` what `read` makes of each piece, in order, until it fails. Only a few pieces for each thread are held at
/// a time, and the next ones are read while these are joined.
pub fn for_each_in_order<P: Send, T: Send, E>(
    mut pieces: impl Iterator<Item = P>,
    read: impl Fn(P) -> T + Sync,
    mut join: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let mut next_wave = || Vec::from_iter(pieces.by_ref().take(4 * rayon::current_num_threads()));
    let read_all = |wave: Vec<P>| wave.into_par_iter().with_max_len(1).map(&read).collect::<Vec<T>>();
    let mut ready = read_all(next_wave());
    loop {
        let (wave, mut joined) = (next_wave(), std::mem::take(&mut ready).into_iter());
        if wave.is_empty() {
            return joined.try_for_each(join);
        }
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| ready = read_all(wave));
            joined.try_for_each(&mut join)
        })?;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_are_joined_in_order_up_to_the_first_failure() {
        let mut joined = Vec::new();
        let outcome = for_each_in_order(0..1000, |it| 2 * it, |it| (it < 1500).then(|| joined.push(it)).ok_or(it));
        assert_eq!((outcome, joined), (Err(1500), Vec::from_iter((0..1500).step_by(2))));
    }
}
