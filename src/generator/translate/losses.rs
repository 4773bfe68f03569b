//! Losses that several hosts have in common. A loss records something that a plugin asks for and a host cannot do.
//!
//! The `lose_*` methods report every Claude Code feature that a component uses, except those in `translated_keys`: the
//! keys for which the calling translator has found a counterpart on its host. So a feature that a translator overlooks
//! is reported, and never dropped in silence. The reasons for the losses are at the end of the file. A translator may
//! pass the public reasons to [`Output::lose`].

use std::sync::LazyLock;

use serde_json::Value;

use super::output::{LossReason, Output, WHOLE_FILE};
use crate::generator::model::{
    Agent, CATALOG, Catalog, EntryOutcome, Kind, Loss, LossKind, MANIFEST, OmissionCause, Prompt,
};
use crate::generator::tree::{self, FileBelow, RelPath};
use crate::protocol::Host;

/// The frontmatter keys of a skill or a command that a host may lack, each with the reason that is then given.
const PROMPT_KEYS: [(&str, &LossReason); 9] = [
    ("allowed-tools", &ALLOWED_TOOLS),
    ("disallowed-tools", &DISALLOWED_TOOLS),
    ("hooks", &SKILL_HOOKS),
    ("model", &FIELD),
    ("effort", &FIELD),
    ("context", &FIELD),
    ("agent", &FIELD),
    ("paths", &FIELD),
    ("shell", &FIELD),
];

/// The frontmatter keys of an agent that a host may lack.
const AGENT_KEYS: [&str; 7] =
    ["maxTurns", "memory", "background", "isolation", "omitClaudeMd", "initialPrompt", "mcpServers"];

/// The parts of a plugin that a host may lack.
const PLUGIN_PARTS: [PluginPart; 9] = [
    PluginPart { manifest_key: "lspServers", default_path: Some(".lsp.json") },
    PluginPart { manifest_key: "outputStyles", default_path: Some("output-styles") },
    PluginPart { manifest_key: "workflows", default_path: Some("workflows") },
    PluginPart { manifest_key: "settings", default_path: Some("settings.json") },
    PluginPart { manifest_key: "monitors", default_path: Some("monitors/monitors.json") },
    PluginPart { manifest_key: "channels", default_path: None },
    PluginPart { manifest_key: "dependencies", default_path: None },
    PluginPart { manifest_key: "experimental", default_path: None },
    PluginPart { manifest_key: "defaultEnabled", default_path: None },
];

/// A kind of component, or a setting, that a plugin's manifest can declare.
struct PluginPart {
    manifest_key: &'static str,
    /// The file or folder that Claude Code loads even without the key.
    default_path: Option<&'static str>,
}

