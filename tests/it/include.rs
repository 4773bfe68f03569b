//! `include`: what ships, what `init` finds for it, and the warning for a file that it leaves out.

use serde_json::json;

use crate::support::{Repo, component, snapshot};

/// A plugin at the project's root.
fn at_root(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::empty();
    repo.write(".claude-plugin/plugin.json", r#"{"name": "demo", "version": "1.0.0", "description": "Demo"}"#);
    for (path, text) in files {
        repo.write(path, text);
    }
    repo
}

#[test]
fn globs_start_at_the_root_and_exclude_still_applies() {
    let files = ["skills/s/a.txt", "skills/s/b.log", "docs/skills/c.txt", "data/x/d.csv", "data/x/e.txt"];
    let repo = at_root(&files.map(|path| (path, "")));
    repo.write("skills/s/SKILL.md", component("", "S."));
    let repo = repo.config("include = ['./skills/', 'data/*/*.csv']\nexclude = ['*.log']").built();
    let shipped: Vec<_> = snapshot(&repo.path("generated/claude/demo")).into_keys().collect();
    assert_eq!(shipped, [".claude-plugin/plugin.json", "data/x/d.csv", "skills/s/SKILL.md", "skills/s/a.txt"]);
}

/// A file of the plugin, its text, and the file that it needs.
const REFERENCES: [(&str, &str, &str); 21] = [
    ("hooks/h.sh", "PROJECT_ROOT=\"$(cd \"$(dirname \"$0\")/..\" && pwd)\"\n. \"$PROJECT_ROOT/lib/a.sh\"", "lib/a.sh"),
    ("hooks/h.sh", "cat \"${CLAUDE_PLUGIN_ROOT}/lib of mine/a [2].md\"", "lib of mine/a [2].md"),
    ("hooks/h.js", "const a = path.join(\n  __dirname,\n  '..',\n  'lib',\n  'a.txt',\n)", "lib/a.txt"),
    ("hooks/h.py", "import os, library as l", "library.py"),
    ("hooks/h.py", "open(f'{ROOT}/lib/a.yaml')", "lib/a.yaml"),
    ("hooks/h.py", "importlib.import_module('lib.a')", "lib/a.py"),
    ("skills/s/more.md", "See [this](../../lib/My%20Guide.md).", "lib/My Guide.md"),
    ("skills/s/more.md", "Copy from the plugin's `lib/` folder.", "lib/a.md"),
    ("skills/s/more.md", "Read ${CLAUDE_PLUGIN_ROOT}/lib/<topic>.md", "lib/a.md"),
    ("commands/c.md", "Read @${CLAUDE_PLUGIN_ROOT}/lib/a.md, then stop.", "lib/a.md"),
    ("skills/s/more.md", "Read `${CLAUDE_PLUGIN_ROOT}/lib/a.md`.", "lib/a.md"),
    ("skills/s/more.md", "See [this](../../lib/a.md#part).", "lib/a.md"),
    ("skills/s/more.md", "Run lib/a.sh.", "lib/a.sh"),
    ("hooks/h.sh", ". \"$(dirname \"$0\")/../lib/a.sh\"", "lib/a.sh"),
    ("hooks/h.sh", "cat \"$ROOT\"/lib/a.txt", "lib/a.txt"),
    ("hooks/h.js", "const a = require('../lib/a')", "lib/a.js"),
    ("hooks/h.js", "read(path.join(__dirname, '..', 'lib', 'a.json'), 'utf8')", "lib/a.json"),
    ("hooks/h.mjs", "import { a } from \"../lib/a.mjs\"\r\n", "lib/a.mjs"),
    ("hooks/h.py", "from lib.a import b", "lib/a.py"),
    ("hooks/h.py", "DATA = Path(__file__).parent.parent / \"lib\" / \"a.txt\"", "lib/a.txt"),
    (
        "hooks/hooks.json",
        r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/lib/a.sh"}]}]}}"#,
        "lib/a.sh",
    ),
];

#[test]
fn a_needed_file_is_found_by_init_and_missed_by_build() {
    for (file, text, needed) in REFERENCES {
        let repo =
            at_root(&[("skills/s/SKILL.md", &component("", "S.")), (file, text), (needed, ""), ("site/x.md", "")]);
        repo.run("init").success();
        let repo = repo.built();
        assert!(
            repo.has(&format!("generated/codex/demo/{needed}")) && !repo.has("generated/codex/demo/site"),
            "{text}"
        );

        let repo = repo.config(&format!("include = ['skills', '{}']", file.split('/').next().unwrap()));
        let warning = repo.diagnostic("left-out");
        let message = warning["message"].as_str().unwrap();
        assert!(
            warning["file"] == file && message.starts_with(&format!("`{file}` refers to `lib")),
            "{text}: {warning}"
        );
    }
}

#[test]
fn a_path_in_the_users_project_needs_nothing() {
    let body = "Write to `docs/`, update README.md, and read $CLAUDE_PROJECT_DIR/docs/a.md and ~/docs/a.md. See the project's `docs/a.md`.";
    let repo = at_root(&[("skills/s/SKILL.md", &component("", body)), ("docs/a.md", ""), ("README.md", "")]);
    repo.run("init").success();
    assert_eq!(repo.toml("fnd-gen.toml")["include"], json!(["skills"]));
    assert_eq!(repo.diagnostics(), [""; 0]);
}

#[test]
fn a_component_that_is_left_out_and_a_typo_get_warnings() {
    let repo = at_root(&[("skills/s/SKILL.md", &component("", "S.")), ("agents/a.md", &component("", "A."))]);
    let repo = repo.config("include = ['skills', 'agnets']");
    assert_eq!(repo.diagnostics(), ["warning left-out agents", "warning left-out fnd-gen.toml:1"]);
    assert_eq!(repo.config("include = ['skills']\nexclude = ['/agents']").diagnostics(), [""; 0]);
}

#[test]
fn a_command_that_takes_the_whole_folder_gets_all_code() {
    let server =
        json!({"mcpServers": {"s": {"command": "uv", "args": ["run", "--directory", "${CLAUDE_PLUGIN_ROOT}", "s"]}}});
    let hook = |command: &str| json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}});
    for (file, content) in [
        (".mcp.json", server),
        ("hooks/hooks.json", hook("cd \"${CLAUDE_PLUGIN_ROOT}\" && npm run hook")),
        ("hooks/hooks.json", hook("PYTHONPATH=$CLAUDE_PLUGIN_ROOT python3 -m src.s")),
    ] {
        let repo = at_root(&[(file, &content.to_string()), ("src/s.py", ""), ("docs/a.md", "")]);
        assert_eq!(repo.report("init")["left"][0]["files"], json!([file]));
        let repo = repo.built();
        assert!(repo.has("generated/claude/demo/src/s.py") && !repo.has("generated/claude/demo/docs"));
    }
}

#[test]
fn a_bundle_is_searched_too() {
    let bundle = format!("{}read(join(__dirname,\"..\",\"data\",\"m.json\"));", "var a=1;".repeat(200_000));
    let repo = at_root(&[("hooks/h.js", &bundle), ("data/m.json", "{}")]);
    repo.run("init").success();
    assert_eq!(repo.toml("fnd-gen.toml")["include"], json!(["data", "hooks"]));
}

#[test]
fn a_linked_skill_ships_once() {
    let repo = at_root(&[(".agents/skills/s/SKILL.md", &component("", "S."))]);
    repo.link("skills/s", "../.agents/skills/s");
    repo.run("init").success();
    let repo = repo.built();
    let shipped: Vec<_> = snapshot(&repo.path("generated/claude/demo")).into_keys().collect();
    assert_eq!(shipped, [".claude-plugin/plugin.json", "skills/s/SKILL.md"]);
}
