//! Keeps an author's text from being read as Gemini's own syntax. Gemini has no escape for any of these forms.

use std::borrow::Cow;

use crate::generator::model::LossKind;
use crate::generator::translate::output::{LossReason, Output, WHOLE_FILE};
use crate::generator::translate::renaming::{Edit, apply_edits};
use crate::generator::tree::RelPath;

const VARIABLE_RESPELLED: LossReason = LossReason {
    kind: LossKind::Placeholder,
    effect: "The host refuses to start an agent whose text has `${name}`. It is written as `${ name }`, or as \
        `${NAME:-}` if it looks like a shell's variable.",
    remedy: "None is needed unless the exact spelling matters.",
};

/// Respells each `${name}` in an agent's instructions, but for the host's own placeholder `kept`.
pub(in crate::hosts) fn without_template_variables(
    out: &mut Output<'_>,
    text: &str,
    kept: &str,
    file: &RelPath,
) -> String {
    let mut edits = Vec::new();
    for (start, _) in text.match_indices("${") {
        let rest = &text[start + "${".len()..];
        let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or("");
        let range = start..start + "${}".len() + name.len();
        if name.is_empty() || !rest[name.len()..].starts_with('}') || text[range.clone()] == *kept {
            continue;
        }
        let is_shell_variable = !name.contains(|c: char| c.is_ascii_lowercase());
        let replacement = if is_shell_variable { format!("${{{name}:-}}") } else { format!("${{ {name} }}") };
        edits.push(Edit { range, replacement });
    }
    if !edits.is_empty() {
        out.lose(&VARIABLE_RESPELLED, file, WHOLE_FILE);
    }
    apply_edits(text, edits).into_owned()
}

/// In a context file, a word that starts with `@` imports a file, unless it stands in code. So it is made code.
pub(in crate::hosts) fn without_imports(text: &str) -> String {
    let mut is_code = false;
    let mut result = String::new();
    for word in text.split_inclusive(char::is_whitespace) {
        result += &if is_code { word.into() } else { as_code_if_import(word) };
        if word.matches('`').count() % 2 == 1 {
            is_code = !is_code;
        }
    }
    result
}

/// `word` may end in one character of white space.
fn as_code_if_import(word: &str) -> Cow<'_, str> {
    let name = word.trim_end_matches(|c: char| c.is_whitespace() || ".,;:!?)".contains(c));
    let is_import = name.len() > 1 && name.starts_with('@') && !name.contains('`');
    if is_import { format!("`{name}`{}", &word[name.len()..]).into() } else { word.into() }
}
