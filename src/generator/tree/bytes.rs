//! A file's bytes. Most of a build's output is a source file's prose under new frontmatter, once for each
//! host, so such a file holds only what differs.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

/// Ends are compared in blocks of this size; less than one is not worth sharing.
const BLOCK: usize = 256;

#[derive(Clone, Debug)]
pub(crate) struct Bytes(Arc<Stored>);

#[derive(Debug)]
enum Stored {
    Whole(Vec<u8>),
    /// `head`, then `other` from the offset `from`.
    Shared {
        head: Vec<u8>,
        other: Bytes,
        from: usize,
        joined: OnceLock<Vec<u8>>,
    },
}

impl Bytes {
    /// The same bytes, without a copy of the end that they have in common with `other`.
    pub(crate) fn sharing_end_with(self, other: &Self) -> Self {
        let blocks = self.rchunks_exact(BLOCK).zip(other.rchunks_exact(BLOCK));
        let common = BLOCK * blocks.take_while(|(ours, theirs)| are_equal(ours, theirs)).count();
        if common == 0 {
            return self;
        }
        let (head, from) = (self[..self.len() - common].to_vec(), other.len() - common);
        Self(Arc::new(Stored::Shared { head, other: other.clone(), from, joined: OnceLock::new() }))
    }

    /// For a pass over a whole build: unlike `deref`, it keeps no joined copy.
    pub(super) fn borrowed_or_joined(&self) -> Cow<'_, [u8]> {
        match &*self.0 {
            Stored::Whole(bytes) => bytes.into(),
            Stored::Shared { head, other, from, .. } => [head, &other[*from..]].concat().into(),
        }
    }
}

/// This compiles to vector code. `==` calls the C library, and musl compares byte by byte.
pub(super) fn are_equal(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && a.iter().zip(b).fold(0, |differences, (a, b)| differences | (a ^ b)) == 0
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
    fn from(bytes: Vec<u8>) -> Self {
        Self(Arc::new(Stored::Whole(bytes)))
    }
}

impl PartialEq for Bytes {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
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
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(200) })]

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
