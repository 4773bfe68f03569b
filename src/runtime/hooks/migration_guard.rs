//! `migration-guard`: warns before a migration that cannot be taken back is written.
//!
//! Only a migration's "up" part counts. Dropping something in its "down" part just undoes the migration.

use anyhow::Result;

use crate::analysis::sql;
use crate::base::wildcard::{is_selected_by, matches_in_any_case};
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::{Call, WrittenText};

const USUAL_MIGRATION_FOLDERS: [&str; 2] = ["**/{migrations,migration,migrate,drizzle}/**", "**/alembic/versions/**"];
/// How Flyway names a migration, such as `V2__add_users.sql`.
const VERSIONED_SCRIPT: &str = "V[0-9]*__*.sql";
/// The files among the migrations that hold only a "down" part, or prose.
const IGNORED_FILES: &str = "{down.sql,*.down.sql,*_down.sql,*.md,*.mdx,*.rst,*.txt}";
/// The marks with which migration tools start the "down" part.
const DOWN_MARKS: [&str; 9] = [
    "def down",
    "function down",
    "async down",
    "exports.down",
    "down:",
    "void Down",
    "migrate:down",
    "goose Down",
    "migrate Down",
];
/// These marks count only if no letter, digit or `_` follows, so that the comment `-- downtime` is no mark.
const WHOLE_WORD_DOWN_MARKS: [&str; 3] = ["const down", "-- Down", "-- down"];
const COMMENT_STARTS: [&str; 3] = ["#", "//", "--"];

/// A harmful operation of the migration libraries.
struct LibraryCall {
    /// What the libraries call it, in lower case and without `_`.
    names: &'static [&'static str],
    harm: &'static str,
}

const LIBRARY_CALLS: [LibraryCall; 4] = [
    LibraryCall { names: &["droptable", "deletemodel", "schema::drop"], harm: "drops a table" },
    LibraryCall { names: &["dropcolumn", "removecolumn", "removefield"], harm: "drops a column" },
    LibraryCall {
        names: &["renametable", "renamecolumn", "renamefield", "renamemodel"],
        harm: "renames a table or a column",
    },
    LibraryCall {
        names: &["changecolumn(", "changecolumn ", "alterfield", "altercolumn"],
        harm: "changes a column's type",
    },
];

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let warnings = call.changes().iter().filter_map(|change| warning(call, change)).collect();
    call.say_once(Builtin::MigrationGuard, warnings)
}

/// Whether `file`, a path relative to the checkout's root, is in a usual place for migrations, or in a place that the
/// project's settings name.
pub(super) fn is_migration(call: &Call<'_>, file: &str) -> bool {
    let is_in_usual_folder = USUAL_MIGRATION_FOLDERS.iter().any(|pattern| matches_in_any_case(pattern, file));
    is_in_usual_folder
        || matches_in_any_case(VERSIONED_SCRIPT, file)
        || is_selected_by(&call.settings().migrations, file)
}

/// The warning for a change that brings a new harm into a migration.
fn warning(call: &Call<'_>, change: &WrittenText) -> Option<String> {
    let file = call.path_in_checkout(&change.path)?;
    if call.is_exempt(&[IGNORED_FILES], &file) || !is_migration(call, &file) {
        return None;
    }
    let language = if file.ends_with(".sql") { Language::Sql } else { Language::Other };
    let harm = find_harm(&change.new, language)?;
    if find_harm(&change.old, language) == Some(harm) {
        return None;
    }
    Some(format!(
        "The migration {file} {harm}, and that cannot be taken back. Before it runs: get the user's approval, \
        make sure of a recent backup, and write down how to undo it. If deployed code still uses what goes away, \
        change that code first, in a release of its own."
    ))
}

/// What a migration is written in.
#[derive(Clone, Copy, PartialEq)]
enum Language {
    Sql,
    /// A programming language, in which any SQL is inside strings.
    Other,
}

/// What the migration does that cannot be taken back, as a phrase for the warning.
fn find_harm(text: &str, language: Language) -> Option<&'static str> {
    let up = up_part(text);
    harm_in_sql(up, language).or_else(|| harm_in_library_calls(up))
}

/// The text before the first mark of a "down" part.
fn up_part(text: &str) -> &str {
    let marks = DOWN_MARKS.iter().filter_map(|mark| text.find(mark));
    let whole_word_marks = WHOLE_WORD_DOWN_MARKS.iter().filter_map(|mark| find_at_word_end(text, mark));
    let end = marks.chain(whole_word_marks).min().unwrap_or(text.len());
    &text[..end]
}

/// The offset of the first `mark` in `text` that no letter, digit or `_` follows.
fn find_at_word_end(text: &str, mark: &str) -> Option<usize> {
    let mut offsets = text.match_indices(mark).map(|(at, _)| at);
    offsets.find(|at| !text[at + mark.len()..].starts_with(|c: char| c.is_alphanumeric() || c == '_'))
}

fn harm_in_sql(text: &str, language: Language) -> Option<&'static str> {
    let mut worst = sql::worst_harm(text);
    if language == Language::Other {
        let worst_in_strings = quoted_strings(text).filter_map(sql::worst_harm).max();
        worst = worst.max(worst_in_strings);
    }
    worst.map(|harm| harm.description)
}

/// The texts between each pair of like quotes.
fn quoted_strings(code: &str) -> impl Iterator<Item = &str> {
    ['`', '"', '\''].into_iter().flat_map(|quote| code.split(quote).skip(1).step_by(2))
}

fn harm_in_library_calls(text: &str) -> Option<&'static str> {
    let code: String = text.lines().filter(|line| !is_comment(line)).collect();
    let code = code.replace('_', "").to_lowercase();
    let call = LIBRARY_CALLS.iter().find(|call| call.names.iter().any(|name| code.contains(name)))?;
    Some(call.harm)
}

fn is_comment(line: &str) -> bool {
    COMMENT_STARTS.iter().any(|start| line.trim_start().starts_with(start))
}
