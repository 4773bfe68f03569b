//! The code map of a checkout: for each file, the files that import or render it. `fnd-tools map` writes it.
//!
//! A hook reads it before each edit, so a look-up must not depend on the repository's size. The map is therefore a hash
//! table on the disk. It starts with the offset of each bucket, and a bucket has a line for each used file: its path and
//! then its users' paths, with tabs between. The uses of files that have changed since are in a small file beside it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;

use super::repository::Repository;
use crate::base::hash::digest;
use crate::base::paths::slashed;

const BUCKETS: usize = 4096;
const OFFSET_BYTES: usize = size_of::<u64>();
/// The number in these names is the format's. A map is only a cache, so another format just starts anew.
const TABLE_FILE: &str = "users.1";
const CHANGES_FILE: &str = "changes.1.json";

/// For each file, the files that it uses.
pub(crate) type Uses = BTreeMap<String, BTreeSet<String>>;

pub(crate) struct CodeMap {
    pub(crate) folder: PathBuf,
}

impl CodeMap {
    pub(crate) fn of(repository: &Repository) -> Self {
        Self { folder: repository.path("maps").join(digest(&slashed(&repository.checkout))) }
    }

    pub(crate) fn exists(&self) -> bool {
        self.folder.join(TABLE_FILE).exists()
    }

    /// The files that use `path`, in order. There are none if there is no map.
    pub(crate) fn users_of(&self, path: &str) -> Vec<String> {
        let used = unit_of(path);
        let Ok(bucket) = self.read_bucket(bucket_of(&used)) else { return Vec::new() };
        let line = bucket.lines().find_map(|line| line.strip_prefix(&used)?.strip_prefix('\t'));
        let changes = self.changes();
        let in_table = line.into_iter().flat_map(|users| users.split('\t')).filter(|user| !changes.contains_key(*user));
        let in_changes = changes.iter().filter(|(_, uses)| uses.contains(&used)).map(|(user, _)| user.as_str());
        let users: BTreeSet<&str> = in_table.chain(in_changes).collect();
        users.into_iter().map(str::to_owned).collect()
    }

    fn read_bucket(&self, bucket: usize) -> io::Result<String> {
        let mut table = File::open(self.folder.join(TABLE_FILE))?;
        let mut offsets = [[0; OFFSET_BYTES]; 2];
        table.seek(SeekFrom::Start((bucket * OFFSET_BYTES) as u64))?;
        table.read_exact(offsets.as_flattened_mut())?;
        let [start, end] = offsets.map(u64::from_le_bytes);
        table.seek(SeekFrom::Start(start))?;
        io::read_to_string(table.take(end.saturating_sub(start)))
    }

    fn changes(&self) -> Uses {
        let bytes = std::fs::read(self.folder.join(CHANGES_FILE)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }
}

#[cfg(feature = "tools")]
impl CodeMap {
    /// Replaces the whole map. Each pair is a used file and one of its users.
    pub(crate) fn replace(&self, mut pairs: Vec<(&str, &str)>) -> anyhow::Result<()> {
        pairs.sort_unstable();
        pairs.dedup();
        let mut buckets = vec![String::new(); BUCKETS];
        for users in pairs.chunk_by(|a, b| a.0 == b.0) {
            let (used, _) = users[0];
            let bucket = &mut buckets[bucket_of(used)];
            bucket.push_str(used);
            for (_, user) in users {
                bucket.push('\t');
                bucket.push_str(user);
            }
            bucket.push('\n');
        }
        let mut offset = (BUCKETS + 1) * OFFSET_BYTES;
        let mut table = Vec::from((offset as u64).to_le_bytes());
        for bucket in &buckets {
            offset += bucket.len();
            table.extend((offset as u64).to_le_bytes());
        }
        table.extend(buckets.concat().into_bytes());
        crate::base::folders::replace_private_file(&self.folder.join(TABLE_FILE), &table)?;
        std::fs::remove_file(self.folder.join(CHANGES_FILE)).ok();
        Ok(())
    }

    /// The files whose uses have been replaced since the table was written.
    pub(crate) fn updated_files(&self) -> Vec<String> {
        self.changes().into_keys().collect()
    }

    /// Replaces what a few files use, and leaves the table as it is.
    pub(crate) fn update(&self, uses: Uses) -> anyhow::Result<()> {
        let mut changes = self.changes();
        changes.extend(uses);
        crate::base::folders::replace_private_file(&self.folder.join(CHANGES_FILE), &serde_json::to_vec(&changes)?)
    }
}

/// What an import names to get at `path`. Go imports a whole folder, which is written with a `/` at its end.
pub(crate) fn unit_of(path: &str) -> String {
    if !path.ends_with(".go") {
        return path.to_owned();
    }
    format!("{}/", path.rsplit_once('/').map_or("", |(folder, _)| folder))
}

/// This is the hash FNV-1a, which is the same in every build.
fn bucket_of(path: &str) -> usize {
    let hash = path.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    hash as usize % BUCKETS
}
