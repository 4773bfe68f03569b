//! `build --watch`: after any edit, the output is what a whole build gives.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::support::{Repo, component};

const SKILL: &str = "source-plugin/a/skills/greet/SKILL.md";
const AGENT: &str = "source-plugin/a/agents/scout.md";

struct Watch {
    repo: Repo,
    process: Child,
    messages: Receiver<String>,
}

impl Watch {
    /// Starts on two plugins, of which the second refers to the first, and waits for the first build.
    fn start() -> Self {
        let repo = Repo::empty().config("targets = ['all']");
        let entries = ["a", "b"].map(|name| serde_json::json!({"name": name, "source": format!("./{name}")}));
        let catalog = serde_json::json!({"name": "shop", "owner": {"name": "A"}, "plugins": entries});
        repo.write("source-plugin/.claude-plugin/marketplace.json", catalog.to_string());
        repo.write("source-plugin/a/.claude-plugin/plugin.json", r#"{"name": "a", "version": "1.0.0"}"#);
        repo.write("source-plugin/b/.claude-plugin/plugin.json", r#"{"name": "b", "version": "1.0.0"}"#);
        repo.write(SKILL, component("", "Greet."));
        repo.write(AGENT, component("", "Look."));
        repo.write("source-plugin/a/notes.txt", "Notes.");
        repo.write("source-plugin/a/skills/t/SKILL.md.hbs", component("", "One."));
        repo.write("source-plugin/b/skills/use/SKILL.md", component("", "Run /a:greet, and ask a:scout."));
        repo.write("source-plugin/a/shared.md", "Shared.");
        repo.link("source-plugin/b/shared.md", "../a/shared.md");

        let mut process = repo.command("build --watch").stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || lines.into_iter().try_for_each(|line| sender.send(line)));
        let watch = Self { repo, process, messages };
        watch.next_build();
        watch
    }

    /// Returns the build's messages. A missed change fails after a minute, and does not hang.
    fn next_build(&self) -> String {
        let mut messages = String::new();
        loop {
            let line = self.messages.recv_timeout(Duration::from_secs(60)).unwrap();
            if line.starts_with("watching") {
                return messages;
            }
            messages += &line;
        }
    }

    /// Replaces a file in one step, so that the watch sees one change.
    fn save(&self, path: &str, text: &str) -> String {
        self.repo.write("../saved", text);
        std::fs::rename(self.repo.path("../saved"), self.repo.path(path)).unwrap();
        self.next_build()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn the_output_is_current_after_each_kind_of_edit() {
    let watch = Watch::start();
    let edits = [
        (SKILL, component("", "Greet warmly.")),
        (SKILL, component("", "Greet.")),
        (SKILL, component("", "Greet.").replace('\n', "\r\n")),
        (SKILL, component("allowed-tools: Read\n", "Greet, with a new loss.")),
        (SKILL, component("", "Read ${CLAUDE_PLUGIN_ROOT}/agents/scout.md, which must now stay in place.")),
        (AGENT, component("tools: Read\n", "Look.")),
        (AGENT, component("name: renamed\n", "Look.")),
        ("source-plugin/a/agents/new.md", component("", "New.")),
        ("source-plugin/a/notes.txt", "Other notes.".to_owned()),
        ("source-plugin/a/skills/t/SKILL.md.hbs", component("", "On {{host.id}}.")),
        ("source-plugin/a/shared.md", "In both plugins.".to_owned()),
        ("source-plugin/a/.claude-plugin/plugin.json", r#"{"name": "a", "description": "For catalogs."}"#.to_owned()),
    ];
    for (path, text) in edits {
        let messages = watch.save(path, &text);
        assert!(!messages.contains("error"), "{path}: {messages}");
        assert_eq!(watch.repo.report("check")["changes"], serde_json::json!([]), "{path}: {text}");
    }
}

#[test]
fn an_edit_of_prose_touches_only_its_own_files() {
    let watch = Watch::start();
    let other = "generated/codex/b/skills/use/SKILL.md";
    watch.repo.write(other, "Edited by hand.");
    watch.save(SKILL, &component("", "Greet warmly."));
    assert!(watch.repo.read("generated/codex/a/skills/greet/SKILL.md").contains("Greet warmly."));
    assert_eq!(watch.repo.read(other), "Edited by hand.");
    watch.repo.run("check").code(1);
}

#[test]
fn a_mistake_or_a_removed_output_does_not_end_the_watch() {
    let watch = Watch::start();
    assert!(watch.save(AGENT, "---\nname: a").contains("error[frontmatter]"));
    watch.save(AGENT, &component("", "Mended."));
    watch.repo.run("check").success();
    watch.repo.remove("generated");
    watch.save(AGENT, &component("", "Again."));
    watch.repo.run("check").success();
}

#[test]
fn nothing_is_written_through_a_link_or_over_a_file_that_is_no_longer_ours() {
    let watch = Watch::start();
    watch.repo.remove("generated/codex/a/skills/greet");
    watch.repo.link("generated/codex/a/skills/greet", "../../../../source-plugin/a/skills/greet");
    let edited = component("", "Greet warmly.");
    assert!(watch.save(SKILL, &edited).contains("error[not-ours]"));
    assert_eq!(watch.repo.read(SKILL), edited);

    let watch = Watch::start();
    watch.repo.remove("generated/.fnd-gen-files");
    assert!(watch.save(SKILL, &edited).contains("error[not-ours]"));
}

#[test]
fn a_renamed_link_and_an_edited_readme_are_followed() {
    let watch = Watch::start();
    let folder = watch.repo.path("source-plugin/b");
    std::fs::rename(folder.join("shared.md"), folder.join("shared2.md")).unwrap();
    watch.next_build();
    watch.repo.run("check").success();
    watch.save("README.md", "<!-- fnd-gen: install -->\n<!-- fnd-gen: end -->\n");
    assert!(watch.repo.read("README.md").contains("claude plugin install"));
}
