//! The parts of a plugin that were left out as its source was read. Each host reports them as losses.

/// A file, or a value in a file, that is not in the model or does not work.
#[derive(Clone, Debug)]
pub(crate) struct Omission {
    pub(crate) cause: OmissionCause,
    /// The file's path from the plugin's folder.
    pub(crate) file: String,
    /// What in the file is meant, such as a server's name or `line 4`. It is empty if the whole file is meant.
    pub(crate) field: String,
}

/// Why a part is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OmissionCause {
    /// An error that was lowered to a warning.
    Mistake,
    /// An MCP server has no command or address that a host could use.
    UnusableServer,
    /// The plugin names a skill's file, and that skill belongs to another entry of the catalog.
    SkillOfOtherEntry,
}
