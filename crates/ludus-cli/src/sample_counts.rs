//! Saying how many samples an image's pixels have.

/// The least and the most.
pub fn extremes(counts: &[u32]) -> Option<[u32; 2]> {
    Some([*counts.iter().min()?, *counts.iter().max()?])
}

/// A pass that was under way leaves some pixels with one sample more, which is not worth a word.
pub fn samples_text([least, most]: [u32; 2]) -> String {
    match least {
        _ if most - least > 1 => format!("{least} to {most} samples"),
        1 => "1 sample".into(),
        _ => format!("{least} samples"),
    }
}
