//! Damaged inputs for the readers that we wrote.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

/// Lengths and counts go wrong at the edges, and text where a character takes several bytes.
const AWKWARD: [&[u8]; 12] = [
    b"\0\0\0\0",
    b"\x7f\xff\xff\xff",
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01",
    b"18446744073709551615",
    b"4294967296",
    b"0",
    b"\r",
    b"\n",
    b"\xef\xbb\xbf",
    "é".as_bytes(),
    "\u{1f600}".as_bytes(),
];

/// Gives `check` about `rounds` damaged copies of the `samples`, the same ones on every run.
/// The variable `GRAFT_FUZZ` multiplies the rounds.
pub fn fuzz(samples: &[&[u8]], rounds: u64, mut check: impl FnMut(&[u8])) {
    let factor =
        std::env::var("GRAFT_FUZZ").map_or(1, |it| it.parse().expect("GRAFT_FUZZ is a number"));
    for seed in 0..rounds * factor {
        let mut random = Rng::with_seed(seed);
        let mut bytes = samples[random.usize(..samples.len())].to_vec();
        for _ in 0..=random.usize(..4) {
            let other = samples[random.usize(..samples.len())];
            damage(&mut bytes, other, &mut random);
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| check(&bytes)));
        let start = &bytes[..bytes.len().min(2000)];
        assert!(outcome.is_ok(), "seed {seed}: {}", start.escape_ascii());
    }
}

fn damage(bytes: &mut Vec<u8>, other: &[u8], random: &mut Rng) {
    let piece = |length: usize, random: &mut Rng| {
        let start = random.usize(..=length);
        start..length.min(start + random.usize(..40))
    };
    let (span, awkward) = (
        piece(bytes.len(), random),
        AWKWARD[random.usize(..AWKWARD.len())],
    );
    let over = |length: usize| span.start..bytes.len().min(span.start + length);
    let (span, new) = match random.u8(..7) {
        0 => (span.start..bytes.len(), Vec::new()),
        1 => (span.clone(), Vec::new()),
        2 => (
            span.clone(),
            bytes[span.clone()].repeat(random.usize(2..20)),
        ),
        3 => (over(0), other[piece(other.len(), random)].to_vec()),
        4 => (over(0), awkward.to_vec()),
        5 => (over(awkward.len()), awkward.to_vec()),
        _ => (over(1), vec![random.u8(..)]),
    };
    bytes.splice(span, new);
}
