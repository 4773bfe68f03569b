//! An MCP server that Codex reaches over HTTP. Codex expands no placeholders, so the address must be fixed text. A
//! header's value is either fixed text or is read whole from one environment variable.

use super::views::{Headers, RemoteServer};
use crate::generator::model::{LossKind, Plugin, Server};
use crate::generator::translate::output::{LossReason, Output};
use crate::generator::translate::server_text::{Variable, bearer_variable, is_literal, with_defaults};

const HEADER: LossReason = LossReason {
    kind: LossKind::McpVariable,
    effect: "Codex takes a header from one whole variable, or `Authorization: Bearer` from one. This header is not \
        sent.",
    remedy: "Put the whole value in one variable, under `[plugins.NAME.mcp.SERVER.codex]`.",
};
const DEFAULT_DROPPED: LossReason = LossReason {
    kind: LossKind::McpVariable,
    effect: "Codex reads the header from the variable, and has no default for it.",
    remedy: "Set the variable.",
};
const DEFAULT_FIXED: LossReason = LossReason {
    kind: LossKind::McpVariable,
    effect: "Codex fills in no variable here, so the default is always used.",
    remedy: "Override the server under `[plugins.NAME.mcp.SERVER.codex]`.",
};
const ADDRESS: LossReason = LossReason {
    kind: LossKind::McpServer,
    effect: "Codex fills in no variable in an address, so the server is left out.",
    remedy: "Give a literal `url` under `[plugins.NAME.mcp.SERVER.codex]`.",
};

/// Translates the server with this `url` and these `headers`. `None` if `url` has a placeholder without a default.
pub(super) fn translate(
    out: &mut Output<'_>,
    server: &Server,
    url: &str,
    headers: &[(String, String)],
) -> Option<RemoteServer> {
    let fixed_url = with_defaults(out.plugin, url);
    if !is_literal(url) {
        let reason = if fixed_url.is_some() { &DEFAULT_FIXED } else { &ADDRESS };
        out.lose_server_key(reason, server, "url");
    }
    let mut translated_headers = Headers::default();
    for (name, value) in headers {
        if let Some(reason) = add_header(&mut translated_headers, out.plugin, name, value) {
            out.lose_server_key(reason, server, name);
        }
    }
    Some(RemoteServer { url: fixed_url?, headers: translated_headers })
}

/// Adds a header in the closest form that Codex has, or leaves it out if there is none. Returns the loss, or `None` if
/// the translation is exact.
fn add_header(headers: &mut Headers, plugin: &Plugin, name: &str, value: &str) -> Option<&'static LossReason> {
    if let Some(token) = bearer_variable(plugin, name, value) {
        headers.bearer_variable = Some(token.name);
        return token.default.is_some().then_some(&DEFAULT_DROPPED);
    }
    if let Some(variable) = Variable::from_whole_text(plugin, value) {
        headers.header_variables.insert(name.to_owned(), variable.name.into());
        let has_default = variable.default.is_some_and(|default| !default.is_empty());
        return has_default.then_some(&DEFAULT_DROPPED);
    }
    let Some(fixed) = with_defaults(plugin, value) else { return Some(&HEADER) };
    headers.fixed_headers.insert(name.to_owned(), fixed.into());
    if is_literal(value) { None } else { Some(&DEFAULT_FIXED) }
}
