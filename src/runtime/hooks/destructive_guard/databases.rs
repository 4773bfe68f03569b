//! Judges the statements that a shell command or an MCP call sends to a database.

use std::path::Path;

use serde_json::Value;

use super::expendable;
use crate::analysis::shell::options::{self, ValueOptions};
use crate::analysis::shell::{Command, Script, inline};
use crate::analysis::sql::{self, Severity};
use crate::base::paths::normalise;
use crate::base::wildcard::matches_any;
use crate::runtime::call::Call;
use crate::runtime::verdicts::{Objection, rules};

const SQL_CLIENTS: &str = "psql pgcli mysql mariadb mycli sqlite3 sqlite duckdb sqlcmd sqlplus clickhouse \
    clickhouse-client cqlsh cockroach snowsql bq turso wrangler prisma supabase pscale usql";
/// The options in which those clients take statements, or a file of them.
const SQL_CLIENT_OPTIONS: ValueOptions =
    ValueOptions::short_and_long("ceqQfi", &["command", "execute", "query", "file"]);
const EMPTYING_REDIS_COMMANDS: [&str; 2] = ["FLUSHALL", "FLUSHDB"];
/// These are looked for in code from which all white space is removed.
const EMPTYING_MONGO_CALLS: [&str; 5] =
    [".dropDatabase(", ".drop()", ".deleteMany({})", ".deleteMany()", ".remove({})"];
/// The methods through which Python, Node and Ruby code runs SQL.
const SQL_METHODS: [&str; 4] = [".execute", ".executescript", ".query", ".exec"];

/// An MCP tool with one of these in its name runs a query, unless its name also has one of the `SEARCH_TOOL_WORDS`.
const QUERY_TOOL_WORDS: [&str; 6] = ["sql", "query", "migration", "exec", "statement", "transaction"];
const SEARCH_TOOL_WORDS: [&str; 3] = ["search", "doc", "explain"];
/// The arguments in which such a tool takes its query.
const QUERY_KEYS: [&str; 5] = ["query", "queries", "statement", "statements", "command"];

pub(super) fn judge(call: &Call<'_>, script: &Script, command: &Command) -> Vec<Objection> {
    match command.program() {
        "redis-cli" | "valkey-cli" if empties_redis(command) => vec![rules::REDIS_FLUSH.deny("empties a database")],
        "mongo" | "mongosh" if empties_mongo(command) => vec![rules::MONGO_DROP.deny("drops or empties a collection")],
        "sqlite3" | "duckdb" if opens_only_scratch_database(command, call.project) => Vec::new(),
        program if matches_any(SQL_CLIENTS, program) => judge_sql_client(call, script, command),
        _ => inline::first_strings(command, &SQL_METHODS).into_iter().flat_map(judge_sql).collect(),
    }
}

/// Judges the SQL among an MCP tool's arguments.
pub(super) fn judge_mcp_call(tool: &str, input: &Value) -> Vec<Objection> {
    // A search tool's `query` is only words, so that key counts only for a tool that runs it.
    let runs_queries = is_query_tool(tool);
    let mut objections = Vec::new();
    for (key, value) in input.as_object().into_iter().flatten() {
        let key = key.to_lowercase();
        let holds_sql = key.contains("sql") || (runs_queries && QUERY_KEYS.contains(&key.as_str()));
        if holds_sql {
            let texts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            objections.extend(texts.iter().filter_map(Value::as_str).flat_map(judge_sql));
        }
    }
    objections
}

fn is_query_tool(tool: &str) -> bool {
    let tool = tool.to_lowercase();
    QUERY_TOOL_WORDS.iter().any(|word| tool.contains(word)) && !SEARCH_TOOL_WORDS.iter().any(|word| tool.contains(word))
}

fn judge_sql(text: &str) -> Vec<Objection> {
    let objections = sql::harms(text).into_iter().filter_map(|harm| match harm.severity {
        Severity::LosesTable => Some(rules::SQL_LOSE_TABLE.deny(harm.description)),
        Severity::LosesData => Some(rules::SQL_LOSE_DATA.ask(harm.description)),
        Severity::BreaksCode => None,
    });
    objections.collect()
}

/// Judges the statements in a client's arguments, in its input, and in the files that it is told to run.
fn judge_sql_client(call: &Call<'_>, script: &Script, command: &Command) -> Vec<Objection> {
    let parsed = options::parse(command.arguments(), SQL_CLIENT_OPTIONS);
    // The texts of several `-c` run in one session, so a later one may roll an earlier one back.
    let session = Vec::from_iter(parsed.values(&["c", "command"])).join("\n;");
    let other_options = parsed.options.iter().filter(|option| !["c", "command"].contains(&option.name));
    let texts = other_options.filter_map(|option| option.value).chain(parsed.operands.iter().copied());
    let mut objections: Vec<_> = texts.chain([session.as_str(), command.stdin.as_str()]).flat_map(judge_sql).collect();

    // What the script itself writes to a file has come on the input, and is judged already.
    let unread_inputs = command.reads.iter().filter(|path| script.written(&command.cwd, path).is_none());
    for path in parsed.values(&["f", "i", "file"]).chain(unread_inputs.map(String::as_str)) {
        let text = script.content(command, &command.cwd, path, &call.machine).unwrap_or_default();
        objections.extend(judge_sql_file(&text).map(|objection| objection.about(normalise(&command.cwd, path))));
    }
    objections
}

/// A file such as a dump often drops a table and then creates it again. So a file is asked about, and never refused.
fn judge_sql_file(text: &str) -> Option<Objection> {
    let worst = judge_sql(text).into_iter().max_by_key(|objection| objection.severity)?;
    Some(rules::SQL_FILE.ask(format!("runs a file that {}", worst.effect)))
}

fn empties_redis(command: &Command) -> bool {
    let mut lines = command.arguments_and_input().flat_map(str::lines);
    lines.any(|line| {
        let verb = line.split_whitespace().next().unwrap_or("");
        EMPTYING_REDIS_COMMANDS.contains(&verb.to_uppercase().as_str())
    })
}

fn empties_mongo(command: &Command) -> bool {
    let code: String = command.arguments_and_input().flat_map(str::split_whitespace).collect();
    EMPTYING_MONGO_CALLS.iter().any(|call| code.contains(call))
}

/// Whether the client's database is in memory or in a temporary folder, and no statement opens another.
fn opens_only_scratch_database(command: &Command, project: &Path) -> bool {
    let Some(database) = command.arguments().first() else { return false };
    if database.starts_with('-') {
        return false;
    }
    let is_scratch = database == ":memory:" || expendable::is_scratch(&normalise(&command.cwd, database), project);
    is_scratch && !command.arguments_and_input().any(opens_another_database)
}

fn opens_another_database(text: &str) -> bool {
    text.to_lowercase().contains("attach") || text.contains(".open")
}
