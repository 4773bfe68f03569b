//! Recognises a failure in what test runners, compilers and linters print.

const FAILURE_SIGNS: [&str; 12] = [
    "FAIL",
    "npm ERR!",
    "npm error",
    "error[",
    "error TS",
    "error:",
    "Error:",
    "Traceback (most",
    "panicked at",
    "not ok ",
    "make: ***",
    "command not found",
];
const PASS_SIGNS: [&str; 4] = ["✓", "✔", "PASSED", "XFAIL"];
/// The words that a summary puts beside its number of failures.
const FAILURE_WORDS: [&str; 7] = ["fail", "failed", "failing", "failure", "failures", "error", "errors"];

/// Whether any line of a check's output reports a failure.
pub(super) fn shows_failure(output: &str) -> bool {
    // A test that passed may well be named after an error.
    output.lines().map(str::trim).any(|line| !reports_pass(line) && reports_failure(line))
}

/// The first few lines that report a failure, or else the last line.
pub(in crate::runtime::hooks) fn telling_lines(output: &str) -> Vec<&str> {
    const MAX_LINES: usize = 3;
    let mut lines = output.lines().map(str::trim).filter(|line| !line.is_empty());
    let failures = lines.clone().filter(|line| !reports_pass(line) && reports_failure(line));
    let telling: Vec<_> = failures.take(MAX_LINES).collect();
    if telling.is_empty() { Vec::from_iter(lines.next_back()) } else { telling }
}

fn reports_pass(line: &str) -> bool {
    line.ends_with(" ok") || line.starts_with("ok ") || PASS_SIGNS.iter().any(|sign| line.contains(sign))
}

fn reports_failure(line: &str) -> bool {
    let words: Vec<_> = line.split_whitespace().collect();
    let has_failure_count = words.windows(2).any(|pair| counts_failures(pair[0], pair[1]));
    has_failure_count || FAILURE_SIGNS.iter().any(|sign| line.contains(sign))
}

/// Whether two words in a row say that there were failures. The number comes last in `Failed: 2` and `# fail 2`, and
/// first in `2 failed`.
fn counts_failures(first: &str, second: &str) -> bool {
    if first.ends_with(':') || first == "fail" {
        return is_failure_word(first) && is_positive_number(second);
    }
    // In `Passed: 3, Failed: 0`, the 3 belongs to the word before it.
    is_positive_number(first) && !first.ends_with(',') && is_failure_word(second)
}

fn is_positive_number(word: &str) -> bool {
    word.trim_matches(['(', ',', '.']).parse::<u32>().is_ok_and(|number| number > 0)
}

fn is_failure_word(word: &str) -> bool {
    let bare_word = word.trim_end_matches([',', '.', ':', ';', ')']).to_lowercase();
    FAILURE_WORDS.contains(&bare_word.as_str())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_summary_says_how_a_run_ended() {
        for failed in [
            "# fail 1",
            "Failed: 1, Passed: 3",
            "=== 2 failed, 1 passed ===",
            "Found 3 errors.",
            "error: no such module",
        ] {
            assert!(super::shows_failure(failed), "{failed}");
        }
        for passed in [
            "# fail 0",
            "Passed: 3, Failed: 0",
            "test error::a ... ok",
            "✓ throws TypeError: bad",
            "a.py::b XFAIL",
            "3 passed; 0 failed",
        ] {
            assert!(!super::shows_failure(passed), "{passed}");
        }
    }
}
