//! Translates a plugin into Agent Plugins 1.0.0, whose skills follow the Agent Skills standard. A host skips a skill
//! that has any other key, or a name unlike its folder's.

mod mcp;
mod views;

pub(in crate::hosts) use self::mcp::SERVERS_FILE;
pub(super) use self::views::TEMPLATES;
use self::views::{Manifest, Skill};
use crate::generator::model::{Catalog, Kind, LossKind, Prompt};
use crate::generator::translate::metadata::Metadata;
use crate::generator::translate::output::{FILE_REPLACED, LossReason, WHOLE_FILE};
use crate::generator::translate::prose::PluginRoot;
use crate::generator::translate::skills::{SkillPlace, is_in_skills_folder};
use crate::generator::translate::view::Content;
use crate::generator::translate::wiring::HookLimits;
use crate::generator::translate::{ListedPlugin, Naming, Output, Translator, losses};
use crate::generator::tree::RelPath;

pub(in crate::hosts) const MANIFEST_FILE: &str = "plugin.json";

const NO_AGENTS: LossReason = LossReason {
    kind: LossKind::Component,
    effect: "The standard has no such component as an agent. The file ships as it is, and nothing loads it.",
    remedy: "Offer its instructions as a skill, if they matter.",
};
const NOT_HIDDEN: LossReason = LossReason {
    kind: LossKind::Invocation,
    effect: "The standard cannot hide a skill from the model. A note asks the model to follow it only at the user's \
        request.",
    remedy: "Have the skill ask before it does anything that matters.",
};

pub(super) struct AgentPlugins;

impl Translator for AgentPlugins {
    fn naming(&self) -> Option<Naming> {
        Some(Naming { qualify, sigil: "/", fills_placeholders: false, mcp_tool: None })
    }

    fn catalog(&self, _: &Catalog, _: &[ListedPlugin<'_>]) -> Option<Content> {
        None
    }

    fn plugin(&self, out: &mut Output<'_>) {
        let plugin = out.plugin;
        start_plugin(out);
        for prompt in &plugin.prompts {
            write_skill(out, prompt);
        }
        for agent in &plugin.agents {
            out.files.extend(plugin.files.get(&agent.path).map(|file| (agent.path.clone(), file.clone())));
            out.lose(&NO_AGENTS, &agent.path, WHOLE_FILE);
        }
        // With no event to wire, this names each hook as a loss, and writes the launchers that skills may call.
        out.wire_hooks(&HookLimits::NONE);
        mcp::lose_variables(out);
        finish_plugin(out);
    }
}

/// The standard leaves names to the host. These are the ones that Cline CLI gives.
pub(in crate::hosts) fn qualify(kind: Kind, plugin: &str, local: &str) -> String {
    if kind == Kind::Server { format!("{plugin}.{local}") } else { format!("{plugin}:{local}") }
}

/// Keeps the plain files, and writes the manifest and the servers.
pub(in crate::hosts) fn start_plugin(out: &mut Output<'_>) {
    // The author's own manifest is taken out first, or it would be reported as one that some other host might prefer.
    if out.files.remove(MANIFEST_FILE).is_some() {
        out.lose(&FILE_REPLACED, &RelPath::of(MANIFEST_FILE), WHOLE_FILE);
    }
    out.keep_plain_files();
    out.write_file(MANIFEST_FILE, &Manifest(Metadata::of(out.plugin)));
    mcp::write(out);
}

/// Leaves out what a host would load by mistake, and reports the parts of the plugin that have no counterpart.
pub(in crate::hosts) fn finish_plugin(out: &mut Output<'_>) {
    out.restore_named_skills();
    out.drop_files_that_would_load(|path| is_in_skills_folder(path) || path.as_str() == SERVERS_FILE);
    let no_translated_keys = &[];
    out.lose_plugin_parts(no_translated_keys);
}

/// Writes a skill, or a command as one.
pub(in crate::hosts) fn write_skill<'a>(out: &mut Output<'a>, prompt: &'a Prompt) {
    let folder = out.place_skill(prompt, SkillPlace::NamedFolder);
    let mut skill = out.standard_skill(prompt, out.local_name(prompt.kind, &prompt.name));
    out.enforce_standard_limits(&mut skill, &prompt.path);
    let mut body = out.static_prompt_body(prompt, &folder, PluginRoot::RelativeTo(&folder));
    if !prompt.model_invocable {
        body = format!(
            "> Follow this skill only if the user has asked for it by name.\n\n{}",
            body.trim_start_matches('\n')
        );
        out.lose(&NOT_HIDDEN, &prompt.path, "disable-model-invocation");
    }
    out.write_component(folder.join("SKILL.md"), &prompt.path, &Skill(skill), body);
    if !prompt.user_invocable {
        out.lose(&losses::ALWAYS_USER_INVOCABLE, &prompt.path, "user-invocable");
    }
    let no_translated_keys = &[];
    out.lose_prompt_fields(prompt, no_translated_keys);
}
