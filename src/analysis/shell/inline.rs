//! Finds the calls in code that a command hands to Python, Node, Perl or Ruby.

use super::Command;

/// What follows the `(` of each call whose name ends in one of `names`. Strings and comments hold no calls.
pub(crate) fn calls<'a>(command: &Command, code: &'a str, names: &[&str]) -> Vec<&'a str> {
    let (is_python, is_javascript) =
        (command.program().starts_with("python"), ["node", "bun", "deno"].contains(&command.program()));
    let (bytes, mut at, mut found) = (code.as_bytes(), 0, Vec::new());
    // The depth of braces in each `${...}` that is open in a template string.
    let mut braces: Vec<usize> = Vec::new();
    while let Some(byte) = bytes.get(at) {
        let (before, rest) = (&bytes[..at], &bytes[at..]);
        let until = |start: usize, ends: &[&[u8]]| start + length_through(&rest[start..], ends);
        at += match (byte, braces.last_mut()) {
            (b'(', _) if names.iter().any(|name| before.ends_with(name.as_bytes())) => {
                found.push(&code[at + 1..]);
                1
            }
            (b'\\', _) => 2,
            (b'#', _) if !is_javascript && !before.ends_with(b"$") => until(1, &[b"\n"]),
            (b'/', _) if is_javascript && rest.starts_with(b"//") => until(2, &[b"\n"]),
            (b'/', _) if is_javascript && rest.starts_with(b"/*") => until(2, &[b"*/"]),
            // A regular expression may hold a lone quote.
            (b'/', _) if !is_python && before.trim_ascii_end().last().is_some_and(|last| b"(,=~".contains(last)) => {
                until(1, &[b"/", b"\n"])
            }
            _ if is_python && (rest.starts_with(b"'''") || rest.starts_with(b"\"\"\"")) => until(3, &[&rest[..3]]),
            (b'\'' | b'"', _) => until(1, &[&rest[..1], b"\n"]),
            (b'`', _) | (b'}', Some(0)) if is_javascript => {
                braces.truncate(braces.len() - usize::from(*byte == b'}'));
                let length = until(1, &[b"`", b"${"]);
                braces.extend(rest[..length].ends_with(b"${").then_some(0));
                length
            }
            (b'{' | b'}', Some(depth)) => {
                *depth = if *byte == b'{' { *depth + 1 } else { *depth - 1 };
                1
            }
            _ => 1,
        };
    }
    found
}

/// The length up to and with the first of `ends` that no backslash escapes; with none, all.
fn length_through(text: &[u8], ends: &[&[u8]]) -> usize {
    let mut at = 0;
    while at < text.len() {
        if let Some(end) = ends.iter().find(|end| text[at..].starts_with(end)) {
            return at + end.len();
        }
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    text.len()
}
