//! Reads MCP servers from Claude Code's syntax.
//!
//! A server whose transport (its command or URL) cannot be read is reported and left out. A server with any other
//! mistake is reported and kept.

use serde_json::Number;

use super::bundled;
use super::json::Node;
use super::loader::Loader;
use crate::generator::diagnostic::{Cost, Diagnostic};
use crate::generator::model::{MANIFEST, Object, Omission, OmissionCause, Piece, Server, Transport};
use crate::generator::tree::RelPath;

/// The keys of a server that every host can be given.
const PORTABLE_KEYS: [&str; 7] = ["type", "command", "args", "env", "url", "headers", "description"];
/// The keys that only Claude Code acts on.
const CLAUDE_KEYS: [&str; 4] = ["oauth", "headersHelper", "timeout", "alwaysLoad"];
/// Claude Code ignores this key. It is for the hosts that let a plugin say how long a server may take to start.
const STARTUP_KEY: &str = "startup_timeout_sec";
/// A variable, header or flag whose name ends in one of these may hold a secret.
const SECRET_NAME_ENDINGS: [&str; 5] = ["TOKEN", "SECRET", "PASSWORD", "KEY", "AUTHORIZATION"];
const MIN_SECRET_LENGTH: usize = 16;

/// Adds the servers of one declaration in `file` to the plugin. The declaration is a map from names to servers, either
/// bare or inside `{"mcpServers": ...}`.
pub(super) fn read(loader: &mut Loader<'_>, declaration: &Node<'_>, file: &RelPath) {
    let servers = declaration.get("mcpServers").unwrap_or_else(|| declaration.clone());
    if !servers.value.is_object() {
        let warning =
            servers.warning("mcp", "`mcpServers` must map each server's name to its settings, so none is loaded");
        loader.diagnostics.push(warning.fix(r#"write {"mcpServers": {"NAME": {"command": "..."}}}"#));
    }
    for (name, server) in servers.members() {
        // Keys such as `$schema` and `_comment` are no servers.
        let is_annotation = name.starts_with(['$', '_']) && !server.value.is_object();
        if !is_annotation {
            read_server(loader, name, &server, file);
        }
    }
}

fn read_server(loader: &mut Loader<'_>, name: &str, server: &Node<'_>, file: &RelPath) {
    let known_keys = [PORTABLE_KEYS.as_slice(), CLAUDE_KEYS.as_slice(), &[STARTUP_KEY]].concat();
    server.warn_of_misspelt_keys(&known_keys, loader.diagnostics);
    let transport = match read_transport(server) {
        Ok(transport) => transport,
        Err(error) => {
            loader.diagnostics.push(error.costs(cost_of_unusable(server, file)));
            let cause = OmissionCause::UnusableServer;
            loader.plugin.omissions.push(Omission { cause, file: file.to_string(), field: name.to_owned() });
            return;
        }
    };
    check_server(loader, server, &transport);
    let claude_keys = CLAUDE_KEYS.into_iter().filter(|key| server.get(key).is_some()).map(str::to_owned).collect();
    // As in Claude Code, the last server of a name wins. The manifest's servers are read after those of `.mcp.json`.
    loader.plugin.servers.retain(|earlier| earlier.name != name);
    loader.plugin.servers.push(Server {
        name: name.to_owned(),
        declared_in: file.clone(),
        transport,
        claude_keys,
        startup_seconds: read_startup_seconds(server, loader.diagnostics),
    });
}

/// A server that cannot be used has a loss of its own. But Claude Code refuses a whole manifest that has a malformed
/// server in it. An empty `url`, which the user is to fill in, does not count as malformed.
fn cost_of_unusable(server: &Node<'_>, file: &RelPath) -> Cost {
    if file.as_str() == MANIFEST && server.text("url") != Some("") { Cost::Plugin } else { Cost::Nothing }
}

fn read_startup_seconds(server: &Node<'_>, diagnostics: &mut Vec<Diagnostic>) -> Option<Number> {
    let node = server.get(STARTUP_KEY)?;
    if node.value.as_f64().is_some_and(|seconds| seconds > 0.0) {
        return node.value.as_number().cloned();
    }
    let warning =
        node.warning("ignored-key", format!("`{STARTUP_KEY}` must be a positive number, so it has no effect"));
    diagnostics.push(warning.fix("give the seconds, without quotes"));
    None
}

fn read_transport(server: &Node<'_>) -> Result<Transport, Diagnostic> {
    let has_only_url = server.get("url").is_some() && server.get("command").is_none();
    let implied_type = if has_only_url { "http" } else { "stdio" };
    let transport_type = server.text("type").unwrap_or(implied_type);
    match transport_type {
        "stdio" => {
            let args = read_args(server)?;
            let command = required_string(server, "command")?;
            Ok(Transport::Stdio { command, args, env: string_map(server, "env")? })
        }
        "http" | "streamable-http" | "sse" => Ok(Transport::Http {
            url: required_string(server, "url")?,
            headers: string_map(server, "headers")?,
            sse: transport_type == "sse",
        }),
        "ws" => Ok(Transport::WebSocket),
        unknown => {
            let place = server.get("type").unwrap_or_else(|| server.clone());
            Err(place.error("mcp", format!("unknown transport `{unknown}`")).fix("use `stdio`, `http` or `sse`"))
        }
    }
}

fn read_args(server: &Node<'_>) -> Result<Vec<String>, Diagnostic> {
    let Some(args) = server.get("args") else { return Ok(Vec::new()) };
    if !args.value.is_array() {
        return Err(args.error("mcp", "`args` must be a list").fix(r#"write ["first", "second"]"#));
    }
    args.one_or_many().iter().map(read_string).collect()
}

/// The string under `key`, which must be there and not be empty.
fn required_string(server: &Node<'_>, key: &str) -> Result<String, Diagnostic> {
    match server.get(key) {
        Some(node) if node.value != "" => read_string(&node),
        _ => {
            let error = server.error("mcp", format!("the server has no `{key}`"));
            Err(error.fix(r#"write {"command": "..."} or {"type": "http", "url": "..."}"#))
        }
    }
}

/// The names and values of the object under `key`, which may be absent.
fn string_map(server: &Node<'_>, key: &str) -> Result<Vec<(String, String)>, Diagnostic> {
    let Some(map) = server.get(key) else { return Ok(Vec::new()) };
    if !map.value.is_object() {
        return Err(map.error("mcp", format!("`{key}` must be an object")).fix(r#"write {"NAME": "value"}"#));
    }
    let mut pairs = Vec::new();
    for (name, value) in map.members() {
        pairs.push((name.to_owned(), read_string(&value)?));
    }
    Ok(pairs)
}

fn read_string(node: &Node<'_>) -> Result<String, Diagnostic> {
    match node.value.as_str() {
        Some(text) => Ok(text.to_owned()),
        None => Err(node.error("mcp", "a string is expected here").fix("put the value in double quotes")),
    }
}

/// Reports what would keep a well-formed server from working, or would publish a secret.
fn check_server(loader: &mut Loader<'_>, server: &Node<'_>, transport: &Transport) {
    if matches!(transport, Transport::Http { .. }) && server.get("type").is_none() {
        let warning = server.warning("mcp", "Claude Code refuses a `url` without a `type`");
        loader.diagnostics.push(warning.fix(r#"add "type": "http""#));
    }
    if let Some(cwd) = server.get("cwd") {
        let warning = cwd.warning("ignored-key", "Claude Code ignores `cwd`, so other hosts do not get it");
        loader.diagnostics.push(warning.fix("start bundled paths with `${CLAUDE_PLUGIN_ROOT}`"));
    }
    let mut command_line = Vec::from_iter(server.get("command"));
    command_line.extend(server.values_under("args"));
    bundled::check_argument_list(&command_line, loader.files, loader.diagnostics);
    check_options_are_declared(server, transport, &loader.plugin.fields, loader.diagnostics);

    let named_values = named_values(server, transport, &command_line);
    if let Some((name, _value)) = named_values.iter().find(|(name, value)| looks_secret(name, value)) {
        let message = format!("`{name}` seems to hold a secret, which would be published with the plugin");
        let fix = "write `${VARIABLE}` and set the variable where the host runs";
        loader.diagnostics.push(server.warning("secret", message).fix(fix));
    }
}

/// Checks that the manifest declares each `${user_config.KEY}` that the server uses.
fn check_options_are_declared(
    server: &Node<'_>,
    transport: &Transport,
    manifest: &Object,
    diagnostics: &mut Vec<Diagnostic>,
) {
    for piece in transport.pieces() {
        let Piece::Option(key) = piece else { continue };
        let is_declared = manifest.get("userConfig").is_some_and(|options| options.get(key).is_some());
        if !is_declared {
            let error = server.error("mcp", format!("the option `{key}` is not declared")).costs(Cost::Nothing);
            diagnostics.push(error.fix("add it to the manifest's `userConfig`"));
        }
    }
}

/// Every `(name, value)` pair that could hold a secret: each variable and header, each `name=value` in a URL or an
/// argument, and each two neighbouring words of the command line, such as `--token abc123`.
fn named_values<'a>(server: &Node<'a>, transport: &'a Transport, command_line: &[Node<'a>]) -> Vec<(&'a str, &'a str)> {
    let mut pairs = Vec::new();
    for map in ["env", "headers"].into_iter().filter_map(|key| server.get(key)) {
        for (name, node) in map.members() {
            pairs.push((name, node.value.as_str().unwrap_or("")));
        }
    }
    for text in transport.strings() {
        pairs.extend(text.split(['?', '&']).filter_map(|part| part.split_once('=')));
    }
    let words = command_line.iter().map(|node| node.value.as_str().unwrap_or(""));
    pairs.extend(words.clone().zip(words.skip(1)));
    pairs
}

/// Whether the name is a secret's, and the value is long, has a digit and is no placeholder.
fn looks_secret(name: &str, value: &str) -> bool {
    let name = name.to_uppercase();
    SECRET_NAME_ENDINGS.iter().any(|ending| name.ends_with(ending))
        && value.len() >= MIN_SECRET_LENGTH
        && !value.contains('$')
        && value.contains(|c: char| c.is_ascii_digit())
}
