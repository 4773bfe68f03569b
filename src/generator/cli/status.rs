//! How a command ended. Bad usage or a failure of the machine is not a [`Status`]: the command returns an `Err`.

/// The verdict of a command that ran to its end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    /// All is well, and the exit status is 0.
    Fine,
    /// The command found and reported something wrong, and the exit status is 1.
    Finding,
}

impl Status {
    pub(super) fn fine_if(is_fine: bool) -> Self {
        if is_fine { Self::Fine } else { Self::Finding }
    }
}
