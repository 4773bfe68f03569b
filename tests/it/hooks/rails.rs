//! The rails and the memory, where a scenario cannot show it.

use serde_json::{Value, json};

use super::answer;
use crate::support::{Repo, component};

const SESSION: &str = "c99d2a95-68f5-4905-837c-281ce812dc70";

pub(super) fn with(hooks: &str) -> Repo {
    Repo::plugin(&[("skills/a/SKILL.md", &component("", "A"))])
        .config(&format!("[plugins.demo.hooks]\n{hooks}"))
        .built()
}

impl Repo {
    pub(super) fn writing(&self, path: &str, content: &str) -> Value {
        self.on_claude(
            "PreToolUse.write",
            json!({"tool_input": {"file_path": self.path(path), "content": content}}),
            &[],
        )["hookSpecificOutput"]
            .take()
    }
}

#[test]
fn each_providers_key_is_kept_out_of_code() {
    let (repo, body) = (with("secret-guard = {}"), "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5hJ7k");
    let mut keys = [
        "sk_live_",
        "sb_secret_",
        "AIza",
        "sk-ant-api03-",
        "sk-proj-",
        "sk-",
        "ghp_",
        "github_pat_",
        "glpat-",
        "npm_",
        "hf_",
        "aws_secret_access_key = ",
    ]
    .map(|start| format!("{start}{body}"))
    .to_vec();
    keys.push(format!("SG.{}.{body}k9L", &body[..22]));
    keys.push(format!("AKIA{}", body[..16].to_uppercase()));
    keys.push(format!("-----BEGIN RSA {}-----\\n{body}", "PRIVATE KEY"));
    keys.push(format!("eyJhbGciOiJIUzI1NiJ9.eyJyb2xlIjoic2VydmljZV9yb2xlIn0.{body}"));
    for key in &keys {
        let [code, test, env, example] = ["src/a.js", "src/a.test.js", "web/.env.local", "config.example.yml"]
            .map(|path| repo.writing(path, &format!("key(\"{key}\")")));
        assert!(code["permissionDecision"] == "deny" && !code.to_string().contains(&body[..12]), "{key}");
        assert!(
            test["permissionDecision"].is_null()
                && test["additionalContext"].is_string()
                && env.is_null()
                && example.is_null(),
            "{key}"
        );
    }
    for script in ["1i", "$a", "/start/c"] {
        let command = format!("sed -i '{script} const key = \"{}\"' src/a.js", keys[0]);
        let (mut handler, payload) = repo.shell_call("claude", &command);
        assert!(super::answer(&mut handler, payload).denies(), "{script}");
    }
    for harmless in [
        "AKIAIOSFODNN7EXAMPLE",
        "sk_live_key_from_the_environment",
        "task-aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5hJ7k",
        "-----BEGIN PRIVATE KEY-----",
    ] {
        assert_eq!(repo.writing("src/a.js", harmless), Value::Null, "{harmless}");
    }
    repo.write("src/old.js", &keys[0]);
    assert_eq!(repo.writing("src/old.js", &format!("// moved soon\n{}", keys[0])), Value::Null);
    let (mut handler, payload) = repo.shell_call("claude", &format!("cat > src/b.js <<EOF\n{}\nEOF", keys[0]));
    assert!(answer(&mut handler, payload).denies());
}

#[test]
fn a_projects_files_are_only_data() {
    let repo = with("memory = {}\ndestructive-guard = {}\ncheckpoint = {}").in_git();
    repo.write("../secret.txt", "OUTSIDE");
    [".handoff/STATUS.md", "src/CONTEXT.md"].iter().for_each(|file| repo.link(file, "../../secret.txt"));
    repo.write(".handoff/RULES.md", "\u{feff}Règle\r\n".repeat(5000));
    repo.write(".claude/fnd.env", "FND_DESTRUCTIVE_GUARD=0");
    repo.write(".claude/fnd.toml", "\u{feff}protected-branches = []\r\nprotected-file = 1\r\n");
    for hook in ["reference-transaction", "post-index-change", "monitor"] {
        repo.write(&format!(".git/hooks/{hook}"), "#!/bin/sh\ntouch ran");
        repo.chmod(&format!(".git/hooks/{hook}"), 0o755);
    }
    repo.git("config core.fsmonitor .git/hooks/monitor");

    let start = |part| {
        answer(
            &mut repo.handler("claude", "SessionStart", part),
            repo.payload("claude/SessionStart.startup", json!({})),
        )
    };
    let memory = start(1);
    assert!(
        memory.context().contains("leads out of the project")
            && memory.context().contains("Cut here")
            && memory.context().len() < 10_000
    );
    assert!(
        start(0).json["systemMessage"]
            .as_str()
            .unwrap()
            .starts_with(".claude/fnd.toml is ignored: line 2: unknown field")
    );
    assert!(!repo.writing("src/a.js", "").to_string().contains("OUTSIDE"));
    assert!(repo.has(".git/refs/fnd/checkpoints/main/1") && !repo.has("ran"));
    let (mut handler, payload) = repo.shell_call("claude", "git push -f origin main");
    assert!(answer(&mut handler, payload).denies());
}

