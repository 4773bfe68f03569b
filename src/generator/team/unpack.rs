//! Turns an installed plugin into Claude Code's project files, as if the team had written them.
//!
//! A repository has one namespace, so each name gets the plugin's in front. Each mention of the plugin's folder is pointed
//! at the repository's copy.

use serde_json::{Value, json};

use super::setup::{AGENTS, COMMANDS, SKILLS, Setup};
use crate::base::text::shell_quote;
use crate::generator::model::{
    Agent, DeclaredHandler, Kind, LossKind, Object, Piece, Plugin, Prompt, Server, Transport, as_text, pieces, slug,
};
use crate::generator::source::yaml;
use crate::generator::translate::losses;
use crate::generator::translate::names::{hyphenated, server_in_claude_tool_name};
use crate::generator::translate::output::{LossReason, WHOLE_FILE};
use crate::generator::translate::relative_links::Move;
use crate::generator::translate::wiring::go_up_to;
use crate::generator::translate::{Naming, Output};
use crate::generator::tree::{self, File, RelPath, Tree};
use crate::protocol::plugin_root::with_root_as_variable;
use crate::protocol::policy::Audience;
use crate::protocol::{Host, PLUGIN_ROOT};

pub(super) const NAMING: Naming = Naming {
    qualify: |_kind, plugin, local| hyphenated(plugin, local),
    sigil: "/",
    fills_placeholders: true,
    mcp_tool: Some(|server, tool| format!("mcp__{server}__{tool}")),
};

const PLUGIN_DATA: &str = "${CLAUDE_PLUGIN_DATA}";
/// Claude Code ignores these in a plugin's agent, and would obey them in a project's.
const KEYS_DENIED_TO_PLUGINS: [&str; 3] = ["hooks", "mcpServers", "permissionMode"];

const PROSE_WITH_CONDITION: LossReason = LossReason {
    kind: LossKind::SessionProse,
    effect: "A repository's instructions are the same for every host and session, so this prose is left out.",
    remedy: "Install the plugin for each user, without `--scope project`.",
};

/// One plugin while it is unpacked. `out` has the new names, and gathers what no repository can hold.
pub(super) struct Unpacker<'a, 'o> {
    pub(super) out: &'o mut Output<'a>,
    /// The folder of the plugin's copy.
    pub(super) folder: &'o RelPath,
    /// The copy's files, by their paths in the repository.
    pub(super) copy: &'o Tree,
}

impl Unpacker<'_, '_> {
    /// The result has no files but the new ones.
    pub(super) fn setup(&mut self) -> Setup {
        let plugin = self.out.plugin;
        let mut setup = Setup { name: plugin.name.clone(), ..Setup::default() };
        for prompt in &plugin.prompts {
            setup.files.extend(self.prompt_files(prompt));
        }
        setup.files.extend(plugin.agents.iter().map(|agent| self.agent_file(agent)));
        for handler in &plugin.hooks.handlers {
            if let Value::Array(groups) = setup.hooks.entry(&handler.event).or_insert(json!([])) {
                groups.push(self.hook_group(handler));
            }
        }
        for server in &plugin.servers {
            let entry = self.server_entry(server);
            setup.servers.extend(entry.map(|entry| (self.out.name(Kind::Server, &server.name).to_owned(), entry)));
        }
        let no_translated_keys = &[];
        self.out.lose_plugin_parts(no_translated_keys);
        setup
    }

    /// The session prose that holds everywhere and always.
    pub(super) fn prose(&mut self) -> String {
        let mut texts = Vec::new();
        for piece in &self.out.plugin.session_prose {
            let is_for_all = Host::all().all(|host| piece.hosts.contains(&host));
            if is_for_all && !piece.is_gated() && piece.audience.contains(&Audience::Session) {
                texts.push(self.text(piece.body.trim()));
            } else {
                self.out.lose(&PROSE_WITH_CONDITION, &piece.path, "inject");
            }
        }
        texts.join("\n\n")
    }

