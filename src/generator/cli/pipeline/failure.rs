//! Reports that a run has stopped because of errors in the user's files.

use super::json::BuildReport;
use crate::base::words::count;
use crate::generator::cli::diagnostics;
use crate::generator::cli::options::Options;
use crate::generator::cli::print::{self, ERROR, err};
use crate::generator::diagnostic::Diagnostic;

/// Prints the `mistakes`, and a last line that counts the errors among them.
pub(crate) fn fail(mistakes: &[Diagnostic], options: &Options) {
    if options.json {
        print::json(&BuildReport { ok: false, diagnostics: mistakes, losses: &[], changes: Vec::new() });
        return;
    }
    diagnostics::print(mistakes, options);
    let errors = mistakes.iter().filter(|mistake| mistake.is_error()).count();
    let outcome = if options.may_change_files { "; nothing was changed" } else { "" };
    err!("{}: {}{outcome}", ERROR.paint("error"), count(errors, "error"));
}
