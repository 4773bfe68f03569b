//! Which events a plugin's hooks need on a host, and the policy and launcher that serve them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::names::claude_server;
use super::output::{LossReason, Output};
use super::view::Launcher;
use crate::base::text::shell_quote;
use crate::generator::model::{self, Kind, LossKind, MANIFEST, Transport};
use crate::generator::tree::{self, RelPath};
use crate::protocol::event::Phase;
use crate::protocol::facts::{HookFacts, ToolNames};
use crate::protocol::matcher::Matcher;
use crate::protocol::policy::{
    self, AgentPolicy, Builtin, Handler, OptionPolicy, Policy, ServerPolicy, Skill, SkillIndex, Tools,
};
use crate::protocol::reply::Reply;
use crate::protocol::tools::EDIT_TOOLS;

/// Ample for the built-in hooks, which take milliseconds. It is also the margin over an author's own timeout.
const BUILT_IN_SECONDS: u64 = 10;

const CLAUDE_ONLY: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The host has no such event, or cannot run this kind of handler or matcher, so the hook does not run.",
    remedy: "Use a `command` handler on a tool, prompt, stop or session event, with a matcher that does not look around.",
};
const NEVER_MATCHES: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The host has nothing that this matcher names, so the hook never fires.",
    remedy: "Widen the matcher, if the hook matters here.",
};
const BUILTIN: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The host has no way to do what this built-in hook does.",
    remedy: "Leave the host out of the hook's `hosts`.",
};
const NO_REWAKE: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The hook runs in the background, and its answer does not reach the model.",
    remedy: "Remove `async` if the answer matters.",
};
const ENV_FILE: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Variables written to `CLAUDE_ENV_FILE` do not reach the model's shell.",
    remedy: "Print them as context instead.",
};

pub(crate) const NO_ASK: (&[Builtin], LossReason) = (
    &[Builtin::DestructiveGuard, Builtin::ProtectChanges],
    LossReason {
        kind: LossKind::Hooks,
        effect: "A hook cannot ask the user, so what this one would ask about is refused.",
        remedy: "The user runs the command, or makes the edit, themselves.",
    },
);
pub(crate) const NO_VETO: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The hook runs, but cannot stop a compaction.",
    remedy: "None is needed for a hook that only records.",
};
pub(crate) const NO_TRANSCRIPT: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The hook gets neither the model's last message nor a transcript in Claude Code's format.",
    remedy: "Judge by the project's files.",
};

/// What hooks do less well on a host than on Claude Code. What they can do is in its `host.toml`.
pub(crate) struct HookLimits {
    /// What some built-in hooks do less well.
    pub(crate) weaker: &'static [(&'static [Builtin], LossReason)],
    /// What an author's hook cannot do in a phase, or for a class of tools.
    pub(crate) limits: &'static [(Phase, Option<Tools>, LossReason)],
    /// What may become of session prose that a hook sends at the start.
    pub(crate) start_risk: Option<LossReason>,
}

/// One handler in the host's wiring.
pub(crate) struct WiredHook {
    pub(crate) event: &'static str,
    pub(crate) phase: Phase,
    pub(crate) matcher: Option<String>,
    pub(crate) part: usize,
    pub(crate) seconds: u64,
}

