//! Which events a plugin's hooks need on a host, and the policy and launcher that serve them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::names::claude_server;
use super::output::{Lack, Output};
use crate::base::text::shell_quote;
use crate::generator::model::{self, Kind, LossKind, MANIFEST, Transport};
use crate::generator::tree::{self, RelPath};
use crate::protocol::codec::codec;
use crate::protocol::event::Phase;
use crate::protocol::matcher::Matcher;
use crate::protocol::policy::{
    self, AgentPolicy, Builtin, Handler, OptionPolicy, Policy, ServerPolicy, Skill, SkillIndex, Tools,
};
use crate::protocol::reply::Reply;
use crate::protocol::tools::EDIT_TOOLS;

/// Ample for the built-in hooks, which take milliseconds. It is also the margin over an author's own timeout.
const BUILT_IN_SECONDS: u64 = 10;

const CLAUDE_ONLY: Lack = Lack(
    LossKind::Hooks,
    "The host has no such event, or cannot run this kind of handler or matcher, so the hook does not run.",
    "Use a `command` handler on a tool, prompt, stop or session event, with a matcher that does not look around.",
);
const NEVER_MATCHES: Lack = Lack(
    LossKind::Hooks,
    "The host has nothing that this matcher names, so the hook never fires.",
    "Widen the matcher, if the hook matters here.",
);
const BUILTIN: Lack = Lack(
    LossKind::Hooks,
    "The host has no way to do what this built-in hook does.",
    "Leave the host out of the hook's `hosts`.",
);
const NO_REWAKE: Lack = Lack(
    LossKind::Hooks,
    "The hook runs in the background, and its answer does not reach the model.",
    "Remove `async` if the answer matters.",
);
const ENV_FILE: Lack = Lack(
    LossKind::Hooks,
    "Variables written to `CLAUDE_ENV_FILE` do not reach the model's shell.",
    "Print them as context instead.",
);

pub(super) const NO_ASK: (&[Builtin], Lack) = (
    &[Builtin::DestructiveGuard, Builtin::ProtectChanges],
    Lack(
        LossKind::Hooks,
        "A hook cannot ask the user, so what this one would ask about is refused.",
        "The user runs the command, or makes the edit, themselves.",
    ),
);
pub(super) const NO_VETO: Lack = Lack(
    LossKind::Hooks,
    "The hook runs, but cannot stop a compaction.",
    "None is needed for a hook that only records.",
);
pub(super) const NO_TRANSCRIPT: Lack = Lack(
    LossKind::Hooks,
    "The hook gets neither the model's last message nor a transcript in Claude Code's format.",
    "Judge by the project's files.",
);

/// What a host's hooks can do.
pub(super) struct Dialect {
    /// Each phase with an event of the host's that reports it. One event may report two phases.
    pub(super) events: &'static [(Phase, Phase, &'static str)],
    /// A regular expression for the names of a class of tools.
    pub(super) tools: fn(Tools) -> String,
    /// Built-in hooks that the host cannot run, and those that it has no need of.
    pub(super) lacks: &'static [Builtin],
    pub(super) needless: &'static [Builtin],
    /// What some built-in hooks do less well.
    pub(super) weaker: &'static [(&'static [Builtin], Lack)],
    /// What an author's hook cannot do in a phase, or for a class of tools.
    pub(super) limits: &'static [(Phase, Option<Tools>, Lack)],
    /// The causes of a session start that it reports.
    pub(super) starts: &'static [&'static str],
    /// The tools that it has beyond the shell, file and MCP tools, by Claude Code's names.
    pub(super) other_tools: &'static [&'static str],
    pub(super) prose: super::session::Channels,
}

/// One handler in the host's wiring.
pub(super) struct Wire {
    pub(super) event: &'static str,
    pub(super) phase: Phase,
    pub(super) matcher: Option<String>,
    pub(super) part: usize,
    pub(super) seconds: u64,
}

