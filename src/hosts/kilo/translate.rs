//! Translates a plugin for Kilo CLI, as measured at 7.7.7: OpenCode's files, and a script through which Kilo loads them.

use serde::Serialize;

use crate::generator::model::{Catalog, Kind, LossKind, Prompt};
use crate::generator::translate::format::Format;
use crate::generator::translate::output::{LossReason, WHOLE_FILE};
use crate::generator::translate::prompt_syntax::inline_shell_commands;
use crate::generator::translate::view::{Content, View};
use crate::generator::translate::{ListedPlugin, Naming, Output, Translator};
use crate::generator::tree::RelPath;
use crate::generator::{BuiltInTemplate, embed_templates};
use crate::hosts::opencode::translate::{Opencode, write_plugin};

/// The script that Kilo must load, in place of `plugin.js`.
pub(super) const SCRIPT: &str = "kilo.js";

pub(super) const TEMPLATES: &[BuiltInTemplate] = embed_templates!["kilo/kilo.js" => Format::Text];

/// Kilo puts a variable's value or a file's text in the place of these.
const EXPANSIONS: [&str; 2] = ["{env:", "{file:"];

const EXPANDED: LossReason = LossReason {
    kind: LossKind::Placeholder,
    effect: "Kilo fills in `{env:NAME}` and `{file:PATH}` in this text, and the model reads the result.",
    remedy: "Give the passage a branch for this host in a `*.md.hbs` file.",
};
const ASKS_TO_RUN_SHELL: LossReason = LossReason {
    kind: LossKind::InlineShell,
    effect: "Kilo asks the user whether to run a skill's inline shell commands. A headless session ends there.",
    remedy: "Word the commands as steps.",
};

/// The values of `kilo.js`.
#[derive(Serialize)]
struct Loader<'a> {
    /// The names of the plugin's skills, commands and agents.
    names: Vec<&'a str>,
}

impl View for Loader<'_> {
    const TEMPLATE: &'static str = "kilo/kilo.js";
    const NAME: &'static str = "loader";
}

pub(super) struct Kilo;

impl Translator for Kilo {
    fn naming(&self) -> Option<Naming> {
        Opencode.naming()
    }

    fn catalog(&self, _: &Catalog, _: &[ListedPlugin<'_>]) -> Option<Content> {
        None
    }

    fn plugin(&self, out: &mut Output<'_>) {
        write_plugin(out, SCRIPT);
        let prompts = out.plugin.prompts.iter().map(|prompt| out.name(prompt.kind, &prompt.name));
        let agents = out.plugin.agents.iter().map(|agent| out.name(Kind::Agent, &agent.name));
        out.write_file(SCRIPT, &Loader { names: prompts.chain(agents).collect() });
        for skill in out.plugin.prompts.iter().filter(|prompt| is_loaded_as_skill(prompt)) {
            lose_expansions(out, &skill.body, &skill.path);
            if inline_shell_commands(&skill.body).next().is_some() {
                out.lose(&ASKS_TO_RUN_SHELL, &skill.path, WHOLE_FILE);
            }
        }
        for piece in out.session_prose_for_files() {
            lose_expansions(out, &piece.body, &piece.path);
        }
    }
}

fn is_loaded_as_skill(prompt: &Prompt) -> bool {
    prompt.model_invocable && (prompt.kind == Kind::Skill || !prompt.user_invocable)
}

fn lose_expansions(out: &mut Output<'_>, text: &str, file: &RelPath) {
    if EXPANSIONS.iter().any(|opening| text.contains(opening)) {
        out.lose(&EXPANDED, file, WHOLE_FILE);
    }
}
