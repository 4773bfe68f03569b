//! A file's bytes. Most of a build's output is a source file's prose under new frontmatter, once for each
//! host, so such a file stores only its own start and shares its end with the source file.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

/// The ends of two files are compared in blocks of this many bytes. A shorter common end is not worth sharing.
const BLOCK: usize = 256;

/// Bytes that never change and are cheap to clone. They read as a `[u8]`.
#[derive(Clone, Debug)]
pub(crate) struct Bytes(Arc<Stored>);

#[derive(Debug)]
enum Stored {
    Whole(Vec<u8>),
    /// The content is `head`, followed by `other` from the offset `tail_start` on.
    Shared {
        head: Vec<u8>,
        other: Bytes,
        tail_start: usize,
        /// The whole content in one piece, made when it is first read as a slice.
        joined: OnceLock<Vec<u8>>,
    },
}

impl Bytes {
    /// Returns the same bytes, without a copy of the end that they have in common with `other`.
    pub(crate) fn sharing_end_with(self, other: &Self) -> Self {
        let blocks_from_end = self.rchunks_exact(BLOCK).zip(other.rchunks_exact(BLOCK));
        let common_blocks = blocks_from_end.take_while(|(ours, theirs)| are_equal(ours, theirs)).count();
        if common_blocks == 0 {
            return self;
        }
        let tail_length = common_blocks * BLOCK;
        Self(Arc::new(Stored::Shared {
            head: self[..self.len() - tail_length].to_vec(),
            other: other.clone(),
            tail_start: other.len() - tail_length,
            joined: OnceLock::new(),
        }))
    }

    /// Returns the bytes in one piece. Unlike `deref`, it keeps no joined copy, so reading every file of a build this
    /// way does not use up the memory that sharing saved.
    pub(super) fn borrowed_or_joined(&self) -> Cow<'_, [u8]> {
        match &*self.0 {
            Stored::Whole(bytes) => Cow::Borrowed(bytes),
            Stored::Shared { head, other, tail_start, .. } => Cow::Owned([head, &other[*tail_start..]].concat()),
        }
    }
}

/// A faster `a == b`. The operator calls the C library, and musl's compares byte by byte. This compiles to vector code.
pub(super) fn are_equal(a: &[u8], b: &[u8]) -> bool {
    if a.len() != b.len() {
        return false;
    }
    let differing_bits = a.iter().zip(b).fold(0, |bits, (a, b)| bits | (a ^ b));
    differing_bits == 0
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &*self.0 {
            Stored::Whole(bytes) => bytes,
            Stored::Shared { joined, .. } => joined.get_or_init(|| self.borrowed_or_joined().into_owned()),
        }
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(mut bytes: Vec<u8>) -> Self {
        // A rendered text has grown by doubling, and a build holds all of its files at once.
        bytes.shrink_to_fit();
        Self(Arc::new(Stored::Whole(bytes)))
    }
}

impl PartialEq for Bytes {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

impl Eq for Bytes {}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn part() -> impl Strategy<Value = Vec<u8>> {
        prop::collection::vec(any::<u8>(), 0..3 * BLOCK)
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::with_cases(200)
        })]

        #[test]
        fn a_shared_end_reads_the_same_and_is_not_held_twice(ours in part(), theirs in part(), end in part()) {
            let whole = [&ours[..], &end].concat();
            let shared = Bytes::from(whole.clone()).sharing_end_with(&[theirs, end].concat().into());
            let (Stored::Whole(held) | Stored::Shared { head: held, .. }) = &*shared.0;
            prop_assert!(held.len() < ours.len() + BLOCK);
            prop_assert_eq!(&*shared.borrowed_or_joined(), &whole[..]);
            prop_assert_eq!(&*shared, &whole[..]);
        }
    }
}