impl Output<'_> {
    /// Writes the policy and the launcher if any hook is to run, and returns what must be wired.
    pub(super) fn wire(&mut self, dialect: &Dialect) -> Vec<Wire> {
        let mut policy = self.policy(dialect);
        let first_free = policy.prose.iter().map(|prose| prose.part + 1).max().unwrap_or(1);
        let talkative = [Builtin::Memory, Builtin::SkillIndex]
            .into_iter()
            .filter(|hook| policy.cap.is_some() && policy.hooks.contains_key(hook));
        policy.parts = talkative.zip(first_free..).collect();
        let parts = first_free + policy.parts.len();
        let mut needs: Vec<(Phase, Tools, u64)> = Vec::new();
        for (hook, (phase, tools)) in
            policy.hooks.keys().flat_map(|hook| hook.needs().iter().map(move |need| (hook, need)))
        {
            let is_idle = match (hook, phase) {
                (_, Phase::SubagentStart) => {
                    policy.prose.iter().all(|prose| prose.audience == [policy::Audience::Session])
                }
                (Builtin::SkillIndex, Phase::BeforeTool) => {
                    policy.skill_index.as_ref().is_none_or(|index| index.watch.is_none())
                }
                _ => false,
            };
            needs.extend((!is_idle).then_some((*phase, *tools, 0)));
        }
        // A host with no names of its own is Claude Code, which runs an author's hooks itself.
        for own in self
            .plugin
            .hooks
            .handlers
            .iter()
            .filter(|_| super::target(self.host).naming().is_some())
            .collect::<Vec<_>>()
        {
            let Some(handler) = self.handler(own, dialect) else { continue };
            let seconds = if handler.background { 0 } else { handler.seconds.ceil() as u64 };
            needs.extend(tools_of(&handler).into_iter().map(|tools| (handler.phase, tools, seconds)));
            policy.handlers.push(handler);
        }
        let mut events: BTreeMap<(Phase, &str), (BTreeSet<Tools>, u64)> = BTreeMap::new();
        for (phase, tools, seconds) in needs {
            for (_, wired, event) in dialect.events.iter().filter(|(reported, ..)| *reported == phase) {
                let (classes, longest) = events.entry((*wired, event)).or_default();
                classes.insert(tools);
                *longest = seconds.max(*longest);
            }
        }
        let has_tools = self.settings().tools;
        if !events.is_empty() || has_tools {
            self.write_data(policy::POLICY_FILE, "libexec/fnd-policy.json", policy);
            for program in policy::PROGRAMS.into_iter().filter(|program| has_tools || *program == policy::HOOK_PROGRAM)
            {
                let fields = serde_json::json!({"program": program, "variable": policy::program_variable(program)});
                self.write_data(&policy::launcher(program), "libexec/fnd-hook", fields);
            }
        }
        let wires = events.into_iter().flat_map(|((phase, event), (classes, seconds))| {
            let names = || classes.iter().map(|class| (dialect.tools)(*class)).collect::<Vec<_>>().join("|");
            let matcher = (!classes.contains(&Tools::All)).then(|| format!("^({})$", names()));
            let parts = if phase == Phase::SessionStart { parts } else { 1 };
            (0..parts).map(move |part| Wire {
                event,
                phase,
                matcher: matcher.clone(),
                part,
                seconds: seconds.saturating_add(BUILT_IN_SECONDS),
            })
        });
        wires.collect()
    }

    /// The shell command for a wire, up to the launcher's arguments. `root` is the host's variable for the plugin's folder.
    pub(super) fn launch(&self, root: &str, wire: &Wire) -> String {
        let part = if wire.part > 0 { format!(" {}", wire.part) } else { String::new() };
        format!("/bin/sh \"{root}/{}\" run {} {}{part}", policy::LAUNCHER, self.host, wire.phase.id())
    }

    pub(super) fn fallback_note(&self) -> String {
        format!(
            "The hooks of the {} plugin are off, because fnd-hook could not run. Install the plugin with `fnd-gen install` or from its dist branch, or put fnd-hook on PATH.",
            self.plugin.name
        )
    }

    /// A command that prints the host's neutral reply with a note. It stands in the wiring, since the launcher may be what is broken.
    pub(super) fn fallback(&self, wire: &Wire) -> String {
        let mut reply = Reply::note(self.fallback_note());
        // A headless host shows no note, so at the start the model is told too. Cursor's codec does that itself.
        if wire.phase == Phase::SessionStart && wire.part == 0 && !codec(self.host).loses_fast_output() {
            reply.context.push(format!("Tell the user: {}", self.fallback_note()));
        }
        let reply = codec(self.host).encode(wire.phase, &reply);
        format!("echo {}", shell_quote(&reply.unwrap_or_default().to_string()))
    }

    fn policy(&mut self, dialect: &Dialect) -> Policy {
        let (plugin, settings) = (self.plugin, self.settings());
        let mut hooks = settings.hooks.on(self.host);
        for hook in dialect.lacks.iter().filter(|hook| hooks.contains_key(hook)) {
            self.lose(&BUILTIN, &RelPath::of(MANIFEST), hook.id());
        }
        for (weaker, lack) in dialect.weaker {
            weaker
                .iter()
                .filter(|hook| hooks.contains_key(hook))
                .for_each(|hook| self.lose(lack, &RelPath::of(MANIFEST), hook.id()));
        }
        let has_fence = plugin.agents.iter().any(|agent| !agent.fence.is_open());
        hooks.retain(|hook, _| {
            !dialect.lacks.contains(hook)
                && !dialect.needless.contains(hook)
                && (has_fence || *hook != Builtin::AgentFence)
        });
        let on_host = |kind, name: &str, in_claude: &String| {
            Some(self.name(kind, name)).filter(|name| !name.is_empty()).unwrap_or(in_claude).to_owned()
        };
        let agents = plugin.agents.iter().map(|agent| {
            let name = format!("{}:{}", plugin.name, agent.name);
            (on_host(Kind::Agent, &agent.name, &name), AgentPolicy { name, fence: agent.fence.clone() })
        });
        let servers = plugin.servers.iter().map(|server| {
            let name = claude_server(&plugin.name, &server.name);
            (
                on_host(Kind::Server, &server.name, &name),
                ServerPolicy { name, output: output_folder(&server.transport) },
            )
        });
        let keys =
            plugin.fields.get("userConfig").and_then(Value::as_object).into_iter().flat_map(|options| options.keys());
        let readers = settings.hooks.conventions.iter().flat_map(|hook| &hook.readers);
        let is_own = |name: &String| plugin.agents.iter().any(|agent| agent.name == *name);
        Policy {
            format: policy::FORMAT,
            plugin: plugin.name.clone(),
            data: plugin.data_folder(),
            cap: dialect.prose.cap,
            parts: BTreeMap::new(),
            has_module: !plugin.hooks.modules.is_empty() && super::target(self.host).naming().is_none(),
            skill_index: hooks.contains_key(&Builtin::SkillIndex).then(|| self.skill_index()).flatten(),
            hooks,
            profiles: settings.profiles.clone(),
            readers: readers
                .map(|name| if is_own(name) { format!("{}:{name}", plugin.name) } else { name.clone() })
                .collect(),
            agents: agents.collect(),
            servers: servers.collect(),
            options: keys
                .map(|key| {
                    (
                        key.clone(),
                        OptionPolicy { variable: plugin.option_variable(key), default: plugin.option_default(key) },
                    )
                })
                .collect(),
            handlers: Vec::new(),
            prose: self.hook_prose(&dialect.prose),
        }
    }

    fn skill_index(&self) -> Option<SkillIndex> {
        let options = self.settings().hooks.skill_index.as_ref()?;
        let skill = |prompt: &model::Prompt| Skill {
            name: self.names.on_host(self.host, prompt.kind, self.plugin, &prompt.name),
            description: self.rename(&prompt.description).into_owned(),
            version: crate::base::hash::sha256(prompt.body.as_bytes())[..8].into(),
        };
        let own = self.plugin.prompts.iter().filter(|prompt| prompt.model_invocable && options.command.is_none());
        Some(SkillIndex {
            skills: own.map(skill).collect(),
            command: options.command.clone(),
            max: options.max.unwrap_or(60),
            watch: options.watch.clone(),
        })
    }

    /// `None` for a hook that the host cannot run.
    fn handler(&mut self, own: &model::Handler, dialect: &Dialect) -> Option<Handler> {
        let text = |key: &str| own.fields.get(key).and_then(Value::as_str);
        let is_set = |key: &str| own.fields.get(key).is_some_and(|value| *value == true);
        let label = format!("{} {}", own.event, own.matcher).trim_end().to_owned();
        let can_run = text("type") == Some("command")
            && text("shell") != Some("powershell")
            && Matcher::parse(&own.matcher).is_ok();
        let phase = Phase::from_claude_name(&own.event)
            .filter(|phase| can_run && dialect.events.iter().any(|(reported, ..)| reported == phase));
        let Some(phase) = phase else {
            self.lose(&CLAUDE_ONLY, &own.declared_in, &label);
            return None;
        };
        let default_seconds = match phase {
            Phase::Prompt => 30.0,
            Phase::SessionEnd => 1.5,
            _ => 600.0,
        };
        let in_bash = text("shell") == Some("bash");
        let handler = Handler {
            in_bash,
            phase,
            matcher: own.matcher.clone(),
            command: text("command")?.to_owned(),
            args: own.fields.get("args").and_then(|args| serde_json::from_value(args.clone()).ok()),
            condition: text("if").map(str::to_owned),
            seconds: own.fields.get("timeout").and_then(Value::as_f64).unwrap_or(default_seconds).min(86_400.0),
            background: is_set("async") || is_set("asyncRewake"),
            blocks_on_failure: text("onFailure") == Some("block"),
        };
        let classes = tools_of(&handler);
        let limits = dialect
            .limits
            .iter()
            .filter(|(limited, tools, _)| *limited == phase && tools.is_none_or(|tools| classes.contains(&tools)));
        let can_match = match Matcher::parse(&own.matcher) {
            Ok(matcher) if phase == Phase::SessionStart => dialect.starts.iter().any(|cause| matcher.matches(cause)),
            Ok(Matcher::Names(names)) if classes == [Tools::All].repeat(names.len()) && phase.has_tool() => {
                names.iter().any(|name| dialect.other_tools.contains(name))
            }
            _ => true,
        };
        if !can_match {
            self.lose(&NEVER_MATCHES, &own.declared_in, &label);
        }
        let names_env_file = |bytes: &[u8]| memchr::memmem::find(bytes, b"CLAUDE_ENV_FILE").is_some();
        let mut scripts = tree::below(&self.plugin.files, &RelPath::default())
            .filter(|(path, ..)| handler.command.contains(path.as_str()));
        let writes_env = phase == Phase::SessionStart
            && (names_env_file(handler.command.as_bytes()) || scripts.any(|(.., file)| names_env_file(&file.bytes)));
        for lack in limits
            .map(|(.., lack)| lack)
            .chain(handler.background.then_some(&NO_REWAKE))
            .chain(writes_env.then_some(&ENV_FILE))
        {
            self.lose(lack, &own.declared_in, &label);
        }
        Some(handler)
    }
}

