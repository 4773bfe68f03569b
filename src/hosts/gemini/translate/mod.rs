//! Translates a plugin for Gemini CLI, as measured at 0.72.0.
//!
//! Gemini loads whatever is in its default folders, and its manifest cannot say otherwise. So a plain file that would
//! load there is left out.

mod agents;
mod hooks;
mod prompts;
mod shared_folders;
pub(in crate::hosts) mod text;
mod views;

pub(super) use self::hooks::HOOKS_FILE;
pub(super) use self::prompts::becomes_command;
use self::shared_folders::SharedFolders;
pub(super) use self::views::TEMPLATES;
use self::views::{ContextFile, Manifest};
use crate::generator::model::{Catalog, LossKind, Server, Transport, slug};
use crate::generator::translate::agents::is_in_agents_folder;
use crate::generator::translate::metadata::Metadata;
use crate::generator::translate::names::hyphenated;
use crate::generator::translate::output::LossReason;
use crate::generator::translate::prose::PluginRoot;
use crate::generator::translate::server_text::ServerPlaceholders;
use crate::generator::translate::server_views::Connection;
use crate::generator::translate::skills::is_in_skills_folder;
use crate::generator::translate::view::Content;
use crate::generator::translate::{ListedPlugin, Naming, Output, Translator};
use crate::generator::tree::RelPath;

pub(super) const MANIFEST_FILE: &str = "gemini-extension.json";
/// The folder of the session prose.
pub(in crate::hosts) const CONTEXT_FOLDER: &str = "session-context";
/// The variable in which a hook's entry hands its command the plugin's folder.
pub(in crate::hosts) const ROOT_VARIABLE: &str = "FND_PLUGIN_ROOT";

/// Gemini refuses a manifest without a version.
const UNVERSIONED: &str = "0.0.0";

pub(in crate::hosts) const PLACEHOLDERS: ServerPlaceholders =
    ServerPlaceholders { plugin_root: "${extensionPath}", project: "${workspacePath}", takes_defaults: true };

const SECRETS_WITHHELD: LossReason = LossReason {
    kind: LossKind::McpVariable,
    effect: "Gemini gives a local server no variable whose name looks secret, such as one that ends in `_TOKEN`, \
        unless its entry names it.",
    remedy: "Name each such variable that the server reads in its `env`, as `\"NAME\": \"${NAME}\"`.",
};

pub(super) struct Gemini;

impl Translator for Gemini {
    fn naming(&self) -> Option<Naming> {
        Some(Naming {
            qualify: |_kind, plugin, local| hyphenated(plugin, local),
            sigil: "/",
            fills_placeholders: false,
            mcp_tool: Some(|server, tool| format!("mcp_{server}_{tool}")),
        })
    }

    fn catalog(&self, _: &Catalog, _: &[ListedPlugin<'_>]) -> Option<Content> {
        None
    }

    fn plugin(&self, out: &mut Output<'_>) {
        let plugin = out.plugin;
        out.keep_plain_files();
        let shared = SharedFolders::copy_into_skill(out);
        for prompt in &plugin.prompts {
            prompts::write(out, prompt, &shared);
        }
        agents::write(out, &shared);
        hooks::write(out);

        let mut metadata = Metadata::of(plugin);
        metadata.version = metadata.version.or(Some(UNVERSIONED));
        let manifest =
            Manifest { metadata, context_files: write_context(out, &shared), servers: out.server_views(connection) };
        out.write_file(MANIFEST_FILE, &manifest);

        out.restore_named_skills();
        out.drop_files_that_would_load(would_load);
        let no_translated_keys = &[];
        out.lose_plugin_parts(no_translated_keys);
    }
}

/// Writes the session prose as context files, and returns their paths for the manifest.
fn write_context(out: &mut Output<'_>, shared: &SharedFolders) -> Vec<RelPath> {
    let mut paths = Vec::new();
    for piece in out.session_prose_for_files() {
        let path = RelPath::of(&format!("{CONTEXT_FOLDER}/{}.md", slug(&piece.name)));
        let prose = out.translate_prose(&piece.body, &piece.path, PluginRoot::Placeholder);
        let body = out.body_for_install_to_fill(prose, &piece.path);
        let body = shared.make_readable(out, body, &piece.path, &path.parent());
        out.write_component(path.clone(), &piece.path, &ContextFile {}, text::without_imports(&body));
        paths.push(path);
    }
    paths
}

fn connection(out: &mut Output<'_>, server: &Server) -> Option<Connection> {
    out.lose_uncreated_data_folder(server);
    if matches!(server.transport, Transport::Stdio { .. }) {
        out.lose(&SECRETS_WITHHELD, &server.declared_in, &server.name);
    }
    PLACEHOLDERS.connection(out.plugin, &server.transport)
}

fn would_load(path: &RelPath) -> bool {
    let is_command = path.is_within("commands") && path.name().ends_with(".toml");
    let is_skill = is_in_skills_folder(path) || path.as_str() == "skills/SKILL.md";
    is_command || is_skill || is_in_agents_folder(path) || path.as_str() == HOOKS_FILE
}