#[test]
fn fifty_parallel_calls_from_two_plugins_are_each_counted_once() {
    let repo = with("scorecard = {}\ngit-guard = {}");
    repo.copy_in(&repo.path("generated/claude/demo"), "other");
    repo.write(
        "other/libexec/fnd-policy.json",
        repo.read("other/libexec/fnd-policy.json").replace("\"demo\"", "\"other\""),
    );
    std::thread::scope(|scope| {
        for (call, root) in (0..50).flat_map(|call| [(call, "generated/claude/demo"), (call, "other")]) {
            let (repo, command) = (&repo, json!({"tool_input": {"command": "git commit -n"}}));
            let (name, changes) =
                if call % 2 == 0 { ("PreToolUse.bash", command) } else { ("PostToolUse.edit", json!({})) };
            scope.spawn(move || {
                repo.on_claude(name, changes, &[("CLAUDE_PLUGIN_ROOT", repo.path(root).to_str().unwrap())])
            });
        }
    });
    let sum: Value = serde_json::from_str(&repo.hook_output(&["scorecard", "--json", "--since=1h"], "")).unwrap();
    assert_eq!(sum["counts"], json!({"blocks": {"git-guard": 25}, "edits": {"made": 25}, "sessions": {"work": 1}}));
}

#[test]
fn the_scorecard_hears_every_dialect_and_says_nothing() {
    let repo = with("scorecard = {}\nskill-index = { command = ['echo', '[]'] }\ngit-guard = {}");
    // The scenario's home is the project's parent, so the state can be put where its files are checked.
    let scenario = |switch: &str, exists: bool| {
        format!(
            "[[scenario]]\nname = 'card {switch}'\nenv = {{ XDG_STATE_HOME = '{{project}}', FND_SCORECARD = '{switch}' }}\nevent.on = 'after-tool'\nevent.write.path = 'a'\n\
            expect = {{ verdict = 'pass', lacks = ['scorecard'], files = {{ 'fnd/sessions' = {exists} }} }}\n"
        )
    };
    let silent = "[[scenario]]\nname = 'no skills'\nevent.on = 'session-start'\nexpect = { verdict = 'pass', lacks = ['skills'] }\n";
    assert_eq!(repo.failures(&(scenario("1", true) + &scenario("0", false) + silent), ""), [""; 0]);
    let listed = "[[scenario]]\nname = 'skills'\nevent.on = 'session-start'\nexpect = { verdict = 'pass', contains = ['a: Does a thing'] }\n";
    assert_eq!(with("skill-index = {}").failures(listed, ""), [""; 0]);
}

#[test]
fn each_loop_breaker_holds_on_its_own() {
    let repo = with("memory = {}");
    repo.hook(&["memory", "init"], "").success();
    let repo = repo.in_git();
    let is_sent_back = |changes: Value| repo.on_claude("Stop", changes, &[])["decision"] == "block";
    repo.git("switch -q -c other");
    repo.write("theirs.js", "");
    repo.git("add -A");
    let earlier =
        repo.program("git").args(["commit", "-qm", "Old"]).env("GIT_COMMITTER_DATE", "2020-01-01 00:00").status();
    assert!(earlier.unwrap().success());
    repo.git("switch -q main");
    repo.write("dirty.js", "");
    answer(
        &mut repo.handler("claude", "SessionStart", 1),
        repo.payload("claude/SessionStart.startup", json!({"session_id": SESSION})),
    );
    repo.git("switch -q other");
    repo.commit("Only what was dirty, on a branch with older work");
    assert!(!is_sent_back(json!({"session_id": SESSION})));
    repo.write("new.js", "");
    repo.commit("Committed work counts");
    let stops = [true, false, false]
        .map(|continued| is_sent_back(json!({"session_id": SESSION, "stop_hook_active": continued})));
    assert_eq!(stops, [false, true, false]);
    repo.write("more.js", "");
    ["STATUS", "CHANGELOG", "MAP"].iter().for_each(|name| repo.write(&format!(".handoff/{name}.md"), "Current"));
    assert!(!is_sent_back(json!({"session_id": SESSION})));
    repo.remove(".handoff/BOOT.md");
    repo.hook(&["memory", "init"], "").stdout_eq("created .handoff/BOOT.md\n");
    assert_eq!(repo.read(".handoff/STATUS.md"), "Current");
}

