//! `fnd-gen install` and `fnd-gen update`.
//!
//! Without a source, `install` is about the project that it runs in: a plugin's (`own_project`), or a team's. With one, it
//! fetches someone else's plugins and gets the user's `consent`. They then go into the user's hosts (`for_user`, with the
//! `planner`) or into the repository (`for_team`).

mod arguments;
mod consent;
mod for_team;
mod for_user;
mod own_project;
mod planner;

use anyhow::{Result, ensure};

pub(super) use self::arguments::{Install, Update};
use super::options::{Options, Scope};
use super::pipeline;
use super::status::Status;

impl Install {
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        let is_for_team = self.scope.scope == Some(Scope::Project);
        match &self.address {
            Some(address) if is_for_team => return self.install_for_team(address, options),
            Some(address) => return self.install_for_user(address, options),
            None => {}
        }
        let Some(project) = pipeline::open(options)? else { return Ok(Status::Finding) };
        if project.is_for_team() && self.scope.scope != Some(Scope::User) {
            return self.install_locked(project, options);
        }
        ensure!(!is_for_team, "name what to install into this repository: `fnd-gen install SOURCE --scope project`");
        self.install_own_plugins(project, options)
    }
}

impl Update {
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        match self.scope.team_project(&self.plugins.plugin, options)? {
            Some(project) => self.update_for_team(project, options),
            None => self.update_for_user(options),
        }
    }
}
