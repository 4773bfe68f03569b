//! A scratch project, and the programs run in it.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::Value;
use snapbox::cmd::{Command, OutputAssert};
use tempfile::TempDir;

pub(crate) const FND_GEN: &str = env!("CARGO_BIN_EXE_fnd-gen");
pub(crate) const FND_HOOK: &str = env!("CARGO_BIN_EXE_fnd-hook");
pub(crate) const FND_TOOLS: &str = env!("CARGO_BIN_EXE_fnd-tools");
pub(crate) const HOSTS: [&str; 4] = ["claude", "cursor", "codex", "opencode"];
/// The default targets, and then the others.
pub(crate) const ALL_HOSTS: [&str; 12] = [
    "claude",
    "cursor",
    "codex",
    "opencode",
    "copilot",
    "gemini",
    "qwen",
    "kilo",
    "pi",
    "kimi",
    "cline",
    "agent-plugins",
];
pub(crate) const CATALOG: &str = ".claude-plugin/marketplace.json";
pub(crate) const MANIFEST: &str = "source-plugin/.claude-plugin/plugin.json";

pub(crate) fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The folder of outside material. A test that needs it is `#[ignore]`d, and fails without it.
pub(crate) fn shared() -> PathBuf {
    Path::new(&std::env::var_os("FND_TEST_SHARED").expect("FND_TEST_SHARED is not set")).canonicalize().unwrap()
}

pub(crate) struct Repo {
    _folder: TempDir,
    pub(crate) root: PathBuf,
}

impl Repo {
    /// The path has a space in it, as users' paths do. It is not under `/tmp`, where Codex will not make a home.
    pub(crate) fn empty() -> Self {
        let folder = tempfile::Builder::new().prefix("fnd test ").tempdir_in("/var/tmp").unwrap();
        let root = folder.path().canonicalize().unwrap().join("work");
        std::fs::create_dir(&root).unwrap();
        Self { _folder: folder, root }
    }

    /// A plugin named `demo` with these files.
    pub(crate) fn plugin(files: &[(&str, &str)]) -> Self {
        let repo = Self::empty();
        repo.write(MANIFEST, r#"{"name": "demo", "version": "1.0.0", "description": "Demo", "author": {"name": "A"}}"#);
        files.iter().for_each(|(path, text)| repo.write(&format!("source-plugin/{path}"), text));
        repo
    }

    /// A marketplace named `shop` of the plugins that these files are in.
    pub(crate) fn marketplace(files: &[(&str, &str)]) -> Self {
        let repo = Self::empty();
        let names: std::collections::BTreeSet<_> =
            files.iter().map(|(path, _)| path.split('/').next().unwrap()).collect();
        let entries: Vec<_> =
            names.iter().map(|name| serde_json::json!({"name": name, "source": format!("./{name}")})).collect();
        let catalog = serde_json::json!({"name": "shop", "owner": {"name": "A"}, "plugins": entries});
        repo.write("source-plugin/.claude-plugin/marketplace.json", catalog.to_string());
        files.iter().for_each(|(path, text)| repo.write(&format!("source-plugin/{path}"), text));
        repo
    }

    /// A source that never heard of fnd-gen: a marketplace at the root that lists `./p`, which has one skill, and any
    /// `more_entries`. The `files` are written last, so they may replace those.
    pub(crate) fn foreign(more_entries: &[Value], files: &[(&str, &str)]) -> Self {
        let repo = Self::empty();
        let entries = [&[serde_json::json!({"name": "p", "source": "./p"})], more_entries].concat();
        repo.write(
            CATALOG,
            serde_json::json!({"name": "shop", "owner": {"name": "A"}, "plugins": entries}).to_string(),
        );
        repo.write("p/.claude-plugin/plugin.json", r#"{"name": "p", "version": "1.0.0"}"#);
        repo.write("p/skills/a/SKILL.md", component("", "TEXT OF A"));
        files.iter().for_each(|(path, text)| repo.write(path, text));
        repo
    }

    pub(crate) fn copy_of(source: &Path) -> Self {
        let repo = Self::empty();
        repo.copy_in(source, "source-plugin");
        repo
    }

    pub(crate) fn probe() -> Self {
        Self::copy_of(&checkout().join("tests/fixtures/probe"))
    }

    pub(crate) fn copy_in(&self, source: &Path, folder: &str) {
        for (path, (bytes, executable)) in snapshot(source) {
            self.write(&format!("{folder}/{path}"), bytes);
            self.chmod(&format!("{folder}/{path}"), if executable { 0o755 } else { 0o644 });
        }
    }

    pub(crate) fn config(self, text: &str) -> Self {
        self.write("fnd-gen.toml", text);
        self
    }

    #[track_caller]
    pub(crate) fn built(self) -> Self {
        self.run("build").success();
        self
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub(crate) fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), bytes).unwrap();
    }

