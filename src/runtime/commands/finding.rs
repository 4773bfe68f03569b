//! How a command says that it did its work, and found something wrong.

use std::fmt;

/// A report that is printed like a result, and makes the command end with status 1.
#[derive(Debug)]
pub(super) struct Finding(pub(super) String);

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Finding {}
