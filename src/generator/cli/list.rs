//! `fnd-gen list`: what is installed, for the user and in the repository that the command runs in.

use anyhow::Result;
use serde::Serialize;

use super::options::{Options, Scope};
use super::print::{self, BOLD, err, out};
use super::status::Status;
use super::team::team_project;
use crate::base::paths::canonical;
use crate::generator::fetch::{Origin, Revision};
use crate::generator::install::{Installation, data_folder, own_machine};
use crate::generator::team::{LockFile, team_hosts};
use crate::generator::tree::Lock;
use crate::protocol::Host;

/// What `--json` prints.
#[derive(Serialize)]
struct ListReport {
    ok: bool,
    plugins: Vec<Listed>,
}

/// One plugin at one version, and the hosts that have it so.
#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    release: Release,
    hosts: Vec<Host>,
}

#[derive(PartialEq, Serialize)]
struct Release {
    name: String,
    version: Option<String>,
    source: String,
    commit: Option<String>,
    scope: Scope,
    /// Whether a run that installed it was killed.
    unfinished: bool,
    #[serde(skip)]
    short_commit: String,
}

impl Release {
    fn new(name: String, version: Option<String>, source: String, origin: Option<&Origin>, scope: Scope) -> Self {
        let revision = origin.and_then(|origin| origin.revisions.last());
        Self {
            name,
            version,
            source: origin.map_or(source, |origin| origin.source.clone()),
            commit: revision.map(|revision| revision.commit.clone()),
            scope,
            unfinished: false,
            short_commit: revision.map_or("-", Revision::short_commit).to_owned(),
        }
    }
}

pub(super) fn run(options: &Options) -> Result<Status> {
    let mut plugins = installed_for_user(options)?;
    if let Some(project) = team_project(options)? {
        for (name, locked) in LockFile::read(&project.root)?.plugins {
            let release = Release::new(name, locked.version, String::new(), Some(&locked.origin), Scope::Project);
            plugins.push(Listed { release, hosts: team_hosts(&project) });
        }
    }
    plugins.sort_by(|a, b| a.release.name.cmp(&b.release.name));
    let status = Status::fine_if(plugins.iter().all(|plugin| !plugin.release.unfinished));
    if options.json {
        print::json(&ListReport { ok: status == Status::Fine, plugins });
    } else {
        print_table(&plugins);
    }
    Ok(status)
}

fn installed_for_user(options: &Options) -> Result<Vec<Listed>> {
    let machine = own_machine(&canonical(&options.locations().directory)?);
    // An install that is still running would look like one that was killed.
    let _lock = Lock::to_read(&data_folder(&machine)?);
    let mut plugins: Vec<Listed> = Vec::new();
    for host in options.named_or_all_hosts() {
        for Installation { receipt, .. } in Installation::find_all(&machine, host)? {
            for (name, plugin) in receipt.plugins {
                let source = receipt.source.display().to_string();
                let release = Release {
                    unfinished: receipt.is_unfinished,
                    ..Release::new(name, plugin.version, source, plugin.origin.as_ref(), Scope::User)
                };
                match plugins.iter_mut().find(|listed| listed.release == release) {
                    Some(listed) => listed.hosts.push(host),
                    None => plugins.push(Listed { release, hosts: vec![host] }),
                }
            }
        }
    }
    Ok(plugins)
}

fn print_table(plugins: &[Listed]) {
    if plugins.is_empty() {
        out!("nothing is installed; `fnd-gen install OWNER/REPO` installs a plugin");
        return;
    }
    let mut rows =
        vec![["plugin", "version", "commit", "scope", "source", "hosts"].map(|title| BOLD.paint(title)).to_vec()];
    for Listed { release, hosts } in plugins {
        let hosts = Vec::from_iter(hosts.iter().map(|host| host.id())).join(", ");
        if release.unfinished {
            err!(
                "the install of {} into {hosts} was stopped part-way; run it again, or uninstall the plugin",
                release.name
            );
        }
        let scope = if release.scope == Scope::User { "user" } else { "project" };
        let cells = [
            &release.name,
            release.version.as_deref().unwrap_or("-"),
            &release.short_commit,
            scope,
            &release.source,
            &hosts,
        ];
        rows.push(cells.map(str::to_owned).to_vec());
    }
    print::table(&rows);
}
