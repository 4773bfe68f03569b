//! Codex's MCP servers. Codex expands nothing and passes on only the variables that are named.

use serde_json::{Value, json};

use super::SERVERS_FILE;
use crate::base::text::shell_quote as quote;
use crate::generator::model::{Kind, LossKind, Object, Piece, Plugin, Server, Transport, pieces};
use crate::generator::translate::output::{LossReason, Output, object};

const SSE: LossReason = LossReason {
    kind: LossKind::McpServer,
    effect: "Codex has no SSE client. It tries the address as streamable HTTP, which an SSE-only server refuses.",
    remedy: "Give the server's streamable `url` under `[plugins.NAME.mcp.SERVER.codex]`.",
};
const PLUGIN_FOLDER: LossReason = LossReason {
    kind: LossKind::McpFolder,
    effect: "A bundled server starts in the plugin's folder, since Codex has no other way to name it. Claude Code starts it in the project.",
    remedy: "Have the server's tools take absolute paths.",
};
const ENVIRONMENT: LossReason = LossReason {
    kind: LossKind::McpVariable,
    effect: "Codex gives a local server only basic variables and those that its entry names. Claude Code gives it all of the user's.",
    remedy: "Name each variable that the server reads in its `env`, as `\"NAME\": \"${NAME}\"`.",
};
const BOTH_FOLDERS: LossReason = LossReason {
    kind: LossKind::McpServer,
    effect: "Codex can give a server the plugin's folder or the project's, not both, so the server is left out.",
    remedy: "Override its `args` or `env` under `[plugins.NAME.mcp.SERVER.codex]`.",
};
const HEADER: LossReason = LossReason {
    kind: LossKind::McpVariable,
    effect: "Codex takes a header from one whole variable, or `Authorization: Bearer` from one. This header is not sent.",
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

/// Writes the server file, and returns its path for the manifest.
pub(super) fn servers(out: &mut Output<'_>) -> Option<String> {
    let mut entries = Object::new();
    for server in out.servers() {
        let entry = match &server.transport {
            Transport::Stdio { command, args, env } => {
                local(out, &server, [command].into_iter().chain(args).collect(), env)
            }
            Transport::Http { url, headers, sse } => {
                if *sse {
                    out.lose(&SSE, &server.declared_in, &server.name);
                }
                remote(out, &server, url, headers)
            }
            Transport::WebSocket => None,
        };
        entries.extend(entry.map(|entry| (out.name(Kind::Server, &server.name).to_owned(), object(entry).into())));
    }
    (!entries.is_empty()).then(|| {
        out.write_data(SERVERS_FILE, "codex/mcp.json", json!({"mcpServers": entries}));
        format!("./{SERVERS_FILE}")
    })
}

fn local(out: &mut Output<'_>, server: &Server, argv: Vec<&String>, env: &[(String, String)]) -> Option<Value> {
    let plugin = out.plugin;
    let all: Vec<_> = server.transport.pieces().collect();
    let bundled = all.contains(&Piece::Root);
    if bundled && all.contains(&Piece::Project) {
        out.lose(&BOTH_FOLDERS, &server.declared_in, &server.name);
        return None;
    }
    out.lose(&ENVIRONMENT, &server.declared_in, &server.name);
    if bundled {
        out.lose(&PLUGIN_FOLDER, &server.declared_in, &server.name);
    }
    let mut forwarded: Vec<_> = all.iter().filter_map(|piece| variable(plugin, *piece)).map(|(name, _)| name).collect();
    forwarded.sort();
    forwarded.dedup();
    let (literal, computed): (Vec<_>, Vec<_>) = env.iter().partition(|(_, value)| is_literal(value));
    let computed: Vec<_> = computed.into_iter().filter(|(name, value)| *value != format!("${{{name}}}")).collect();
    let (command, args) = if computed.is_empty() && argv.iter().all(|word| is_literal(word)) {
        (argv[0].clone(), argv[1..].iter().map(|word| (*word).clone()).collect())
    } else {
        ("sh".to_owned(), vec!["-c".to_owned(), script(plugin, &argv, &computed, &all)])
    };
    Some(json!({
        "command": command,
        "args": (!args.is_empty()).then_some(args),
        "cwd": bundled.then_some("."),
        "env": (!literal.is_empty()).then(|| literal.iter().map(|(name, value)| (name.clone(), value.as_str().into())).collect::<Object>()),
        "env_vars": (!forwarded.is_empty()).then_some(forwarded),
    }))
}

/// A shell does the expanding. All of the author's own text is quoted, so it stays text.
fn script(plugin: &Plugin, argv: &[&String], env: &[&(String, String)], used: &[Piece<'_>]) -> String {
    let data = format!("\"$HOME\"{}", quote(&format!("/{}", plugin.data_folder())));
    let word = |text: &str| -> String {
        let part = |(piece, spelling): (Piece<'_>, &str)| match (piece, variable(plugin, piece)) {
            (Piece::Root | Piece::Project, _) => "\"$PWD\"".to_owned(),
            (Piece::Data, _) => data.clone(),
            (_, Some((name, Some(default)))) if !default.is_empty() => {
                // Quotes mean different things to different shells inside `"${a:-...}"`, but not out here.
                format!("\"$(v=${{{name}:-{}}}; printf %s \"$v\")\"", quote(&default))
            }
            (_, Some((name, _))) => format!("\"${name}\""),
            (_, None) => quote(spelling),
        };
        if text.is_empty() { quote("") } else { pieces(text).map(part).collect() }
    };
    let mut words = vec!["exec".to_owned()];
    if !env.is_empty() {
        words.push("env".to_owned());
        words.extend(env.iter().map(|(name, value)| quote(&format!("{name}=")) + &word(value)));
    }
    words.extend(argv.iter().map(|text| word(text)));
    let mut prepare = if used.contains(&Piece::Data) { format!("mkdir -p {data}; ") } else { String::new() };
    if used.contains(&Piece::Root) {
        // Claude Code sets these for every server, and a bundled one may read them.
        prepare += &format!("export CLAUDE_PLUGIN_ROOT=\"$PWD\" CLAUDE_PLUGIN_DATA={data}; ");
    }
    prepare + &words.join(" ")
}

fn remote(out: &mut Output<'_>, server: &Server, url: &str, headers: &[(String, String)]) -> Option<Value> {
    let plugin = out.plugin;
    let mut lose =
        |reason: &LossReason, key: &str| out.lose(reason, &server.declared_in, &format!("{}.{key}", server.name));
    let address = with_defaults(plugin, url);
    if !is_literal(url) {
        lose(if address.is_some() { &DEFAULT_FIXED } else { &ADDRESS }, "url");
    }
    let (mut literal, mut from_variables, mut bearer) = (Object::new(), Object::new(), None);
    for (header, value) in headers {
        let token = value.strip_prefix("Bearer ").filter(|_| header.eq_ignore_ascii_case("authorization"));
        let whole = |text: &str| match pieces(text).collect::<Vec<_>>()[..] {
            [(piece, _)] => variable(plugin, piece),
            _ => None,
        };
        if let Some((name, default)) = whole(token.unwrap_or(value)) {
            if default.is_some_and(|default| !default.is_empty() || token.is_some()) {
                lose(&DEFAULT_DROPPED, header);
            }
            match token {
                Some(_) => bearer = Some(name),
                None => drop(from_variables.insert(header.clone(), name.into())),
            }
            continue;
        }
        let fixed = with_defaults(plugin, value);
        if !is_literal(value) {
            lose(if fixed.is_some() { &DEFAULT_FIXED } else { &HEADER }, header);
        }
        literal.extend(fixed.map(|value| (header.clone(), value.into())));
    }
    Some(json!({
        "url": address?,
        "http_headers": (!literal.is_empty()).then_some(literal),
        "env_http_headers": (!from_variables.is_empty()).then_some(from_variables),
        "bearer_token_env_var": bearer,
    }))
}

/// The environment variable that a placeholder reads, and its default.
fn variable(plugin: &Plugin, piece: Piece<'_>) -> Option<(String, Option<String>)> {
    match piece {
        Piece::Variable { name, default } => Some((name.to_owned(), default.map(str::to_owned))),
        Piece::Option(key) => Some((plugin.option_variable(key), plugin.option_default(key))),
        _ => None,
    }
}

/// `None` if a placeholder has no default.
fn with_defaults(plugin: &Plugin, text: &str) -> Option<String> {
    pieces(text)
        .map(
            |(piece, _)| if let Piece::Text(text) = piece { Some(text.to_owned()) } else { variable(plugin, piece)?.1 },
        )
        .collect()
}

fn is_literal(text: &str) -> bool {
    pieces(text).all(|(piece, _)| matches!(piece, Piece::Text(_)))
}
