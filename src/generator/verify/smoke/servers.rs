//! The MCP layer: which servers answer, and why the others do not.

use std::time::Duration;

use anyhow::Result;

use super::Trial;
use super::layers::tail;
use crate::base::words::gist;
use crate::generator::model::{Kind, Piece, Transport, pieces};
use crate::generator::rig::{Machine, Transcript, UnconnectedServer};
use crate::generator::verify::{Row, some_of};

impl Trial<'_> {
    pub(super) fn mcp(&self, session: &Transcript) -> Result<Row> {
        let servers = &self.expected.servers;
        if servers.is_empty() {
            let reason = if self.plugin.servers.is_empty() {
                "the plugin has no server"
            } else {
                "no server is bundled; `--remote` starts the others"
            };
            return Ok(Row::skip("mcp", reason));
        }
        let with_cause =
            |UnconnectedServer { name, reason }| match self.crash_of(&name).unwrap_or_else(|| tail(&reason)) {
                said if said.is_empty() => name,
                said => format!("{name} ({said})"),
            };
        let silent: Vec<_> =
            self.driver.unconnected_servers(&self.machine, session, servers)?.into_iter().map(with_cause).collect();
        Ok(match &silent[..] {
            [] => Row::pass("mcp", format!("{} answered", some_of(servers))),
            silent => Row::fail(
                "mcp",
                format!("no handshake with {}", some_of(silent)),
                "start it by hand from the source; here it gets no variables but PATH, and no sign-in",
            ),
        })
    }

    /// No host passes a server's own error on, so a local one is started once more, with nothing to read.
    fn crash_of(&self, name: &str) -> Option<String> {
        let mut servers = self.plugin.servers.iter();
        let server =
            servers.find(|server| self.names.on_host(self.host, Kind::Server, self.plugin, &server.name) == name)?;
        let Transport::Stdio { command, args, env } = &server.transport else { return None };
        let fill = |text: &String| -> String {
            let value = |(piece, _): (Piece<'_>, &str)| match piece {
                Piece::Text(text) | Piece::Variable { default: Some(text), .. } => text.to_owned(),
                Piece::Root => self.root.to_string_lossy().into_owned(),
                Piece::Data | Piece::Project => self.machine.project.to_string_lossy().into_owned(),
                Piece::Option(_) | Piece::Variable { .. } => String::new(),
            };
            pieces(text).map(value).collect()
        };
        let machine = Machine { timeout: Duration::from_secs(10), ..self.machine.clone() };
        let mut start = machine.command(fill(command));
        start.args(args.iter().map(fill)).env("CLAUDE_PLUGIN_ROOT", &self.root);
        let ran = machine.run(start.envs(env.iter().map(|(name, value)| (name, fill(value))))).ok()?;
        let status = ran.status.filter(|status| *status != 0)?;
        Some(format!("exit status {status}. {}", gist(&ran.stderr)).trim_end().to_owned())
    }
}
