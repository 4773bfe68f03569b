//! The smoke check of a plugin's MCP servers: which of them answer the host, and why the others do not.

use std::time::Duration;

use anyhow::Result;

use super::excerpt::tail;
use super::trial::Trial;
use crate::base::words::error_line;
use crate::generator::model::{Kind, Piece, Server, Transport, pieces};
use crate::generator::rig::{Machine, Transcript, UnconnectedServer};
use crate::generator::verify::row::{Check, Row, some_of};

/// How long a server may run when it is started only to see whether it crashes.
const RESTART_TIMEOUT: Duration = Duration::from_secs(10);

/// Says whether each expected server answered the host's handshake.
pub(super) fn row(trial: &Trial<'_>, session: &Transcript) -> Result<Row> {
    let servers = &trial.expected.servers;
    if trial.plugin.servers.is_empty() {
        return Ok(Row::skip(Check::Mcp, "the plugin has no server"));
    }
    // Without `--remote`, only bundled servers are expected: those whose code ships in the plugin, and needs no network.
    if servers.is_empty() {
        return Ok(Row::skip(Check::Mcp, "no server is bundled; `--remote` starts the others"));
    }
    let unconnected = trial.driver.unconnected_servers(&trial.machine, session, servers)?;
    if unconnected.is_empty() {
        return Ok(Row::pass(Check::Mcp, format!("{} answered", some_of(servers))));
    }
    let described: Vec<_> = unconnected.iter().map(|server| name_with_cause(trial, server)).collect();
    // "Here" is the scratch home of this run.
    let fix = "start it by hand from the source; here it gets no variables but PATH, and no sign-in";
    Ok(Row::fail(Check::Mcp, format!("no handshake with {}", some_of(&described)), fix))
}

/// The server's name, followed by the cause if one is known: the server's own error, or else what the host said.
fn name_with_cause(trial: &Trial<'_>, server: &UnconnectedServer) -> String {
    let cause = restart_for_error(trial, &server.name).unwrap_or_else(|| tail(&server.reason));
    if cause.is_empty() { server.name.clone() } else { format!("{} ({cause})", server.name) }
}

/// No host passes on a server's own error. So this starts a stdio server once more, with an empty stdin, and returns
/// its error if it crashes.
fn restart_for_error(trial: &Trial<'_>, name_on_host: &str) -> Option<String> {
    let server = find_server(trial, name_on_host)?;
    let Transport::Stdio { command, args, env } = &server.transport else { return None };
    let machine = Machine { timeout: RESTART_TIMEOUT, ..trial.machine.clone() };
    let mut start = machine.command(fill_placeholders(trial, command));
    start.args(args.iter().map(|argument| fill_placeholders(trial, argument)));
    start.env("CLAUDE_PLUGIN_ROOT", &trial.plugin_root);
    for (name, value) in env {
        start.env(name, fill_placeholders(trial, value));
    }
    let output = machine.run(&mut start).ok()?;
    let status = output.status.filter(|status| *status != 0)?;
    Some(format!("exit status {status}. {}", error_line(&output.stderr)).trim_end().to_owned())
}

/// The plugin's server that the host calls `name_on_host`.
fn find_server<'a>(trial: &Trial<'a>, name_on_host: &str) -> Option<&'a Server> {
    let mut servers = trial.plugin.servers.iter();
    servers.find(|server| trial.names.on_host(trial.host, Kind::Server, trial.plugin, &server.name) == name_on_host)
}

/// Fills in a server's placeholders for the scratch home, where no option or variable has a value.
fn fill_placeholders(trial: &Trial<'_>, text: &str) -> String {
    let mut filled = String::new();
    for (piece, _spelling) in pieces(text) {
        match piece {
            Piece::Text(text) | Piece::Variable { default: Some(text), .. } => filled.push_str(text),
            Piece::PluginRoot => filled.push_str(&trial.plugin_root.to_string_lossy()),
            // The scratch project also serves as the plugin's data folder.
            Piece::Data | Piece::Project => filled.push_str(&trial.machine.project.to_string_lossy()),
            Piece::Option(_) | Piece::Variable { default: None, .. } => {}
        }
    }
    filled
}
