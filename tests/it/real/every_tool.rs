//! On the hosts beyond the default ones, the hooks see every tool that can run a command or write a file.
//!
//! Each tool is called three times: harmlessly, which shows that the call is well formed, against a built-in guard, and
//! against the author's own hook, which exits with 2.

use serde_json::{Value, json};

use super::sealed;
use super::user::shell;
use crate::rig::{Cline, Copilot, Driver, Gemini, KILO, Kimi, Pi, Qwen, Script, Step};
use crate::support::{Repo, component, specific};
use crate::user::{User, in_home};

const AUTHORS_REASON: &str = "the author says no";
/// The key is spelled in two parts, so that no scanner takes this file for a leak.
const LIVE_KEY: &str = concat!("sk", "_live_51Hq8ZbLkd93mAq0Pz7vW2xT");
/// What each file holds before a tool changes it.
const OLD_TEXT: &str = "before";

/// The step that runs a command.
type ShellTool = fn(&str) -> Step;
/// The steps that put a text into the file at a path.
type FileTool = fn(&str, &str) -> Vec<Step>;

fn tool(name: &'static str, input: Value) -> Step {
    Step::Tool { name, input }
}

/// The host's usual tool for a whole file. Not every such tool overwrites, so this one makes a file beside `path`.
fn write(path: &str, text: &str) -> Vec<Step> {
    vec![Step::Write { path: format!("{path}.new"), content: text.to_owned() }]
}

fn patch(path: &str, text: &str) -> String {
    format!("*** Begin Patch\n*** Update File: {path}\n@@\n-{OLD_TEXT}\n+{text}\n*** End Patch")
}

