//! A table with one entry for each host, such as its translator or its installer.

use std::sync::OnceLock;

use crate::protocol::Host;

/// Each layer keeps its own table in a `static`. `registry` sets all of the tables as the program starts.
pub(crate) struct PerHost<T>(OnceLock<Vec<(Host, T)>>);

impl<T: Copy> PerHost<T> {
    pub(crate) const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// Stores one entry for each host. `entries` must be in the order of `Host::all()`. Later calls have no effect.
    pub(crate) fn set_once(&self, entries: impl Iterator<Item = T>) {
        self.0.get_or_init(|| Host::all().zip(entries).collect());
    }

    pub(crate) fn get(&self, host: Host) -> T {
        let mut entries = self.0.get().into_iter().flatten();
        let (_, entry) = entries.find(|(owner, _)| *owner == host).expect("the entry point registers every host");
        *entry
    }
}
