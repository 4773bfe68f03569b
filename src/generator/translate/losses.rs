//! Losses that several hosts have in common.

use std::sync::LazyLock;

use super::output::{LossReason, Output};
use crate::generator::model::{Agent, Kind, LossKind, MANIFEST, Prompt};
use crate::generator::tree::{self, RelPath};
use crate::protocol::Host;

pub(crate) const MODEL: LossReason = LossReason {
    kind: LossKind::Model,
    effect: "The model is not mapped for this host, so the session's model is used.",
    remedy: "Add a row for it under `[models]` in fnd-gen.toml.",
};
pub(crate) const EFFORT: LossReason = LossReason {
    kind: LossKind::Effort,
    effect: "The host takes an effort only together with a model, so the session's is used.",
    remedy: "Give the agent a model, and map it under `[models]`.",
};
pub(crate) const COLOR: LossReason = LossReason {
    kind: LossKind::Color,
    effect: "The host cannot show this colour.",
    remedy: "None is needed: it is cosmetic.",
};
pub(crate) const SERVER_KEY: LossReason = LossReason {
    kind: LossKind::McpServer,
    effect: "The host does not act on this key of the server.",
    remedy: "Set it in the host's own config, or override the server under `[plugins.NAME.mcp]`.",
};
pub(crate) const WEBSOCKET: LossReason = LossReason {
    kind: LossKind::McpServer,
    effect: "The host has no WebSocket transport, so the server is left out.",
    remedy: "Give it a `url` or `command` for this host under `[plugins.NAME.mcp]`.",
};
pub(crate) const PORTABLE_MANIFEST: LossReason = LossReason {
    kind: LossKind::File,
    effect: "This Agent Plugins manifest is left out: a host would prefer it and ignore the generated hooks and servers.",
    remedy: "`exclude` the file.",
};
pub(crate) const NAMED_FILE: LossReason = LossReason {
    kind: LossKind::File,
    effect: "Prose names this file by its path, and it is translated and may have another path here.",
    remedy: "Name the command instead, or move the shared text to `references/`.",
};
pub(crate) const USER_ONLY: LossReason = LossReason {
    kind: LossKind::Invocation,
    effect: "Only a person can run a command here; Claude Code's model can too.",
    remedy: "Make it a skill if the model should choose it.",
};
pub(crate) const ALWAYS_USER_INVOCABLE: LossReason = LossReason {
    kind: LossKind::Invocation,
    effect: "A person can invoke it by name, though it is meant for the model alone.",
    remedy: "Say in its text that it is background knowledge.",
};
const ALLOWED_TOOLS: LossReason = LossReason {
    kind: LossKind::AllowedTools,
    effect: "The tools are not pre-approved: the host's own permission rules apply. No wider grant stands in for them.",
    remedy: "Approve the tools when asked, or allow them in the host's own settings.",
};
const DISALLOWED_TOOLS: LossReason = LossReason {
    kind: LossKind::AllowedTools,
    effect: "The tools stay available while the skill or command runs.",
    remedy: "Move the work into an agent with a tool list.",
};
const FIELD: LossReason = LossReason {
    kind: LossKind::Field,
    effect: "The host has no such setting, so it is dropped.",
    remedy: "Say it in the text, if it matters.",
};
const HOOKS: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "A skill's own hooks run on Claude Code only.",
    remedy: "Move them to `hooks/hooks.json`.",
};
const MODULES: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Function-hook modules run on Claude Code only.",
    remedy: "Put whatever must run everywhere in a command hook.",
};
const COMPONENT: LossReason = LossReason {
    kind: LossKind::Component,
    effect: "The host has no such component or setting. Any files still ship, and nothing loads them.",
    remedy: "Offer the content as a skill, if it matters.",
};
const BIN: LossReason = LossReason {
    kind: LossKind::Component,
    effect: "The plugin's `bin` folder is not on the shell's PATH.",
    remedy: "Name the programs by `${CLAUDE_PLUGIN_ROOT}/bin/...` in prose.",
};
const USER_CONFIG: LossReason = LossReason {
    kind: LossKind::UserConfig,
    effect: "The host does not ask for plugin options. Prose gets an option's default, and servers read the named variable.",
    remedy: "Set the variable.",
};
static RULES_ARE_NOT_LOADED: LazyLock<String> = LazyLock::new(|| {
    let loading = Host::all().filter(|host| host.facts().plugins.loads_rules);
    format!("Only {} loads rules.", loading.map(Host::title).collect::<Vec<_>>().join(" or "))
});
static RULE: LazyLock<LossReason> = LazyLock::new(|| LossReason {
    kind: LossKind::Component,
    effect: &RULES_ARE_NOT_LOADED,
    remedy: "Move text that every host needs to `hooks/*.md`, with `inject: session`.",
});
const NESTED_SKILL: LossReason = LossReason {
    kind: LossKind::Invocation,
    effect: "The host looks for skills at any depth, and may list this file as one. Claude Code does not.",
    remedy: "Rename the file.",
};

