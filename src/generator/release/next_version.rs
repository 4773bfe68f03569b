//! Turns what the user asked of `bump` into the plugin's next version.

use std::slice;
use std::str::FromStr;

use anyhow::Context;
use semver::{Prerelease, Version};

use super::candidate::Candidate;
use super::error::{ReleaseError, refusal};
use super::history::{Baseline, History};
use super::level::{InferredLevel, Level, infer_level};
use super::rebuild::plan_at;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::Plugin;
use crate::generator::plan::Plan;
use crate::generator::render::Purpose;
use crate::protocol::Host;

/// Works out the version that the request stands for.
pub(super) fn next_version(candidate: &Candidate<'_>, request: &VersionRequest) -> Result<NextVersion, ReleaseError> {
    let no_reasons = Vec::new();
    match request {
        VersionRequest::Forced(version) => Ok(NextVersion { version: version.clone(), reasons: no_reasons }),
        VersionRequest::Exactly(version) => {
            refuse_unless_later(candidate, version)?;
            Ok(NextVersion { version: version.clone(), reasons: no_reasons })
        }
        VersionRequest::Level(level) => {
            let current = version_to_raise(candidate)?;
            Ok(NextVersion { version: raise(&current, *level)?, reasons: no_reasons })
        }
        VersionRequest::Auto => {
            let current = version_to_raise(candidate)?;
            let InferredLevel { level, reasons } = level_from_history(candidate, &current)?;
            Ok(NextVersion { version: raise(&current, level)?, reasons })
        }
        VersionRequest::ReleaseCandidate => next_release_candidate(candidate),
    }
}

/// Counts a pre-release on: 1.1.0-rc.1 becomes 1.1.0-rc.2. After a stable version, it is the first candidate of the
/// version that `auto` would choose.
fn next_release_candidate(candidate: &Candidate<'_>) -> Result<NextVersion, ReleaseError> {
    let current = version_to_raise(candidate)?;
    let (mut next, label) = if current.pre.is_empty() {
        (next_version(candidate, &VersionRequest::Auto)?, "rc.1".to_owned())
    } else {
        let version = Version::new(current.major, current.minor, current.patch);
        (NextVersion { version, reasons: Vec::new() }, counted_on(current.pre.as_str()))
    };
    next.version.pre = Prerelease::new(&label).context("the version cannot go higher")?;
    Ok(next)
}

/// Raises the number at the end of a label such as `rc.1`. A label without one, such as `beta`, gets `.1`.
fn counted_on(label: &str) -> String {
    let last_part = label.rsplit('.').next().unwrap_or(label);
    match last_part.parse::<u32>() {
        Ok(number) => format!("{}{}", &label[..label.len() - last_part.len()], u64::from(number) + 1),
        Err(_) => format!("{label}.1"),
    }
}

/// The version that a bump sets.
pub(super) struct NextVersion {
    pub(super) version: Version,
    /// Why `auto` chose it. Any other request has no reasons.
    pub(super) reasons: Vec<String>,
}

/// The version that the user asks for on the command line.
#[derive(Clone, Debug)]
pub(crate) enum VersionRequest {
    /// Raise the version by the level that the changes since the last release call for.
    Auto,
    Level(Level),
    /// The next pre-release, such as 1.1.0-rc.2.
    ReleaseCandidate,
    /// This version, which must come after the current one.
    Exactly(Version),
    /// This version, even if it does not come after the current one.
    Forced(Version),
}

impl FromStr for VersionRequest {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "auto" => Ok(Self::Auto),
            "rc" => Ok(Self::ReleaseCandidate),
            "major" => Ok(Self::Level(Level::Major)),
            "minor" => Ok(Self::Level(Level::Minor)),
            "patch" => Ok(Self::Level(Level::Patch)),
            _ => match Version::parse(text.strip_prefix('v').unwrap_or(text)) {
                Ok(version) => Ok(Self::Exactly(version)),
                Err(_) => {
                    Err("write major, minor, patch, auto, rc, or a version such as 1.2.0 or 2.0.0-rc.1".to_owned())
                }
            },
        }
    }
}

fn refuse_unless_later(candidate: &Candidate<'_>, new: &Version) -> Result<(), Diagnostic> {
    if let Some(current) = candidate.current_version()
        && new.cmp_precedence(&current).is_le()
    {
        let message = format!("{new} does not come after the current version, {current}");
        return Err(refusal(message, "`--force` sets it anyway"));
    }
    Ok(())
}

fn version_to_raise(candidate: &Candidate<'_>) -> Result<Version, Diagnostic> {
    candidate.current_version().ok_or_else(|| {
        let message = format!("`{}` has no semantic version to raise", candidate.plugin.name);
        refusal(message, "name the version, as in `fnd-gen bump 1.0.0`")
    })
}

fn raise(current: &Version, level: Level) -> anyhow::Result<Version> {
    level.raise(current).context("the version cannot go higher")
}

/// Infers the level from the commits since the last stable release, and from a comparison with a build of that release.
fn level_from_history(candidate: &Candidate<'_>, current: &Version) -> Result<InferredLevel, ReleaseError> {
    let name = &candidate.plugin.name;
    let history = History::require(candidate.project, "`bump auto`")?;
    let unreleased = candidate.unreleased(&history, Baseline::StableRelease)?;

    let plan_now = Plan::of(candidate.project, Purpose::Compare)?;
    if let Some(error) = plan_now.diagnostics.iter().find(|found| found.is_error()) {
        return Err(refusal(format!("{}: {}", error.file, error.message), &error.fix).into());
    }
    let plan_released = match &unreleased.last_release {
        Some(release) => plan_at(&history, release)?,
        // A plugin that was never released has no earlier build to be compared with.
        None => Plan::default(),
    };

    let released = plugin_in(&plan_released, name);
    let commits = unreleased.lasting_changes();
    let inferred = plugin_in(&plan_now, name).and_then(|now| infer_level(&commits, released, now, current));
    inferred.ok_or_else(|| {
        let since = unreleased.last_release.as_ref().map_or("its first commit", |release| &release.tag);
        refusal(format!("nothing in `{name}` has changed since {since}"), "name a level, to release it anyway").into()
    })
}

/// Finds the plugin of this name in a build, as Claude Code gets it.
fn plugin_in<'a>(plan: &'a Plan, name: &String) -> Option<&'a Plugin> {
    plan.selected_plugins(Host::native(), slice::from_ref(name)).pop()
}
