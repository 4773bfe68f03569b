//! Chooses the output folder of a project that names none.

use std::path::{Path, PathBuf};

use crate::generator::tree::OWNED_LIST;
use crate::protocol::Host;

pub(super) const DEFAULT_OUT: &str = "generated";
/// For a source that never heard of fnd-gen, and has a `generated` folder of its own.
const SECOND_CHOICE: &str = "fnd-generated";

/// The output folder for a source that never heard of fnd-gen, and so cannot have left `generated` free on purpose.
pub(super) fn for_foreign_source(root: &Path) -> PathBuf {
    let usual = root.join(DEFAULT_OUT);
    if usual.is_file() || holds_authors_files(&usual) { root.join(SECOND_CHOICE) } else { usual }
}

/// Whether no build has written to the folder, and it holds more than hidden files and the folders of hosts.
pub(super) fn holds_authors_files(folder: &Path) -> bool {
    let was_built = folder.join(OWNED_LIST).exists() || folder.join("PORTABILITY.md").exists();
    if was_built {
        return false;
    }
    let Ok(entries) = folder.read_dir() else { return false };
    entries.filter_map(Result::ok).any(|entry| !could_be_output(&entry.file_name().to_string_lossy()))
}

fn could_be_output(name: &str) -> bool {
    name.starts_with('.') || Host::from_id(name).is_some()
}
