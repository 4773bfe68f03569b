//! Cursor's `mcp.json`. In a plugin, `${NAME}` is a variable that the manifest must declare.

use serde_json::{Value, json};

use crate::generator::model::{Kind, LossKind, Object, Piece, Server, Transport, pieces};
use crate::generator::translate::output::{LossReason, Output, object};
use crate::protocol::PLUGIN_ROOT;

const VARIABLE: LossReason = LossReason {
    kind: LossKind::McpVariable,
    effect: "Cursor takes the value from the plugin's variables, not from the environment.",
    remedy: "Enter it in Cursor's plugin settings.",
};
const UNDOCUMENTED: LossReason = LossReason {
    kind: LossKind::McpVariable,
    effect: "This becomes `${workspaceFolder}`, `${userHome}` or `${env:NAME}`, which Cursor documents for user and project files but not for plugins.",
    remedy: "If the server does not start, override it under `[plugins.NAME.mcp]`.",
};

/// Writes the server files, and returns the manifest's keys for them.
pub(super) fn servers(out: &mut Output<'_>) -> Object {
    let servers = out.servers();
    if servers.is_empty() {
        // Without this, a source file of the default name would start servers that Claude Code does not.
        return object(json!({"mcpServers": out.files.contains_key("mcp.json").then(Object::new)}));
    }
    let mut variables = Object::new();
    let entries: Object = servers
        .iter()
        .map(|server| (out.name(Kind::Server, &server.name).to_owned(), entry(out, server, &mut variables)))
        .collect();
    let priority = out.settings().mcp_priority.iter().map(|name| out.name(Kind::Server, name));
    let pruned: Object = priority.filter_map(|name| Some((name.to_owned(), entries.get(name)?.clone()))).collect();
    out.write_data("mcp.json", "cursor/mcp.json", json!({"mcpServers": entries}));
    if !pruned.is_empty() {
        out.write_data("mcp.pruned.json", "cursor/mcp.json", json!({"mcpServers": pruned}));
    }
    let required: Vec<_> =
        variables.iter().filter(|(_, schema)| schema.get("default").is_none()).map(|(name, _)| name).collect();
    let schema =
        (!variables.is_empty()).then(|| json!({"type": "object", "properties": variables, "required": required}));
    object(json!({"mcpServers": "./mcp.json", "variables": schema}))
}

fn entry(out: &mut Output<'_>, server: &Server, variables: &mut Object) -> Value {
    let mut transport = server.transport.clone();
    let is_bundled = transport.pieces().any(|piece| piece == Piece::Root);
    if let (Transport::Stdio { env, .. }, true) = (&mut transport, is_bundled) {
        // Claude Code sets it for every server, and a bundled one may read it.
        env.insert(0, ("CLAUDE_PLUGIN_ROOT".to_owned(), PLUGIN_ROOT.to_owned()));
    }
    let mut fill = |text: &String| Value::from(translate(out, server, text, variables));
    let fields = match &transport {
        Transport::Stdio { command, args, env } => json!({
            "command": fill(command),
            "args": (!args.is_empty()).then(|| args.iter().map(&mut fill).collect::<Value>()),
            "env": (!env.is_empty()).then(|| env.iter().map(|(name, value)| (name.clone(), fill(value))).collect::<Object>()),
        }),
        Transport::Http { url, headers, sse } => json!({
            "type": (!sse).then_some("http"),
            "url": fill(url),
            "headers": (!headers.is_empty()).then(|| headers.iter().map(|(name, value)| (name.clone(), fill(value))).collect::<Object>()),
        }),
        Transport::WebSocket => Value::Null,
    };
    object(fields).into()
}

fn translate(out: &mut Output<'_>, server: &Server, text: &str, variables: &mut Object) -> String {
    let plugin = out.plugin;
    let mut translated = String::new();
    for (piece, spelling) in pieces(text) {
        let mut declare = |name: &str, default: Option<&str>, option: &Value| {
            variables
                .insert(name.to_owned(), object(json!({"type": "string", "title": option["title"].as_str().unwrap_or(name), "description": option["description"].as_str(), "default": default})).into());
            (format!("${{{name}}}"), Some(&VARIABLE))
        };
        let (text, reason) = match piece {
            Piece::Text(text) => (text.to_owned(), None),
            Piece::Root => ("${CURSOR_PLUGIN_ROOT}".to_owned(), None),
            Piece::Project => ("${workspaceFolder}".to_owned(), Some(&UNDOCUMENTED)),
            Piece::Data => (format!("${{userHome}}/{}", plugin.data_folder()), Some(&UNDOCUMENTED)),
            Piece::Variable { name: "HOME", .. } => ("${userHome}".to_owned(), Some(&UNDOCUMENTED)),
            // No one would type these into a form.
            Piece::Variable { name: name @ ("PATH" | "USER" | "TMPDIR" | "SHELL" | "PWD"), .. } => {
                (format!("${{env:{name}}}"), Some(&UNDOCUMENTED))
            }
            Piece::Variable { name, default } => declare(name, default, &Value::Null),
            Piece::Option(key) => declare(
                &plugin.option_variable(key),
                plugin.option_default(key).as_deref(),
                plugin.fields.get("userConfig").map_or(&Value::Null, |options| &options[key]),
            ),
        };
        translated.push_str(&text);
        if let Some(reason) = reason {
            out.lose(reason, &server.declared_in, &format!("{}: {spelling}", server.name));
        }
    }
    translated
}
