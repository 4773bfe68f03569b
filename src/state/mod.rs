//! What outlives a process: sessions, spills, logs, checkpoints and switches.

pub(crate) mod checkpoint;
pub(crate) mod log;
pub(crate) mod records;
pub(crate) mod savings;
pub(crate) mod session;
pub(crate) mod spill;
pub(crate) mod storage;
pub(crate) mod switches;
pub(crate) mod trace;
