//! Shows that a host is one folder: `quill/` defines one, and every command then works for it with no other change.

mod programs;
mod quill;

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use self::programs::{act_as_program_if_asked, without_network, write_script};

/// The exit statuses of `fnd-gen`.
const SUCCESS: i32 = 0;
const FAILURE: i32 = 1;

const CONFIG: &str = r#"
targets = ["claude", "quill"]

[models.opus]
quill = { model = "goose-9" }

[plugins.demo.agents.scout.quill]
ink = "blue"

[plugins.demo.hooks]
git-guard = {}
session-title = {}
"#;

const AUTHORS_HOOKS: &str = r#"{"hooks": {
  "PreToolUse": [{"matcher": "Bash", "hooks": [
    {"type": "command", "command": "if grep -q deploy; then echo not today >&2; exit 2; fi"}
  ]}],
  "Stop": [{"hooks": [{"type": "command", "command": "true"}]}]
}}"#;

const SCENARIOS: &str = r#"
[[scenario]]
name = "the built-in guard refuses"
event.shell = "git commit --no-verify"
expect = { verdict = "deny", contains = ["git hooks"] }

[[scenario]]
name = "the author's hook refuses"
event.shell = "make deploy"
expect = { verdict = "deny", contains = ["not today"] }

[[scenario]]
name = "another command passes"
event.shell = "ls"
expect.verdict = "pass"

[[scenario]]
name = "a wrong expectation fails"
event.shell = "ls"
expect.verdict = "deny"

[[scenario]]
name = "an event that the host lacks is skipped"
event.prompt = "hello"
expect.verdict = "pass"
"#;

/// An author with a plugin, a scratch home and the two programs.
struct Author {
    folder: tempfile::TempDir,
    fnd_gen: PathBuf,
    fnd_hook: PathBuf,
}

impl Author {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let fnd_gen = without_network(write_script(folder.path(), "fnd-gen"));
        let fnd_hook = write_script(folder.path(), "fnd-hook");
        let author = Self { folder, fnd_gen, fnd_hook };
        author.write("fnd-gen.toml", CONFIG);
        author.write("source-plugin/.claude-plugin/plugin.json", r#"{"name": "demo", "version": "1.0.0"}"#);
        author.write("source-plugin/agents/scout.md", "---\ndescription: Looks\nmodel: opus\ntools: Read\n---\nLook.");
        author.write("source-plugin/skills/greet/SKILL.md", "---\ndescription: Greets\n---\nHello.");
        author.write("source-plugin/hooks/hooks.json", AUTHORS_HOOKS);
        author.write("source-plugin/guards.scenario.toml", SCENARIOS);
        author
    }

    fn project_path(&self, path: &str) -> PathBuf {
        self.folder.path().join("project").join(path)
    }

    fn home_path(&self, path: &str) -> PathBuf {
        self.folder.path().join("home").join(path)
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.project_path(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.project_path(path)).unwrap()
    }

    /// Runs `fnd-gen`, checks its exit status, and returns what it printed.
    #[track_caller]
    fn run(&self, arguments: &str, expected_status: i32) -> String {
        let mut command = Command::new(&self.fnd_gen);
        command.args(arguments.split(' ')).current_dir(self.project_path("")).env_clear();
        command.env("HOME", self.home_path("")).env("PATH", "/usr/bin:/bin").env("FND_HOOK_BIN", &self.fnd_hook);
        let output = command.output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(expected_status), "{stdout}{}", String::from_utf8_lossy(&output.stderr));
        stdout
    }

    /// Runs `fnd-gen` with `--json`, checks its exit status, and returns its report.
    #[track_caller]
    fn report(&self, arguments: &str, expected_status: i32) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json"), expected_status)).unwrap()
    }
}

/// For each item of a report's list that is about Quill, the values of `keys` joined by spaces.
fn about_quill(list: &Value, keys: &[&str]) -> Vec<String> {
    let mut lines = Vec::new();
    for item in list.as_array().unwrap().iter().filter(|item| item["host"] == "quill") {
        let values: Vec<_> = keys.iter().map(|key| item[key].as_str().unwrap()).collect();
        lines.push(values.join(" ").trim_end().to_owned());
    }
    lines
}

