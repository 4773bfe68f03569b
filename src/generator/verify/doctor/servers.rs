//! The rows about what the plugins' MCP servers need from the machine: their programs and their variables.

use std::collections::BTreeSet;

use super::inputs::Doctor;
use crate::generator::install::{InstallLocation, Receipt};
use crate::generator::model::{Piece, Server, Transport};
use crate::generator::rig::Machine;
use crate::generator::verify::row::{Check, Row, some_of};
use crate::protocol::Host;

/// Checks the servers' needs without starting them. There are no rows if there is no server.
pub(super) fn rows(doctor: &Doctor<'_>) -> Vec<Row> {
    let servers = servers_in_use(doctor);
    if servers.is_empty() {
        return Vec::new();
    }
    vec![commands_row(doctor.machine, &servers), variables_row(doctor.machine, &servers)]
}

/// The servers of the selected plugins. Once something is installed, only those of the installed plugins count.
fn servers_in_use<'a>(doctor: &'a Doctor<'_>) -> Vec<&'a Server> {
    let receipts: Vec<_> = doctor.hosts.iter().filter_map(|&host| readable_receipt(doctor, host)).collect();
    // The servers are read from the first host's view of the plugins, and checked once for all hosts.
    let mut plugins = doctor.selected_plugins(doctor.hosts[0]);
    if !receipts.is_empty() {
        plugins.retain(|plugin| receipts.iter().any(|receipt| receipt.plugins.contains_key(&plugin.name)));
    }
    plugins.into_iter().flat_map(|plugin| &plugin.servers).collect()
}

/// The record of what is installed in `host`, or `None` if there is no such record or it cannot be read.
fn readable_receipt(doctor: &Doctor<'_>, host: Host) -> Option<Receipt> {
    let location = InstallLocation::new(doctor.machine, host, &doctor.plan.marketplace_name).ok()?;
    location.receipt().ok()?
}

/// Says whether each local server's program is on `PATH`.
fn commands_row(machine: &Machine, servers: &[&Server]) -> Row {
    let mut missing = BTreeSet::new();
    for server in servers {
        let Transport::Stdio { command, .. } = &server.transport else { continue };
        // A command such as `${CLAUDE_PLUGIN_ROOT}/server` is filled in by the host, and cannot be looked up here.
        let has_placeholder = command.contains('$');
        if !has_placeholder && machine.find(command).is_none() {
            missing.insert(format!("`{command}`"));
        }
    }
    if missing.is_empty() {
        return Row::pass(Check::McpCommands, "each server's program is on PATH");
    }
    let detail = format!("not on PATH: {}", some_of(&Vec::from_iter(missing)));
    Row::fail(Check::McpCommands, detail, "install it, or the server will not start")
}

/// Says whether each variable without a default is set. Only names are reported, since a value may be a secret.
fn variables_row(machine: &Machine, servers: &[&Server]) -> Row {
    let mut unset = BTreeSet::new();
    for server in servers {
        for piece in server.transport.pieces() {
            if let Piece::Variable { name, default: None } = piece
                && machine.variable(name).is_none()
            {
                unset.insert(format!("{name} (for {})", server.name));
            }
        }
    }
    if unset.is_empty() {
        return Row::pass(Check::McpVariables, "each variable that a server needs is set");
    }
    let detail = format!("not set: {}", some_of(&Vec::from_iter(unset)));
    Row::fail(Check::McpVariables, detail, "export it where the host starts")
}
