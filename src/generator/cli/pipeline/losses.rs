//! Sums up a build's losses on the terminal. A loss is something in a plugin that a host cannot do. PORTABILITY.md has
//! the full list, including the losses that the config accepts.

use std::collections::BTreeSet;

use crate::base::words::count;
use crate::generator::cli::options::Options;
use crate::generator::cli::print::{BOLD, err};
use crate::generator::model::{Loss, LossKind};

/// Up to this many losses get a line each, also without `--verbose`.
const MAX_LISTED_LOSSES: usize = 3;
/// With more hosts than this, a line gives only their number.
const MAX_NAMED_HOSTS: usize = 2;

/// The kinds that change what a plugin does or what it may do, with what each means. The gravest come first.
const SERIOUS_KINDS: [(LossKind, &str); 18] = [
    (LossKind::Hooks, "hooks that do not run, or run with limits"),
    (LossKind::Permission, "permission rules that do not apply"),
    (LossKind::AgentTools, "agents' tool limits that hold in part"),
    (LossKind::InlineShell, "inline shell that is unrun or unchecked"),
    (LossKind::Invocation, "changes to who can invoke a skill"),
    (LossKind::Mistake, "parts left out for a mistake"),
    (LossKind::RemotePlugin, "plugins in other repositories"),
    (LossKind::Component, "components that do not load"),
    (LossKind::McpServer, "servers or their keys left out"),
    (LossKind::McpVariable, "variables that a server does not get"),
    (LossKind::McpFolder, "servers that start in another folder"),
    (LossKind::SessionProse, "prose that is sent differently"),
    (LossKind::UserConfig, "options that are not asked for"),
    (LossKind::AllowedTools, "skills' tool lists that are dropped"),
    (LossKind::PluginRoot, "texts that cannot reach the plugin"),
    (LossKind::Placeholder, "placeholders that act differently"),
    (LossKind::File, "files replaced or left out"),
    (LossKind::Field, "frontmatter keys that are dropped"),
];

/// Prints the summary of the losses that the config does not accept.
pub(crate) fn print(report_folder: &str, losses: &[Loss], options: &Options) {
    let unaccepted: Vec<_> = losses.iter().filter(|loss| !loss.accepted).collect();
    if unaccepted.is_empty() {
        return;
    }
    let total = BOLD.paint(count(unaccepted.len(), "loss"));
    err!("{total}; {report_folder}/PORTABILITY.md gives each one's effect and remedy");

    let lists_each = options.verbose || unaccepted.len() <= MAX_LISTED_LOSSES;
    for line in summary(unaccepted, lists_each) {
        err!("{line}");
    }
}

/// A line for each serious kind of loss, and one line for all the other kinds. So the summary fits a screen, however
/// many plugins and hosts there are.
pub(crate) fn summary(mut remaining: Vec<&Loss>, lists_each: bool) -> Vec<String> {
    let mut lines = Vec::new();
    for (kind, meaning) in SERIOUS_KINDS {
        let of_kind: Vec<_> = remaining.extract_if(.., |loss| loss.code == kind).collect();
        lines.extend(lines_of_group(&of_kind, &kind.code(), meaning, lists_each));
    }
    let minor_codes: BTreeSet<String> = remaining.iter().map(|loss| loss.code.code()).collect();
    lines.extend(lines_of_group(&remaining, "minor", &Vec::from_iter(minor_codes).join(", "), lists_each));
    lines
}

fn lines_of_group(losses: &[&Loss], label: &str, meaning: &str, lists_each: bool) -> Vec<String> {
    if losses.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![format!("{:>6} {label:<13} {meaning} ({})", losses.len(), hosts_of(losses))];
    if lists_each {
        for loss in losses {
            let file_and_field = format!("{} {}", loss.file, loss.field);
            lines.push(format!(
                "       {}: {}: {}: {}",
                loss.host,
                loss.plugin,
                file_and_field.trim_end(),
                loss.effect
            ));
        }
    }
    lines
}

fn hosts_of(losses: &[&Loss]) -> String {
    let hosts: BTreeSet<_> = losses.iter().map(|loss| loss.host).collect();
    if hosts.len() > MAX_NAMED_HOSTS {
        return count(hosts.len(), "host");
    }
    Vec::from_iter(hosts.iter().map(|host| host.id())).join(", ")
}