    fn prompt_files(&self, prompt: &Prompt) -> Tree {
        let name = self.out.name(prompt.kind, &prompt.name);
        let mut fields = prompt.fields.clone();
        if prompt.kind == Kind::Command {
            fields.shift_remove("name");
            return Tree::from([self.markdown(
                RelPath::of(COMMANDS).join(&format!("{name}.md")),
                &prompt.path,
                fields,
                &prompt.body,
            )]);
        }
        let new_folder = RelPath::of(SKILLS).join(name);
        let mut files = Tree::new();
        for (path, file) in tree::subtree(&self.out.plugin.files, &prompt.path.parent()) {
            // With a manifest or another skill in it, the folder would load more than this skill.
            if path.name() != "SKILL.md" && !path.top_name().starts_with('.') {
                files.insert(new_folder.join(path.as_str()), file);
            }
        }
        fields.insert("name".into(), name.into());
        files.extend([self.markdown(new_folder.join("SKILL.md"), &prompt.path, fields, &prompt.body)]);
        files
    }

    fn agent_file(&self, agent: &Agent) -> (RelPath, File) {
        let name = self.out.name(Kind::Agent, &agent.name);
        let mut fields = agent.fields.clone();
        fields.retain(|key, _| !KEYS_DENIED_TO_PLUGINS.contains(&key.as_str()));
        fields.insert("name".into(), name.into());
        // A project's agent is not loaded without one.
        fields.insert("description".into(), agent.description.clone().into());
        if !agent.skills.is_empty() {
            let skills =
                agent.skills.iter().map(|skill| self.out.names.resolve(Kind::Skill, &self.out.plugin.name, skill));
            fields.insert("skills".into(), skills.collect());
        }
        self.markdown(RelPath::of(AGENTS).join(&format!("{name}.md")), &agent.path, fields, &agent.body)
    }

    /// The component that was in the plugin's file `source`, for its place at `path`.
    fn markdown(&self, path: RelPath, source: &RelPath, fields: Object, body: &str) -> (RelPath, File) {
        let moved = Move { source: &self.folder.join(source.as_str()), new_folder: &path.parent(), files: self.copy };
        let body = self.text(&moved.relinked(body));
        if fields.is_empty() {
            return (path, File::new(body));
        }
        let frontmatter = yaml::write(&map_strings(fields.into(), &|text| self.text(text))).unwrap_or_default();
        (path, File::new(format!("---\n{}\n---\n{body}", frontmatter.trim_end())))
    }

    /// Prose with the new names. Its paths lead from the repository's root, where a session starts.
    fn text(&self, text: &str) -> String {
        let data_folder = format!("~/{}", self.out.plugin.data_folder());
        self.with_new_names(text).replace(PLUGIN_ROOT, self.folder.as_str()).replace(PLUGIN_DATA, &data_folder)
    }

    /// A matcher or a tool list may name a server by a pattern, which is no reference to one tool.
    fn with_new_names(&self, text: &str) -> String {
        let plugin = self.out.plugin;
        let mut text = self.out.with_host_names(text).into_owned();
        for server in &plugin.servers {
            let [old, new] =
                [&server_in_claude_tool_name(&plugin.name, &server.name), self.out.name(Kind::Server, &server.name)];
            text = text.replace(&format!("mcp__{old}__"), &format!("mcp__{new}__"));
        }
        text
    }

    fn hook_group(&self, handler: &DeclaredHandler) -> Value {
        let mut fields = handler.fields.clone();
        if let Some(command) = fields.get("command").map(as_text) {
            // Some hosts that read Claude Code's settings know no `args`, and refuse every tool for such a hook.
            let command = match fields.shift_remove("args") {
                Some(Value::Array(args)) => {
                    Vec::from_iter([command].into_iter().chain(args.iter().map(as_text)).map(|word| one_word(&word)))
                        .join(" ")
                }
                _ => command,
            };
            fields.insert("command".into(), self.hook_command(&command).into());
        }
        if handler.matcher.is_empty() {
            return json!({"hooks": [fields]});
        }
        json!({"matcher": self.with_new_names(&handler.matcher), "hooks": [fields]})
    }