#[test]
fn a_commands_skills_are_listed_tracked_and_watched() {
    let repo = with(
        "skill-index = { command = ['cat', 'skills.json'], max = 2, watch = { command = ['cat', 'item.json'], seconds = 0 } }",
    );
    let set = |file: &str, value: Value| repo.write(&format!("generated/claude/demo/{file}.json"), value.to_string());
    let skills = |list: &[(&str, &str)]| {
        set("skills", list.iter().map(|(name, text)| json!({"name": name, "description": text})).collect())
    };
    let prompt = || repo.on_claude("UserPromptSubmit", json!({}), &[]);
    let context = |reply: Value| reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or("").to_owned();
    repo.write("skills.json", r#"[{"name": "the project's"}]"#);
    assert!(
        prompt()["systemMessage"].as_str().unwrap().starts_with("The skill list command of demo failed")
            && prompt().is_null()
    );
    skills(&[("a", "One\nline"), ("b", "B"), ("c", "C")]);
    assert!(
        context(prompt()).ends_with("\n- a: One line\n- b: B\n1 more are not shown; `cat skills.json` lists them all.")
    );
    assert!(prompt().is_null());
    skills(&[("a", "New"), ("c", "C"), ("d", "D")]);
    assert!(context(prompt()).ends_with("\n- Changed, so read it again: a: New\n- Added: d: D\n- Removed: b"));

    let call = || repo.on_claude("PreToolUse.read", json!({}), &[]);
    assert!(call()["systemMessage"].is_string() && call().is_null());
    set("item", json!({"id": "T-1", "state": "open", "version": 1}));
    assert!(call().is_null());
    set("item", json!({"id": "T-1", "state": "open", "version": 2}));
    assert!(context(call()).contains("T-1 has changed"));
    set("item", json!({"id": "T-1", "state": "Cancelled"}));
    assert!([call(), call()].iter().all(|reply| reply["hookSpecificOutput"]["permissionDecision"] == "deny"));
    assert!(prompt().is_null() && call().is_null());
}

#[test]
fn lessons_are_checked_and_indexed() {
    let repo = Repo::empty();
    let lesson = |name: &str, keys: &str| {
        repo.write(
            &format!("tasks/lessons/{name}.md"),
            format!("\u{feff}---\r\n{}\r\n---\r\nText", keys.replace('\n', "\r\n")),
        )
    };
    lesson("2026-01-old", "title: \"Old: way\"\ntop_rule: true\ncontradicts: [2026-02-new, gone]");
    lesson(
        "2026-02-new",
        "supersedes:\n  - 2026-01-old\napplies_to: [tooling] # topics\ncontradicts: [\"2026-01-old.md\"]",
    );
    lesson("loop", "supersedes: loop");
    repo.write("tasks/lessons/_index.md", "# Ours\n");
    repo.hook(&["lessons", "--check"], "").code(1).stdout_eq(snapbox::str![[r#"
contradicts-target-missing: 2026-01-old names gone
contradicts-loop: 2026-01-old and 2026-02-new contradict each other
top-rule-but-superseded: 2026-01-old, by 2026-02-new
supersedes-cycle: loop comes to supersede itself
3 lessons, 4 warnings

"#]]);
    assert_eq!(repo.read("tasks/lessons/_index.md"), "# Ours\n");
    let index = [(); 2].map(|()| {
        repo.hook(&["lessons"], "").success();
        repo.read("tasks/lessons/_index.md")
    });
    assert!(
        index[0] == index[1]
            && index[0].starts_with("# Ours\n")
            && index[0].contains("## Top Rules\n\nNone.\n\n## By Topic\n\n### tooling\n\n- [2026-02-new]")
    );
    assert!(index[0].contains("- [Old: way](<2026-01-old.md>), by 2026-02-new\n"));
    lesson("open", "title: a\napplies_to: [a, b");
    repo.hook(&["lessons"], "").code(1).stdout_eq("unreadable: open.md: line [..] is not YAML: [..]\n...");
}

#[test]
fn a_lessons_frontmatter_is_read_as_yaml_and_as_people_type_it() {
    let repo = Repo::empty();
    for (keys, expected) in [
        ("title: Use arr[0]", r"[Use arr\[0\]]"),
        ("title: >\n  Folded\n  text", "[Folded text]"),
        ("applies_to: [cart,\n  drawer]", "### drawer"),
        ("title: \"[Cart] keep #12 open\"", r"[\[Cart\] keep #12 open]"),
        ("title: \"Quoted\" # note", "[Quoted]"),
        ("applies_to: [\"cart, mini\"]", "### cart, mini\n"),
        ("title: Cart: keep it open\napplies_to: [cart]", "[Cart: keep it open]"),
        ("title: `money` rounds down", "[`money` rounds down]"),
        ("title:Tight", "[Tight]"),
        ("links:\n  title: Inner\ntitle: Outer", "[Outer]"),
    ] {
        repo.write("tasks/lessons/a.md", format!("---\n{keys}\n---\n"));
        repo.hook(&["lessons"], "").success();
        let index = repo.read("tasks/lessons/_index.md");
        assert!(index.contains(expected), "{keys}: {index}");
    }
}

#[test]
fn a_branch_that_reads_like_a_file_is_a_branch() {
    let repo = with("destructive-guard = {}").in_git();
    let verdict = || {
        let reply =
            repo.on_claude("PreToolUse.bash", json!({"tool_input": {"command": "git checkout fix/readme.md"}}), &[]);
        reply["hookSpecificOutput"]["permissionDecision"].clone()
    };
    assert_eq!(verdict(), "ask");
    for step in ["branch fix/readme.md", "pack-refs --all"] {
        repo.git(step);
        assert_eq!(verdict(), Value::Null);
    }
}

#[test]
fn a_key_is_found_after_an_escape_and_a_name_is_not_one() {
    let (repo, key) = (with("secret-guard = {}"), ["sk_live", "4eC39HqLyjWDarjtT1zdp7dc"].join("_"));
    for before in ["${K:-", "\\t", "%22"] {
        assert_eq!(repo.writing("a.sh", &format!("{before}{key}"))["permissionDecision"], "deny", "{before}");
    }
    let code = "if (pem.startsWith('-----BEGIN PRIVATE KEY-----')) return parseUnencryptedPkcs8PrivateKeyFromPem(pem)";
    assert_eq!(repo.writing("a.js", code), Value::Null);
}

#[test]
fn a_migration_is_judged_up_to_its_way_back() {
    let repo = with("migration-guard = {}");
    let cases = [
        ("sql", "ALTER TABLE t ALTER COLUMN c TYPE int;", true),
        ("sql", "ALTER TABLE t ADD COLUMN change int;", false),
        ("sql", "-- downtime: none\nDROP TABLE t;", true),
        ("sql", "CREATE TABLE t (a int);\n-- Down\nDROP TABLE t;", false),
        ("js", "const downloads = 'd'\nk.schema.dropTable(downloads)", true),
        ("js", "export const down = k => k.schema.dropTable('a')", false),
    ];
    for (at, (ending, text, warns)) in cases.into_iter().enumerate() {
        assert_eq!(
            repo.writing(&format!("migrations/{at}.{ending}"), text)["additionalContext"].is_string(),
            warns,
            "{text}"
        );
    }
}

#[test]
fn a_key_that_a_filter_puts_in_is_refused_and_one_that_it_takes_out_is_not() {
    let (repo, key) = (with("secret-guard = {}"), ["sk_live", "4eC39HqLyjWDarjtT1zdp7dc"].join("_"));
    for (command, denied) in [
        ("jq '.token = \"KEY\"' a.json > b.json", true),
        ("echo '{\"token\": \"KEY\"}' | jq . > b.json", true),
        ("sed 's/SLOT/KEY/' a.tpl > a.ts", true),
        ("sed -i -e 's|a|b|; s|SLOT|KEY|g' a.ts", true),
        ("sed 's/KEY/SLOT/' a.ts > a.tpl", false),
        ("sed -i 's/SLOT/KEY/' .env", false),
        ("jq '.token == \"KEY\"' a.json", false),
    ] {
        let (mut handler, payload) = repo.shell_call("claude", &command.replace("KEY", &key));
        assert_eq!(answer(&mut handler, payload).denies(), denied, "{command}");
    }
}

#[test]
fn a_folder_beside_its_tools_project_file_is_build_output() {
    let repo = with("destructive-guard = {}");
    repo.write("src/Api/Api.csproj", "");
    repo.write("src/Web/package.json", "");
    for (folder, passes) in [("Api/bin/Debug", true), ("Web/dist", true), ("Web/bin", false), ("Api/dist", false)] {
        let (mut handler, payload) = repo.shell_call("claude", &format!("rm -rf src/{folder}"));
        assert_eq!(answer(&mut handler, payload).json.is_null(), passes, "{folder}");
    }
}