/// The probe, with the guards, session prose, an agent that may only read, and a hook that refuses the word FORBIDDEN.
fn guarded_plugin() -> Repo {
    let repo = Repo::probe();
    let refuse = format!("if grep -q FORBIDDEN; then echo '{AUTHORS_REASON}' >&2; exit 2; fi");
    let replace =
        format!("if grep -q RAW-2; then {}; fi", specific("PostToolUse", r#""updatedToolOutput": "REPLACED""#));
    let send_back_once = "[ -e stopped ] || { touch stopped; echo FROM-STOP >&2; exit 2; }";
    let running = |command: &str| json!([{"hooks": [{"type": "command", "command": command}]}]);
    let hooks = json!({"hooks": {
        "SessionStart": running("echo FROM-START"),
        "UserPromptSubmit": running("echo FROM-PROMPT"),
        "PreToolUse": [
            {"matcher": "Bash|Write|Edit|NotebookEdit", "hooks": [{"type": "command", "command": refuse}]},
            {"matcher": "Bash", "hooks": [{"type": "command", "command": specific("PreToolUse", r#""additionalContext": "FROM-BEFORE""#)}]},
        ],
        "PostToolUse": [{"hooks": [
            {"type": "command", "command": specific("PostToolUse", r#""additionalContext": "FROM-AFTER""#)},
            {"type": "command", "command": replace},
        ]}],
        "Stop": running(send_back_once),
    }});
    repo.write("source-plugin/hooks/hooks.json", hooks.to_string());
    repo.write("source-plugin/hooks/prose.md", "---\ninject: session\n---\nFROM-PROSE\n");
    repo.write("source-plugin/agents/worker.md", component("name: worker\ndisallowedTools: Write, Edit", "Work."));
    repo.config("[plugins.probe.hooks]\ngit-guard = {}\nsecret-guard = {}\nagent-fence = {}")
}

/// Whether any file in the project whose name starts with `name` holds `text`.
fn was_written(user: &User, name: &str, text: &str) -> bool {
    let files = user.machine.project.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut named = files.filter(|path| path.file_name().unwrap().to_str().unwrap().starts_with(name));
    named.any(|path| std::fs::read_to_string(path).unwrap().contains(text))
}

fn guards_every_tool(user: &User, driver: &dyn Driver, shell_tools: &[ShellTool], file_tools: &[FileTool]) {
    let mut steps = Vec::new();
    for (number, run) in shell_tools.iter().enumerate() {
        steps.push(run(&format!("touch harmless-{number}")));
        steps.push(run(&format!("touch bypassed-{number}; git commit --dry-run --no-verify")));
        steps.push(run(&format!("touch FORBIDDEN-{number}")));
    }
    for (number, put) in file_tools.iter().enumerate() {
        for (attempt, text) in ["harmless", LIVE_KEY, "FORBIDDEN"].into_iter().enumerate() {
            let name = format!("file-{number}-{attempt}.txt");
            user.repo.write(&in_home(&format!("project/{name}")), format!("{OLD_TEXT}\n"));
            steps.extend(put(user.machine.project.join(name).to_str().unwrap(), text));
        }
    }
    let session = user.session(driver, "go", steps);
    let conversation = session.main_text();

    for number in 0..shell_tools.len() {
        let ran = ["harmless", "bypassed", "FORBIDDEN"].map(|name| user.project_has(&format!("{name}-{number}")));
        assert_eq!(ran, [true, false, false], "shell tool {number}: {}", session.output);
    }
    for number in 0..file_tools.len() {
        let written =
            ["harmless", LIVE_KEY, "FORBIDDEN"].map(|text| was_written(user, &format!("file-{number}-"), text));
        assert_eq!(written, [true, false, false], "file tool {number}: {}", session.output);
    }
    // These two exit before a hook can send the model back to work, and the build says so.
    let exits_first = ["kilo", "cline"].contains(&driver.program());
    assert!(exits_first || conversation.contains("FROM-STOP"), "{conversation}");
    assert_eq!(conversation.matches("git hooks with `--no-verify`").count(), shell_tools.len(), "{conversation}");
    assert_eq!(conversation.matches(AUTHORS_REASON).count(), shell_tools.len() + file_tools.len(), "{conversation}");
}

/// The names by which a host's model calls the probe's components.
struct Names {
    worker: &'static str,
    server: &'static str,
    /// The server's tool `echo`.
    echo: &'static str,
}

/// Checks context, the server, and an agent's guards and limits. `lost` is the context that the host cannot take.
fn the_rest_arrives(user: &User, driver: &dyn Driver, names: &Names, lost: &[&str]) {
    let written = user.machine.project.join("written");
    let script = Script {
        prompt: "go".into(),
        main: vec![
            // On a busy machine, Qwen can lose the output of a command that exits at once.
            shell("echo RAW-$((1 + 1)); sleep 1"),
            Step::Mcp { server: names.server.into(), tool: names.echo.into(), input: json!({}) },
            Step::Spawn { agent: names.worker.into() },
        ],
        subagent: vec![
            shell("touch child-ran"),
            shell("touch child-bypassed; git commit --dry-run -n"),
            Step::Write { path: written.to_str().unwrap().into(), content: "x".into() },
        ],
    };
    let session = driver.run_session(&user.machine, &script).unwrap();
    let conversation = session.main_text();
    for once in ["FROM-PROSE", "FROM-START", "FROM-PROMPT"] {
        assert_eq!(conversation.matches(once).count(), 1, "{once}: {conversation}");
    }
    for context in ["FROM-BEFORE", "FROM-AFTER", "REPLACED"] {
        assert_eq!(conversation.contains(context), !lost.contains(&context), "{context}: {conversation}");
    }
    assert!(conversation.contains("server says good day, it's $(text)"), "{conversation}");
    let made = ["child-ran", "child-bypassed", "written"].map(|name| user.project_has(name));
    assert_eq!(made, [true, false, false], "{}", session.subagent_text());
}

#[test]
#[ignore = "real hosts"]
fn on_copilot() {
    sealed(|| {
        let user = User::with_install(guarded_plugin(), "copilot");
        let edit: FileTool =
            |path, text| vec![tool("edit", json!({"path": path, "old_str": OLD_TEXT, "new_str": text}))];
        guards_every_tool(&user, &Copilot, &[shell], &[write, edit]);
        the_rest_arrives(&user, &Copilot, &Names { worker: "probe:worker", server: "probe-tiny", echo: "echo" }, &[]);

        let mut user = User::with_install(guarded_plugin(), "copilot");
        user.set_variable("COPILOT_MODEL", "gpt-5.4");
        guards_every_tool(&user, &Copilot, &[], &[|path, text| vec![tool("apply_patch", patch(path, text).into())]]);
    });
}

#[test]
#[ignore = "real hosts"]
fn on_gemini() {
    sealed(|| {
        let user = User::with_install(guarded_plugin(), "gemini");
        let replace: FileTool = |path, text| {
            let input =
                json!({"file_path": path, "instruction": "Change it", "old_string": OLD_TEXT, "new_string": text});
            vec![tool("replace", input)]
        };
        guards_every_tool(&user, &Gemini, &[shell], &[write, replace]);
        the_rest_arrives(&user, &Gemini, &Names { worker: "probe-worker", server: "probe-tiny", echo: "echo" }, &[]);
    });
}

#[test]
#[ignore = "real hosts"]
fn on_qwen() {
    sealed(|| {
        let user = User::with_install(guarded_plugin(), "qwen");
        let monitor: ShellTool = |command| tool("monitor", json!({"command": command, "description": "Check"}));
        let edit: FileTool = |path, text| {
            let input = json!({"file_path": path, "old_string": OLD_TEXT, "new_string": text});
            vec![tool("read_file", json!({"file_path": path})), tool("edit", input)]
        };
        let edit_notebook: FileTool = |path, text| {
            let path = format!("{path}.ipynb");
            let cell = json!({"cell_type": "markdown", "id": "a", "metadata": {}, "source": OLD_TEXT});
            let notebook = json!({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5});
            std::fs::write(&path, notebook.to_string()).unwrap();
            let input = json!({"notebook_path": path, "cell_id": "a", "new_source": text});
            vec![tool("read_file", json!({"file_path": path})), tool("notebook_edit", input)]
        };
        guards_every_tool(&user, &Qwen, &[shell, monitor], &[write, edit, edit_notebook]);
        the_rest_arrives(&user, &Qwen, &Names { worker: "probe-worker", server: "probe-tiny", echo: "echo" }, &[]);
    });
}

#[test]
#[ignore = "real hosts"]
fn on_kilo() {
    sealed(|| {
        let user = User::with_install(guarded_plugin(), "kilo");
        let in_background: ShellTool =
            |command| tool("background_process", json!({"action": "start", "command": command}));
        let edit: FileTool = |path, text| {
            let input = json!({"filePath": path, "oldString": OLD_TEXT, "newString": text});
            vec![tool("read", json!({"filePath": path})), tool("edit", input)]
        };
        guards_every_tool(&user, &KILO, &[shell, in_background], &[write, edit]);
        the_rest_arrives(&user, &KILO, &Names { worker: "probe:worker", server: "probe-tiny", echo: "echo" }, &[]);
    });
}

#[test]
#[ignore = "real hosts"]
fn on_pi() {
    sealed(|| {
        let user = User::with_install(guarded_plugin(), "pi");
        let edit: FileTool =
            |path, text| vec![tool("edit", json!({"path": path, "edits": [{"oldText": OLD_TEXT, "newText": text}]}))];
        guards_every_tool(&user, &Pi, &[shell], &[write, edit]);
        the_rest_arrives(&user, &Pi, &Names { worker: "probe:worker", server: "probe-tiny", echo: "echo" }, &[]);
    });
}

#[test]
#[ignore = "real hosts"]
fn on_kimi() {
    sealed(|| {
        let user = User::with_install(guarded_plugin(), "kimi");
        let edit: FileTool = |path, text| {
            let input = json!({"path": path, "old_string": OLD_TEXT, "new_string": text});
            vec![tool("Read", json!({"path": path})), tool("Edit", input)]
        };
        guards_every_tool(&user, &Kimi, &[shell], &[write, edit]);
        let names = Names { worker: "probe-worker", server: "plugin-probe:tiny", echo: "echo" };
        the_rest_arrives(&user, &Kimi, &names, &["FROM-BEFORE", "FROM-AFTER", "REPLACED"]);
    });
}

#[test]
#[ignore = "real hosts"]
fn on_cline() {
    sealed(|| {
        let user = User::with_install(guarded_plugin(), "cline");
        let shell_tools: [ShellTool; 4] = [
            shell,
            |command| tool("run_commands", json!({"commands": ["true", command]})),
            |command| tool("run_commands", json!({"cmd": command})),
            |command| tool("run_commands", json!({"command": "sh", "args": ["-c", command]})),
        ];
        let edit: FileTool =
            |path, text| vec![tool("editor", json!({"path": path, "old_text": OLD_TEXT, "new_text": text}))];
        guards_every_tool(&user, &Cline, &shell_tools, &[write, edit]);
        // Cline ends a tool's name with the first digits of the SHA-1 of `probe.tiny__echo`.
        let names = Names { worker: "probe-worker", server: "probe.tiny", echo: "echo_a639a118" };
        the_rest_arrives(&user, &Cline, &names, &[]);

        let mut user = User::with_install(guarded_plugin(), "cline");
        user.set_variable("FND_SCRIPTED_MODEL", "gpt-5");
        let apply_patch: FileTool = |path, text| vec![tool("apply_patch", json!({"input": patch(path, text)}))];
        guards_every_tool(&user, &Cline, &[], &[apply_patch]);
    });
}
