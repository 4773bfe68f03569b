//! Build and test output: every kind of error once, with its count and the top of its stack.

use std::collections::{HashMap, HashSet};

pub(super) const OPENING: &str = "[fnd-slim:";
const MIN_LINES: usize = 30;
const HEAD_LINES: usize = 3;
const TAIL_LINES: usize = 8;
const DETAIL_LINES: usize = 6;
const MAX_WARNING_KINDS: usize = 30;
const MAX_LINE_BYTES: usize = 1000;
#[rustfmt::skip]
const ERROR_WORDS: &[&str] = &[
    "err", "erro", "error", "errors", "fail", "failed", "failing", "fails", "failure", "fatal", "critical", "crit", "severe", "panic",
    "panicked", "traceback", "denied", "refused", "killed", "oomkilled", "segfault", "segmentation", "aborted", "unhandled", "uncaught",
    "exception", "emerg", "timeout",
];
const ERROR_PHRASES: [&str; 9] =
    ["not ok ", "✗", "✕", "✘", "❌", "timed out", "not found", "No such file", "out of memory"];
/// In data, these would mark ordinary text.
#[rustfmt::skip]
const LOG_ERROR_PHRASES: &[&str] = &[
    "● ", "_test.go:", "undefined reference", "annot ", "ould not ", "nable to ", "ECONN", "EADDR", "EACCES", "ENOENT", "ENOSPC", "ENOMEM",
    "ENOTFOUND", "EPERM", "EPIPE", "EMFILE", "ETIMEDOUT", "SIGSEGV", "SIGKILL", "SIGABRT",
];
const LEVELS: [&str; 12] =
    ["INFO", "DEBUG", "TRACE", "WARN", "WARNING", "ERROR", "FATAL", "PASS", "PASSED", "FAIL", "FAILED", "LOG"];
#[rustfmt::skip]
const LINE_STARTS: [&str; 19] = [
    "at ", "File \"", "test ", "ok ", "not ok ", "Compiling ", "Downloading ", "Downloaded ", "npm ", "warning", "error", "✓", "✔",
    "=== RUN", "--- PASS", "[info]", "[debug]", "[log]", "level=",
];

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

pub(super) fn says_error(text: &str) -> bool {
    let is_error = |word: &str| {
        word.ends_with("Error")
            || word.ends_with("Exception")
            || ERROR_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known))
    };
    // `0 errors` is good news. A level after a zero is not.
    let mut previous = "";
    text.split_whitespace().any(|part| {
        let is_none =
            std::mem::replace(&mut previous, part).trim_start_matches('(') == "0" && part.contains(char::is_lowercase);
        !is_none && words(part).any(is_error)
    }) || ERROR_PHRASES.iter().any(|phrase| text.contains(phrase))
        || [" 500 ", " 502 ", " 503 ", " 504 "].iter().any(|status| text.contains("HTTP/") && text.contains(status))
}

fn is_error_line(line: &str) -> bool {
    // The short levels are pytest's and klog's.
    matches!(line.as_bytes(), [b'E', b' ', b' ', ..] | [b'E' | b'F', b'0'..=b'1', b'0'..=b'9', _, _, b' ', ..])
        || says_error(line)
        || LOG_ERROR_PHRASES.iter().any(|phrase| line.contains(phrase))
}

/// Prose about errors has no level near the start of its lines, and in code a level is part of a name.
fn has_level(line: &str) -> bool {
    let (line, apart) = (line.trim_start(), |c: char| !c.is_alphanumeric() && !"._\"'".contains(c));
    !line.starts_with(['<', '|', '"', '#'])
        && (line.split(apart).filter(|word| !word.is_empty()).take(12).any(|word| LEVELS.contains(&word))
            || LINE_STARTS.iter().any(|start| line.starts_with(start)))
}

/// A clock time with a message after it. In a row of data, the time is one field among others.
fn has_time(line: &str) -> bool {
    let start = &line.as_bytes()[..line.len().min(64)];
    let time = start.windows(8).position(|at| {
        matches!(at, [b'0'..=b'2', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'6', b'0'..=b'9'])
    });
    time.is_some_and(|at| {
        let rest = line[at + 8..]
            .strip_prefix(',')
            .filter(|rest| rest.starts_with(char::is_numeric))
            .unwrap_or(&line[at + 8..]);
        let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || ".:+-Z".contains(c));
        !line[..at].contains([',', ';', '\t', '\'', '"', '<', '{'])
            && !line[..at].contains(": ")
            && rest.starts_with([' ', ']'])
    })
}

