//! Codex CLI, as measured at 0.177.3.

mod hooks;
mod mcp;

use serde_json::json;

use crate::generator::model::{Agent, Catalog, Kind, LossKind, MANIFEST, Object, Plugin, Prompt, slug};
use crate::generator::translate::names::with_colon;
use crate::generator::translate::output::{LossReason, object};
use crate::generator::translate::prose::Root;
use crate::generator::translate::{Naming, Output, Place, Translator, losses};
use crate::generator::tree::{self, RelPath};
use crate::hosts::codex::settings::CodexAgent;
use crate::protocol::policy::Builtin;
use crate::protocol::tools::READ_TOOLS;

/// The file that declares a plugin's MCP servers.
pub(super) const SERVERS_FILE: &str = "mcp-codex.json";

const TOOL_LISTS: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "Codex ignores a role's tool lists: the agent can edit files and call every MCP tool, and keeps the shell if it may read.",
    remedy: "Turn on the `agent-fence` hook under `[plugins.NAME.hooks]`.",
};
const FENCED: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "The `agent-fence` hook enforces the tool lists, so they hold only while the plugin's hooks are trusted.",
    remedy: "Review the hooks in Codex's `/hooks` after each install or update.",
};
const ROLES: LossReason = LossReason {
    kind: LossKind::Component,
    effect: "A Codex plugin cannot carry roles, so an install from a marketplace has no agents.",
    remedy: "Use `fnd-gen install`, which places them.",
};
const DESCRIPTIONS: LossReason = LossReason {
    kind: LossKind::Description,
    effect: "By default Codex shows the model each skill's name and path, without its description.",
    remedy: "Turn on the `skill-index` hook, or set `[features] omit_skill_descriptions = false` in Codex's config.toml.",
};

pub(super) struct Codex;

impl Translator for Codex {
    fn catalog(
        &self,
        catalog: &Catalog,
        plugins: &[&Plugin],
        place: &dyn Fn(&Plugin) -> Place,
    ) -> Option<(&'static str, Object)> {
        let entry = |plugin: &&Plugin| {
            let Place { folder, on_branch } = place(plugin);
            let source = on_branch.unwrap_or_else(|| json!({"source": "local", "path": folder.dotted()}));
            object(json!({"name": slug(&plugin.name), "source": source, "category": plugin.text("category")}))
        };
        let fields = json!({"name": slug(&catalog.name), "plugins": plugins.iter().map(entry).collect::<Vec<_>>()});
        Some(("codex/marketplace.json", object(fields)))
    }

    fn naming(&self) -> Option<Naming> {
        let mcp_tool = |server: &str, tool: &str| format!("mcp__{}__{tool}", server.replace('-', "_"));
        Some(Naming { qualify: with_colon, sigil: '$', fills_placeholders: false, mcp_tool: Some(mcp_tool) })
    }

    fn plugin(&self, out: &mut Output<'_>) {
        let plugin = out.plugin;
        out.keep_plain_files();
        let mut skills: Vec<_> = plugin.prompts.iter().map(|prompt| skill(out, prompt).dotted()).collect();
        if skills.is_empty() && tree::is_folder(&out.files, &RelPath::of("skills")) {
            // An empty list means the default folder, whose files are not this plugin's skills.
            skills.push("./.codex-plugin".to_owned());
        }
        for agent in &plugin.agents {
            role(out, agent);
        }
        let interface = json!({
            "displayName": plugin.text("displayName").unwrap_or(&plugin.name),
            "shortDescription": plugin.text("description"),
            "developerName": plugin.fields.get("author").and_then(|author| author["name"].as_str()),
            "category": plugin.text("category"),
            "websiteURL": plugin.text("homepage"),
        });
        let manifest = json!({
            "name": slug(&plugin.name),
            "version": plugin.version(),
            "description": plugin.text("description"),
            "keywords": plugin.strings("keywords"),
            "skills": (!skills.is_empty()).then_some(skills),
            "hooks": hooks::write(out),
            "mcpServers": mcp::servers(out),
            "interface": object(interface),
        });
        out.write_data(".codex-plugin/plugin.json", "codex/plugin.json", manifest);
        let hooks = &out.settings().hooks;
        let is_listed = hooks.starts_on(out.host, Builtin::SkillIndex)
            && hooks.skill_index.iter().all(|index| index.command.is_none());
        if !is_listed && plugin.prompts.iter().any(|prompt| prompt.model_invocable) {
            out.lose(&DESCRIPTIONS, &RelPath::of(MANIFEST), "skills");
        }
        if !plugin.agents.is_empty() {
            out.lose(&ROLES, &RelPath::of(MANIFEST), "agents");
        }
        out.lose_plugin_parts(&[]);
    }
}

