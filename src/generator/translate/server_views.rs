//! MCP servers as the templates of most hosts see them.

use serde::Serialize;

use super::output::Output;
use crate::generator::model::{Kind, Object, Server};

/// How a host is to start a local server.
#[derive(Serialize)]
pub(crate) struct LocalCommand {
    pub(crate) command: String,
    pub(crate) args: Vec<String>,
    pub(crate) env: Object,
}

impl LocalCommand {
    /// For a host that takes only a bare name as a command: starts any other program through `env`.
    pub(crate) fn with_bare_command(mut self) -> Self {
        if self.command.contains(['/', ' ']) {
            let program = std::mem::replace(&mut self.command, "env".to_owned());
            self.args.insert(0, program);
        }
        self
    }
}

/// An MCP server in a host's file.
#[derive(Serialize)]
pub(crate) struct ServerView<'a> {
    pub(crate) name: &'a str,
    /// The name without the plugin's, for a host that adds that itself.
    pub(crate) local_name: &'a str,
    /// The template sees this as either `local` or `remote`.
    #[serde(flatten)]
    pub(crate) connection: Connection,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Connection {
    Local(LocalCommand),
    Remote { url: String, headers: Object, is_sse: bool },
}

impl<'a> Output<'a> {
    /// The servers for which `connect` finds a way to reach them. It must record a loss for any other.
    pub(crate) fn server_views(
        &mut self,
        connect: fn(&mut Self, &Server) -> Option<Connection>,
    ) -> Vec<ServerView<'a>> {
        let mut views = Vec::new();
        for server in self.servers() {
            if let Some(connection) = connect(self, &server) {
                let name = self.name(Kind::Server, &server.name);
                views.push(ServerView { name, local_name: self.local_name(Kind::Server, &server.name), connection });
            }
        }
        views
    }
}