/// Times alone could be those of a chat or of commits, where each line is news. A log repeats itself.
fn is_log(lines: &[&str]) -> bool {
    let is_much = |count: usize| count * 3 >= lines.len();
    let repeats = || lines.iter().map(|line| kind(line)).collect::<HashSet<_>>().len() * 10 <= lines.len();
    lines.len() >= MIN_LINES
        && (is_much(lines.iter().filter(|line| has_level(line)).count())
            || is_much(lines.iter().filter(|line| has_level(line) || has_time(line)).count()) && repeats())
}

/// The line without what varies between repeats. Codes such as `E0308` and `status 404` do tell kinds apart.
fn kind(line: &str) -> String {
    // A test's path is kept whole.
    let (mut kind, mut previous) = (line.split(' ').find(|part| part.contains("::")).unwrap_or("").to_owned(), "");
    for word in words(line) {
        let letters = word.bytes().take_while(u8::is_ascii_uppercase).count();
        let is_code = (1..=4).contains(&letters) && word.len() > letters + 2 && word.len() <= 8
            || word.len() <= 5
                && ["status", "code", "errno", "http", "exit", "signal", "error"]
                    .contains(&previous.to_ascii_lowercase().as_str());
        // `oauth2` and `s3` are names. Counts, durations and ids are not.
        let digits = word.bytes().filter(u8::is_ascii_digit).count();
        let is_name =
            digits == 1 && word.starts_with(char::is_alphabetic) && !word.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_code || digits == 0 || is_name {
            kind.extend([word, " "]);
        }
        previous = word;
    }
    kind
}

/// `None` for text that is no log.
pub(super) fn slim(text: &str) -> Option<String> {
    let colours = text.contains('\x1b').then(|| regex_lite::Regex::new("\x1b\\[[0-9;?]*[A-Za-z]").ok()).flatten();
    let text = colours.map_or(text.into(), |colours| colours.replace_all(text, ""));
    let lines: Vec<_> = text.lines().collect();
    if !is_log(&lines) {
        return None;
    }
    // For each line that is kept, how many lines of its kind there are.
    let (mut counts, mut firsts, mut warnings, mut details) = (vec![0; lines.len()], HashMap::new(), 0, 0);
    let mut lacks_frame = false;
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let is_announced = details == DETAIL_LINES && lines[at - 1].ends_with(':');
        let is_detail = line.starts_with([' ', '\t']) || line.starts_with("Caused by") || is_announced;
        let is_frame = ["at ", "File \""].iter().any(|start| line.trim_start().starts_with(start));
        let has_passed =
            line.ends_with("... ok") || line.contains(['✓', '✔']) || words(line).any(|word| word == "PASSED");
        let is_error = !is_frame && !has_passed && is_error_line(line);
        let is_warning = || {
            words(line)
                .any(|word| ["warn", "warning", "deprecated"].iter().any(|known| word.eq_ignore_ascii_case(known)))
        };
        if is_error || !is_frame && is_warning() {
            let kind = kind(line);
            if is_error || warnings < MAX_WARNING_KINDS || firsts.contains_key(&kind) {
                let first = *firsts.entry(kind).or_insert(at);
                counts[first] += 1;
                warnings += usize::from(first == at && !is_error);
                lacks_frame = first == at && is_error;
                details = if lacks_frame { DETAIL_LINES } else { 0 };
            }
        } else if is_detail && (details > 0 || is_frame && lacks_frame) {
            (counts[at], details, lacks_frame) = (1, details.saturating_sub(1), lacks_frame && !is_frame);
        } else if !is_detail {
            (details, lacks_frame) = (0, false);
        }
    }
    let (mut out, mut omitted) = (
        format!(
            "{OPENING} a log of {} lines. Each kind of error is shown once; [×N] counts its repeats]\n",
            lines.len()
        ),
        0,
    );
    for (at, (line, count)) in lines.iter().zip(counts).enumerate() {
        let is_gap = omitted == 0 && line.trim().is_empty();
        if count == 0 && !is_gap && at >= HEAD_LINES && at + TAIL_LINES < lines.len() {
            omitted += 1;
            continue;
        }
        if omitted > 0 {
            out +=
                &format!("[{} omitted]\n", if omitted == 1 { "1 line".to_owned() } else { format!("{omitted} lines") });
        }
        omitted = 0;
        out += &super::cut(line, MAX_LINE_BYTES);
        out += &if count > 1 { format!(" [×{count}]\n") } else { "\n".to_owned() };
    }
    Some(out)
}
