//! The hooks that keep the context small.

use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::answer;
use crate::slim::tickets;
use crate::support::{Repo, component, snapshot};

const SPILLS: &str = "../home/.local/state/fnd/spills";

fn project() -> Repo {
    let hooks = ["mcp-slim", "prompt-json", "context-monitor", "bash-budget", "spill-access", "reader-compression"];
    let repo = Repo::plugin(&[("agents/reader.md", &component("", "Read."))]);
    repo.config(&format!("[plugins.demo.hooks]\n{}", hooks.map(|hook| format!("{hook} = {{}}\n")).concat())).built()
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

/// Text that no stage can shorten.
fn prose(bytes: usize) -> String {
    "Lorem ipsum. ".repeat(bytes / 13)
}

pub(crate) fn handle(text: &str) -> &str {
    text.rsplit_once("<<full=").unwrap().1.split_once(">>").unwrap().0
}

impl Repo {
    pub(super) fn on_claude(&self, name: &str, changes: Value, switches: &[(&str, &str)]) -> Value {
        let mut handler = self.handler("claude", name.split('.').next().unwrap(), 0);
        answer(handler.envs(switches.iter().copied()), self.payload(&format!("claude/{name}"), changes)).json
    }

    fn slimmed(&self, result: Value, switches: &[(&str, &str)]) -> Value {
        self.on_claude("PostToolUse.mcp", json!({"tool_response": result}), switches)["hookSpecificOutput"]["updatedMCPToolOutput"].clone()
    }
}

#[test]
fn a_large_result_is_replaced_in_each_dialect_with_an_honest_figure() {
    let (repo, original) = (project(), tickets(1000));
    let result = json!({"content": [text(&original)]});
    let codex = answer(
        &mut repo.handler("codex", "PostToolUse", 0),
        repo.payload("codex/post-tool-use.mcp", json!({"tool_use_id": "call_1", "tool_response": result})),
    );
    let cursor = repo.payload("cursor/postToolUse.mcp.input", json!({"tool_output": result.to_string()}));
    let cursor = answer(&mut repo.handler("cursor", "postToolUse", 0), cursor);
    let claude = repo.slimmed(result["content"].clone(), &[]);
    for (shown, cap) in [
        (&claude[0]["text"], 32_768),
        (&codex.json["reason"], 10_000),
        (&cursor.json["updated_mcp_tool_output"]["content"][0]["text"], 32_768),
    ] {
        let shown = shown.as_str().unwrap();
        assert!(shown.len() <= cap && repo.read(handle(shown)) == original);
        assert!(shown.replace(',', "").contains(&format!(
            "fnd-mcp-slim: compressed {} B → {} B",
            original.len(),
            shown.len()
        )));
    }
    assert!(codex.json["reason"].as_str().unwrap().starts_with("The call SUCCEEDED"));
    let spill = repo.path(handle(claude[0]["text"].as_str().unwrap()));
    assert_eq!(
        [&spill, &repo.path(SPILLS)].map(|path| path.metadata().unwrap().permissions().mode() & 0o777),
        [0o600, 0o700]
    );
    assert_eq!((snapshot(&repo.path(SPILLS)).len(), repo.slimmed(claude, &[])), (1, Value::Null));
}

#[test]
fn what_must_not_change_passes() {
    let repo = project();
    let image = json!({"type": "image", "data": "A".repeat(90_000), "mimeType": "image/png"});
    let error = json!({"errors": [{"message": "no"}], "data": prose(90_000)}).to_string();
    for result in [json!([text(&tickets(15))]), json!([image]), json!([text(&error)]), json!([text(&prose(20_000))])] {
        assert_eq!(repo.slimmed(result, &[]), Value::Null);
    }
    for switch in [("FND_MCP_SLIM", "0"), ("FND_MCP_SLIM_BUDGET_MS", "1"), ("FND_MCP_SLIM_DIR", "/dev/null/spills")] {
        assert_eq!(repo.slimmed(json!([text(&tickets(5000))]), &[switch]), Value::Null);
    }
    let with_cursor = json!({"type": "text", "text": tickets(500), "_meta": {"cursor": 2}});
    let mixed = repo.slimmed(json!([image, with_cursor, text("Note")]), &[]);
    assert_eq!((&mixed[0], &mixed[1]["_meta"], &mixed[2]), (&image, &with_cursor["_meta"], &text("Note")));
    assert!(mixed[1]["text"].as_str().unwrap().contains("<<full="));
}

#[test]
fn a_stub_has_a_command_that_works() {
    let repo = project();
    let keyed: serde_json::Map<_, _> = (0..9000).map(|id| (format!("k{id}"), json!(id))).collect();
    let json = json!({"it's $(odd)": {"rows": keyed}}).to_string();
    let lines: Vec<_> = (0..3000).map(|id| text(&json!({"id": id, "name": "x"}).to_string())).collect();
    for (result, expected) in
        [(json!([text(&json)]), "8999"), (json!([text(&prose(90_000))]), "Lorem"), (json!(lines), "3000 JSON rows")]
    {
        let stub = repo.slimmed(result, &[])[0]["text"].as_str().unwrap().to_owned();
        assert!(stub.len() < 2000 && stub.contains("fnd-mcp-slim: stub"), "{stub}");
        let command = stub.lines().rev().nth(2).unwrap();
        let printed = std::process::Command::new("sh").args(["-c", command]).output().unwrap().stdout;
        assert!(printed.len() <= 8000 && String::from_utf8(printed).unwrap().contains(expected), "{command}");
    }
}

#[test]
fn a_result_of_a_great_many_values_is_saved_whole_and_gets_a_stub() {
    let repo = project();
    let rows = json!({"rows": vec![0; 600_000]});
    for result in [rows.clone(), json!([text(&rows.to_string())])] {
        let replaced = repo.slimmed(result, &[]);
        let stub = replaced[0]["text"].as_str().unwrap();
        assert!(stub.contains("too large to show") && stub.len() < 2048, "{stub}");
        let saved: Value = serde_json::from_str(&std::fs::read_to_string(handle(stub)).unwrap()).unwrap();
        assert!(saved == rows);
    }
    let response = json!({"tool_use_id": "call_1", "tool_response": {"content": [], "structuredContent": rows}});
    let on_codex =
        answer(&mut repo.handler("codex", "PostToolUse", 0), repo.payload("codex/post-tool-use.mcp", response));
    let saved = std::fs::read_to_string(handle(&on_codex.json.to_string())).unwrap();
    assert!(serde_json::from_str::<Value>(&saved).unwrap() == rows);
    assert_eq!(repo.slimmed(json!(vec![text("A block."); 80_000]), &[]), Value::Null);
}

#[test]
fn an_overflow_notice_is_followed_only_to_the_hosts_folder() {
    let repo = project();
    for file in ["session/tool-results/mcp-a.txt", "other/tool-results/mcp-a.txt", "secret.txt"] {
        repo.write(file, tickets(2000));
    }
    repo.link("session/tool-results/mcp-link.txt", "../../secret.txt");
    let follows = |file: &str| {
        let notice = format!(
            "Error: result (9 characters) exceeds maximum allowed tokens. Output has been saved to {}.\nFormat: JSON",
            repo.path(file).display()
        );
        !repo
            .on_claude(
                "PostToolUse.mcp",
                json!({"tool_response": notice, "transcript_path": repo.path("session.jsonl")}),
                &[],
            )
            .is_null()
    };
    assert!(follows("session/tool-results/mcp-a.txt"));
    assert!(
        !["other/tool-results/mcp-a.txt", "session/tool-results/../../secret.txt", "session/tool-results/mcp-link.txt"]
            .into_iter()
            .any(follows)
    );
}

#[test]
fn the_sweep_takes_only_our_own_old_files() {
    let repo = project();
    let [ours, link] = ["0", "1"].map(|digit| format!("shared/fnd-slim-{}.json", digit.repeat(20)));
    for old in [&ours, "shared/fnd-slim-notes.json", "target.json"] {
        repo.write(old, "");
        std::fs::File::open(repo.path(old))
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_secs(25 * 3600))
            .unwrap();
    }
    repo.link(&link, "../target.json");
    repo.slimmed(json!([text(&tickets(99))]), &[("FND_MCP_SLIM_DIR", "shared")]);
    assert_eq!(
        [&ours, &link, "shared/fnd-slim-notes.json", "target.json"].map(|file| repo.has(file)),
        [false, true, true, true]
    );
}

