//! Reads what a team has written for Claude Code in its repository. Personal files, such as `settings.local.json` and
//! whatever git ignores, are never read.

use anyhow::{Context, Result};
use serde_json::Value;

use super::disk::Disk;
use super::setup::{AGENTS, COMMANDS, SERVERS, SETTINGS, SKILLS, Setup};
use super::shared_json::value_of;
use super::wanted::Wanted;
use crate::generator::model::{LossKind, Object};
use crate::generator::translate::output::LossReason;
use crate::generator::tree::{self, Filter, Overlay, RelPath, ignored_among};
use crate::protocol::Host;

/// What the config and the reports call the repository's own files, as if they were a plugin.
pub(super) const OWN_NAME: &str = "project";
pub(super) const RULES: &str = ".claude/rules";

const PERMISSION_RULE: LossReason = LossReason {
    kind: LossKind::Permission,
    effect: "The host does not get Claude Code's permission rules. It goes by its own settings.",
    remedy: "Write the rule in that host's own config, or enforce it with a hook.",
};
const SETTING: LossReason = LossReason {
    kind: LossKind::Field,
    effect: "This is a setting of Claude Code's, which the host does not get.",
    remedy: "Set the like in that host's own config, if it has that.",
};

pub(super) fn read(disk: &Disk<'_>, hosts: &[Host], wanted: &mut Wanted) -> Result<Setup> {
    let is_component = |path: &RelPath| [SKILLS, COMMANDS, AGENTS, RULES].iter().any(|folder| path.is_within(folder));
    let filter = Filter {
        is_excluded: &|path| disk.lock.files.contains(path.as_str()),
        is_passed_over: &|path| path.as_str() != ".claude" && !is_component(path),
        is_from_commit: false,
    };
    let source = tree::read_source(disk.root, &filter, &Overlay::new())?;
    wanted.diagnostics.extend(source.findings.mistakes.into_iter().filter(|mistake| mistake.is_error()));

    let mut settings = shared_object(disk, SETTINGS)?;
    let hooks = settings.shift_remove("hooks").and_then(|hooks| hooks.as_object().cloned()).unwrap_or_default();
    for host in hosts.iter().filter(|host| !host.is_native()) {
        let losses =
            lost_settings(&settings).into_iter().map(|(reason, field)| reason.loss(*host, OWN_NAME, SETTINGS, &field));
        wanted.losses.extend(losses);
    }
    let mut servers =
        shared_object(disk, SERVERS)?.get("mcpServers").and_then(Value::as_object).cloned().unwrap_or_default();
    for name in settings.get("disabledMcpjsonServers").and_then(Value::as_array).into_iter().flatten() {
        servers.shift_remove(name.as_str().unwrap_or(""));
    }
    Ok(Setup { name: OWN_NAME.to_owned(), files: source.tree, hooks, servers })
}

/// The team's part of a file, unless git ignores that file.
pub(super) fn shared_text(disk: &Disk<'_>, path: &str) -> Result<Option<String>> {
    let is_personal = ignored_among(disk.root, &[path]).is_some_and(|ignored| !ignored.is_empty());
    if is_personal { Ok(None) } else { disk.teams_text(path) }
}

fn shared_object(disk: &Disk<'_>, path: &str) -> Result<Object> {
    let Some(text) = shared_text(disk, path)? else { return Ok(Object::new()) };
    let value = value_of(&text).with_context(|| format!("cannot read {path}"))?;
    Ok(value.as_object().cloned().unwrap_or_default())
}

/// Each permission rule is named by itself, since any one of them may be what keeps a secret unread.
fn lost_settings(settings: &Object) -> Vec<(&'static LossReason, String)> {
    let mut lost = Vec::new();
    for (key, value) in settings.iter().filter(|(key, _)| *key != "$schema") {
        let permissions = match value {
            Value::Object(permissions) if key == "permissions" => permissions,
            _ => {
                lost.push((&SETTING, key.clone()));
                continue;
            }
        };
        for (list, rules) in permissions {
            match rules.as_array() {
                Some(rules) => lost.extend(
                    rules.iter().map(|rule| (&PERMISSION_RULE, format!("{list} {}", rule.as_str().unwrap_or("")))),
                ),
                None => lost.push((&PERMISSION_RULE, list.clone())),
            }
        }
    }
    lost
}