#[test]
fn the_config_has_the_hosts_keys_with_their_types() {
    act_as_program_if_asked();
    let author = Author::new();
    let schema: Value = serde_json::from_str(&author.run("schema", SUCCESS)).unwrap();
    assert_eq!(schema["$defs"]["Host"]["enum"].as_array().unwrap().last().unwrap(), "quill");
    assert_eq!(schema["$defs"]["Ink"]["enum"], json!(["black", "blue"]));
    for table in ["ModelRow", "AgentOverrides", "ServerOverrides"] {
        assert!(schema["$defs"][table]["properties"]["quill"].is_object(), "{table}");
    }
    assert!(author.run("completions bash", SUCCESS).contains("quill"));

    author.write("fnd-gen.toml", &CONFIG.replace("blue", "bleu"));
    let mistake = &author.report("build", FAILURE)["diagnostics"][0];
    assert_eq!((&mistake["line"], &mistake["fix"]), (&json!(8), &json!("did you mean `blue`?")), "{mistake}");
}

#[test]
fn a_build_writes_the_hosts_files_and_names_its_losses() {
    act_as_program_if_asked();
    let author = Author::new();
    let losses = about_quill(&author.report("build", SUCCESS)["losses"], &["code", "file", "field"]);
    assert_eq!(
        losses,
        [
            "agent-tools agents/scout.md tools",
            "hooks hooks/hooks.json Stop",
            "hooks .claude-plugin/plugin.json session-title",
            "component skills/greet/SKILL.md",
        ]
    );
    let manifest: Value = serde_json::from_str(&author.read("generated/quill/demo/quill.json")).unwrap();
    assert_eq!(
        manifest["agents"],
        json!([{"name": "demo-scout", "model": "goose-9", "ink": "blue", "brief": "Look."}])
    );
    assert_eq!(
        (&manifest["hooks"][0]["on"], &manifest["hooks"][0]["tools"]),
        (&json!("will-run"), &json!("^(terminal|scribble)$"))
    );
    assert!(author.read("generated/PORTABILITY.md").contains("\n## Quill\n"));
    assert!(author.read("generated/MODELS.md").contains("| `goose-9` |"));

    author.run("check --target quill", SUCCESS);
    author.write("generated/quill/demo/quill.json", "{}");
    author.run("check --target quill", FAILURE);
}

#[test]
fn the_host_is_no_default_target() {
    act_as_program_if_asked();
    let author = Author::new();
    author.write("fnd-gen.toml", "");
    author.run("build", SUCCESS);
    assert!(author.project_path("generated/codex").exists());
    assert!(!author.project_path("generated/quill").exists());
}

#[test]
fn scenarios_run_built_in_and_own_hooks_in_the_hosts_dialect() {
    act_as_program_if_asked();
    let report = Author::new().report("test --target quill", FAILURE);
    assert_eq!(
        about_quill(&report["rows"], &["state", "name"]),
        [
            "pass the built-in guard refuses",
            "pass the author's hook refuses",
            "pass another command passes",
            "fail a wrong expectation fails",
            "skip an event that the host lacks is skipped",
        ]
    );
}

#[test]
fn install_doctor_and_uninstall_work() {
    act_as_program_if_asked();
    let author = Author::new();
    let installed_manifest = author.home_path(".quill/packs/demo/quill.json");
    assert_eq!(author.report("install --target quill", SUCCESS)["next"], json!(["Quill: sharpen the pen"]));
    assert!(installed_manifest.exists());

    let rows = about_quill(&author.report("doctor --target quill", SUCCESS)["rows"], &["state", "check", "detail"]);
    assert_eq!(rows[..2], ["pass install current: demo", "pass hooks the guard refused a bypass (policy format 1)"]);

    author.write("source-plugin/agents/scout.md", "---\ndescription: Looks\n---\nLook again.");
    let rows = about_quill(&author.report("doctor --target quill", FAILURE)["rows"], &["state", "check"]);
    assert_eq!(rows[0], "fail install");
    author.run("install --target quill", SUCCESS);
    assert!(std::fs::read_to_string(&installed_manifest).unwrap().contains("Look again."));

    author.run("uninstall --target quill", SUCCESS);
    assert!(!author.home_path(".quill").exists());
}
