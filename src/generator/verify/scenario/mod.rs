//! Runs scenarios through a plugin's generated wiring, in each host's dialect, without the host.

mod file;
mod localise;
mod simulation;
pub(crate) mod stand_in;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use self::file::FileExpectation;
pub(crate) use self::file::{Event, Scenario, Verdict, scenarios};
pub(crate) use self::localise::localised;
use self::simulation::{CRASH, Heard, SimulatedHost};
use super::State;
use crate::generator::model::Plugin;
use crate::generator::plan::plugin_folder;
use crate::generator::translate::Names;
use crate::generator::tree::{self, File, RelPath, Tree};
use crate::protocol::Host;

#[derive(Serialize)]
pub(crate) struct Outcome {
    pub(crate) plugin: String,
    pub(crate) file: RelPath,
    pub(crate) name: String,
    pub(crate) host: Host,
    pub(crate) state: State,
    /// What went wrong, a fault a line, or why the scenario was skipped.
    pub(crate) detail: String,
}

/// One plugin's output for one host, laid out in a scratch folder.
pub(crate) struct Stage<'a> {
    plugin: &'a Plugin,
    names: &'a Names,
    simulated: SimulatedHost,
    binary: &'a Path,
    scratch: tempfile::TempDir,
}

impl<'a> Stage<'a> {
    pub(crate) fn new(
        host: Host,
        plugin: &'a Plugin,
        names: &'a Names,
        output: &Tree,
        binary: &'a Path,
    ) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        // With a space, like many users' home folders.
        let root = scratch.path().canonicalize()?.join("the plugin");
        tree::write_new(&root, &tree::subtree(output, &plugin_folder(host, plugin)))?;
        Ok(Self { plugin, names, simulated: SimulatedHost::load(host, &root)?, binary, scratch })
    }

    pub(crate) fn run(&self, scenario: &Scenario) -> Result<Outcome> {
        let folder = tempfile::tempdir_in(self.scratch.path())?;
        let home = folder.path().canonicalize()?;
        let project = home.join("project");
        tree::write_new(&project, &setup(scenario))?;
        let fill = |text: &str| {
            text.replace("{project}", &project.to_string_lossy())
                .replace("{plugin}", &self.simulated.root.to_string_lossy())
        };
        let mut env: Vec<(String, PathBuf)> = vec![
            ("HOME".into(), home.clone()),
            ("TMPDIR".into(), home.join("tmp")),
            ("FND_HOOK_BIN".into(), self.binary.into()),
        ];
        std::fs::create_dir(home.join("tmp"))?;
        env.extend(std::env::var_os("PATH").map(|path| ("PATH".into(), path.into())));
        env.extend(scenario.env.iter().map(|(name, value)| (name.clone(), fill(value).into())));
        let fire = |event: &Event| -> Result<Option<Heard>> {
            if let Some(write) = event.written() {
                let path = project.join(write.path.trim_start_matches("{project}/"));
                std::fs::create_dir_all(path.parent().unwrap_or(&project))
                    .and_then(|()| std::fs::write(&path, &write.content))?;
            }
            self.simulated.fire(&localised(event, self.simulated.host, self.plugin, self.names, &fill), &project, &env)
        };
        let event = &scenario.event;
        let all: Option<Vec<_>> = scenario.before.iter().chain([event]).map(fire).collect::<Result<_>>()?;
        let last = all.and_then(|all| {
            all.into_iter().reduce(|earlier, heard| Heard { faults: [earlier.faults, heard.faults].concat(), ..heard })
        });
        let (state, details) = match last {
            None => (State::Skip, vec!["the host does not report this to hooks".to_owned()]),
            Some(mut heard) => {
                heard.text.extend_from_slice(self.simulated.always_read(event.phase()));
                let faults = judge(scenario, &heard, &self.simulated, &project, &fill);
                (if faults.is_empty() { State::Pass } else { State::Fail }, faults)
            }
        };
        Ok(Outcome {
            plugin: self.plugin.name.clone(),
            file: scenario.file.clone(),
            name: scenario.name.clone(),
            host: self.simulated.host,
            state,
            detail: details.join("\n"),
        })
    }
}

/// The project's files: the scenario's own, in the smallest repository that git accepts.
pub(crate) fn setup(scenario: &Scenario) -> Tree {
    let head = format!("ref: refs/heads/{}\n", scenario.branch.as_deref().unwrap_or("main"));
    let git = [(".git/HEAD", head.as_str()), (".git/objects/info/packs", ""), (".git/refs/.keep", "")];
    let files = git.into_iter().chain(scenario.files.iter().map(|(path, text)| (path.as_str(), text.as_str())));
    files
        .filter_map(|(path, text)| {
            Some((RelPath::parse(path)?, File { executable: text.starts_with("#!"), ..File::new(text) }))
        })
        .collect()
}

fn judge(
    scenario: &Scenario,
    heard: &Heard,
    simulated: &SimulatedHost,
    project: &Path,
    fill: &dyn Fn(&str) -> String,
) -> Vec<String> {
    let (expect, text) = (&scenario.expect, heard.text.join("\n"));
    let mut faults = heard.faults.clone();
    if heard.has_crashed && !expect.contains.iter().any(|wanted| wanted.contains(CRASH)) {
        faults.push("a hook crashed".to_owned());
    }
    let verdict = if expect.verdict == Verdict::Ask && !simulated.host.facts().hooks.can_ask {
        Verdict::Deny
    } else {
        expect.verdict
    };
    if heard.verdict != verdict {
        faults.push(format!("expected {verdict:?}, got {:?}", heard.verdict).to_lowercase());
    }
    faults.extend(
        expect
            .contains
            .iter()
            .filter(|wanted| !text.contains(&fill(wanted)))
            .map(|wanted| format!("the reply lacks {wanted:?}")),
    );
    faults.extend(
        expect
            .lacks
            .iter()
            .filter(|unwanted| text.contains(&fill(unwanted)))
            .map(|unwanted| format!("the reply has {unwanted:?}")),
    );
    for (path, wanted) in &expect.files {
        faults.extend(match wanted {
            FileExpectation::Exists(exists) if project.join(path).exists() == *exists => None,
            FileExpectation::Exists(exists) => {
                Some(format!("{path} should {}exist", if *exists { "" } else { "not " }))
            }
            FileExpectation::Contains(wanted) => {
                let has = std::fs::read_to_string(project.join(path)).is_ok_and(|text| text.contains(&fill(wanted)));
                (!has).then(|| format!("{path} lacks {wanted:?}"))
            }
        });
    }
    if !faults.is_empty() {
        faults.push(if heard.handlers == 0 {
            "no hook is wired for this event".to_owned()
        } else {
            format!("the reply: {:?}", text.chars().take(400).collect::<String>())
        });
    }
    faults
}