impl Output<'_> {
    /// Records a loss for each frontmatter key of a skill or a command that is not among `translated_keys`, and for
    /// each nested `SKILL.md` that the host may mistake for a second skill.
    pub(crate) fn lose_prompt_fields(&mut self, prompt: &Prompt, translated_keys: &[&str]) {
        for (key, reason) in PROMPT_KEYS {
            let is_set = prompt.fields.get(key).is_some_and(|value| !value.is_null() && value != "inherit");
            if is_set && !translated_keys.contains(&key) {
                self.lose(reason, &prompt.path, key);
            }
        }
        if prompt.kind == Kind::Skill && !self.host.facts().plugins.ignores_nested_skills {
            self.lose_nested_skills(prompt);
        }
    }

    /// Records a loss for each frontmatter key of an agent that is not among `translated_keys`. Its tool lists, model,
    /// effort and colour are left to the translator.
    pub(crate) fn lose_agent_fields(&mut self, agent: &Agent, translated_keys: &[&str]) {
        for key in AGENT_KEYS {
            if agent.fields.contains_key(key) && !translated_keys.contains(&key) {
                self.lose(&FIELD, &agent.path, key);
            }
        }
    }

    /// Records a loss for each part of the plugin beyond its skills, commands, agents, hooks and MCP servers.
    /// `translated_keys` may hold the manifest keys of `PLUGIN_PARTS`, and `bin` and `rules` for those folders.
    pub(crate) fn lose_plugin_parts(&mut self, translated_keys: &[&str]) {
        let plugin = self.plugin;
        for part in &PLUGIN_PARTS {
            if !translated_keys.contains(&part.manifest_key) {
                self.lose_part_if_used(part);
            }
        }
        let bin = RelPath::of("bin");
        if tree::is_folder(&plugin.files, &bin) && !translated_keys.contains(&"bin") {
            self.lose(&BIN, &bin, WHOLE_FILE);
        }
        self.lose_user_config();
        if !self.host.facts().plugins.loads_rules && !translated_keys.contains(&"rules") {
            for rule in &plugin.rules {
                self.lose(&RULE, rule, WHOLE_FILE);
            }
        }
        for packed_server in &plugin.bundles {
            self.lose(&COMPONENT, packed_server, "mcpServers");
        }
        for file in &plugin.hooks.module_declarations {
            self.lose(&MODULES, file, "modules");
        }
    }

    /// Records a loss for each part that was left out as the source was read.
    pub(crate) fn lose_omissions(&mut self) {
        for omission in &self.plugin.omissions {
            let reason = match omission.cause {
                OmissionCause::Mistake => &MISTAKE,
                OmissionCause::SkillOfOtherEntry => &SKILL_OF_OTHER_ENTRY,
                // Claude Code gets the file as it is, and the user may complete the server there.
                OmissionCause::UnusableServer if self.host.is_native() => continue,
                OmissionCause::UnusableServer => &UNUSABLE_SERVER,
            };
            self.losses.push(reason.loss(self.host, &self.plugin.name, &omission.file, &omission.field));
        }
    }

    /// Records a loss for each `SKILL.md` below the skill's folder that Claude Code does not take for a skill.
    fn lose_nested_skills(&mut self, skill: &Prompt) {
        let plugin = self.plugin;
        for FileBelow { path, .. } in tree::below(&plugin.files, &skill.path.parent()) {
            if path.name() == "SKILL.md" && !plugin.prompts.iter().any(|prompt| prompt.path == *path) {
                self.lose(&NESTED_SKILL, path, WHOLE_FILE);
            }
        }
    }

    fn lose_part_if_used(&mut self, part: &PluginPart) {
        // `true`, as in `defaultEnabled`, asks for nothing that a host would not do anyway.
        let is_declared = self.plugin.fields.get(part.manifest_key).is_some_and(|value| *value != true);
        if is_declared {
            self.lose(&COMPONENT, &RelPath::of(MANIFEST), part.manifest_key);
        } else if let Some(path) = part.default_path.map(RelPath::of)
            && tree::exists(&self.plugin.files, &path)
        {
            self.lose(&COMPONENT, &path, WHOLE_FILE);
        }
    }

    /// Records a loss for each `userConfig` option. The loss names the environment variable that replaces the option.
    fn lose_user_config(&mut self) {
        let plugin = self.plugin;
        let Some(Value::Object(options)) = plugin.fields.get("userConfig") else { return };
        let manifest = RelPath::of(MANIFEST);
        for key in options.keys() {
            self.lose(&USER_CONFIG, &manifest, &format!("userConfig.{key} as {}", plugin.option_variable(key)));
        }
    }
}

