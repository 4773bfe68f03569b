//! The switches: the `FND_*` settings of the hooks and tools. A value comes from the process environment, or else from
//! the project's file, or else from the user's file.
//!
//! `table` lists the switches and says which of those places may set each. `env_file` reads and edits the two files.

mod env_file;
mod table;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use serde::Serialize;

pub(crate) use self::env_file::{EnvFile, parse_switch_line};
pub(crate) use self::table::{SWITCHES, Scope, Switch, scope_of};
use super::storage;
use crate::base::dotenv::as_flag;

/// The project's file, relative to the project's root.
const PROJECT_FILE: &str = ".claude/fnd.env";
/// The user's file, in the user's folder of our settings.
const USER_FILE: &str = "env";
// The older locations of the two files, which are read where the present ones do not exist.
const OLDER_PROJECT_FILE: &str = ".claude/domaine.env";
/// This path starts beside the folder of our settings.
const OLDER_USER_FILE: &str = "domaine/env";

/// The values of the switches, as seen from one folder. A file is read only when a switch needs it.
pub(crate) struct Switches {
    start_folder: PathBuf,
    project: OnceCell<EnvFile>,
    user: OnceCell<EnvFile>,
}

impl Switches {
    /// The project's file will be looked for from `start_folder` upward.
    pub(crate) fn new(start_folder: &Path) -> Self {
        Self { start_folder: start_folder.to_owned(), project: OnceCell::new(), user: OnceCell::new() }
    }

    /// The value of a switch and where it comes from, if it is set in a place that may set it.
    pub(crate) fn get(&self, name: &str) -> Option<(String, Source)> {
        if let Ok(value) = std::env::var(name)
            && !value.trim().is_empty()
        {
            return Some((value.trim().to_owned(), Source::Environment));
        }
        let scope = scope_of(name);
        if scope == Scope::Project
            && let Some(value) = self.project().get(name)
        {
            return Some((value.to_owned(), Source::Project));
        }
        if scope != Scope::Environment
            && let Some(value) = self.user().get(name)
        {
            return Some((value.to_owned(), Source::User));
        }
        None
    }

    fn value(&self, name: &str) -> Option<String> {
        self.get(name).map(|(value, _source)| value)
    }

    /// Whether a switch is on or off, if it is set to either.
    pub(crate) fn flag(&self, name: &str) -> Option<bool> {
        as_flag(&self.value(name)?)
    }

    pub(crate) fn is_on(&self, name: &str, default: bool) -> bool {
        self.flag(name).unwrap_or(default)
    }

    /// A switch as a whole number. If the switch is unset or no number, the result is its default in `SWITCHES`. If
    /// that is no number either, the result is 0.
    pub(crate) fn number(&self, name: &str) -> u64 {
        if let Some(value) = self.value(name)
            && let Ok(number) = value.parse()
        {
            return number;
        }
        Switch::named(name).and_then(|switch| switch.default.parse().ok()).unwrap_or(0)
    }

    /// The value of `FND_PROFILE`, if it is set.
    pub(crate) fn profile(&self) -> Option<String> {
        self.value("FND_PROFILE")
    }

    /// The user's file.
    pub(crate) fn user(&self) -> &EnvFile {
        self.user.get_or_init(|| {
            let settings = storage::settings_folder();
            EnvFile::read(settings.join(USER_FILE), &settings.with_file_name(OLDER_USER_FILE))
        })
    }

    /// The project's file.
    pub(crate) fn project(&self) -> &EnvFile {
        self.project.get_or_init(|| {
            let project_root =
                self.start_folder.ancestors().find(|folder| is_project_root(folder)).unwrap_or(&self.start_folder);
            EnvFile::read(project_root.join(PROJECT_FILE), &project_root.join(OLDER_PROJECT_FILE))
        })
    }

    /// Why a file that exists, or a line of it, has no effect.
    pub(crate) fn problems(&self) -> Vec<String> {
        [self.project(), self.user()].into_iter().filter_map(EnvFile::problem).collect()
    }
}

fn is_project_root(folder: &Path) -> bool {
    [PROJECT_FILE, OLDER_PROJECT_FILE, ".git"].iter().any(|name| folder.join(name).exists())
}

/// Where the value of a switch comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Source {
    Environment,
    Project,
    User,
    Default,
}

impl Source {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Environment => "environment",
            Self::Project => "project",
            Self::User => "user",
            Self::Default => "default",
        }
    }
}
