//! What outlives a process: sessions, logs, spills (the originals of shortened texts), checkpoints (snapshots of a work
//! tree) and switches (the `FND_*` settings).

pub(crate) mod checkpoint;
pub(crate) mod log;
pub(crate) mod records;
pub(crate) mod savings;
pub(crate) mod session;
pub(crate) mod spill;
pub(crate) mod storage;
pub(crate) mod switches;
pub(crate) mod trace;