/// Writes a skill, or a command as one, and returns its folder.
fn skill(out: &mut Output<'_>, prompt: &Prompt) -> RelPath {
    // Codex puts the plugin's name in front.
    let name = out.local_name(prompt.kind, &prompt.name);
    let home = prompt.path.parent();
    let folder = if prompt.kind == Kind::Skill && !home.is_root() { home } else { RelPath::of("skills").join(name) };
    out.copy_skill_files(prompt, &folder);
    let body = out.static_prompt(prompt, Root::From(&folder));
    out.write(folder.join("SKILL.md"), "codex/skill.md", &prompt.path, out.skill_fields(prompt, name), body);
    if !prompt.model_invocable {
        let path = folder.join("agents/openai.yaml");
        let own = out
            .files
            .get(&path)
            .and_then(|file| crate::generator::source::yaml::read_leniently(file.text().ok()?).ok());
        let mut settings =
            own.filter(|own| own.is_object() && out.files.remove(&path).is_some()).unwrap_or_else(|| json!({}));
        let mut policy = object(&settings["policy"]);
        policy.insert("allow_implicit_invocation".into(), false.into());
        settings["policy"] = policy.into();
        out.write(path, "codex/openai.yaml", &prompt.path, settings, String::new());
    }
    if !prompt.user_invocable {
        out.lose(&losses::ALWAYS_USER_INVOCABLE, &prompt.path, "user-invocable");
    }
    out.lose_prompt_fields(prompt, &[]);
    folder
}

fn role<'a>(out: &mut Output<'a>, agent: &'a Agent) {
    let mut overrides = object(out.agent_settings::<CodexAgent>(&agent.name));
    let (model, effort) = out.agent_model(agent, &overrides);
    // Codex reads files through its shell, so the shell can go only where reading goes too.
    let needs_shell = agent.tool_policy.has("Bash") || agent.tool_policy.has_any(&READ_TOOLS[..3]);
    let mut features = object(json!({"shell_tool": (!needs_shell).then_some(false)}));
    features.extend(object(overrides.shift_remove("features")));
    let mut fields = object(json!({
        "name": out.name(Kind::Agent, &agent.name),
        "description": out.rename(&agent.description),
        "model": model,
        "model_reasoning_effort": effort,
    }));
    fields.extend(overrides);
    let instructions = out.agent_prose(agent).into_body();
    // Codex drops a role whose instructions are blank.
    let instructions = if instructions.trim().is_empty() { agent.description.clone() } else { instructions };
    fields.insert("developer_instructions".into(), instructions.into());
    fields.extend((!features.is_empty()).then(|| ("features".to_owned(), features.into())));
    if !agent.tool_policy.is_open() {
        let is_fenced = out.settings().hooks.starts_on(out.host, Builtin::AgentFence);
        out.lose(if is_fenced { &FENCED } else { &TOOL_LISTS }, &agent.path, agent.tool_policy_key());
    }
    if agent.color.is_some() {
        out.lose(&losses::COLOR, &agent.path, "color");
    }
    out.lose_agent_fields(agent, &[]);
    let path = RelPath::of(&format!("agents/{}.toml", out.local_name(Kind::Agent, &agent.name)));
    out.write(path, "codex/agent.toml", &agent.path, fields, String::new());
}