/// The losses of the catalog itself: its entries that are not built, and a catalog that the author wrote for the host.
pub(crate) fn catalog_losses(host: Host, catalog: &Catalog) -> Vec<Loss> {
    let mut losses = Vec::new();
    for (index, (entry, outcome)) in catalog.entries().enumerate() {
        let name = entry["name"].as_str().map_or_else(|| format!("plugins[{index}]"), str::to_owned);
        match outcome {
            EntryOutcome::LeftOut => losses.push(PLUGIN_LEFT_OUT.loss(host, &name, CATALOG, WHOLE_FILE)),
            // Claude Code's catalog keeps such an entry.
            EntryOutcome::Remote if !host.is_native() => {
                losses.push(REMOTE_PLUGIN.loss(host, &name, CATALOG, "source"))
            }
            EntryOutcome::Remote | EntryOutcome::Built(_) => {}
        }
    }
    // The first hosts were released without this loss, and a new loss could fail their users' builds.
    if host.facts().plugins.catalog.is_none() && !host.facts().is_default_target && !catalog.is_made_up {
        losses.push(NO_CATALOG.loss(host, &catalog.name, CATALOG, WHOLE_FILE));
    }
    if let Some(path) = &host.facts().plugins.catalog
        && catalog.hosts_with_own_catalog.contains(&host)
    {
        losses.push(OWN_CATALOG.loss(host, &catalog.name, path, WHOLE_FILE));
    }
    losses
}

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
pub(crate) const NO_EFFORT: LossReason = LossReason {
    kind: LossKind::Effort,
    effect: "The host does not take this effort for an agent, so the session's is used.",
    remedy: "Choose the effort for the whole session in the host.",
};
pub(crate) const ROOT_FILLED_BY_INSTALL: LossReason = LossReason {
    kind: LossKind::PluginRoot,
    effect: "The host does not fill in the plugin's folder in this text.",
    remedy: "`fnd-gen install` writes the path in. For other installs, have the calling skill pass it.",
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
    effect: "This Agent Plugins manifest is left out: a host would prefer it and ignore the generated hooks and \
        servers.",
    remedy: "`exclude` the file.",
};
pub(crate) const STRAY_FILE: LossReason = LossReason {
    kind: LossKind::File,
    effect: "The host would load this file by itself, beside or in place of the generated ones, so it is left out.",
    remedy: "Move the file if prose or a script needs it; otherwise `exclude` it.",
};
pub(crate) const NAMED_FILE: LossReason = LossReason {
    kind: LossKind::File,
    effect: "Prose or a script names this file by its path, and it is translated and has another path here.",
    remedy: "Move what they need to a file of its own.",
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
    effect: "The tools are not pre-approved: the host's own permission rules apply. No wider grant stands in for \
        them.",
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
const SKILL_HOOKS: LossReason = LossReason {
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
    effect: "The host does not ask for plugin options. Prose gets an option's default, and servers read the named \
        variable.",
    remedy: "Set the variable.",
};
static WHO_LOADS_RULES: LazyLock<String> = LazyLock::new(|| {
    let titles: Vec<_> = Host::all().filter(|host| host.facts().plugins.loads_rules).map(Host::title).collect();
    format!("Only {} loads rules.", titles.join(" or "))
});
static RULE: LazyLock<LossReason> = LazyLock::new(|| LossReason {
    kind: LossKind::Component,
    effect: &WHO_LOADS_RULES,
    remedy: "Move text that every host needs to `hooks/*.md`, with `inject: session`.",
});
const NESTED_SKILL: LossReason = LossReason {
    kind: LossKind::Invocation,
    effect: "The host looks for skills at any depth, and may list this file as one. Claude Code does not.",
    remedy: "Rename the file.",
};

const REMOTE_PLUGIN: LossReason = LossReason {
    kind: LossKind::RemotePlugin,
    effect: "The catalog entry points to another repository, whose files are not converted, so it is left out.",
    remedy: "Build that repository with fnd-gen, or copy the plugin into this one.",
};
const NO_CATALOG: LossReason = LossReason {
    kind: LossKind::Component,
    effect: "The host has no catalog of plugins, so each plugin is installed from its own folder.",
    remedy: "Use `fnd-gen install`, with `--plugin` to pick some.",
};
const OWN_CATALOG: LossReason = LossReason {
    kind: LossKind::File,
    effect: "The source has its own catalog for this host, which is not read. The output's catalog is made from Claude \
        Code's.",
    remedy: "`exclude` the file, or override the catalog's template to add what it needs.",
};
const PLUGIN_LEFT_OUT: LossReason = LossReason {
    kind: LossKind::Mistake,
    effect: "The plugin is left out: its entry or its files have a mistake for which Claude Code loads nothing of it.",
    remedy: "Mend what the build's warning names.",
};
const MISTAKE: LossReason = LossReason {
    kind: LossKind::Mistake,
    effect: "The source has a mistake here, so this part is left out or does not work as it was meant to.",
    remedy: PLUGIN_LEFT_OUT.remedy,
};
const UNUSABLE_SERVER: LossReason = LossReason {
    kind: LossKind::McpServer,
    effect: "The server's entry is incomplete or malformed, so the server is left out.",
    remedy: "Complete it in the source, or add the server in the host's own config.",
};
const SKILL_OF_OTHER_ENTRY: LossReason = LossReason {
    kind: LossKind::File,
    effect: "The plugin links to this skill, which its catalog entry does not list, so the file is left out.",
    remedy: "Add the skill to the entry's `skills`.",
};