const PROMPT_KEYS: [&str; 6] = ["model", "effort", "context", "agent", "paths", "shell"];
const AGENT_KEYS: [&str; 7] =
    ["maxTurns", "memory", "background", "isolation", "omitClaudeMd", "initialPrompt", "mcpServers"];
/// Each manifest key, with the path that has the same effect.
const COMPONENTS: [(&str, &str); 9] = [
    ("lspServers", ".lsp.json"),
    ("outputStyles", "output-styles"),
    ("workflows", "workflows"),
    ("settings", "settings.json"),
    ("monitors", "monitors/monitors.json"),
    ("channels", ""),
    ("dependencies", ""),
    ("experimental", ""),
    ("defaultEnabled", ""),
];

/// In each of these, `carried` names what the host did translate.
impl Output<'_> {
    pub(crate) fn lose_prompt_fields(&mut self, prompt: &Prompt, carried: &[&str]) {
        let special = [("allowed-tools", &ALLOWED_TOOLS), ("disallowed-tools", &DISALLOWED_TOOLS), ("hooks", &HOOKS)];
        for (key, reason) in special.into_iter().chain(PROMPT_KEYS.map(|key| (key, &FIELD))) {
            if prompt.fields.get(key).is_some_and(|value| !value.is_null() && value != "inherit")
                && !carried.contains(&key)
            {
                self.lose(reason, &prompt.path, key);
            }
        }
        if prompt.kind == Kind::Skill {
            let files = tree::below(&self.plugin.files, &prompt.path.parent());
            for (path, ..) in files.filter(|(path, ..)| path.name() == "SKILL.md") {
                if !self.plugin.prompts.iter().any(|skill| skill.path == *path) {
                    self.lose(&NESTED_SKILL, path, "");
                }
            }
        }
    }

    pub(crate) fn lose_agent_fields(&mut self, agent: &Agent, carried: &[&str]) {
        for key in AGENT_KEYS.iter().filter(|key| agent.fields.contains_key(**key) && !carried.contains(key)) {
            self.lose(&FIELD, &agent.path, key);
        }
    }

    pub(crate) fn lose_plugin_parts(&mut self, carried: &[&str]) {
        let (plugin, manifest) = (self.plugin, RelPath::of(MANIFEST));
        for (key, path) in COMPONENTS.into_iter().filter(|(key, _)| !carried.contains(key)) {
            let path = RelPath::of(path);
            if plugin.fields.get(key).is_some_and(|value| *value != true) {
                self.lose(&COMPONENT, &manifest, key);
            } else if !path.is_root() && tree::exists(&plugin.files, &path) {
                self.lose(&COMPONENT, &path, "");
            }
        }
        if tree::is_folder(&plugin.files, &RelPath::of("bin")) && !carried.contains(&"bin") {
            self.lose(&BIN, &RelPath::of("bin"), "");
        }
        for key in plugin
            .fields
            .get("userConfig")
            .and_then(|options| options.as_object())
            .into_iter()
            .flat_map(|options| options.keys())
        {
            self.lose(&USER_CONFIG, &manifest, &format!("userConfig.{key} as {}", plugin.option_variable(key)));
        }
        if !self.host.facts().plugins.loads_rules {
            for rule in &plugin.rules {
                self.lose(&RULE, rule, "");
            }
        }
        for bundle in &plugin.bundles {
            self.lose(&COMPONENT, bundle, "mcpServers");
        }
        for file in &plugin.hooks.modules {
            self.lose(&MODULES, file, "modules");
        }
    }
}
