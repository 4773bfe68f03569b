//! OpenCode's MCP and language servers. The host fills in nothing that a plugin adds, so a string
//! with placeholders becomes a list of parts for `plugin.js` to join.

use serde_json::{Value, json};

use crate::generator::model::{Kind, LossKind, MANIFEST, Object, Piece, Plugin, Transport, pieces, slug};
use crate::generator::translate::output::{LossReason, Output, object};
use crate::generator::tree::RelPath;

const LSP_OFF: LossReason = LossReason {
    kind: LossKind::Component,
    effect: "The language server is added only if the user has turned `lsp` on, since adding one starts all of OpenCode's own.",
    remedy: "Set `\"lsp\": true` in OpenCode's config.",
};

pub(super) fn mcp(out: &mut Output<'_>) -> Object {
    let plugin = out.plugin;
    let map = |pairs: &[(String, String)]| {
        pairs.iter().map(|(name, value)| (name.clone(), parts(plugin, value))).collect::<Object>()
    };
    let entry = |transport: &Transport| match transport {
        Transport::Stdio { command, args, env } => {
            let command: Vec<_> = [command].into_iter().chain(args).map(|word| parts(plugin, word)).collect();
            Some(json!({"type": "local", "command": command, "environment": map(env)}))
        }
        // The host falls back to SSE by itself.
        Transport::Http { url, headers, .. } => {
            Some(json!({"type": "remote", "url": parts(plugin, url), "headers": map(headers)}))
        }
        Transport::WebSocket => None,
    };
    out.servers()
        .iter()
        .filter_map(|server| Some((out.name(Kind::Server, &server.name).to_owned(), entry(&server.transport)?)))
        .collect()
}

pub(super) fn lsp(out: &mut Output<'_>) -> Object {
    let plugin = out.plugin;
    let mut entries = Object::new();
    for (name, server) in &plugin.language_servers {
        out.lose(&LSP_OFF, &RelPath::of(MANIFEST), &format!("lspServers.{name}"));
        let words = [&server["command"]].into_iter().chain(server["args"].as_array().into_iter().flatten());
        let env = server["env"].as_object().into_iter().flatten();
        let entry = json!({
            "command": words.filter_map(Value::as_str).map(|word| parts(plugin, word)).collect::<Vec<_>>(),
            "extensions": object(&server["extensionToLanguage"]).keys().collect::<Vec<_>>(),
            "env": env.filter_map(|(name, value)| Some((name.clone(), parts(plugin, value.as_str()?)))).collect::<Object>(),
            "initialization": server.get("initializationOptions"),
        });
        entries.insert(slug(&format!("{}-{name}", plugin.name)), object(entry).into());
    }
    entries
}

fn parts(plugin: &Plugin, text: &str) -> Value {
    if pieces(text).all(|(piece, _)| matches!(piece, Piece::Text(_))) {
        return text.into();
    }
    let part = |(piece, _)| match piece {
        Piece::Text(text) => text.into(),
        Piece::Root => json!({"folder": "root"}),
        Piece::Project => json!({"folder": "project"}),
        Piece::Data => json!({"folder": "data"}),
        Piece::Variable { name, default } => json!({"env": name, "default": default.unwrap_or("")}),
        Piece::Option(key) => {
            json!({"env": plugin.option_variable(key), "default": plugin.option_default(key).unwrap_or_default()})
        }
    };
    pieces(text).map(part).collect()
}
