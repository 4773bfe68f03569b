//! What is wired, and each host's traps.

use serde_json::json;

use super::{GUARDS, answer};
use crate::support::Repo;

#[test]
fn only_what_the_hooks_need_is_wired() {
    assert!(!Repo::plugin(&[]).built().has("generated/codex/demo/libexec"));
    let repo = Repo::plugin(&[]).config(GUARDS).built();
    // Other hosts load the copies for Claude Code and OpenCode, and the session's start is where these say what is off.
    for (host, events, matcher) in [
        ("claude", &["SessionStart", "PreToolUse"][..], "Bash|Monitor|PowerShell|Edit|Write|MultiEdit|NotebookEdit"),
        ("codex", &["PreToolUse"], "^(Bash|apply_patch)$"),
        ("cursor", &["preToolUse"], "^(Shell|Write|Delete)$"),
    ] {
        let wiring = repo.wiring(host);
        assert_eq!(Vec::from_iter(wiring.as_object().unwrap().keys()), events, "{host}");
        assert_eq!(wiring[events.last().unwrap()][0]["matcher"], matcher, "{host}");
    }
    assert_eq!(
        repo.registry("demo")["hooks"]["events"],
        json!({"session-start": {"timeout": 10}, "before-tool": {"matcher": "^(bash|edit|write|apply_patch)$", "timeout": 10}})
    );
    assert!(
        answer(
            &mut repo.handler("claude", "PreToolUse", 0),
            repo.payload("claude/PreToolUse.monitor", json!({"tool_input": {"command": "git commit -n"}}))
        )
        .denies()
    );
}

#[test]
fn claude_keeps_the_authors_hooks_beside_ours() {
    let own = json!({"matcher": "Edit", "hooks": [{"type": "prompt", "prompt": "Judge it."}]});
    let repo = Repo::plugin(&[("hooks/hooks.json", &json!({"hooks": {"PreToolUse": [own]}}).to_string())])
        .config(GUARDS)
        .built();
    assert_eq!(
        (&repo.wiring("claude")["PreToolUse"][0], repo.wiring("claude")["PreToolUse"].as_array().unwrap().len()),
        (&own, 2)
    );
    assert_eq!(repo.losses("hooks").len(), 3);
}

#[test]
fn cursor_gets_a_verdict_and_a_blocking_status() {
    let repo = Repo::plugin(&[]).config(GUARDS).built();
    let (mut handler, payload) = repo.shell_call("cursor", "git status");
    let reply = answer(&mut handler, payload);
    assert_eq!((reply.status, reply.json), (Some(0), json!({"permission": "allow"})));
    let reply = answer(&mut handler, repo.shell_call("cursor", "git commit -n").1);
    assert_eq!(reply.status, Some(2));
    assert!(reply.json.as_str().unwrap().contains("skips the repository's git hooks"), "{}", reply.json);
}

#[test]
fn each_part_of_claudes_matchers_is_a_whole_matcher() {
    let hooks = "[plugins.demo.hooks]\ngit-guard = {}\nsecret-guard = {}\nscratch-guard = {}";
    let wiring = Repo::plugin(&[]).config(hooks).built().wiring("claude");
    let matchers: Vec<_> =
        wiring["PreToolUse"].as_array().unwrap().iter().map(|group| group["matcher"].as_str().unwrap()).collect();
    let [names, expressions] = matchers[..] else { panic!("{matchers:?}") };
    assert_eq!(names, "Bash|Monitor|PowerShell|Edit|Write|MultiEdit|NotebookEdit");
    let parts: Vec<_> = expressions.split('|').map(|part| regex_lite::Regex::new(part).unwrap()).collect();
    for (tool, matches) in
        [("mcp__b__take_screenshot", 1), ("mcp__b__take_screenshots", 0), ("TodoWrite", 0), ("Bash", 0)]
    {
        assert_eq!(parts.iter().filter(|part| part.is_match(tool)).count(), matches, "{tool}");
    }
}

