//! Patterns with `*` and `?`: [`wildcard`] matches a word, and [`matches_like_gitignore`] a path.

use regex_lite::Regex;

/// Each `{a,b}` group multiplies the work. So in a pattern with more groups than this, all braces are plain characters.
const MAX_BRACE_GROUPS: usize = 3;

/// Whether all of `text` matches `pattern`, in which `*` stands for any run of characters and `?` for one.
pub(crate) fn wildcard(pattern: &str, text: &str) -> bool {
    let pattern = pattern.as_bytes();
    let text = text.as_bytes();
    let mut pattern_at = 0;
    let mut text_at = 0;
    // After a mismatch, the latest `*` takes one more byte of the text, and matching resumes from this point.
    let mut retry = None;
    while text_at < text.len() {
        let wanted = pattern.get(pattern_at).copied();
        if wanted == Some(b'*') {
            pattern_at += 1;
            retry = Some(Retry { pattern_at, text_at: text_at + 1 });
        } else if wanted == Some(b'?') || wanted == Some(text[text_at]) {
            pattern_at += 1;
            text_at += 1;
        } else if let Some(retry) = &mut retry {
            pattern_at = retry.pattern_at;
            text_at = retry.text_at;
            retry.text_at += 1;
        } else {
            return false;
        }
    }
    pattern[pattern_at..].iter().all(|byte| *byte == b'*')
}

/// The offsets at which matching resumes after a mismatch. `pattern_at` is just after the latest `*`.
struct Retry {
    pattern_at: usize,
    text_at: usize,
}

/// Whether `word` matches one of the wildcard patterns in `list`, which is written like `*.md LICENSE*`.
pub(crate) fn matches_any(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|pattern| wildcard(pattern, word))
}

/// Whether `path` matches `pattern`, which is read as in `.gitignore` and may have `{a,b}` groups.
///
/// A pattern whose only `/`, if any, is at its end matches at any depth: `*.md` matches `a/b.md`. A pattern that
/// matches a folder matches everything in that folder: `a` matches `a/b.md` too.
pub(crate) fn matches_like_gitignore(pattern: &str, path: &str) -> bool {
    let Some(BraceGroup { before, choices, after }) = BraceGroup::first_in(pattern) else {
        return glob_without_braces(pattern, path);
    };
    choices.split(',').any(|choice| matches_like_gitignore(&[before, choice.trim(), after].concat(), path))
}

/// Like [`matches_like_gitignore`], for a protection. A disk may ignore case, and another spelling must not get past it.
pub(crate) fn matches_in_any_case(pattern: &str, path: &str) -> bool {
    matches_like_gitignore(&pattern.to_lowercase(), &path.to_lowercase())
}

/// Whether a user's list of `patterns` selects `path`, in any case. As in `.gitignore`, a pattern that starts with `!`
/// takes back what earlier ones have selected.
pub(crate) fn is_selected_by(patterns: &[String], path: &str) -> bool {
    let mut is_selected = false;
    for pattern in patterns {
        let exception = pattern.strip_prefix('!');
        if matches_in_any_case(exception.unwrap_or(pattern), path) {
            is_selected = exception.is_none();
        }
    }
    is_selected
}

/// A pattern, split as `before{choices}after`.
struct BraceGroup<'a> {
    before: &'a str,
    choices: &'a str,
    after: &'a str,
}

impl<'a> BraceGroup<'a> {
    fn first_in(pattern: &'a str) -> Option<Self> {
        let (before, rest) = pattern.split_once('{')?;
        let (choices, after) = rest.split_once('}')?;
        if pattern.matches('{').count() > MAX_BRACE_GROUPS {
            return None;
        }
        Some(Self { before, choices, after })
    }
}

fn glob_without_braces(pattern: &str, path: &str) -> bool {
    let pattern = pattern.trim_end_matches('/');
    let names: Vec<_> = path.split('/').collect();
    let is_anchored = pattern.contains('/');
    // The pattern is matched one `/`-separated part at a time. `positions` has each index into `names` at which the
    // next part may match, in rising order.
    let mut positions: Vec<usize> = if is_anchored { vec![0] } else { (0..names.len()).collect() };
    for part in pattern.trim_start_matches("./").trim_start_matches('/').split('/') {
        let Some(&first) = positions.first() else { return false };
        positions = if part == "**" {
            (first..names.len()).collect()
        } else {
            let matching =
                positions.into_iter().filter(|&at| names.get(at).is_some_and(|name| matches_name(part, name)));
            matching.map(|at| at + 1).collect()
        };
    }
    !positions.is_empty()
}

/// Whether one name of a path matches one part of a pattern, which may have classes such as `[a-c]` and escapes.
fn matches_name(part: &str, name: &str) -> bool {
    // Frameworks have folders such as `[id]`, so a part also matches the name that it spells out.
    if wildcard(part, name) {
        return true;
    }
    part.contains(['[', '\\']) && Regex::new(&as_regex(part)).is_ok_and(|regex| regex.is_match(name))
}

fn as_regex(part: &str) -> String {
    let mut regex = String::from("^");
    let mut characters = part.chars().peekable();
    let mut is_in_class = false;
    while let Some(character) = characters.next() {
        match character {
            '\\' => regex += &regex_lite::escape(&String::from_iter(characters.next())),
            '[' if !is_in_class => {
                is_in_class = true;
                regex += if characters.next_if(|next| "!^".contains(*next)).is_some() { "[^" } else { "[" };
            }
            // A named class, such as `[:digit:]`, is spelled the same in both.
            '[' if characters.peek() == Some(&':') => {
                regex.push('[');
                regex.extend(characters.by_ref().take_while(|next| *next != ']'));
                regex.push(']');
            }
            ']' if is_in_class => {
                is_in_class = false;
                regex.push(']');
            }
            '-' if is_in_class => regex.push('-'),
            '*' if !is_in_class => regex += ".*",
            '?' if !is_in_class => regex.push('.'),
            _ => regex += &regex_lite::escape(&character.to_string()),
        }
    }
    regex + "$"
}
