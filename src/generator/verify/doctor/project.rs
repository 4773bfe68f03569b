//! The rows about the platform, the source and the output folder, which hold for every host.
//!
//! A stamp is a plugin's version that a build writes into one of the user's own files. Drift is the files that a build
//! would change.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::inputs::Doctor;
use crate::base::folders::readable_entries;
use crate::base::words::count;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::install::{PLATFORMS, platform};
use crate::generator::source::Project;
use crate::generator::tree::{Change, ChangeKind};
use crate::generator::verify::row::{Check, Row, some_of};
use crate::project::checkout;
use crate::project::overrides::{self, Override};

const MANIFEST_NAMES: [&str; 2] = ["plugin.json", "marketplace.json"];

/// Says whether the launcher, a plugin's script that starts `fnd-hook`, can pick a binary for this machine.
pub(super) fn platform_row() -> Row {
    let platform = platform();
    if PLATFORMS.contains(&platform.as_str()) {
        return Row::pass(Check::Platform, platform);
    }
    let fix = "set FND_HOOK_BIN where the host starts";
    Row::fail(Check::Platform, format!("the launcher does not know {platform}"), fix)
}

/// Gives the source's first error, or else counts its warnings.
pub(super) fn source_row(diagnostics: &[Diagnostic]) -> Row {
    // The diagnostics are sorted with the errors first.
    let Some(first) = diagnostics.first() else {
        return Row::pass(Check::Source, "no errors or warnings");
    };
    if first.is_error() {
        return Row::fail(Check::Source, format!("{}: {}", first.file, first.message), &first.fix);
    }
    let fix = "`fnd-gen check --verbose` shows each with its fix";
    Row::warn(Check::Source, count(diagnostics.len(), "warning"), fix)
}

/// Compares the output folder and the version stamps with a fresh build.
pub(super) fn output_rows(doctor: &Doctor<'_>) -> Result<Vec<Row>> {
    let changes = doctor.plan.changes(doctor.project, doctor.hosts)?;
    // A conflict is a file of the user's that stands where a generated one belongs, so it differs from a build too.
    let drift: Vec<_> = changes.files.iter().chain(&changes.conflicts).collect();
    Ok(DRIFT_CHECKS.iter().map(|check| check.row(doctor.project, &drift)).collect())
}

/// A check that looks for one kind of fault among the files that a build would change.
struct DriftCheck {
    check: Check,
    is_at_fault: fn(&Change) -> bool,
    pass_detail: &'static str,
    /// The words before the files that are at fault.
    failure_prefix: &'static str,
}

const DRIFT_CHECKS: [DriftCheck; 3] = [
    DriftCheck {
        check: Check::Output,
        is_at_fault: |change| change.kind != ChangeKind::Stamp,
        pass_detail: "equal to a fresh build",
        failure_prefix: "differs from a fresh build",
    },
    DriftCheck {
        check: Check::Versions,
        is_at_fault: |change| change.kind == ChangeKind::Stamp || is_manifest_of_other_version(change),
        pass_detail: "every stamp equals its manifest",
        failure_prefix: "another version in",
    },
    // Only the manifests that differ from a fresh build are read. The others were parsed when they were written.
    DriftCheck {
        check: Check::Manifests,
        is_at_fault: |change| wanted_manifest(change).is_some() && manifest_on_disk(change).is_none(),
        pass_detail: "well formed",
        failure_prefix: "missing or malformed",
    },
];

impl DriftCheck {
    fn row(&self, project: &Project, drift: &[&Change]) -> Row {
        let at_fault = drift.iter().filter(|change| (self.is_at_fault)(change));
        let files: Vec<_> = at_fault.map(|change| project.display_path(&change.path)).collect();
        if files.is_empty() {
            return Row::pass(self.check, self.pass_detail);
        }
        Row::fail(self.check, format!("{}: {}", self.failure_prefix, some_of(&files)), "run `fnd-gen build`")
    }
}

fn is_manifest_of_other_version(change: &Change) -> bool {
    let Some(wanted) = wanted_manifest(change) else { return false };
    manifest_on_disk(change).is_some_and(|found| found["version"] != wanted["version"])
}

/// The manifest that a build would write, if the change is to a manifest.
fn wanted_manifest(change: &Change) -> Option<Value> {
    if !MANIFEST_NAMES.iter().any(|name| change.path.ends_with(name)) {
        return None;
    }
    parse_manifest(&change.wanted.as_ref()?.bytes)
}

/// The manifest that is at the change's path now, unless it is missing or malformed.
fn manifest_on_disk(change: &Change) -> Option<Value> {
    parse_manifest(&std::fs::read(&change.path).ok()?)
}

/// Parses a manifest, which must be JSON with a name.
fn parse_manifest(bytes: &[u8]) -> Option<Value> {
    let manifest: Value = serde_json::from_slice(bytes).ok()?;
    manifest["name"].is_string().then_some(manifest)
}

/// A row for each of the project's overrides, since one that is forgotten makes a skill seem broken.
pub(super) fn override_rows(folder: &Path) -> Vec<Row> {
    let checkout_root = checkout::root_of(folder);
    let files = readable_entries(&checkout_root.join(overrides::FOLDER));
    let mut names: Vec<_> =
        files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".md")?.to_owned())).collect();
    names.sort();
    let rows = names.iter().filter_map(|name| {
        Some(match Override::read(checkout_root, name)? {
            Ok(found) if found.replaces => {
                Row::pass(Check::Overrides, format!("{} replaces the skill {name}", found.path))
            }
            Ok(found) => Row::pass(Check::Overrides, format!("{} adds to the skill {name}", found.path)),
            Err(problem) => Row::warn(Check::Overrides, problem, "correct the file, or remove it"),
        })
    });
    rows.collect()
}
