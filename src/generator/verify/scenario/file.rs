//! The format of `*.scenario.toml`: what a plugin's hooks must answer to an event.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::generator::model::Object;
use crate::generator::tree::{File, RelPath, Tree};
use crate::protocol::Host;
use crate::protocol::event::Phase;

/// The whole of one file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ScenarioFile {
    pub(super) scenario: Vec<Scenario>,
}

/// One event, the project in which it happens, and what the hooks must answer.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Scenario {
    pub(crate) name: String,
    /// The plugin's file that holds the scenario.
    #[serde(skip)]
    pub(crate) file: RelPath,
    /// The only hosts on which the scenario runs. Without the key, it runs on all hosts.
    hosts: Option<Vec<Host>>,
    /// The git branch that the project is on. The default is `main`.
    branch: Option<String>,
    /// The environment variables that the hooks get.
    #[serde(default)]
    pub(crate) env: BTreeMap<String, String>,
    /// The text of each file that the project starts with, by its path.
    #[serde(default)]
    pub(crate) files: BTreeMap<String, String>,
    /// Earlier events of the same session.
    #[serde(default)]
    pub(crate) before: Vec<ScenarioEvent>,
    pub(crate) event: ScenarioEvent,
    pub(crate) expect: Expect,
}

impl Scenario {
    pub(crate) fn runs_on(&self, host: Host) -> bool {
        self.hosts.as_ref().is_none_or(|hosts| hosts.contains(&host))
    }

    /// All its events in order. The last is the one that is judged.
    pub(super) fn events(&self) -> impl Iterator<Item = &ScenarioEvent> {
        self.before.iter().chain([&self.event])
    }

    /// The files that the project starts with: the scenario's own, in the smallest repository that git accepts.
    pub(crate) fn project_files(&self) -> Tree {
        let head = format!("ref: refs/heads/{}\n", self.branch.as_deref().unwrap_or("main"));
        let git_files = [(".git/HEAD", head.as_str()), (".git/objects/info/packs", ""), (".git/refs/.keep", "")];
        let scenario_files = self.files.iter().map(|(path, text)| (path.as_str(), text.as_str()));
        let mut tree = Tree::new();
        for (path, text) in git_files.into_iter().chain(scenario_files) {
            let Some(path) = RelPath::parse(path) else { continue };
            tree.insert(path, File { executable: text.starts_with("#!"), ..File::new(text) });
        }
        tree
    }
}

/// Something that happens in a session, in terms that hold for every host.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as { shell = \"ls\" }")]
pub(crate) struct ScenarioEvent {
    /// The point in the session at which the event happens, if the file states it with the key `on`.
    on: Option<Phase>,
    /// The command of a call to the shell tool.
    pub(crate) shell: Option<String>,
    pub(crate) write: Option<Write>,
    /// The path of a file that a tool reads.
    pub(crate) read: Option<String>,
    pub(crate) mcp: Option<Mcp>,
    pub(crate) prompt: Option<String>,
    /// The subagent that starts, stops or makes the call.
    pub(crate) agent: Option<String>,
    /// The tool's result or error.
    pub(crate) output: String,
}

impl ScenarioEvent {
    /// The event before a shell command runs.
    pub(crate) fn shell(command: &str) -> Self {
        Self { shell: Some(command.to_owned()), ..Self::default() }
    }

    /// The phase that the file states, or else the one that the event's other keys imply.
    pub(crate) fn phase(&self) -> Phase {
        let implied = if self.prompt.is_some() { Phase::Prompt } else { Phase::BeforeTool };
        self.on.unwrap_or(implied)
    }

    /// The event after this one's tool call has succeeded.
    pub(super) fn after_call(&self) -> Self {
        Self { on: Some(Phase::AfterTool), ..self.clone() }
    }

    /// For an event after a write, that write. The file must exist by the time the hooks are called.
    pub(super) fn finished_write(&self) -> Option<&Write> {
        if self.phase() == Phase::AfterTool { self.write.as_ref() } else { None }
    }
}

/// A call of the tool that writes a file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Write {
    pub(crate) path: String,
    #[serde(default)]
    pub(crate) content: String,
}

impl Write {
    /// The path without a leading `{project}/`: both `{project}/a.md` and `a.md` give `a.md`.
    pub(crate) fn path_in_project(&self) -> &str {
        self.path.trim_start_matches("{project}/")
    }
}

/// A call of an MCP server's tool.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Mcp {
    pub(crate) server: String,
    pub(crate) tool: String,
    #[serde(default)]
    pub(crate) input: Object,
}

/// What must hold once the hooks have answered the event.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Expect {
    pub(crate) verdict: ScenarioVerdict,
    /// The texts that the reply must hold.
    #[serde(default)]
    pub(crate) contains: Vec<String>,
    /// The texts that the reply must not hold.
    #[serde(default)]
    pub(crate) lacks: Vec<String>,
    /// What must be true of the project's files, by their paths.
    #[serde(default)]
    pub(crate) files: BTreeMap<String, FileExpectation>,
}

/// What the hooks decide about an event, from the mildest to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ScenarioVerdict {
    #[default]
    Pass,
    Ask,
    Deny,
}

/// What must be true of one file: that it exists or does not, or that it holds a text.
#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "true, false or a text that the file contains")]
pub(crate) enum FileExpectation {
    Exists(bool),
    Contains(String),
}
