//! Finds the files and folders of a plugin that one of its files refers to.
//!
//! A path in prose or code may just as well mean something in the user's project, such as `docs/` or `package.json`. So
//! a path counts only if the plugin has such a file, and a whole folder counts only where the text shows that it leads
//! from the plugin: after the plugin's root, a script's own folder, or `../`.

mod start;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use self::start::{Start, USERS_FOLDER, own_variables, pattern};
use super::scripts::is_script;
use crate::base::text::floor_boundary;
use crate::generator::tree::{File, RelPath};

/// A larger file is data or a bundle, and so is a longer line of code. Such a text is read only around `BUNDLE_MARKS`.
const MAX_SEARCHED_BYTES: usize = 1 << 20;
const MAX_LINE_BYTES: usize = 2000;
const BUNDLE_MARKS: [&str; 4] = ["__dirname", "import.meta", "PLUGIN_ROOT", "../"];
/// A call may be written over this many lines.
const MAX_STATEMENT_LINES: usize = 8;
/// How much of the text before a path is read, to see what the path starts from.
const MAX_LEAD_BYTES: usize = 200;
const PROSE_ENDINGS: [&str; 4] = [".md", ".mdc", ".md.hbs", ".txt"];
const DATA_ENDINGS: [&str; 4] = [".json", ".yaml", ".yml", ".toml"];
/// These name many files that the plugin never opens.
const NEVER_SEARCHED: [&str; 7] =
    ["README", "CHANGELOG", "LICENSE", "package.json", "package-lock.json", "pyproject.toml", "marketplace.json"];
/// What an import in JavaScript may leave out.
const IMPORT_ENDINGS: [&str; 7] = [".js", ".mjs", ".cjs", ".ts", ".json", "/index.js", "/index.ts"];

static OWN_FOLDER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)dirname|__file__|import\.meta|root|(script|plugin|base)_?dir|\bhere\b"));
static QUOTED_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#"["']([\w.@+/-]+)["']"#));
static PYTHON_IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"^\s*(?:from\s+\.+\s+)?import\s+([\w., ]+)|^\s*from\s+\.*([\w.]+)|import_module\(["']([\w.]+)"#)
});
/// Words before a path that say whose it is.
static OF_THE_PLUGIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\bplugin('s)? (own )?[`*]*$"));
static OF_THE_USER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b((project|repo|repository|user)'s|your|their) (own )?[`*]*$"));

/// A place in a text that refers to a file or a folder.
pub(crate) struct Reference {
    pub(crate) span: Range<usize>,
    /// The file or folder, from the plugin's root.
    pub(crate) target: RelPath,
}

/// Returns the references in the plugin's file at `path`. `existing` has the path of every file that may be meant.
pub(crate) fn references_in(path: &RelPath, file: &File, existing: &BTreeSet<RelPath>) -> Vec<Reference> {
    let has_ending = |endings: &[&str]| endings.iter().any(|ending| path.name().ends_with(ending));
    let is_prose = has_ending(&PROSE_ENDINGS);
    let is_code = !is_prose && is_script(path, file);
    let is_large = file.bytes.len() > MAX_SEARCHED_BYTES;
    let is_searched = (is_code || (!is_large && (is_prose || has_ending(&DATA_ENDINGS))))
        && !NEVER_SEARCHED.iter().any(|name| path.name().starts_with(name));
    if !is_searched {
        return Vec::new();
    }
    let Ok(text) = file.text() else { return Vec::new() };

    let own_variables = if is_code && !is_large { own_variables(text) } else { Vec::new() };
    let search = Search { own_folder: path.parent(), is_prose, own_variables, existing };
    let mut references = Vec::new();
    for piece in if is_code { statements(text, is_large) } else { lines(text) } {
        let part = &text[piece.clone()];
        let found = if is_code { search.in_code(part) } else { search.written_paths(part) };
        for Reference { span, target } in found {
            references.push(Reference { span: piece.start + span.start..piece.start + span.end, target });
        }
    }
    references
}

fn lines(text: &str) -> Vec<Range<usize>> {
    let mut lines: Vec<Range<usize>> = Vec::new();
    for line in text.split_inclusive('\n') {
        let start = lines.last().map_or(0, |previous| previous.end);
        lines.push(start..start + line.len());
    }
    lines
}

/// The parts of a script that are searched one by one. Comments are left out, and the lines of one call stay together.
fn statements(script: &str, is_large: bool) -> Vec<Range<usize>> {
    let mut statements: Vec<Range<usize>> = Vec::new();
    let mut lines_left_in_call = 0;
    for line in lines(script) {
        let code = script[line.clone()].trim();
        if is_large || code.len() > MAX_LINE_BYTES {
            statements.extend(around_bundle_marks(script, line));
            continue;
        }
        match statements.last_mut() {
            _ if is_comment(code) => continue,
            Some(call) if lines_left_in_call > 0 => call.end = line.end,
            _ => statements.push(line),
        }
        lines_left_in_call = match code.chars().last() {
            Some('(') => MAX_STATEMENT_LINES,
            Some(',') => lines_left_in_call.saturating_sub(1),
            _ => 0,
        };
    }
    statements
}

fn around_bundle_marks(script: &str, line: Range<usize>) -> Vec<Range<usize>> {
    let hits = BUNDLE_MARKS.iter().flat_map(|mark| script[line.clone()].match_indices(mark));
    let around = |at: usize| {
        floor_boundary(script, at.saturating_sub(1))..floor_boundary(script, line.end.min(at + MAX_LEAD_BYTES))
    };
    hits.map(|(offset, _)| around(line.start + offset)).collect()
}

/// The files and folders that a value in a manifest refers to. Its paths lead from the plugin's root.
pub(crate) fn references_in_value(value: &Value, existing: &BTreeSet<RelPath>) -> Vec<RelPath> {
    let as_file = File::new(format!("{value:#}"));
    let references = references_in(&RelPath::of("value.json"), &as_file, existing);
    references.into_iter().map(|reference| reference.target).collect()
}

/// The paths in `existing` that are `path` itself or lie below it.
pub(crate) fn files_at<'a>(existing: &'a BTreeSet<RelPath>, path: &RelPath) -> Vec<&'a RelPath> {
    let with_same_start = existing.range(path.clone()..).take_while(|other| other.as_str().starts_with(path.as_str()));
    with_same_start.filter(|other| *other == path || other.below(path).is_some()).collect()
}