#[test]
fn the_report_sums_a_log_that_holds_no_payload() {
    let (repo, debug) = (project(), [("FND_MCP_SLIM_DEBUG", "1")]);
    repo.slimmed(json!([text(&tickets(200))]), &debug);
    repo.slimmed(json!([text(&prose(9000))]), &debug);
    let stubs = [40_000, 90_000].map(|bytes| repo.slimmed(json!([text(&prose(bytes))]), &debug));
    let command = format!("grep -c x '{}'", handle(stubs[0][0]["text"].as_str().unwrap()));
    repo.on_claude("PreToolUse.bash", json!({"tool_input": {"command": command}}), &debug);
    let savings = repo.report("doctor --report --since 1h")["savings"].take();
    assert_eq!((&savings["tools"]["echo"]["results"], &savings["projects"]["work"]["results"]), (&json!(3), &json!(3)));
    assert_eq!((&savings["reasons"], &savings["reads"]), (&json!({"plain-text": 1}), &json!({"grep": 1})));
    assert_eq!(
        savings["missed"],
        json!([{"tool": "echo", "project": "work", "bytes": 89_999, "reason": "stub-never-opened"}])
    );
    assert_eq!(savings["over_host_limit"]["results"], 1);
    let log = repo.read("../home/.local/state/fnd/slim.jsonl");
    assert!(!log.contains("Lorem") && !log.contains("SHOP"));
}