    /// Claude Code gives a project's hook none of a plugin's variables, and refuses one that has their placeholders.
    fn hook_command(&self, command: &str) -> String {
        let plugin = self.out.plugin;
        let mut setup = format!(
            "export CLAUDE_PLUGIN_ROOT=\"$CLAUDE_PROJECT_DIR/{}\" CLAUDE_PLUGIN_DATA=\"$HOME/{}\"; mkdir -p \"$CLAUDE_PLUGIN_DATA\"; ",
            self.folder,
            plugin.data_folder()
        );
        let mut command = with_root_as_variable(command);
        for (key, variable) in option_variables(plugin) {
            let default = shell_quote(&plugin.option_default(key).unwrap_or_default());
            let own_variable = format!("CLAUDE_PLUGIN_OPTION_{}", slug(key).replace('-', "_").to_uppercase());
            setup +=
                &format!("export {own_variable}={default}; [ -z \"${variable}\" ] || {own_variable}=${variable}; ");
            command = command.replace(&format!("${{user_config.{key}}}"), &format!("${{{own_variable}}}"));
        }
        setup + &command.replace(PLUGIN_ROOT, "${CLAUDE_PLUGIN_ROOT-}").replace(PLUGIN_DATA, "${CLAUDE_PLUGIN_DATA-}")
    }

    fn server_entry(&mut self, server: &Server) -> Option<Value> {
        for key in &server.claude_keys {
            self.out.lose(&losses::SERVER_KEY, &server.declared_in, &format!("{}.{key}", server.name));
        }
        let entry = match &server.transport {
            Transport::WebSocket => {
                self.out.lose(&losses::WEBSOCKET, &server.declared_in, WHOLE_FILE);
                return None;
            }
            Transport::Http { url, headers, sse } => {
                json!({"type": if *sse { "sse" } else { "http" }, "url": url, "headers": object_of(headers)})
            }
            Transport::Stdio { command, args, env } if server.transport.uses_plugin_root() => {
                let mut words = vec![
                    "-c".to_owned(),
                    format!("{}; exec \"$@\"", go_up_to(self.folder.as_str())),
                    "sh".to_owned(),
                    command.clone(),
                ];
                words.extend(args.iter().cloned());
                let mut env = object_of(env);
                env.insert("CLAUDE_PLUGIN_ROOT".into(), PLUGIN_ROOT.into());
                json!({"command": "sh", "args": words, "env": env})
            }
            Transport::Stdio { command, args, env } => json!({"command": command, "args": args, "env": object_of(env)}),
        };
        Some(map_strings(entry, &|text| self.server_text(text)))
    }

    fn server_text(&self, text: &str) -> String {
        let plugin = self.out.plugin;
        let mut text =
            text.replace(PLUGIN_ROOT, self.folder.as_str()).replace("$CLAUDE_PLUGIN_ROOT", self.folder.as_str());
        for (key, variable) in option_variables(plugin) {
            let default = plugin.option_default(key).map(|default| format!(":-{default}")).unwrap_or_default();
            text = text.replace(&format!("${{user_config.{key}}}"), &format!("${{{variable}{default}}}"));
        }
        text.replace(PLUGIN_DATA, &format!("${{HOME}}/{}", plugin.data_folder()))
    }
}

/// Each `userConfig` option, with the variable that stands in for it.
fn option_variables(plugin: &Plugin) -> Vec<(&str, String)> {
    let keys = plugin.fields.get("userConfig").and_then(Value::as_object).into_iter().flat_map(Object::keys);
    keys.map(|key| (key.as_str(), plugin.option_variable(key))).collect()
}

/// Quotes an argument for the shell, so that only Claude Code's placeholders in it are expanded.
fn one_word(argument: &str) -> String {
    let pieces = pieces(argument).map(|(piece, spelling)| match piece {
        Piece::Text(_) => shell_quote(spelling),
        _ => format!("\"{spelling}\""),
    });
    let word: String = pieces.collect();
    if word.is_empty() { "''".to_owned() } else { word }
}

fn object_of(pairs: &[(String, String)]) -> Object {
    pairs.iter().map(|(name, value)| (name.clone(), value.clone().into())).collect()
}

fn map_strings(value: Value, change: &dyn Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => change(&text).into(),
        Value::Array(items) => items.into_iter().map(|item| map_strings(item, change)).collect(),
        Value::Object(members) => members.into_iter().map(|(key, member)| (key, map_strings(member, change))).collect(),
        other => other,
    }
}