/// The calls that a matcher can match. When in doubt, all: `fnd-hook` applies the matcher itself.
fn tools_of(handler: &Handler) -> Vec<Tools> {
    let class = |name: &str| match name {
        "Bash" | "Monitor" => Tools::Shell,
        "Read" => Tools::Read,
        _ if EDIT_TOOLS.contains(&name) => Tools::Edit,
        _ if name.starts_with("mcp__") => Tools::Mcp,
        _ => Tools::All,
    };
    match Matcher::parse(&handler.matcher) {
        _ if !handler.phase.has_tool() => vec![Tools::All],
        Ok(Matcher::Names(names)) => names.into_iter().map(class).collect(),
        _ if handler.matcher.split('|').all(|choice| choice.trim_start_matches('^').starts_with("mcp__")) => {
            vec![Tools::Mcp]
        }
        _ => vec![Tools::All],
    }
}

/// The value of a browser server's `--output-dir`.
fn output_folder(transport: &Transport) -> Option<String> {
    let Transport::Stdio { args, .. } = transport else { return None };
    let separate = args.windows(2).find(|pair| pair[0] == "--output-dir").map(|pair| pair[1].as_str());
    let folder = separate.or_else(|| args.iter().find_map(|word| word.strip_prefix("--output-dir=")))?;
    Some(folder.trim_start_matches("${CLAUDE_PROJECT_DIR}/").to_owned())
}

/// The browser tools, after a host's prefix for an MCP tool's name.
pub(super) fn browser_tools(prefix: &str) -> String {
    format!("{prefix}({})", policy::BROWSER_TOOLS.join("|"))
}