    pub(crate) fn chmod(&self, path: &str, mode: u32) {
        std::fs::set_permissions(self.path(path), std::fs::Permissions::from_mode(mode)).unwrap();
    }

    pub(crate) fn link(&self, path: &str, target: &str) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
    }

    pub(crate) fn remove(&self, path: &str) {
        let path = self.path(path);
        if path.is_dir() && !path.is_symlink() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) }
            .unwrap();
    }

    pub(crate) fn has(&self, path: &str) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    #[track_caller]
    pub(crate) fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    #[track_caller]
    pub(crate) fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    #[track_caller]
    pub(crate) fn toml(&self, path: &str) -> Value {
        toml_edit::de::from_str(&self.read(path)).unwrap()
    }

    /// Parsed as strict YAML, with the body.
    #[track_caller]
    pub(crate) fn markdown(&self, path: &str) -> (Value, String) {
        let text = self.read(path);
        let (head, body) = text.strip_prefix("---\n").unwrap().split_once("\n---\n").unwrap();
        (serde_saphyr::from_str(head).unwrap(), body.to_owned())
    }

    /// The registry in a plugin's `plugin.js`.
    pub(crate) fn registry(&self, plugin: &str) -> Value {
        let script = self.read(&format!("generated/opencode/{plugin}/plugin.js"));
        let (_, rest) = script.split_once("const plugin = ").unwrap();
        serde_json::Deserializer::from_str(rest).into_iter().next().unwrap().unwrap()
    }

    /// Any program, in the project and with a home folder beside it.
    pub(crate) fn program(&self, path: &str) -> std::process::Command {
        let mut command = std::process::Command::new(path);
        command.current_dir(&self.root).env_clear();
        command.env("HOME", self.root.with_file_name("home")).env("PATH", "/usr/bin:/bin");
        command
    }

    pub(crate) fn command(&self, arguments: &str) -> std::process::Command {
        let mut command = self.program(fnd_gen_without_network());
        command.args(arguments.split(' '));
        command
    }

    #[track_caller]
    pub(crate) fn run(&self, arguments: &str) -> OutputAssert {
        Command::from_std(self.command(arguments)).assert()
    }

    pub(crate) fn report(&self, arguments: &str) -> Value {
        serde_json::from_slice(&self.command(arguments).arg("--json").output().unwrap().stdout).unwrap()
    }

    /// `severity code file:line` for each diagnostic of a dry run.
    pub(crate) fn diagnostics(&self) -> Vec<String> {
        let line = |found: &Value| {
            let file = found["file"].as_str().unwrap().trim_start_matches("source-plugin/");
            let place = found["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
            format!("{} {} {file}{place}", found["severity"].as_str().unwrap(), found["code"].as_str().unwrap())
        };
        self.report("build --dry-run")["diagnostics"].as_array().unwrap().iter().map(line).collect()
    }

    /// `host file` for each loss of this code.
    pub(crate) fn losses(&self, code: &str) -> Vec<String> {
        let report = self.report("build --dry-run");
        assert_eq!(report["ok"], true, "{report:#}");
        let of_code = report["losses"].as_array().unwrap().iter().filter(|loss| loss["code"] == code);
        of_code.map(|loss| format!("{} {}", loss["host"].as_str().unwrap(), loss["file"].as_str().unwrap())).collect()
    }

    /// The first diagnostic of a dry run that has this code.
    #[track_caller]
    pub(crate) fn diagnostic(&self, code: &str) -> Value {
        let report = self.report("build --dry-run");
        let found = report["diagnostics"].as_array().unwrap().iter().find(|found| found["code"] == code);
        found.unwrap_or_else(|| panic!("no `{code}` in {report:#}")).clone()
    }

    /// `plugin file field` for each loss of this code on one host.
    pub(crate) fn losses_on(&self, host: &str, code: &str) -> Vec<String> {
        let report = self.report("build --dry-run");
        assert_eq!(report["ok"], true, "{report:#}");
        let losses =
            report["losses"].as_array().unwrap().iter().filter(|loss| loss["host"] == host && loss["code"] == code);
        losses
            .map(|loss| {
                ["plugin", "file", "field"].map(|key| loss[key].as_str().unwrap()).join(" ").trim_end().to_owned()
            })
            .collect()
    }

    #[track_caller]
    pub(crate) fn git(&self, arguments: &str) -> String {
        let mut git = std::process::Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(&self.root);
        let ran = git.args(arguments.split(' ')).output().unwrap();
        assert!(ran.status.success(), "git {arguments}: {}", String::from_utf8_lossy(&ran.stderr));
        String::from_utf8(ran.stdout).unwrap()
    }
}