#[test]
fn an_authors_hook_may_answer_in_cursors_own_format() {
    let reply_to = |event: &str, cursor_event: &str, payload: &str, printed: serde_json::Value| {
        let command = format!("[ -n \"$CURSOR_PLUGIN_ROOT\" ] && echo '{printed}'");
        let hooks = json!({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}});
        let repo = Repo::plugin(&[("hooks/hooks.json", &hooks.to_string())]).built();
        answer(&mut repo.handler("cursor", cursor_event, 0), repo.payload(payload, json!({})))
    };
    let both = json!({"additional_context": "HELLO", "hookSpecificOutput": {"additionalContext": "HELLO"}});
    for printed in [json!({"additional_context": "HELLO"}), both] {
        assert_eq!(reply_to("SessionStart", "sessionStart", "cursor/sessionStart.input", printed).context(), "HELLO");
    }
    let denial = json!({"permission": "deny", "agent_message": "Not here."});
    let reply = reply_to("PreToolUse", "preToolUse", "cursor/preToolUse.shell.input", denial);
    assert_eq!((reply.status, reply.json), (Some(2), json!("Not here.\n")));
}

#[test]
fn the_claude_copy_guards_under_cursor_and_leaves_the_prose_to_cursors_own() {
    let repo = Repo::plugin(&[("hooks/a.md", "---\ninject: session\n---\nPROSE")])
        .config(&format!("{GUARDS}\nconventions = {{}}"))
        .built();
    let reply = answer(&mut repo.handler("claude", "PreToolUse", 0), repo.shell_call("cursor", "git commit -n").1);
    assert_eq!(reply.json["permission"], "deny");
    let start =
        || answer(&mut repo.handler("claude", "SessionStart", 0), repo.payload("cursor/sessionStart.input", json!({})));
    assert!(start().context().contains("PROSE"));
    repo.write("../home/.cursor/plugins/local/demo/any", "");
    assert_eq!(start().json, json!({}));
}

#[test]
fn long_prose_is_split_under_claudes_cap() {
    let text = |letter: &str| format!("---\ninject: session\n---\n{}", letter.repeat(3_000));
    let repo = Repo::plugin(&[("hooks/a.md", &text("😀")), ("hooks/b.md", &text("b")), ("hooks/c.md", &text("𝒞"))])
        .config("[plugins.demo.hooks]\nconventions = {}")
        .built();
    let parts: Vec<_> = (0..repo.wiring("claude")["SessionStart"].as_array().unwrap().len())
        .map(|part| {
            answer(
                &mut repo.handler("claude", "SessionStart", part),
                repo.payload("claude/SessionStart.startup", json!({})),
            )
            .context()
            .to_owned()
        })
        .collect();
    assert!(parts.len() == 2 && parts.iter().all(|part| part.encode_utf16().count() <= 10_000));
    assert_eq!(["😀", "𝒞"].map(|letter| parts.concat().matches(letter).count()), [3_000; 2]);
    assert_eq!(repo.wiring("codex")["SessionStart"][0]["hooks"][0]["additionalContextLimit"], 0);
    repo.write("source-plugin/hooks/a.md", text("aaaa"));
    assert_eq!(repo.diagnostics(), ["error limit hooks/a.md"]);
}

#[test]
fn each_text_has_one_channel() {
    let files = [
        ("hooks/plain.md", "---\ninject: [session, subagents]\n---\nPLAIN"),
        ("hooks/gated.md", "---\ninject: session\nswitch: FND_X\n---\nGATED"),
    ];
    let repo = Repo::plugin(&files).config("[plugins.demo.hooks]\nconventions = {}").built();
    for (host, file) in [("cursor", "rules/demo-NAME.mdc"), ("opencode", "instructions/NAME.md")] {
        let policy = repo.read(&format!("generated/{host}/demo/libexec/fnd-policy.json"));
        let channels = |name: &str| {
            (
                repo.has(&format!("generated/{host}/demo/{}", file.replace("NAME", name))),
                policy.contains(&name.to_uppercase()),
            )
        };
        assert_eq!([channels("plain"), channels("gated")], [(true, false), (false, true)], "{host}");
    }
    let resumed =
        answer(&mut repo.handler("codex", "SessionStart", 0), repo.payload("codex/session-start.resume", json!({})));
    assert!(resumed.json.is_null());
}
