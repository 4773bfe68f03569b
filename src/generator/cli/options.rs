//! The flags that commands share: [`Options`] is on all of them, and [`Plugins`] on those that can work on a part of
//! a marketplace.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};
use serde::Serialize;

use crate::base::progress::Progress;
use crate::base::text::shell_quote;
use crate::generator::diagnostic::unknown_plugin;
use crate::generator::plan::Plan;
use crate::generator::source::target::Target;
use crate::generator::source::{Locations, Project};
use crate::protocol::Host;

// The flags of every command. Clap would show a doc comment here as the program's help.
#[derive(Args, Default)]
#[command(next_help_heading = "Common options")]
pub(crate) struct Options {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub(super) directory: Option<PathBuf>,
    /// The Claude Code plugin or marketplace [default: source-plugin, else the project]
    #[arg(long, value_name = "DIR", global = true)]
    pub(super) source: Option<PathBuf>,
    /// The output folder [default: generated]
    #[arg(long, value_name = "DIR", global = true)]
    pub(super) out: Option<PathBuf>,
    /// Only these hosts, separated by commas; `all` is every host
    #[arg(long, alias = "host", value_name = "HOST", value_delimiter = ',', global = true)]
    pub(super) target: Vec<Target>,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub(super) json: bool,
    /// Also print GitHub annotations [default: on in GitHub Actions]
    #[arg(long, global = true, conflicts_with = "json")]
    pub(super) github: bool,
    /// Print only errors and findings
    #[arg(short, long, global = true)]
    pub(super) quiet: bool,
    /// Print every warning, loss and file instead of grouping them
    #[arg(short, long, global = true, conflicts_with = "quiet")]
    pub(super) verbose: bool,
    /// Whether the command is one that changes files.
    // This is no flag: `main` sets it from the command.
    #[arg(skip)]
    pub(super) may_change_files: bool,
    /// Whether the command builds only into scratch folders. `main` sets this too.
    #[arg(skip)]
    pub(super) ignores_output_folder: bool,
}

impl Options {
    /// Returns the folders that the flags name.
    pub(super) fn locations(&self) -> Locations {
        Locations {
            directory: self.directory.clone().unwrap_or_else(|| ".".into()),
            source: self.source.clone(),
            out: self.out.clone(),
        }
    }

    /// Returns the hosts that `--target` names, or every host if the flag is not given.
    pub(super) fn named_or_all_hosts(&self) -> Vec<Host> {
        if self.target.is_empty() { Host::all().collect() } else { Target::hosts_of(&self.target) }
    }

    /// Returns the hosts that this run is about: those of `--target`, or else the project's targets.
    ///
    /// A named host is added to the project's targets for this run. That is refused if the config lists its targets
    /// without this host, since the output folder would then differ from what the config asks for.
    pub(super) fn choose_hosts(&self, project: &mut Project) -> Result<Vec<Host>> {
        if self.target.is_empty() {
            return Ok(project.targets());
        }
        let hosts = Target::hosts_of(&self.target);
        let may_add =
            project.config.targets.is_none() || self.target.contains(&Target::All) || self.ignores_output_folder;
        if !may_add && let Some(host) = hosts.iter().find(|host| !project.targets().contains(host)) {
            bail!("`{host}` is not among the `targets` in fnd-gen.toml");
        }
        project.add_targets(&self.target);
        Ok(hosts)
    }

    /// Starts a step that may be slow. On a terminal it is announced after a second, unless `--quiet` is given.
    pub(super) fn progress(&self, activity: &'static str) -> Progress {
        if self.quiet { Progress::default() } else { Progress::start(activity) }
    }

    /// Whether findings are also printed as GitHub annotations.
    pub(super) fn annotates(&self) -> bool {
        self.github || (!self.json && is_in_github_actions())
    }

    /// Spells out `fnd-gen <command>` for the user to run, with the flags that picked this run's folders and hosts.
    pub(super) fn command_line(&self, command: &str) -> String {
        let mut line = format!("fnd-gen {command}");
        for (flag, folder) in [("-C", &self.directory), ("--source", &self.source), ("--out", &self.out)] {
            if let Some(folder) = folder {
                line += &format!(" {flag} {}", shell_quote(&folder.to_string_lossy()));
            }
        }
        if !self.target.is_empty() {
            let ids: Vec<_> = self.target.iter().map(|target| target.word()).collect();
            line += &format!(" --target {}", ids.join(","));
        }
        line
    }
}

fn is_in_github_actions() -> bool {
    env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

// The `--plugin` flag. Without it, a command is about all plugins.
#[derive(Args)]
pub(super) struct Plugins {
    /// Only these plugins of a marketplace, separated by commas
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub(super) plugin: Vec<String>,
}

impl Plugins {
    /// Returns the names given with `--plugin`, and fails if the plan has no plugin for one of them. An empty list
    /// means all plugins.
    pub(super) fn checked_names(&self, plan: &Plan) -> Result<&[String]> {
        // A plan gives its plugins only as some host sees them. Only their names are needed here, so any host will do.
        let any_host = Host::native();
        let all_plugins = plan.all_plugins(any_host);
        for name in &self.plugin {
            let is_known = all_plugins.iter().any(|plugin| plugin.name == *name);
            if !is_known {
                // A plugin may be listed in the marketplace under a second name, which the user may have given.
                let known_names: Vec<_> =
                    all_plugins.iter().map(|plugin| (plugin.name.as_str(), plugin.listed_as.as_str())).collect();
                bail!(unknown_plugin(name, &known_names));
            }
        }
        Ok(&self.plugin)
    }
}

// The `--scope` flag.
#[derive(Args)]
pub(super) struct ScopeFlag {
    /// For you in every folder, or for all who clone this repository
    #[arg(long, value_name = "SCOPE")]
    pub(super) scope: Option<Scope>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(super) enum Scope {
    User,
    Project,
}

impl ScopeFlag {
    /// The project, if the command is about its project files. Without the flag it is, if the project has any and they
    /// include the `plugins`.
    pub(super) fn team_project(&self, plugins: &[String], options: &Options) -> Result<Option<Project>> {
        if self.scope == Some(Scope::User) {
            return Ok(None);
        }
        match (Project::open(&options.locations())?, self.scope) {
            (Ok(project), Some(_)) => {
                ensure!(
                    project.is_for_team(),
                    "nothing is installed in this repository; `fnd-gen install SOURCE --scope project` does that"
                );
                Ok(Some(project))
            }
            (Ok(project), None) => {
                let has_plugins = plugins.iter().all(|name| project.config.install.contains_key(name));
                Ok((project.is_for_team() && has_plugins).then_some(project))
            }
            (Err(mistake), Some(_)) => bail!("{}: {}", mistake.file, mistake.message),
            (Err(_), None) => Ok(None),
        }
    }
}
