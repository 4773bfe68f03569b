//! What outlives a process: sessions, logs, spills (the originals of shortened texts), checkpoints (snapshots of a work
//! tree), switches (the `FND_*` settings), and the guard rules and exceptions that users and projects add.
//!
//! Each `repository` also has a folder of its own, with its `journal`s, `ledger`, `code_map`, `presence` and `messages`.

pub(crate) mod checkpoint;
pub(crate) mod code_map;
pub(crate) mod guard_files;
pub(crate) mod journal;
pub(crate) mod json_lines;
pub(crate) mod ledger;
pub(crate) mod log;
pub(crate) mod memo;
pub(crate) mod messages;
pub(crate) mod presence;
pub(crate) mod records;
pub(crate) mod repository;
pub(crate) mod savings;
pub(crate) mod session;
pub(crate) mod spill;
pub(crate) mod storage;
pub(crate) mod switches;
pub(crate) mod trace;
