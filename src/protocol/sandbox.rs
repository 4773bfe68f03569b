//! What to tell someone whose command could not write because a host's sandbox keeps the folder read-only.

use std::io::{self, ErrorKind};

use super::Host;

/// The message of `error`, with a remedy if it comes from a write that the system refused.
pub(crate) fn with_remedy(error: &anyhow::Error) -> String {
    match remedy_for(error) {
        Some(remedy) => format!("{error:#}. {remedy}"),
        None => format!("{error:#}"),
    }
}

fn remedy_for(error: &anyhow::Error) -> Option<String> {
    let cause = error.chain().find_map(|cause| cause.downcast_ref::<io::Error>())?;
    if !matches!(cause.kind(), ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied) {
        return None;
    }
    let mut remedy = "If a sandbox is the cause, run the command outside it, or allow that folder".to_owned();
    for host in Host::all() {
        if let Some(setting) = &host.facts().writable_folder_setting {
            remedy += &format!("; in {}, {setting}", host.title());
        }
    }
    Some(remedy)
}
