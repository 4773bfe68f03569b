//! The levels of a bump: what each does to a version, and which one a plugin's changes call for.

use std::collections::BTreeSet;

use semver::Version;

use super::message::{CommitKind, CommitMessage};
use crate::generator::model::{Kind, Plugin};

/// Which number of a version goes up. A later level outranks an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Patch,
    Minor,
    Major,
}

impl Level {
    /// Returns the next version at this level, or `None` if a number would overflow.
    pub(super) fn raise(self, old: &Version) -> Option<Version> {
        let lower_numbers_are_zero = match self {
            Self::Major => old.minor == 0 && old.patch == 0,
            Self::Minor => old.patch == 0,
            Self::Patch => true,
        };
        // A pre-release of a version at this level only loses its suffix: `minor` takes 1.3.0-rc.1 to 1.3.0.
        if !old.pre.is_empty() && lower_numbers_are_zero {
            return Some(Version::new(old.major, old.minor, old.patch));
        }
        Some(match self {
            Self::Major => Version::new(old.major.checked_add(1)?, 0, 0),
            Self::Minor => Version::new(old.major, old.minor.checked_add(1)?, 0),
            Self::Patch => Version::new(old.major, old.minor, old.patch.checked_add(1)?),
        })
    }
}

/// The level that `bump auto` chose, and why.
pub(super) struct InferredLevel {
    pub(super) level: Level,
    pub(super) reasons: Vec<String>,
}

/// One change to a plugin, with the level that it calls for.
struct Reason {
    level: Level,
    text: String,
}

/// Chooses the highest level that any change since the release calls for. Returns `None` if nothing has changed.
/// `released` is the plugin as it was at its last release, if it has one.
pub(super) fn infer_level(
    commits: &[&CommitMessage],
    released: Option<&Plugin>,
    current: &Plugin,
    current_version: &Version,
) -> Option<InferredLevel> {
    let mut changes = released.map(|released| component_changes(released, current)).unwrap_or_default();
    changes.extend(commits.iter().copied().map(reason_of_commit));
    if changes.is_empty() && released.is_some_and(|released| released.files != current.files) {
        changes.push(Reason { level: Level::Patch, text: "the plugin has uncommitted changes".to_owned() });
    }

    let mut level = changes.iter().map(|reason| reason.level).max()?;
    changes.retain(|reason| reason.level == level);
    let mut reasons: Vec<_> = changes.into_iter().map(|reason| reason.text).collect();
    if level == Level::Major && current_version.major == 0 {
        level = Level::Minor;
        reasons.push("before 1.0.0, a breaking change raises the minor number".to_owned());
    }
    Some(InferredLevel { level, reasons })
}

/// Lists the components that have gone or come since the release.
fn component_changes(released: &Plugin, current: &Plugin) -> Vec<Reason> {
    let before = components(released);
    let after = components(current);
    let mut reasons = Vec::new();
    for (kind, name) in before.difference(&after) {
        let text = format!("the {} `{name}` was removed or renamed", kind.noun());
        reasons.push(Reason { level: Level::Major, text });
    }
    for (kind, name) in after.difference(&before) {
        let text = format!("the {} `{name}` is new", kind.noun());
        reasons.push(Reason { level: Level::Minor, text });
    }
    reasons
}

/// Lists what users call by name: the plugin's skills and commands (its `prompts`), and its agents.
fn components(plugin: &Plugin) -> BTreeSet<(Kind, &str)> {
    let prompts = plugin.prompts.iter().map(|prompt| (prompt.kind, prompt.name.as_str()));
    let agents = plugin.agents.iter().map(|agent| (Kind::Agent, agent.name.as_str()));
    prompts.chain(agents).collect()
}

fn reason_of_commit(commit: &CommitMessage) -> Reason {
    let subject = &commit.subject;
    if commit.is_breaking {
        Reason { level: Level::Major, text: format!("a commit is breaking: {subject}") }
    } else if commit.kind == CommitKind::Feature {
        Reason { level: Level::Minor, text: format!("a commit adds a feature: {subject}") }
    } else {
        Reason { level: Level::Patch, text: format!("a commit changes the plugin: {subject}") }
    }
}
