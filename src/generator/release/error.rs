//! The two ways in which a step of a release can stop.

use crate::generator::diagnostic::Diagnostic;

/// Why a step of a release did not happen.
pub(crate) enum ReleaseError {
    /// Something in the project or its repository is for the user to mend. The command exits with 1.
    Finding(Diagnostic),
    /// The usage is wrong, or the machine failed. The command exits with 2.
    Failure(anyhow::Error),
}

impl ReleaseError {
    /// Names the file that a finding is about. A failure is left as it is.
    pub(super) fn in_file(self, file: impl Into<String>) -> Self {
        match self {
            Self::Finding(finding) => Self::Finding(finding.file(file)),
            Self::Failure(_) => self,
        }
    }
}

impl From<Diagnostic> for ReleaseError {
    fn from(finding: Diagnostic) -> Self {
        Self::Finding(finding)
    }
}

impl From<anyhow::Error> for ReleaseError {
    fn from(failure: anyhow::Error) -> Self {
        Self::Failure(failure)
    }
}

/// Makes the finding that refuses a release.
pub(super) fn refusal(message: impl Into<String>, fix: impl Into<String>) -> Diagnostic {
    Diagnostic::error("release", message).fix(fix)
}
