//! Finds the paths of the plugin's own (bundled) files in a component's text, and warns of paths that name no file.

use std::collections::BTreeSet;

use memchr::memmem;

use super::bundled::ADD_THE_FILE;
use super::frontmatter::Markdown;
use super::layout::SKILL_FILE;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::tree::{self, RelPath, Tree};
use crate::protocol::PLUGIN_ROOT;

/// Past this many missing files in one component, more warnings tell nothing new.
const MAX_MISSING: usize = 100;

/// Text that marks the start of a path in prose, such as `${CLAUDE_PLUGIN_ROOT}/`.
struct Opening {
    text: &'static str,
    /// The end of `text` that is also the start of the path. For `](references/`, it is `references/`.
    path_start: &'static str,
}

/// Opens a path that is relative to the plugin's root. It counts in any component.
const PLUGIN_OPENING: Opening = Opening { text: "${CLAUDE_PLUGIN_ROOT}/", path_start: "" };

/// Each of these opens a path that is relative to a skill's folder. A path without a placeholder counts only if it
/// starts with a folder that the Agent Skills standard names. Any other relative path may mean a file in the user's
/// project.
const SKILL_OPENINGS: [Opening; 5] = [
    Opening { text: "${CLAUDE_SKILL_DIR}/", path_start: "" },
    Opening { text: "](references/", path_start: "references/" },
    Opening { text: "`references/", path_start: "references/" },
    Opening { text: "](scripts/", path_start: "scripts/" },
    Opening { text: "](assets/", path_start: "assets/" },
];

/// Checks the paths in the component at `path`, and returns the bundled files that they name.
pub(super) fn check(
    file: &Markdown<'_>,
    path: &RelPath,
    files: &Tree,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<RelPath> {
    let mut search = PathSearch { file, files, named: Vec::new(), missing: BTreeSet::new() };
    let plugin_root = RelPath::default();
    search.check_paths(&PLUGIN_OPENING, &plugin_root, diagnostics);
    if path.name() == SKILL_FILE {
        let skill_folder = path.parent();
        for opening in &SKILL_OPENINGS {
            search.check_paths(opening, &skill_folder, diagnostics);
        }
    }
    diagnostics.extend(plugin_root_without_braces(file));
    diagnostics.extend(link_out_of_plugin(file, path));
    search.named
}

/// The search through one component, with what it has found so far.
struct PathSearch<'a> {
    file: &'a Markdown<'a>,
    files: &'a Tree,
    /// The bundled files that the prose names.
    named: Vec<RelPath>,
    /// The paths that have been reported, as they are written.
    missing: BTreeSet<&'a str>,
}

impl PathSearch<'_> {
    /// Checks each path that has this opening. Such a path is relative to `folder`.
    fn check_paths(&mut self, opening: &Opening, folder: &RelPath, diagnostics: &mut Vec<Diagnostic>) {
        let text: &str = &self.file.text;
        for at in memmem::find_iter(text.as_bytes(), opening.text) {
            let start = at + opening.text.len() - opening.path_start.len();
            let mention = Mention::at(text, start);
            if let Some(path) = folder.resolve(mention.written)
                && self.files.contains_key(&path)
            {
                self.named.push(path);
                continue;
            }
            let may_report = mention.is_whole_file_path && self.missing.len() < MAX_MISSING;
            // `insert` is false for a path that has been reported already.
            if may_report && self.is_missing(mention.written, folder) && self.missing.insert(mention.written) {
                let message = format!("the text names `{}`, which the plugin does not have", mention.written);
                let warning = Diagnostic::warning("missing-reference", message).fix(ADD_THE_FILE);
                diagnostics
                    .push(warning.file(&self.file.display_path).span(text, start..start + mention.written.len()));
            }
        }
    }

    /// Whether the path leads nowhere, neither from `folder` nor from the plugin's root.
    fn is_missing(&self, written: &str, folder: &RelPath) -> bool {
        let plugin_root = RelPath::default();
        !self.exists(written, folder) && !self.exists(written, &plugin_root)
    }

    fn exists(&self, written: &str, folder: &RelPath) -> bool {
        folder.resolve(written).is_some_and(|path| tree::exists(self.files, &path))
    }
}

/// A path as prose gives it.
struct Mention<'a> {
    written: &'a str,
    /// Whether the path ends in a file name with a dot, and no wildcard or placeholder follows, as in `a.*`.
    is_whole_file_path: bool,
}

impl<'a> Mention<'a> {
    /// Reads the path that starts at this byte of `text`.
    fn at(text: &'a str, start: usize) -> Self {
        let rest = &text[start..];
        let end = rest.find(|c: char| !c.is_alphanumeric() && !"-_./@".contains(c)).unwrap_or(rest.len());
        // A dot at the end closes the sentence.
        let written = rest[..end].trim_end_matches('.');
        let names_a_file = written.rsplit('/').next().is_some_and(|name| name.contains('.'));
        let is_continued = rest[end..].starts_with(['*', '$', '{', '<', '[']);
        Self { written, is_whole_file_path: names_a_file && !is_continued }
    }
}

/// The warning for the first Markdown link that climbs out of the plugin, as to a file that a marketplace shares.
fn link_out_of_plugin(file: &Markdown<'_>, path: &RelPath) -> Option<Diagnostic> {
    let text: &str = &file.text;
    for at in memmem::find_iter(text.as_bytes(), "](../") {
        let start = at + "](".len();
        let mention = Mention::at(text, start);
        if mention.is_whole_file_path && path.parent().resolve(mention.written).is_none() {
            let message = format!("the link to `{}` leaves the plugin, so that file does not ship", mention.written);
            let warning = Diagnostic::warning("missing-reference", message).file(&file.display_path);
            let fix = "put the file, or a symlink to it, into the plugin";
            return Some(warning.span(text, start..start + mention.written.len()).fix(fix));
        }
    }
    None
}

/// The warning for a path that starts with the plugin's root spelled as a shell variable.
fn plugin_root_without_braces(file: &Markdown<'_>) -> Option<Diagnostic> {
    const OPENING: &str = "$CLAUDE_PLUGIN_ROOT/";
    let start = memmem::find(file.text.as_bytes(), OPENING.as_bytes())?;
    let message = "no host fills in this variable without its braces, and the model's shell does not have it";
    let warning = Diagnostic::warning("missing-reference", message).fix(format!("write `{PLUGIN_ROOT}`"));
    Some(warning.file(&file.display_path).span(&file.text, start..start + OPENING.len()))
}