fn is_comment(line: &str) -> bool {
    ["#", "//", "/*", "* "].iter().any(|start| line.trim_start().starts_with(start))
}

fn last_words(lead: &str) -> &str {
    &lead[floor_boundary(lead, lead.len().saturating_sub(24))..]
}

fn is_path_character(character: char) -> bool {
    character.is_alphanumeric() || "-_./@+".contains(character)
}

/// The search through one file.
struct Search<'a> {
    own_folder: RelPath,
    is_prose: bool,
    own_variables: Vec<&'a str>,
    existing: &'a BTreeSet<RelPath>,
}

impl Search<'_> {
    fn in_code(&self, line: &str) -> Vec<Reference> {
        let mut references = self.written_paths(line);
        references.extend(self.joined_path(line));
        references.extend(self.python_imports(line));
        references
    }

    /// The paths that stand in the line as one word.
    fn written_paths(&self, line: &str) -> Vec<Reference> {
        let mut references = Vec::new();
        let mut start: usize = 0;
        for piece in line.split_inclusive(|character| !is_path_character(character)) {
            // A dot at the end closes a sentence.
            let word = piece.trim_end_matches(|character| !is_path_character(character) || character == '.');
            if word.contains(['/', '.']) {
                let lead = &line[floor_boundary(line, start.saturating_sub(MAX_LEAD_BYTES))..start];
                let is_continued = piece.ends_with(['*', '$', '{', '<']);
                let span = start..start + word.len();
                let target =
                    self.quoted_target(lead, &line[start..]).or_else(|| self.target_of(lead, word, is_continued));
                references.extend(target.map(|target| Reference { span, target }));
            }
            start += piece.len();
        }
        references
    }

    /// What a path refers to that has spaces or brackets in it, and so runs on to a closing quote or parenthesis.
    fn quoted_target(&self, lead: &str, rest_of_line: &str) -> Option<RelPath> {
        let near = &rest_of_line[..floor_boundary(rest_of_line, rest_of_line.len().min(MAX_LEAD_BYTES))];
        let (path, _) = near.split_once(['"', '\'', '`', ')', '\\'])?;
        if path.chars().all(is_path_character) {
            return None;
        }
        let is_continued = false;
        self.target_of(lead, &path.replace("%20", " "), is_continued)
    }

    /// What one word refers to. If a wildcard or a placeholder continues it, it refers to the folder before that.
    fn target_of(&self, lead: &str, word: &str, is_continued: bool) -> Option<RelPath> {
        let (mut start, path) = Start::split(lead, word, &self.own_variables);
        let is_said_of =
            |words: &Regex| self.is_prose && lead.ends_with([' ', '`', '*']) && words.is_match(last_words(lead));
        if start == Start::Bare && path.contains('/') {
            if is_said_of(&OF_THE_PLUGIN) {
                start = Start::PluginRoot;
            } else if is_said_of(&OF_THE_USER) {
                start = Start::Elsewhere;
            }
        }
        let path = if is_continued { path.rsplit_once('/')?.0 } else { path };
        let root = RelPath::default();
        let is_relative = path.starts_with("../") || (path.starts_with("./") && !self.is_prose);
        let may_be_folder = is_relative || start == Start::PluginRoot || (start == Start::Variable && !self.is_prose);
        let bases = match start {
            Start::Elsewhere => return None,
            Start::PluginRoot => vec![&root],
            Start::Bare if !path.contains('/') => vec![&self.own_folder],
            Start::Bare | Start::Variable => vec![&self.own_folder, &root],
        };
        bases.into_iter().find_map(|base| self.find(base, path, may_be_folder))
    }

    /// The path that code joins from quoted names, as in `join(__dirname, "..", "lib")` or `ROOT / "data"`.
    fn joined_path(&self, line: &str) -> Option<Reference> {
        let names: Vec<_> = QUOTED_NAME.captures_iter(line).filter_map(|found| found.get(1)).collect();
        let code = QUOTED_NAME.replace_all(line, "");
        if names.is_empty() || !OWN_FOLDER.is_match(&code) || line.contains('$') {
            return None;
        }
        // The line may end in other arguments, such as an encoding, so the longest start that leads somewhere wins.
        for count in (1..=names.len().min(8)).rev() {
            let path = names[..count].iter().map(|name| name.as_str()).collect::<Vec<_>>().join("/");
            let may_be_folder = !USERS_FOLDER.is_match(&code)
                || code.contains("__")
                || self.own_variables.iter().any(|name| code.contains(name));
            if let Some(target) = self.folders_upward().find_map(|base| self.find(&base, &path, may_be_folder)) {
                return Some(Reference { span: names[0].start()..names[count - 1].end(), target });
            }
        }
        None
    }

    /// The modules and the packages that a line of Python imports.
    fn python_imports(&self, line: &str) -> Vec<Reference> {
        let found = if line.contains("import") { PYTHON_IMPORT.captures(line) } else { None };
        let Some(list) = found.and_then(|found| found.iter().skip(1).flatten().next()) else { return Vec::new() };
        let modules = list.as_str().split(',').filter_map(|item| item.split_whitespace().next());
        modules
            .filter_map(|module| Some(Reference { span: list.range(), target: self.python_module(module)? }))
            .collect()
    }

    fn python_module(&self, module: &str) -> Option<RelPath> {
        let bases: Vec<_> = self.folders_upward().chain(["src", "lib", "scripts"].map(RelPath::of)).collect();
        // The first name may be that of the plugin's own folder.
        for name in module.split('.').take(2).filter(|name| !name.is_empty()) {
            for base in &bases {
                let package = base.join(name);
                if files_at(self.existing, &package).iter().any(|file| file.name().ends_with(".py")) {
                    return Some(package);
                }
                if let Some(file) = self.existing.get(&base.join(&format!("{name}.py"))) {
                    return Some(file.clone());
                }
            }
        }
        None
    }

    /// The file's own folder and each one above it, up to the plugin's root.
    fn folders_upward(&self) -> impl Iterator<Item = RelPath> {
        std::iter::successors(Some(self.own_folder.clone()), |folder| (!folder.is_root()).then(|| folder.parent()))
    }

    /// The file or folder that `path` names from `base`. The plugin's root does not count, as it would mean everything.
    fn find(&self, base: &RelPath, path: &str, may_be_folder: bool) -> Option<RelPath> {
        let target = base.resolve(path).filter(|target| !target.is_root() && target != base)?;
        if self.existing.contains(&target) {
            return Some(target);
        }
        if !may_be_folder {
            return None;
        }
        let mut imports = IMPORT_ENDINGS.iter().map(|ending| RelPath::of(&format!("{target}{ending}")));
        let is_folder = !files_at(self.existing, &target).is_empty();
        imports.find(|import| self.existing.contains(import)).or(is_folder.then_some(target))
    }
}
