//! Judges the statements that a shell command or an MCP call sends to a database.

use std::path::Path;

use serde_json::Value;

use super::expendable;
use super::risk::{Risk, ask, deny};
use crate::analysis::shell::options::{self, ValueOptions};
use crate::analysis::shell::{Command, Script, inline};
use crate::analysis::sql::{self, Severity};
use crate::base::paths::normalise;
use crate::base::wildcard::matches_any;
use crate::runtime::hooks::shell_guard::{arguments_and_input, has_argument};
use crate::runtime::surroundings::ThisMachine;

const SQL_CLIENTS: &str = "psql pgcli mysql mariadb mycli sqlite3 sqlite duckdb sqlcmd sqlplus clickhouse \
    clickhouse-client cqlsh cockroach snowsql bq turso wrangler prisma supabase pscale usql";
/// The options in which those clients take statements, or a file of them.
const SQL_CLIENT_OPTIONS: ValueOptions =
    ValueOptions::short_and_long("ceqQfi", &["command", "execute", "query", "file"]);
const RESTORE_OPTIONS: ValueOptions = ValueOptions::short("dhUpj");
const EMPTYING_REDIS_COMMANDS: [&str; 2] = ["FLUSHALL", "FLUSHDB"];
/// These are looked for in code from which all white space is removed.
const EMPTYING_MONGO_CALLS: [&str; 5] =
    [".dropDatabase(", ".drop()", ".deleteMany({})", ".deleteMany()", ".remove({})"];
/// The methods through which Python, Node and Ruby code runs SQL.
const SQL_METHODS: [&str; 4] = [".execute", ".executescript", ".query", ".exec"];
const MAX_INLINE_CALLS: usize = 128;

/// An MCP tool with one of these in its name runs a query, unless its name also has one of the `SEARCH_TOOL_WORDS`.
const QUERY_TOOL_WORDS: [&str; 6] = ["sql", "query", "migration", "exec", "statement", "transaction"];
const SEARCH_TOOL_WORDS: [&str; 3] = ["search", "doc", "explain"];
/// The arguments in which such a tool takes its query.
const QUERY_KEYS: [&str; 5] = ["query", "queries", "statement", "statements", "command"];

pub(super) fn judge(script: &Script, command: &Command, project: &Path) -> Option<Risk> {
    match command.program() {
        "dropdb" => deny("drops a database"),
        "mysqladmin" if has_argument(command, &["drop"]) => deny("drops a database"),
        "pg_restore" | "mongorestore" if drops_before_restoring(command) => ask("replaces a database's tables"),
        "redis-cli" | "valkey-cli" if empties_redis(command) => deny("empties a database"),
        "mongo" | "mongosh" if empties_mongo(command) => deny("drops or empties a collection"),
        "python" | "python3" | "node" | "ruby" | "bun" => judge_inline_code(command),
        "sqlite3" | "duckdb" if opens_only_scratch_database(command, project) => None,
        program if matches_any(SQL_CLIENTS, program) => judge_sql_client(script, command),
        _ => None,
    }
}

/// Judges the SQL among an MCP tool's arguments.
pub(super) fn judge_mcp_call(tool: &str, input: &Value) -> Option<Risk> {
    // A search tool's `query` is only words, so that key counts only for a tool that runs it.
    let runs_queries = is_query_tool(tool);
    let mut risks = Vec::new();
    for (key, value) in input.as_object()? {
        let key = key.to_lowercase();
        let holds_sql = key.contains("sql") || (runs_queries && QUERY_KEYS.contains(&key.as_str()));
        if holds_sql {
            let texts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            risks.extend(texts.iter().filter_map(Value::as_str).filter_map(judge_sql));
        }
    }
    risks.into_iter().max()
}

fn is_query_tool(tool: &str) -> bool {
    let tool = tool.to_lowercase();
    QUERY_TOOL_WORDS.iter().any(|word| tool.contains(word)) && !SEARCH_TOOL_WORDS.iter().any(|word| tool.contains(word))
}

fn judge_sql(text: &str) -> Option<Risk> {
    let harm = sql::worst_harm(text)?;
    match harm.severity {
        Severity::LosesTable => deny(harm.description),
        Severity::LosesData => ask(harm.description),
        Severity::BreaksCode => None,
    }
}

/// Judges the statements in a client's arguments, in its input, and in the files that it is told to run.
fn judge_sql_client(script: &Script, command: &Command) -> Option<Risk> {
    let parsed = options::parse(command.arguments(), SQL_CLIENT_OPTIONS);
    let option_values = parsed.options.iter().filter_map(|option| option.value);
    let texts = option_values.chain(parsed.operands.iter().copied()).chain([command.stdin.as_str()]);
    let risks_in_files = parsed.values(&["f", "i", "file"]).filter_map(|path| judge_sql_file(script, command, path));
    texts.filter_map(judge_sql).chain(risks_in_files).max()
}

/// A file such as a dump often drops a table and then creates it again. So a file is asked about, and never refused.
fn judge_sql_file(script: &Script, command: &Command, path: &str) -> Option<Risk> {
    let text = script.content(command, &command.cwd, path, &ThisMachine)?;
    let risk = judge_sql(&text)?;
    ask(format!("runs a file that {}", risk.effect()))
}

/// Judges the literal SQL in calls such as `connection.execute("...")`.
fn judge_inline_code(command: &Command) -> Option<Risk> {
    let calls = arguments_and_input(command).flat_map(|code| inline::calls(command, code, &SQL_METHODS));
    calls.take(MAX_INLINE_CALLS).filter_map(leading_string).filter_map(judge_sql).max()
}

/// The text of the string literal with which `code` starts, if it starts with one.
fn leading_string(code: &str) -> Option<&str> {
    let code = code.trim_start();
    let quote = code.chars().next().filter(|first| ['\'', '"', '`'].contains(first))?;
    code.trim_start_matches(quote).split(quote).next()
}

fn drops_before_restoring(command: &Command) -> bool {
    options::parse(command.arguments(), RESTORE_OPTIONS).has(&["c", "clean", "drop"])
}

fn empties_redis(command: &Command) -> bool {
    let mut lines = arguments_and_input(command).flat_map(str::lines);
    lines.any(|line| EMPTYING_REDIS_COMMANDS.contains(&line.trim().to_uppercase().as_str()))
}

fn empties_mongo(command: &Command) -> bool {
    let code: String = arguments_and_input(command).flat_map(str::split_whitespace).collect();
    EMPTYING_MONGO_CALLS.iter().any(|call| code.contains(call))
}

/// Whether the client's database is in memory or in a temporary folder, and no statement opens another.
fn opens_only_scratch_database(command: &Command, project: &Path) -> bool {
    let Some(database) = command.arguments().first() else { return false };
    if database.starts_with('-') {
        return false;
    }
    let is_scratch = database == ":memory:" || expendable::is_scratch(&normalise(&command.cwd, database), project);
    is_scratch && !arguments_and_input(command).any(opens_another_database)
}

fn opens_another_database(text: &str) -> bool {
    text.to_lowercase().contains("attach") || text.contains(".open")
}
