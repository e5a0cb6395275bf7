//! Loads and stores at a different place in each lane.

use crate::{Lanes, MAX_LANES, Word, load, set_bits, store};
use std::cell::Cell;

/// For each lane, the start of `EXTENT` words of a buffer. Their bounds are checked once, for all loads and stores.
#[derive(Clone, Copy)]
pub struct Places<'a, L: Lanes, W, const EXTENT: usize> {
    lanes: L,
    buffer: &'a [W],
    /// A lane that is not active, or that starts outside the buffer, starts at zero.
    starts: L::U,
    /// The lanes that are active and start inside the buffer.
    inside: L::M,
    /// Whether all the words of every lane lie in the buffer.
    are_whole: bool,
    /// The words that all active lanes share, if they do and that has been asked.
    shared: Option<&'a [W; EXTENT]>,
}

#[repr(align(64))]
struct Aligned([u32; MAX_LANES]);

impl<'a, L: Lanes, W: Word, const EXTENT: usize> Places<'a, L, W, EXTENT> {
    #[inline(always)]
    pub fn new(l: L, buffer: &'a [W], starts: L::U, active: L::M) -> Self {
        let length = u32::try_from(buffer.len()).unwrap_or(u32::MAX);
        let inside = l.both(active, l.word_less(starts, l.word(length)));
        let starts = l.select_word(inside, starts, l.word(0));
        let are_whole = length.checked_sub(EXTENT as u32).is_some_and(
            #[inline(always)]
            |last| !l.any(l.word_less(l.word(last), starts)),
        );
        Self { lanes: l, buffer, starts, inside, are_whole, shared: None }
    }

    /// For a table in which the lanes mostly want the same record. [`Self::load_shared`] is then one load.
    #[inline(always)]
    pub fn coherent(l: L, buffer: &'a [W], starts: L::U, active: L::M) -> Self {
        let first = l.lanes_of(starts)[l.bits_of(active).trailing_zeros() as usize % L::COUNT];
        let differ = l.any(l.both(active, l.not(l.word_equal(starts, l.word(first)))));
        let shared = buffer.get(first as usize..).and_then(<[W]>::first_chunk).filter(|_| !differ);
        Self { lanes: l, buffer, starts, inside: active, are_whole: false, shared }
    }

    /// A lane's row at an offset.
    #[allow(unsafe_code)]
    #[inline(always)]
    fn whole_row<const OFFSET: usize>(&self, starts: &Aligned, lane: usize) -> &'a [W; 4] {
        const { assert!(OFFSET + 4 <= EXTENT) };
        debug_assert!(self.are_whole && lane < L::COUNT);
        // SAFETY: callers pass this one's starts, and only if `are_whole`, so the row lies in the buffer. The read is
        // volatile because the compiler would otherwise extract the start from a register, which is slower.
        unsafe { &*self.buffer.as_ptr().add(std::ptr::read_volatile(&starts.0[lane]) as usize + OFFSET).cast() }
    }

    /// For each lane, the four words that begin `OFFSET` after its start.
    #[inline(always)]
    pub fn load<const OFFSET: usize>(&self) -> [L::U; 4] {
        let starts = Aligned(self.lanes.lanes_of(self.starts));
        if !self.are_whole {
            let [a, b, c, d] = &load_near_end(self.buffer, &starts.0, OFFSET as u32);
            return [self.lanes.words_of(a), self.lanes.words_of(b), self.lanes.words_of(c), self.lanes.words_of(d)];
        }
        self.lanes.columns_of(
            #[inline(always)]
            |lane| {
                let [a, b, c, d] = self.whole_row::<OFFSET>(&starts, lane);
                [a.get(), b.get(), c.get(), d.get()]
            },
        )
    }

    /// The same, after [`Self::coherent`].
    #[inline(always)]
    pub fn load_shared<const OFFSET: usize>(&self) -> [L::U; 4] {
        let l = self.lanes;
        if let Some(words) = self.shared {
            let [a, b, c, d] = [&words[OFFSET], &words[OFFSET + 1], &words[OFFSET + 2], &words[OFFSET + 3]];
            return [l.word(a.get()), l.word(b.get()), l.word(c.get()), l.word(d.get())];
        }
        std::hint::cold_path();
        load_apart(l, self.buffer.get(OFFSET..).unwrap_or_default(), self.starts, self.inside)
    }
}

/// There is one copy of this, which all tables call.
#[inline(always)]
fn load_apart<L: Lanes, W: Word>(l: L, buffer: &[W], starts: L::U, active: L::M) -> [L::U; 4] {
    l.run(
        #[inline(always)]
        move || Places::<L, W, 4>::new(l, buffer, starts, active).load::<0>(),
    )
}

#[cold]
#[inline(never)]
fn load_near_end<W: Word>(buffer: &[W], starts: &[u32; MAX_LANES], offset: u32) -> [[u32; MAX_LANES]; 4] {
    [0, 1, 2, 3].map(|word| starts.map(|start| load(buffer, start.wrapping_add(offset + word))))
}

impl<L: Lanes, const EXTENT: usize> Places<'_, L, Cell<u32>, EXTENT> {
    /// The reverse of [`Self::load`], for the active lanes.
    #[inline(always)]
    pub fn store<const OFFSET: usize>(&self, columns: [L::U; 4], active: L::M) {
        let l = self.lanes;
        let (starts, active) = (Aligned(l.lanes_of(self.starts)), l.bits_of(l.both(active, self.inside)));
        if !self.are_whole || active.count_ones() as usize != L::COUNT {
            return store_some(self.buffer, &starts.0, OFFSET as u32, &l.rows_of(columns), active);
        }
        for (lane, &row) in l.rows_of(columns)[..L::COUNT].iter().enumerate() {
            self.whole_row::<OFFSET>(&starts, lane).iter().zip(row).for_each(|(word, value)| word.set(value));
        }
    }

    #[inline(always)]
    pub fn store_word(&self, offset: u32, words: L::U, active: L::M) {
        let l = self.lanes;
        let (starts, words) = (l.lanes_of(self.starts), l.lanes_of(words));
        for lane in set_bits(l.bits_of(l.both(active, self.inside))) {
            store(self.buffer, starts[lane].wrapping_add(offset), words[lane]);
        }
    }
}

#[inline(never)]
fn store_some(buffer: &[Cell<u32>], starts: &[u32; MAX_LANES], offset: u32, rows: &[[u32; 4]; MAX_LANES], active: u32) {
    for lane in set_bits(active) {
        let words = buffer.get(starts[lane].wrapping_add(offset) as usize..).unwrap_or_default();
        match words.first_chunk::<4>() {
            Some(whole) => whole.iter().zip(rows[lane]).for_each(|(word, value)| word.set(value)),
            None => words.iter().zip(rows[lane]).for_each(|(word, value)| word.set(value)),
        }
    }
}