/// Where the person who runs the tests has a program.
pub(crate) fn on_path(program: &str) -> String {
    let path = std::env::var("PATH").unwrap();
    let found = path.split(':').map(|folder| format!("{folder}/{program}")).find(|file| Path::new(file).is_file());
    found.unwrap_or_else(|| panic!("{program} is not on PATH"))
}

/// The help of a command, and of each command that it lists.
pub(crate) fn help(program: &str, words: &[&str]) -> String {
    let ran = Command::new(program).args(words).arg("--help").env_clear().assert().success();
    let text = String::from_utf8(ran.get_output().stdout.clone()).unwrap();
    let listed = text.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    let below: String = names.map(|name| help(program, &[words, &[name]].concat())).collect();
    let typed = [&[program.rsplit('/').next().unwrap()], words].concat().join(" ");
    format!("$ {typed} --help\n{text}\n{below}")
}

/// A shell command that answers as a Claude Code hook does.
pub(crate) fn specific(event: &str, members: &str) -> String {
    format!(r#"echo '{{"hookSpecificOutput": {{"hookEventName": "{event}", {members}}}}}'"#)
}

/// Each file's bytes and executable bit, by its path.
pub(crate) fn snapshot(folder: &Path) -> BTreeMap<String, (Vec<u8>, bool)> {
    let files =
        walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|entry| !entry.file_type().is_dir());
    let read = |entry: walkdir::DirEntry| {
        let executable = entry.metadata().unwrap().permissions().mode() & 0o100 != 0;
        (
            entry.path().strip_prefix(folder).unwrap().to_str().unwrap().to_owned(),
            (std::fs::read(entry.path()).unwrap(), executable),
        )
    };
    files.map(read).collect()
}

/// A component with a description, further frontmatter lines and a body.
pub(crate) fn component(frontmatter: &str, body: &str) -> String {
    format!("---\ndescription: Does a thing\n{frontmatter}\n---\n{body}")
}

/// A program that runs `fnd-gen` with no way to open an internet socket. It is compiled once for each test run.
pub(crate) fn fnd_gen_without_network() -> &'static str {
    static WRAPPER: LazyLock<String> = LazyLock::new(|| {
        let wrapper = format!("{}/fnd-gen-without-network", env!("CARGO_TARGET_TMPDIR"));
        // Another test process may be running the wrapper, so the new one is moved into place.
        let fresh = format!("{wrapper}.{}", std::process::id());
        let mut cc = std::process::Command::new("cc");
        cc.arg(format!("-DPROGRAM={FND_GEN:?}")).arg(checkout().join("tests/fixtures/no-network.c"));
        assert!(cc.args(["-o", &fresh]).status().unwrap().success());
        std::fs::rename(fresh, &wrapper).unwrap();
        wrapper
    });
    // The wrapper uses seccomp, which only Linux has.
    if cfg!(target_os = "linux") { &WRAPPER } else { FND_GEN }
}

/// Makes a run fail, or kills it, at its nth change to a file.
pub(crate) struct Saboteur(TempDir);

impl Saboteur {
    pub(crate) fn new() -> Self {
        let (folder, source) = (tempfile::tempdir().unwrap(), checkout().join("tests/fixtures/fail-at.c"));
        let mut cc = std::process::Command::new("cc");
        cc.args(["-shared", "-fPIC", "-o"]).arg(folder.path().join("fail-at.so")).arg(source);
        assert!(cc.status().unwrap().success());
        Self(folder)
    }

    /// `how` is a variable of fail-at.c.
    pub(crate) fn run(&self, mut command: std::process::Command, at: usize, how: &str) -> std::process::ExitStatus {
        command.env("LD_PRELOAD", self.0.path().join("fail-at.so")).env("FAIL_AT", at.to_string()).env(how, "1");
        command.output().unwrap().status
    }
}
