//! The rows about the project, which hold for every host.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;

use super::Doctor;
use crate::base::words::count;
use crate::generator::install::{self, InstallLocation};
use crate::generator::model::{Piece, Plugin, Transport};
use crate::generator::plan::Plan;
use crate::generator::tree::{Change, ChangeKind};
use crate::generator::verify::{Row, some_of};

const BUILD: &str = "run `fnd-gen build`";

pub(super) fn platform() -> Row {
    match install::platform() {
        platform if install::PLATFORMS.contains(&platform.as_str()) => Row::pass("platform", platform),
        platform => Row::fail(
            "platform",
            format!("the launcher does not know {platform}"),
            "use Linux, macOS or WSL, or set FND_HOOK_BIN where the host starts",
        ),
    }
}

pub(super) fn source(plan: &Plan) -> Row {
    let see = "`fnd-gen check --verbose` shows each with its fix";
    match plan.diagnostics.first() {
        None => Row::pass("source", "no errors or warnings"),
        Some(first) if first.is_error() => {
            Row::fail("source", format!("{}: {}", first.file, first.message), &first.fix)
        }
        Some(_) => Row::warn("source", count(plan.diagnostics.len(), "warning"), see),
    }
}

impl Doctor<'_> {
    pub(super) fn output(&self) -> Result<Vec<Row>> {
        let changes = self.plan.changes(self.project, self.hosts)?;
        let drift: Vec<_> = changes.files.iter().chain(&changes.conflicts).collect();
        let row = |check, fine: &str, fault: &str, is_at_fault: &dyn Fn(&Change) -> bool| {
            let files: Vec<_> = drift
                .iter()
                .filter(|change| is_at_fault(change))
                .map(|change| self.project.shown(&change.path))
                .collect();
            if files.is_empty() {
                Row::pass(check, fine)
            } else {
                Row::fail(check, format!("{fault}: {}", some_of(&files)), BUILD)
            }
        };
        // A manifest that equals the build's has been parsed already.
        let manifests = |change: &Change| {
            let is_manifest = ["plugin.json", "marketplace.json"].iter().any(|name| change.path.ends_with(name));
            let parse = |bytes: &[u8]| {
                serde_json::from_slice::<Value>(bytes).ok().filter(|manifest| manifest["name"].is_string())
            };
            let wanted = change.wanted.as_ref().filter(|_| is_manifest).and_then(|file| parse(&file.bytes))?;
            Some((std::fs::read(&change.path).ok().and_then(|bytes| parse(&bytes)), wanted))
        };
        let has_other_version = |change: &Change| {
            manifests(change)
                .is_some_and(|(found, wanted)| found.is_some_and(|found| found["version"] != wanted["version"]))
        };
        let mut rows = vec![
            row("output", "equal to a fresh build", "differs from a fresh build", &|change| {
                change.kind != ChangeKind::Stamp
            }),
            row("versions", "every stamp equals its manifest", "another version in", &|change| {
                change.kind == ChangeKind::Stamp || has_other_version(change)
            }),
            row("manifests", "well formed", "missing or malformed", &|change| {
                manifests(change).is_some_and(|(found, _)| found.is_none())
            }),
        ];
        rows.extend(self.servers());
        Ok(rows)
    }

    /// Only names are reported: a variable's value may be a secret.
    fn servers(&self) -> Vec<Row> {
        let (mut count, mut programs, mut variables) = (0, BTreeSet::new(), BTreeSet::new());
        let receipts: Vec<_> = self
            .hosts
            .iter()
            .filter_map(|host| InstallLocation::new(self.machine, *host, &self.plan.catalog).ok()?.receipt().ok()?)
            .collect();
        // Once something is installed, the servers of the other plugins are no concern.
        let matters = |plugin: &&Plugin| {
            receipts.is_empty() || receipts.iter().any(|receipt| receipt.plugins.contains_key(&plugin.name))
        };
        for server in self.selected(self.hosts[0]).into_iter().filter(matters).flat_map(|plugin| &plugin.servers) {
            count += 1;
            if let Transport::Stdio { command, .. } = &server.transport {
                programs.extend(
                    (!command.contains('$') && self.machine.find(command).is_none()).then(|| format!("`{command}`")),
                );
            }
            for piece in server.transport.pieces() {
                if let Piece::Variable { name, default: None } = piece {
                    variables
                        .extend(self.machine.variable(name).is_none().then(|| format!("{name} (for {})", server.name)));
                }
            }
        }
        let row = |check, missing: BTreeSet<String>, fine: &str, fault: &str, fix: &str| match Vec::from_iter(missing) {
            missing if missing.is_empty() => Row::pass(check, fine),
            missing => Row::fail(check, format!("{fault}: {}", some_of(&missing)), fix),
        };
        let rows = [
            row(
                "mcp-commands",
                programs,
                "each server's program is on PATH",
                "not on PATH",
                "install it, or the server will not start",
            ),
            row(
                "mcp-variables",
                variables,
                "each variable that a server needs is set",
                "not set",
                "export it where the host starts",
            ),
        ];
        if count == 0 { Vec::new() } else { rows.into() }
    }
}
