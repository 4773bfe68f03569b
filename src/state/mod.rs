//! What outlives a process: sessions, logs, spills (the originals of shortened texts), checkpoints (snapshots of a work
//! tree), switches (the `FND_*` settings), and the guard rules and exceptions that users and projects add.

pub(crate) mod checkpoint;
pub(crate) mod guard_files;
pub(crate) mod log;
pub(crate) mod memo;
pub(crate) mod records;
pub(crate) mod savings;
pub(crate) mod session;
pub(crate) mod spill;
pub(crate) mod storage;
pub(crate) mod switches;
pub(crate) mod trace;