impl Output<'_> {
    /// Writes the policy and the launcher if any hook is to run, and returns what must be wired.
    pub(crate) fn wire(&mut self, limits: &HookLimits) -> Vec<WiredHook> {
        let facts = self.host.facts();
        let mut policy = self.policy(limits);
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
        // Claude Code runs an author's hooks itself.
        for own in self.plugin.hooks.handlers.iter().filter(|_| !self.host.is_native()).collect::<Vec<_>>() {
            let Some(handler) = self.handler(own, limits) else { continue };
            let seconds = if handler.background { 0 } else { handler.seconds.ceil() as u64 };
            needs.extend(tools_of(&handler).into_iter().map(|tools| (handler.phase, tools, seconds)));
            policy.handlers.push(handler);
        }
        let mut events: BTreeMap<(Phase, &str), (BTreeSet<Tools>, u64)> = BTreeMap::new();
        for (phase, tools, seconds) in needs {
            for (wired, event) in events_reporting(&facts.hooks, phase) {
                let (classes, longest) = events.entry((wired, event)).or_default();
                classes.insert(tools);
                *longest = seconds.max(*longest);
            }
        }
        let has_tools = self.settings().tools;
        if !events.is_empty() || has_tools {
            self.write_file(policy::POLICY_FILE, &policy);
            for program in policy::PROGRAMS.into_iter().filter(|program| has_tools || *program == policy::HOOK_PROGRAM)
            {
                let launcher = Launcher { program, variable: policy::program_variable(program) };
                self.write_file(&policy::launcher(program), &launcher);
            }
        }
        let wires = events.into_iter().flat_map(|((phase, event), (classes, seconds))| {
            let names = || classes.iter().map(|class| tool_pattern(&facts.tools, *class)).collect::<Vec<_>>().join("|");
            let matcher = (!classes.contains(&Tools::All)).then(|| format!("^({})$", names()));
            let parts = if phase == Phase::SessionStart { parts } else { 1 };
            (0..parts).map(move |part| WiredHook {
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
    pub(crate) fn launch(&self, root: &str, wire: &WiredHook) -> String {
        let part = if wire.part > 0 { format!(" {}", wire.part) } else { String::new() };
        format!("/bin/sh \"{root}/{}\" run {} {}{part}", policy::LAUNCHER, self.host, wire.phase.id())
    }

    pub(crate) fn fallback_note(&self) -> String {
        format!(
            "The hooks of the {} plugin are off, because fnd-hook could not run. Install the plugin with `fnd-gen install` or from its dist branch, or put fnd-hook on PATH.",
            self.plugin.name
        )
    }

    /// A command that prints the host's neutral reply with a note. It stands in the wiring, since the launcher may be what is broken.
    pub(crate) fn fallback(&self, wire: &WiredHook) -> String {
        let mut reply = Reply::note(self.fallback_note());
        // A headless host shows no note, so at the start the model is told too. A host that may lose output has a
        // codec that does so itself.
        if wire.phase == Phase::SessionStart && wire.part == 0 && !self.host.facts().hooks.loses_fast_output {
            reply.context.push(format!("Tell the user: {}", self.fallback_note()));
        }
        let reply = self.host.codec().encode(wire.phase, &reply);
        format!("echo {}", shell_quote(&reply.unwrap_or_default().to_string()))
    }

    fn policy(&mut self, limits: &HookLimits) -> Policy {
        let (plugin, settings) = (self.plugin, self.settings());
        let mut hooks = settings.hooks.on(self.host);
        for hook in self.host.facts().hooks.unsupported.iter().filter(|hook| hooks.contains_key(hook)) {
            self.lose(&BUILTIN, &RelPath::of(MANIFEST), hook.id());
        }
        for (weaker, reason) in limits.weaker {
            weaker
                .iter()
                .filter(|hook| hooks.contains_key(hook))
                .for_each(|hook| self.lose(reason, &RelPath::of(MANIFEST), hook.id()));
        }
        let has_fence = plugin.agents.iter().any(|agent| !agent.tool_policy.is_open());
        hooks.retain(|hook, _| {
            !self.host.facts().hooks.unsupported.contains(hook)
                && !self.host.facts().hooks.needless.contains(hook)
                && (has_fence || *hook != Builtin::AgentFence)
        });
        let on_host = |kind, name: &str, in_claude: &String| {
            Some(self.name(kind, name)).filter(|name| !name.is_empty()).unwrap_or(in_claude).to_owned()
        };
        let agents = plugin.agents.iter().map(|agent| {
            let name = format!("{}:{}", plugin.name, agent.name);
            (on_host(Kind::Agent, &agent.name, &name), AgentPolicy { name, tool_policy: agent.tool_policy.clone() })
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
            cap: self.host.facts().prose.hook_cap,
            parts: BTreeMap::new(),
            has_module: !plugin.hooks.modules.is_empty() && self.host.is_native(),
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
            prose: self.hook_prose(limits.start_risk.as_ref()),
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
    fn handler(&mut self, own: &model::Handler, limits: &HookLimits) -> Option<Handler> {
        let text = |key: &str| own.fields.get(key).and_then(Value::as_str);
        let is_set = |key: &str| own.fields.get(key).is_some_and(|value| *value == true);
        let label = format!("{} {}", own.event, own.matcher).trim_end().to_owned();
        let can_run = text("type") == Some("command")
            && text("shell") != Some("powershell")
            && Matcher::parse(&own.matcher).is_ok();
        let phase = Phase::from_claude_name(&own.event)
            .filter(|phase| can_run && !events_reporting(&self.host.facts().hooks, *phase).is_empty());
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
        let met_limits = limits
            .limits
            .iter()
            .filter(|(limited, tools, _)| *limited == phase && tools.is_none_or(|tools| classes.contains(&tools)));
        let can_match = match Matcher::parse(&own.matcher) {
            Ok(matcher) if phase == Phase::SessionStart => {
                self.host.facts().hooks.start_causes.iter().any(|cause| matcher.matches(cause))
            }
            Ok(Matcher::Names(names)) if classes == [Tools::All].repeat(names.len()) && phase.has_tool() => {
                names.iter().any(|name| self.host.facts().tools.others.iter().any(|other| other == name))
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
        for reason in met_limits
            .map(|(.., reason)| reason)
            .chain(handler.background.then_some(&NO_REWAKE))
            .chain(writes_env.then_some(&ENV_FILE))
        {
            self.lose(reason, &own.declared_in, &label);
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

/// The host's events that report `phase`, each with the phase that it is wired as.
fn events_reporting(hooks: &'static HookFacts, phase: Phase) -> Vec<(Phase, &'static str)> {
    let mut wired_as = vec![phase];
    if phase == Phase::ToolFailure && hooks.reports_failure_after_tool {
        wired_as.push(Phase::AfterTool);
    }
    wired_as.into_iter().filter_map(|wired| Some((wired, hooks.events.get(&wired)?.as_str()))).collect()
}

/// A regular expression for the host's names of a class of tools.
fn tool_pattern(names: &ToolNames, class: Tools) -> String {
    match class {
        Tools::Shell => names.shell.clone(),
        Tools::Edit => names.edit.clone(),
        Tools::Read => names.read.clone(),
        Tools::Search => names.search.clone(),
        Tools::Spawn => names.spawn.clone(),
        Tools::Browser => format!("{}({})", names.mcp_prefix, policy::BROWSER_TOOLS.join("|")),
        Tools::Mcp | Tools::All => names.mcp.clone(),
    }
}
