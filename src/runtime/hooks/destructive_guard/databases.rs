//! Statements on their way to a database.

use serde_json::Value;

use super::files::Places;
use super::{Risk, ask, deny};
use crate::analysis::shell::options::{self, ValueOptions};
use crate::analysis::shell::{Command, Script, inline};
use crate::analysis::sql::{self, Severity};
use crate::base::paths::normalise;
use crate::runtime::surroundings::ThisMachine;

const SQL_CLIENTS: &str = "psql pgcli mysql mariadb mycli sqlite3 sqlite duckdb sqlcmd sqlplus clickhouse clickhouse-client cqlsh cockroach \
    snowsql bq turso wrangler prisma supabase pscale usql";

fn statements(text: &str) -> Option<Risk> {
    let harm = sql::worst_harm(text)?;
    match harm.severity {
        Severity::LosesTable => deny(harm.description),
        Severity::LosesData => ask(harm.description),
        Severity::BreaksCode => None,
    }
}

pub(super) fn judge(script: &Script, command: &Command, places: &Places<'_>) -> Option<Risk> {
    let (program, arguments) = (command.program(), command.arguments());
    let texts = || arguments.iter().chain([&command.stdin]);
    match program {
        "dropdb" => deny("drops a database"),
        "mysqladmin" if arguments.iter().any(|word| word == "drop") => deny("drops a database"),
        "pg_restore" | "mongorestore"
            if options::parse(arguments, ValueOptions::short("dhUpj")).has(&["c", "clean", "drop"]) =>
        {
            ask("replaces a database's tables")
        }
        "redis-cli" | "valkey-cli" => {
            let flushes = texts()
                .flat_map(|text| text.lines())
                .any(|line| ["FLUSHALL", "FLUSHDB"].contains(&line.trim().to_uppercase().as_str()));
            flushes.then(|| Risk::Deny("empties a database".to_owned()))
        }
        "mongo" | "mongosh" => {
            let code: String = texts().flat_map(|text| text.split_whitespace()).collect();
            let empties = [".dropDatabase(", ".drop()", ".deleteMany({})", ".deleteMany()", ".remove({})"]
                .iter()
                .any(|call| code.contains(call));
            empties.then(|| Risk::Deny("drops or empties a collection".to_owned()))
        }
        "python" | "python3" | "node" | "ruby" | "bun" => {
            let names = [".execute", ".executescript", ".query", ".exec"];
            let calls = texts().flat_map(|code| inline::calls(command, code, &names)).take(128);
            calls.filter_map(|arguments| statements(first_string(arguments.trim_start())?)).max()
        }
        "sqlite3" | "duckdb"
            if arguments.first().is_some_and(|file| {
                file == ":memory:" || !file.starts_with('-') && places.is_scratch(&normalise(&command.cwd, file))
            }) && !texts().any(|text| text.to_lowercase().contains("attach") || text.contains(".open")) =>
        {
            None
        }
        _ if SQL_CLIENTS.split_whitespace().any(|client| client == program) => {
            let parsed =
                options::parse(arguments, ValueOptions::new("ceqQfi", &["command", "execute", "query", "file"]));
            let files = parsed
                .values(&["f", "i", "file"])
                .filter_map(|path| script.content(command, &command.cwd, path, &ThisMachine));
            let inline = parsed.options.iter().filter_map(|option| option.value).chain(parsed.operands.iter().copied());
            // A file often drops what it then creates, as a dump does.
            let in_files = files
                .filter_map(|text| statements(&text))
                .map(|(Risk::Ask(what) | Risk::Deny(what))| Risk::Ask(format!("runs a file that {what}")));
            inline.chain([command.stdin.as_str()]).filter_map(statements).chain(in_files).max()
        }
        _ => None,
    }
}

/// A search tool's `query` is only words, so that key counts only for a tool that runs it.
pub(super) fn through_mcp(tool: &str, input: &Value) -> Option<Risk> {
    let tool = tool.to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| tool.contains(word));
    let runs_queries =
        has(&["sql", "query", "migration", "exec", "statement", "transaction"]) && !has(&["search", "doc", "explain"]);
    let is_sql = |key: &str| {
        key.contains("sql") || runs_queries && ["query", "queries", "statement", "statements", "command"].contains(&key)
    };
    let values = input.as_object()?.iter().filter(|(key, _)| is_sql(&key.to_lowercase())).map(|(_, value)| value);
    values
        .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
        .filter_map(|text| statements(text.as_str()?))
        .max()
}

fn first_string(code: &str) -> Option<&str> {
    let quote = code.chars().next().filter(|quote| "'\"`".contains(*quote))?;
    code.trim_start_matches(quote).split(quote).next()
}
