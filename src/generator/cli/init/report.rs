//! What `init` prints.

use serde::Serialize;

use super::workflows::{REPOSITORY, WORKFLOWS_FOLDER};
use crate::base::words::list_at_most;
use crate::generator::adopt::{Note, Notes};
use crate::generator::cli::diagnostics;
use crate::generator::cli::options::Options;
use crate::generator::cli::print::{self, BOLD, out};
use crate::generator::diagnostic::Diagnostic;

const MAX_NAMED_FILES: usize = 40;

/// The fields are the keys of `init --json`.
#[derive(Serialize)]
pub(super) struct InitReport {
    pub(super) ok: bool,
    pub(super) created: Vec<String>,
    pub(super) diagnostics: Vec<Diagnostic>,
    #[serde(flatten)]
    pub(super) notes: Notes,
}

impl InitReport {
    pub(super) fn print(&self, options: &Options) {
        if options.json {
            print::json(self);
        } else if !options.quiet {
            diagnostics::print(&self.diagnostics, options);
            for path in &self.created {
                out!("created {path}");
            }
            print_notes("taken over", &self.notes.taken_over);
            print_notes("can be deleted once your users install what `dist` publishes", &self.notes.can_be_deleted);
            print_notes("left as it is", &self.notes.left);
            self.print_next_steps(options);
        }
    }

    fn print_next_steps(&self, options: &Options) {
        let created_workflow = self.created.iter().any(|path| path.contains(WORKFLOWS_FOLDER));
        if created_workflow && REPOSITORY.is_none() {
            out!("on GitHub, set the repository variable FND_GEN_REPOSITORY to the OWNER/NAME that releases fnd-gen");
            out!("if there is no such release yet, see \"Automation\" in the manual's page on releasing");
        }
        // The folders and the targets are in the config, so the next command needs only `-C`.
        let next_options = Options { directory: options.directory.clone(), ..Options::default() };
        let build_command = next_options.command_line("build");
        if self.created.is_empty() {
            out!("nothing to add; next: `{build_command}`");
        } else {
            out!("next: `{build_command}`");
        }
    }
}

fn print_notes(heading: &str, notes: &[Note]) {
    if !notes.is_empty() {
        out!("{}:", BOLD.paint(heading));
    }
    for note in notes {
        out!("  {}: {}", list_at_most(MAX_NAMED_FILES, &note.files), note.detail);
    }
}
