//! Where Pi finds a repository's files, as measured at 1.10.0. It loads an extension only in the folder where it starts.

use crate::generator::team::ProjectPlacement;

pub(super) fn place(project: &mut ProjectPlacement<'_>) {
    if project.has_more_than_skills() {
        project.load_script("libexec/fnd-pi.js", ".pi/extensions");
    }
}