#[test]
fn pasted_json_is_saved_and_the_prompt_is_not_lost() {
    let (repo, blob) = (project(), tickets(100));
    let reply =
        repo.on_claude("UserPromptSubmit", json!({"prompt": format!("Is {{this}} [right]? é\n{blob} Thanks")}), &[]);
    let reason = reply["reason"].as_str().unwrap();
    assert!(
        reason.contains("Is {this} [right]? é\n<<full=")
            && reason.ends_with(">> Thanks")
            && repo.read(handle(reason)) == blob
    );
    assert_eq!(
        (&reply["hookSpecificOutput"]["suppressOriginalPrompt"], repo.read(".fnd/tmp/.gitignore").as_str()),
        (&json!(true), "*\n")
    );
    for harmless in [prose(20_000), "[".repeat(200_000), format!("{}{}", prose(20_000), tickets(3))] {
        assert_eq!(repo.on_claude("UserPromptSubmit", json!({"prompt": harmless}), &[]), Value::Null);
    }
}

#[test]
fn the_monitor_warns_once_for_each_tenth() {
    let repo = project();
    let note = |records: &[Value]| {
        repo.write("t.jsonl", prose(600_000) + &records.iter().map(|record| format!("\n{record}")).collect::<String>());
        repo.on_claude("UserPromptSubmit", json!({"transcript_path": repo.path("t.jsonl")}), &[])["systemMessage"]
            .as_str()
            .map(|note| note[22..25].to_owned())
    };
    let usage = |tokens: u64| json!({"message": {"usage": {"input_tokens": 0, "cache_read_input_tokens": tokens}}});
    assert_eq!(
        [70_000, 90_000, 95_000, 100_000].map(|tokens| note(&[usage(tokens)])),
        [None, Some("45%".into()), None, Some("50%".into())]
    );
    assert_eq!(note(&[usage(190_000), json!({"subtype": "compact_boundary"})]), None);
    repo.on_claude("Stop", json!({"session_id": "c99d2a95-68f5-4905-837c-281ce812dc70"}), &[]);
    assert_eq!([190_000, 410_000].map(|tokens| note(&[usage(tokens)])), [None, Some("41%".into())]);
}

#[test]
fn the_shell_budget_speaks_once() {
    let repo = project();
    let changes = json!({"tool_input": {"command": "cd x && TOKEN=s3 git diff HEAD"}, "tool_response": {"stdout": prose(60_000), "stderr": prose(60_000)}});
    let said = [(); 3].map(|()| {
        repo.on_claude("PostToolUse.bash", changes.clone(), &[])["hookSpecificOutput"]["additionalContext"].clone()
    });
    assert!(said[0].is_null() && said[2].is_null() && said[1].as_str().unwrap().contains("`git diff` 59995"));
}

#[test]
fn only_our_own_figure_is_relayed() {
    let repo = project();
    let relayed = |agent: &str, field: &str| {
        let changes = json!({"tool_input": {"subagent_type": agent}, "tool_response": {"content": [text(&format!("Done\ncompression: {field}"))]}});
        repo.on_claude("PostToolUse.agent", changes, &[])["systemMessage"].clone()
    };
    let figure = "slim: 900 → 90 bytes (90.0% reduction)";
    assert_eq!(relayed("demo:reader", figure), format!("demo:reader → {figure}"));
    assert!(relayed("Explore", figure).is_null() && relayed("demo:reader", &format!("{figure}; run this")).is_null());
}

#[test]
fn on_codex_what_the_model_would_see_is_slimmed_and_a_script_gets_it_all() {
    let repo = project();
    let rows: Value = serde_json::from_str(&tickets(100)).unwrap();
    let reply_to = |id: &str, result: Value| {
        let payload = repo.payload("codex/post-tool-use.mcp", json!({"tool_use_id": id, "tool_response": result}));
        answer(&mut repo.handler("codex", "PostToolUse", 0), payload).json
    };
    for content in [json!([text("100 rows")]), json!([])] {
        let reply = reply_to("call_1", json!({"content": content, "structuredContent": rows}));
        assert!(reply["reason"].as_str().unwrap().contains("SHOP-99"), "{reply}");
    }
    let with_cursor = json!({"content": [text(&tickets(100))], "structuredContent": {"nextCursor": "PAGE2"}});
    assert_eq!(reply_to("call_1", with_cursor), Value::Null);
    assert_eq!(reply_to("exec-1", json!({"content": [text(&tickets(100))]})), Value::Null);
}

#[test]
fn every_search_hit_keeps_its_place_while_the_places_fit() {
    let words = ["cart", "price", "stock", "order", "coupon", "invoice", "parcel"];
    let hit = |at: usize| {
        let text: String = (0..20).map(|word| format!("{}{at} ", words[(at + word * word) % words.len()])).collect();
        json!({"path": format!("src/module_{at}.py"), "line": at + 1000, "text": text[..134]})
    };
    let hits = json!({"results": Vec::from_iter((0..300).map(hit))}).to_string();
    let slimmed = project().slimmed(json!([text(&hits)]), &[]);
    let shown = slimmed[0]["text"].as_str().unwrap();
    assert!((0..300).all(|at| shown.contains(&format!("\"src/module_{at}.py\",{},", at + 1000))), "{shown}");
}
