//! Lets the model read the documents that a plugin's components share, such as those in `references/`.
//!
//! Gemini's file tools open nothing in an extension but the folder of an active skill. So each shared folder of
//! documents is copied into one further skill, and the components' paths are pointed there.

use std::collections::BTreeSet;

use super::views::SharedFilesSkill;
use crate::generator::model::{LossKind, Plugin, slug};
use crate::generator::source::scripts::is_script;
use crate::generator::translate::names::hyphenated;
use crate::generator::translate::output::{CopiedFolder, LossReason, Output, WHOLE_FILE};
use crate::generator::translate::prose::PluginRoot;
use crate::generator::tree::{self, File, FileBelow, RelPath};
use crate::protocol::PLUGIN_ROOT;

/// The skill's folder, in the plugin.
const SKILL_FOLDER: &str = "skills/shared-files";
/// These hold components and not shared documents.
const COMPONENT_FOLDERS: [&str; 4] = ["skills", "agents", "commands", "hooks"];

const OUTSIDE_SKILL: LossReason = LossReason {
    kind: LossKind::PluginRoot,
    effect: "Gemini's file tools open only the folder of an active skill. A note tells the model to activate a skill \
        that holds the shared documents, and to use the shell for any other file.",
    remedy: "Keep the documents that a skill reads in its own folder.",
};

pub(super) struct SharedFolders {
    skill_name: String,
    /// The folders at the plugin's top that the skill has a copy of. If there are none, there is no such skill.
    folders: BTreeSet<String>,
}

impl SharedFolders {
    /// Writes the skill, if the plugin has shared folders.
    pub(super) fn copy_into_skill(out: &mut Output<'_>) -> Self {
        let mut folders: BTreeSet<String> = out.files.keys().map(|path| path.top_name().to_owned()).collect();
        folders.retain(|folder| holds_only_documents(out, folder) && is_named_by_components(out.plugin, folder));
        let shared = Self { skill_name: hyphenated(&slug(&out.plugin.name), "shared-files"), folders };
        if shared.folders.is_empty() {
            return shared;
        }
        for folder in &shared.folders {
            shared.copy_folder(out, folder);
        }
        let skill = SharedFilesSkill { name: &shared.skill_name };
        out.write_file(&format!("{SKILL_FOLDER}/SKILL.md"), &skill);
        shared
    }

    fn copy_folder(&self, out: &mut Output<'_>, folder: &str) {
        for FileBelow { path, file, .. } in tree::below(&out.plugin.files, &RelPath::of(folder)) {
            let new_path = RelPath::of(SKILL_FOLDER).join(path.as_str());
            let copy = match file.text() {
                Ok(text) if path.name().ends_with(".md") => {
                    File::new(self.moved_document(out, text, path, &new_path.parent()))
                }
                _ => file.clone(),
            };
            out.files.insert(new_path, copy);
        }
        let copy = RelPath::of(SKILL_FOLDER).join(folder);
        out.copied_folders.push(CopiedFolder { original: RelPath::of(folder), copy });
    }

    /// The text of the document at `path`, for its copy in `new_folder`. Gemini fills in no placeholder in such a file.
    fn moved_document(&self, out: &mut Output<'_>, text: &str, path: &RelPath, new_folder: &RelPath) -> String {
        let moved = out.translate_moved_prose(text, path, new_folder, PluginRoot::Placeholder).into_body();
        let redirected = self.redirect(&moved, new_folder);
        out.translate_prose(&redirected, path, PluginRoot::RelativeTo(new_folder)).into_body()
    }

    /// Points a component's paths to the copies, and tells the model how it can read the plugin's files. `body` comes
    /// from the file `source`, and its relative paths lead from `folder`.
    pub(super) fn make_readable(
        &self,
        out: &mut Output<'_>,
        body: String,
        source: &RelPath,
        folder: &RelPath,
    ) -> String {
        let body = self.redirect(&body, folder);
        if !body.contains(PLUGIN_ROOT) {
            return body;
        }
        out.lose(&OUTSIDE_SKILL, source, WHOLE_FILE);
        let mut note = "> `read_file` opens a file of this plugin only in the folder of an active skill.".to_owned();
        if Self::is_used_by(&body) {
            note += &format!(" Activate `{}` before you read one in `{SKILL_FOLDER}`.", self.skill_name);
        }
        format!("{note} Use the shell to read any other.\n\n{}", body.trim_start_matches('\n'))
    }

    /// Whether a text from [`Self::make_readable`] names a file in the skill.
    pub(super) fn is_used_by(body: &str) -> bool {
        body.contains(&format!("{PLUGIN_ROOT}/{SKILL_FOLDER}/"))
    }

    fn redirect(&self, text: &str, folder: &RelPath) -> String {
        let mut text = text.to_owned();
        for shared_folder in &self.folders {
            let copy = format!("{PLUGIN_ROOT}/{SKILL_FOLDER}/{shared_folder}/");
            text = text.replace(&format!("{PLUGIN_ROOT}/{shared_folder}/"), &copy);
            text = replace_whole_path(&text, &format!("{}/{shared_folder}/", folder.path_to_root()), &copy);
        }
        text
    }
}

/// A folder with a script stays where it is, since the script may look for files by their place.
fn holds_only_documents(out: &Output<'_>, folder: &str) -> bool {
    let path = RelPath::of(folder);
    tree::is_folder(&out.files, &path)
        && !folder.starts_with('.')
        && !COMPONENT_FOLDERS.contains(&folder)
        && !tree::below(&out.files, &path).any(|found| is_script(found.path, found.file))
}

fn is_named_by_components(plugin: &Plugin, folder: &str) -> bool {
    let spellings = [format!("{PLUGIN_ROOT}/{folder}/"), format!("../{folder}/")];
    let prompts = plugin.prompts.iter().map(|prompt| &prompt.body);
    let agents = plugin.agents.iter().map(|agent| &agent.body);
    let session_prose = plugin.session_prose.iter().map(|piece| &piece.body);
    prompts.chain(agents).chain(session_prose).any(|body| spellings.iter().any(|spelling| body.contains(spelling)))
}

/// Replaces `start` where a path begins with it, and not where it is the end of a longer one.
fn replace_whole_path(text: &str, start: &str, replacement: &str) -> String {
    let mut pieces = text.split(start);
    let mut result = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        let is_inside_path = result.ends_with(['/', '.']);
        result += if is_inside_path { start } else { replacement };
        result += piece;
    }
    result
}
