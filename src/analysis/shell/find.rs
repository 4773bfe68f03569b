//! Describes the paths that `find` would print or remove, as wildcard patterns.

// Each folder is combined with each name, so only the first few of both are used.
const MAX_FOLDERS: usize = 8;
const MAX_NAMES: usize = 8;
/// The options of GNU and BSD `find` that come before the folders.
const LEADING_OPTIONS: [&str; 13] = ["-H", "-L", "-P", "-E", "-X", "-d", "-s", "-x", "-O0", "-O1", "-O2", "-O3", "--"];
const NAME_TESTS: [&str; 3] = ["-name", "-iname", "-path"];
/// The endings of the other tests that pick only some files, such as `-mtime` and `-size`.
const NARROWING_TEST_ENDINGS: [&str; 8] = ["time", "min", "newer", "size", "empty", "regex", "user", "perm"];
const EVERY_FILE: &str = "*";
/// Stands for some of a folder's files. It matches any name, yet a guard can tell it from `EVERY_FILE`.
pub(super) const SOME_FILES: &str = "?*";

/// Patterns for what `find` would print: each name that it looks for, below each folder that it searches.
pub(super) fn found_paths(arguments: &[String]) -> Vec<String> {
    let names = name_patterns(arguments);
    let mut paths = Vec::new();
    for folder in searched_folders(arguments) {
        // The guards protect `.git/hooks`, which a search of `.git` reaches. So the pattern names that subfolder.
        let subfolder = if folder.trim_end_matches('/').to_lowercase().ends_with(".git") { "/hooks" } else { "" };
        paths.extend(names.iter().map(|name| format!("{folder}{subfolder}/{name}")));
    }
    paths
}

/// Patterns for the paths that a `find` command removes, with `-delete` or `-exec rm`.
///
/// `find` acts from left to right, so only the tests before a removal limit it. The first removal has the fewest
/// tests before it, and the last removal has the most names before it. So the removals between them are skipped.
pub(crate) fn paths_removed_by_find(arguments: &[String]) -> Vec<String> {
    let mut removals = (0..arguments.len()).filter(|at| starts_with_removal(&arguments[*at..]));
    let Some(first) = removals.next() else { return Vec::new() };
    let mut paths = found_paths(&arguments[..first]);
    if let Some(last) = removals.next_back() {
        paths.extend(found_paths(&arguments[..last]));
    }
    paths
}

/// Whether these words of a `find` command start with an action that removes what was found.
fn starts_with_removal(words: &[String]) -> bool {
    match words {
        [action, ..] if action == "-delete" => true,
        [action, program, ..] => action.starts_with("-exec") && program == "rm",
        _ => false,
    }
}

/// The folders that `find` searches. They stand between its options and its first test, and the default is `.`.
fn searched_folders(arguments: &[String]) -> Vec<&str> {
    let after_options = arguments.iter().map(String::as_str).skip_while(|word| LEADING_OPTIONS.contains(word));
    let folders: Vec<_> =
        after_options.take_while(|word| !word.starts_with(['-', '!', '('])).take(MAX_FOLDERS).collect();
    if folders.is_empty() { vec!["."] } else { folders }
}

/// The names that `find` looks for, or a wildcard if it picks by no name.
fn name_patterns(arguments: &[String]) -> Vec<&str> {
    let name_tests = (0..arguments.len()).filter(|at| picks_by_name(arguments, *at));
    let names: Vec<_> = name_tests.filter_map(|at| arguments.get(at + 1)).map(String::as_str).take(MAX_NAMES).collect();
    if !names.is_empty() {
        names
    } else if arguments.iter().any(|word| is_narrowing_test(word)) {
        vec![SOME_FILES]
    } else {
        vec![EVERY_FILE]
    }
}

/// Whether the word at `at` is a test such as `-name` that picks files.
/// In `! -name x` and `-name x -prune -o`, the test leaves files out instead.
fn picks_by_name(arguments: &[String], at: usize) -> bool {
    let (before, from_test) = arguments.split_at(at);
    if !NAME_TESTS.contains(&from_test[0].as_str()) {
        return false;
    }
    let is_negated = before.last().is_some_and(|word| word == "!" || word == "-not");
    let is_pruned = from_test.windows(2).any(|pair| pair[0] == "-prune" && (pair[1] == "-o" || pair[1] == "-or"));
    !is_negated && !is_pruned
}

fn is_narrowing_test(word: &str) -> bool {
    word.starts_with('-') && NARROWING_TEST_ENDINGS.iter().any(|ending| word.ends_with(ending))
}
