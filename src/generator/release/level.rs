//! Which version comes next.

use std::collections::BTreeSet;

use semver::Version;

use super::history::Entry;
use crate::generator::model::{Kind, Plugin};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Patch,
    Minor,
    Major,
}

/// What the user typed.
#[derive(Clone, Debug)]
pub(crate) enum Wish {
    Auto,
    Level(Level),
    Exactly(Version),
    /// Also if it does not come after the current one.
    Forced(Version),
}

impl std::str::FromStr for Wish {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(match text {
            "auto" => Self::Auto,
            "major" => Self::Level(Level::Major),
            "minor" => Self::Level(Level::Minor),
            "patch" => Self::Level(Level::Patch),
            _ => Self::Exactly(
                text.strip_prefix('v')
                    .unwrap_or(text)
                    .parse()
                    .map_err(|_| "write major, minor, patch, auto, or a version such as 1.2.0 or 2.0.0-rc.1")?,
            ),
        })
    }
}

impl Level {
    /// A pre-release is already on its way to a version: `minor` takes 1.3.0-rc.1 to 1.3.0. `None` on overflow.
    pub(super) fn after(self, old: &Version) -> Option<Version> {
        let step = |is_reached: bool| u64::from(old.pre.is_empty() || !is_reached);
        Some(match self {
            Self::Major => Version::new(old.major.checked_add(step(old.minor == 0 && old.patch == 0))?, 0, 0),
            Self::Minor => Version::new(old.major, old.minor.checked_add(step(old.patch == 0))?, 0),
            Self::Patch => Version::new(old.major, old.minor, old.patch.checked_add(step(true))?),
        })
    }
}

/// The level that the changes call for, and the reasons. `None` if nothing has changed.
pub(super) fn infer(
    entries: &[Entry],
    released: Option<&Plugin>,
    now: &Plugin,
    old: &Version,
) -> Option<(Level, Vec<String>)> {
    let mut reasons = Vec::new();
    if let Some(released) = released {
        let (before, after) = (components(released), components(now));
        let say = |level, what: &'static str| {
            move |(kind, name): &(Kind, &str)| (level, format!("the {} `{name}` {what}", kind.noun()))
        };
        reasons.extend(before.difference(&after).map(say(Level::Major, "was removed or renamed")));
        reasons.extend(after.difference(&before).map(say(Level::Minor, "is new")));
    }
    reasons.extend(entries.iter().map(|entry| match entry.kind.as_str() {
        _ if entry.is_breaking => (Level::Major, format!("a commit is breaking: {}", entry.subject)),
        "feat" => (Level::Minor, format!("a commit adds a feature: {}", entry.subject)),
        _ => (Level::Patch, format!("a commit changes the plugin: {}", entry.subject)),
    }));
    if reasons.is_empty() && released.is_some_and(|released| released.files != now.files) {
        reasons.push((Level::Patch, "the plugin has uncommitted changes".to_owned()));
    }
    let level = reasons.iter().map(|(level, _)| *level).max()?;
    let mut reasons: Vec<_> = reasons.into_iter().filter(|(own, _)| *own == level).map(|(_, reason)| reason).collect();
    if level == Level::Major && old.major == 0 {
        reasons.push("before 1.0.0, a breaking change raises the minor number".to_owned());
        return Some((Level::Minor, reasons));
    }
    Some((level, reasons))
}

fn components(plugin: &Plugin) -> BTreeSet<(Kind, &str)> {
    let agents = plugin.agents.iter().map(|agent| (Kind::Agent, agent.name.as_str()));
    plugin.prompts.iter().map(|prompt| (prompt.kind, prompt.name.as_str())).chain(agents).collect()
}
