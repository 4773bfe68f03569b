//! Checks that the bundled files named by hooks, servers and prose exist and can run.

use std::collections::BTreeSet;

use memchr::memmem;

use super::frontmatter::Markdown;
use super::json::Node;
use crate::generator::diagnostic::{Diagnostic, closest};
use crate::generator::tree::{self, RelPath, Tree};
use crate::protocol::PLUGIN_ROOT;

const NOT_SOURCE: &str = "add the file or correct the path; a git-ignored or excluded file is not source";
const PLACEHOLDERS: [&str; 3] = ["CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "CLAUDE_PROJECT_DIR"];
const SHELLS: [&str; 4] = ["sh", "bash", "dash", "zsh"];
const SCRIPT_ENDINGS: [&str; 11] = [".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".jar"];
/// Claude Code or a set-up step fills these after the install.
const MADE_LATER: [&str; 3] = ["node_modules", ".venv", "venv"];
/// Past this many in one file, more warnings tell nothing new.
const MAX_MISSING: usize = 100;

/// Checks the word at `position` of a command's unquoted `words`.
pub(super) fn check_argument(node: &Node<'_>, words: &[&str], position: usize, files: &Tree) -> Option<Diagnostic> {
    let word = words[position];
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    for name in word.split('$').skip(1).filter_map(|rest| rest.trim_start_matches('{').split(|c| !is_name(c)).next()) {
        if let Some(meant) = closest(name, PLACEHOLDERS).filter(|meant| *meant != name && name.starts_with("CL")) {
            return Some(
                node.warning("script", format!("no host sets `{name}`")).fix(format!("did you mean `{meant}`?")),
            );
        }
    }
    let is_script = |path: &str| SCRIPT_ENDINGS.iter().any(|ending| path.ends_with(ending));
    let Some((before, tail)) = word.split_once(PLUGIN_ROOT).or_else(|| word.split_once("$CLAUDE_PLUGIN_ROOT")) else {
        let is_bundled = (word.starts_with("./") || word.contains('/') && is_script(word))
            && RelPath::parse(word).is_some_and(|path| files.contains_key(&path));
        let warning =
            || node.warning("script", format!("`{word}` is looked for in the user's project, not in the plugin"));
        return is_bundled.then(|| warning().fix(format!("write `{PLUGIN_ROOT}/{}`", word.trim_start_matches("./"))));
    };
    // The word may be a script for `sh -c`, in which the path ends at the first space or operator.
    let is_inline = position > 0 && words[position - 1].starts_with('-') && words[position - 1].ends_with('c');
    let written =
        tail.strip_prefix('/')?.split(|c: char| is_inline && (c.is_whitespace() || ";&|\"')".contains(c))).next()?;
    let written = Some(written).filter(|path| !path.contains(['$', '*', '?', '{']))?;
    let Some(path) = RelPath::parse(written) else {
        return Some(
            node.error("path-escapes", format!("`{written}` leaves the plugin")).fix("move the file into the plugin"),
        );
    };
    let Some(file) = files.get(&path) else {
        // A program may create any other file that it is told of.
        let is_run =
            position == 0 || is_script(written) || position == 1 && before.is_empty() && SHELLS.contains(&words[0]);
        let is_needed = is_run && !written.split('/').any(|folder| MADE_LATER.contains(&folder));
        let message = format!("the plugin has no `{path}`");
        let found = if is_needed { node.error("missing-file", message) } else { node.warning("missing-file", message) };
        return (!tree::is_folder(files, &path) && !files.contains_key(format!("{path}.js").as_str()))
            .then(|| found.fix(NOT_SOURCE));
    };
    let first_line = file.bytes.split(|byte| *byte == b'\n').next().unwrap_or(&[]);
    let is_shell =
        written.ends_with(".sh") || SHELLS.iter().any(|shell| first_line.ends_with(format!("{shell}\r").as_bytes()));
    if first_line.ends_with(b"\r") && (position == 0 || is_shell) {
        Some(
            node.warning("script", format!("`{path}` has CRLF line ends, so it fails to run"))
                .fix("save it with LF line ends"),
        )
    } else if position == 0 && !file.executable {
        Some(
            node.warning("script", format!("`{path}` is not executable, so it fails to start"))
                .fix("run `chmod +x` on it"),
        )
    } else {
        None
    }
}

/// Checks a hook's shell command.
pub(super) fn check_shell(node: &Node<'_>, files: &Tree) -> Vec<Diagnostic> {
    let command = node.value.as_str().unwrap_or("");
    let (commands, has_bare_root) = simple_commands(command);
    let is_test = |words: &&Vec<String>| words.iter().take(2).any(|word| ["[", "[[", "test"].contains(&word.as_str()));
    let optional: Vec<&String> = commands.iter().filter(is_test).flatten().collect();
    let mut found = Vec::new();
    for words in &commands {
        let is_preamble = |word: &&String| {
            word.contains('=') || ["if", "then", "else", "do", "exec", "!", "{"].contains(&word.as_str())
        };
        let words: Vec<_> = words.iter().skip_while(is_preamble).map(String::as_str).collect();
        let required = (0..words.len()).filter(|at| optional.iter().all(|tested| *tested != words[*at]));
        found.extend(required.filter_map(|position| check_argument(node, &words, position, files)));
    }
    if has_bare_root {
        let warning = node.warning(
            "script",
            "the plugin's folder is not in double quotes, so the hook fails where that path has a space",
        );
        found.push(warning.fix(format!("write \\\"{PLUGIN_ROOT}/...\\\"")));
    }
    if command.contains("${user_config.") {
        let warning =
            node.warning("script", "Claude Code does not start a shell command that holds `${user_config...}`");
        found.push(warning.fix("read `$CLAUDE_PLUGIN_OPTION_<KEY>` instead"));
    }
    found
}

/// The unquoted words of each command, without the targets of output redirects, and whether the
/// plugin's root stands outside quotes. Enough for finding paths; it is no shell parser.
fn simple_commands(text: &str) -> (Vec<Vec<String>>, bool) {
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let (mut quote, mut escaped, mut is_target, mut has_bare_root) = (None, false, false, false);
    for (at, c) in text.char_indices().chain([(text.len(), ';')]) {
        match (quote, c) {
            _ if std::mem::take(&mut escaped) => word.push(c),
            (None | Some('"'), '\\') => escaped = true,
            (None, '#') if word.is_empty() => quote = Some('\n'),
            (Some('\n'), _) if c != '\n' && at < text.len() => {}
            (Some('\n'), _) => {
                quote = None;
                commands.push(std::mem::take(&mut words));
            }
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if c == open => quote = None,
            (None, _) if c.is_whitespace() || ";|&()<>`".contains(c) => {
                if !word.is_empty() && !std::mem::take(&mut is_target) {
                    words.push(word.clone());
                }
                word.clear();
                is_target |= c == '>';
                if ";|&()`\n".contains(c) {
                    commands.push(std::mem::take(&mut words));
                }
            }
            _ => {
                has_bare_root |= quote.is_none()
                    && [PLUGIN_ROOT, "$CLAUDE_PLUGIN_ROOT"].iter().any(|root| text[at..].starts_with(root))
                    && !word.ends_with('=');
                word.push(c);
            }
        }
    }
    (commands, has_bare_root)
}

/// Warns of paths in prose that name no bundled file, and returns those that do.
pub(super) fn check_prose(
    file: &Markdown<'_>,
    path: &RelPath,
    files: &Tree,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<RelPath> {
    let (root, home) = (RelPath::default(), path.parent());
    let mut starts = vec![("${CLAUDE_PLUGIN_ROOT}/", PLUGIN_ROOT.len() + 1, &root)];
    if path.name() == "SKILL.md" {
        starts.push(("${CLAUDE_SKILL_DIR}/", "${CLAUDE_SKILL_DIR}/".len(), &home));
        // Only folders that the Agent Skills standard names: any other path may mean the user's project.
        starts.extend([
            ("](references/", 2, &home),
            ("`references/", 1, &home),
            ("](scripts/", 2, &home),
            ("](assets/", 2, &home),
        ]);
    }
    let (mut seen, mut named) = (BTreeSet::new(), Vec::new());
    for (opening, skip, base) in starts {
        for at in memmem::find_iter(file.text.as_bytes(), opening) {
            let rest = &file.text[at + skip..];
            let end = rest.find(|c: char| !c.is_alphanumeric() && !"-_./@".contains(c)).unwrap_or(rest.len());
            let written = rest[..end].trim_end_matches('.');
            let is_whole = written.rsplit('/').next().is_some_and(|name| name.contains('.'))
                && !rest[end..].starts_with(['*', '$', '{', '<', '[']);
            let exists = |base: &RelPath| base.resolve(written).is_some_and(|path| tree::exists(files, &path));
            named.extend(base.resolve(written).filter(|path| files.contains_key(path)));
            if is_whole && seen.len() < MAX_MISSING && !exists(base) && !exists(&root) && seen.insert(written) {
                let warning = Diagnostic::warning(
                    "missing-reference",
                    format!("the text names `{written}`, which the plugin does not have"),
                );
                diagnostics.push(
                    warning.file(&file.shown).span(file.text, at + skip..at + skip + written.len()).fix(NOT_SOURCE),
                );
            }
        }
    }
    if memmem::find(file.text.as_bytes(), b"$CLAUDE_PLUGIN_ROOT/").is_some() {
        let warning = Diagnostic::warning(
            "missing-reference",
            "no host fills in this variable without its braces, and the model's shell does not have it",
        );
        diagnostics.push(
            warning.file(&file.shown).find(file.text, "$CLAUDE_PLUGIN_ROOT/").fix(format!("write `{PLUGIN_ROOT}`")),
        );
    }
    named
}
