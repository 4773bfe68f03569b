//! `migration-guard`: warns before a migration that cannot be taken back is written.

use anyhow::Result;

use crate::analysis::sql;
use crate::base::wildcard::glob;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::{Call, Change};

pub(super) const MIGRATIONS: [&str; 3] =
    ["**/{migrations,migration,migrate,Migrations,drizzle}/**", "**/alembic/versions/**", "V*__*.sql"];
/// Where the way back starts. Dropping there only undoes the migration.
const DOWN: [&str; 9] = [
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
/// The same, but only as whole words: a comment may speak of downtime.
const DOWN_WORDS: [&str; 3] = ["const down", "-- Down", "-- down"];
/// What migration libraries call these, in lower case and without `_`.
const CALLS: [(&[&str], &str); 4] = [
    (&["droptable", "deletemodel", "schema::drop"], "drops a table"),
    (&["dropcolumn", "removecolumn", "removefield"], "drops a column"),
    (&["renametable", "renamecolumn", "renamefield", "renamemodel"], "renames a table or a column"),
    (&["changecolumn(", "changecolumn ", "alterfield", "altercolumn"], "changes a column's type"),
];

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let judge = |change: &Change| {
        let file = call
            .in_project(&change.path)
            .filter(|file| !glob("{down.sql,*.down.sql,*_down.sql,*.md,*.mdx,*.rst,*.txt}", file))?;
        let mut patterns = MIGRATIONS.into_iter().chain(call.settings().migrations.iter().map(String::as_str));
        let is_sql = patterns.any(|pattern| glob(pattern, &file)).then(|| file.ends_with(".sql"))?;
        harm(&change.new, is_sql).filter(|what| harm(&change.old, is_sql) != Some(what)).map(|what| {
            format!(
                "The migration {file} {what}, and that cannot be taken back. Before it runs: get the user's approval, make sure of a recent backup, \
                and write down how to undo it. If deployed code still uses what goes away, change that code first, in a release of its own."
            )
        })
    };
    call.say_once(Builtin::MigrationGuard, call.changes().iter().filter_map(judge).collect())
}

fn harm(text: &str, is_sql: bool) -> Option<&'static str> {
    let is_whole =
        |(at, word): &(usize, &str)| !text[at + word.len()..].starts_with(|c: char| c.is_alphanumeric() || c == '_');
    let words = DOWN_WORDS.iter().filter_map(|word| Some(text.match_indices(word).find(is_whole)?.0));
    let up = &text[..DOWN.iter().filter_map(|start| text.find(start)).chain(words).min().unwrap_or(text.len())];
    // In a program, the statements are inside its strings.
    let strings = ['`', '"', '\''].into_iter().flat_map(|quote| up.split(quote).skip(1).step_by(2));
    let statements = [up].into_iter().chain(strings.filter(|_| !is_sql));
    statements.filter_map(sql::worst_harm).max().map(|harm| harm.description).or_else(|| {
        let lines =
            up.lines().filter(|line| !["#", "//", "--"].iter().any(|comment| line.trim_start().starts_with(comment)));
        let code = lines.collect::<String>().replace('_', "").to_lowercase();
        CALLS.iter().find(|(names, _)| names.iter().any(|name| code.contains(name))).map(|(_, what)| *what)
    })
}
