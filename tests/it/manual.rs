//! The manual is true: its tables come from the programs, its commands run and its links lead somewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex_lite::Regex;
use serde_json::{Value, json};

use crate::rig::Machine;
use crate::support::{ALL_HOSTS, FND_GEN, MANIFEST, Repo, checkout, snapshot};

fn read(page: &str) -> String {
    std::fs::read_to_string(checkout().join(page)).unwrap()
}

fn printed(arguments: &str) -> String {
    String::from_utf8(Repo::empty().run(arguments).success().get_output().stdout.clone()).unwrap()
}

fn schema() -> Value {
    serde_json::from_str(&printed("schema")).unwrap()
}

fn table(head: &[&str], rows: &[Vec<String>]) -> String {
    let mut text = format!("| {} |\n|{}\n", head.join(" | "), "---|".repeat(head.len()));
    for row in rows {
        let cells: Vec<String> = row.iter().map(|cell| cell.replace('|', "\\|")).collect();
        text.push_str(&format!("| {} |\n", cells.join(" | ")));
    }
    text
}

/// Compares a page's marked block with `expected`, or rewrites it under `SNAPSHOTS=overwrite`.
#[track_caller]
fn hold(page: &str, block: &str, expected: &str) {
    let (text, open) = (read(page), format!("<!-- generated: {block} -->\n\n"));
    let start = text.find(&open).unwrap_or_else(|| panic!("{page} has no block `{block}`")) + open.len();
    let end = start + text[start..].find("\n<!-- end -->").unwrap();
    if &text[start..end] != expected {
        let may_write = std::env::var("SNAPSHOTS").is_ok_and(|action| action == "overwrite");
        assert!(may_write, "{page} is stale, and SNAPSHOTS=overwrite mends it. It should hold:\n{expected}");
        std::fs::write(checkout().join(page), [&text[..start], expected, &text[end..]].concat()).unwrap();
    }
}

const PROMPT: &str = "---\ndescription: Does a thing\n---\nText.\n";
const FENCED_AGENT: &str = "---\ndescription: Does a thing\ntools: Read\n---\nText.\n";
const OWN_HOOK: &str =
    r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}]}}"#;
const LANGUAGE_SERVER: &str = r#"{"h": {"command": "h", "extensionToLanguage": {".h": "c"}}}"#;
const CURSOR_RULE: &str = "rules/i.mdc";

/// Each kind's title, its file and text, and the manifest key or folder that a loss may name in place of the file.
const COMPONENTS: [(&str, &str, &str, &str); 18] = [
    ("Skill", "skills/a/SKILL.md", PROMPT, ""),
    ("Command", "commands/b.md", PROMPT, ""),
    ("Agent", "agents/c.md", PROMPT, "agents"),
    ("Agent with a tool list", "agents/d.md", FENCED_AGENT, "agents"),
    ("Your own command hook", "hooks/hooks.json", OWN_HOOK, ""),
    ("Session prose", "hooks/e.md", "---\ninject: session\n---\nText.\n", ""),
    ("Prose for subagents", "hooks/f.md", "---\ninject: subagents\n---\nText.\n", ""),
    ("MCP server", ".mcp.json", r#"{"g": {"type": "http", "url": "https://example.com/mcp"}}"#, ""),
    ("Language server", ".lsp.json", LANGUAGE_SERVER, "lspServers"),
    ("Option in `userConfig`", "", "", "userConfig"),
    ("Cursor rule", CURSOR_RULE, PROMPT, ""),
    ("Program in `bin/`", "bin/j", "", "bin"),
    ("Output style", "output-styles/k.md", PROMPT, "output-styles"),
    ("Workflow", "workflows/l.js", "", "workflows"),
    ("Monitor", "monitors/monitors.json", "[]", ""),
    ("Settings", "settings.json", "{}", ""),
    ("Channel", "", "", "channels"),
    ("Dependency", "", "", "dependencies"),
];

/// The words by which a loss says that nothing is left of a component.
const WHOLLY_LOST: [&str; 4] =
    ["no such component", "Only Cursor loads", "not on the shell's PATH", "no hook give context"];

fn plugin_with_everything(hooks: &[String]) -> Repo {
    let files: Vec<(&str, &str)> =
        COMPONENTS.iter().filter(|kind| !kind.1.is_empty()).map(|kind| (kind.1, kind.2)).collect();
    let repo = Repo::plugin(&files);
    let mut manifest = repo.json(MANIFEST);
    manifest["userConfig"] = json!({"m": {"type": "string", "title": "M", "description": "M"}});
    manifest["channels"] = json!([{"server": "g"}]);
    manifest["dependencies"] = json!(["n"]);
    repo.write(MANIFEST, manifest.to_string());
    repo.config(&format!("targets = ['all']\n[plugins.demo.hooks]\n{} = {{}}\n", hooks.join(" = {}\n"))).built()
}

/// The file that a loss is about or, in the manifest, the key or built-in hook.
fn subject(loss: &Value) -> &str {
    match loss["file"].as_str().unwrap() {
        ".claude-plugin/plugin.json" => loss["field"].as_str().unwrap().split('.').next().unwrap(),
        file => file,
    }
}

/// Reads a host's `host.toml`.
fn facts(host: &str) -> Value {
    toml_edit::de::from_str(&read(&format!("src/hosts/{}/host.toml", host.replace('-', "_")))).unwrap()
}

fn title(host: &str) -> String {
    facts(host)["title"].as_str().unwrap().to_owned()
}

/// Each row has a name and then a cell for each host. That is too wide for one table, so each table takes four hosts.
fn tables_by_host(first_heading: &str, rows: &[Vec<String>]) -> String {
    const HOSTS_IN_A_TABLE: usize = 4;
    let mut tables = Vec::new();
    for (number, hosts) in ALL_HOSTS.chunks(HOSTS_IN_A_TABLE).enumerate() {
        let titles: Vec<String> = hosts.iter().map(|host| title(host)).collect();
        let head: Vec<&str> = [first_heading].into_iter().chain(titles.iter().map(String::as_str)).collect();
        let first_cell = 1 + number * HOSTS_IN_A_TABLE;
        let cells = |row: &Vec<String>| [&row[..1], &row[first_cell..first_cell + hosts.len()]].concat();
        tables.push(table(&head, &rows.iter().map(cells).collect::<Vec<_>>()));
    }
    tables.join("\n")
}

/// The real-host suite checks that each `tested_version` is the version that it runs.
#[test]
fn the_table_of_hosts_has_every_target_and_says_which_were_run() {
    assert_eq!(schema()["$defs"]["Host"]["enum"], json!(ALL_HOSTS));
    hold("docs/support.md", "hosts", &table_of_hosts("hosts"));
    hold("README.md", "hosts", &table_of_hosts("docs/hosts"));
}

/// `pages` is the path to the folder of the hosts' pages.
fn table_of_hosts(pages: &str) -> String {
    let mut rows = Vec::new();
    for host in ALL_HOSTS {
        let was_run = match facts(host)["tested_version"].as_str() {
            Some(version) => format!("Yes, at {version}"),
            None => "No".to_owned(),
        };
        let is_default = if facts(host)["is_default_target"] == true { "Yes" } else { "No" };
        rows.push(vec![
            format!("[{}]({pages}/{host}.md)", title(host)),
            format!("`{host}`"),
            is_default.to_owned(),
            was_run,
        ]);
    }
    table(&["Host", "Target", "Built by default", "Was run"], &rows)
}

#[test]
fn the_support_matrix_is_what_a_build_reports() {
    let hooks: Vec<String> = schema()["$defs"]["Builtins"]["properties"].as_object().unwrap().keys().cloned().collect();
    let repo = plugin_with_everything(&hooks);
    let report = repo.report("build --dry-run");
    let losses = report["losses"].as_array().unwrap();
    // One loss is about how a plugin must be installed. The page says that in a sentence.
    for about in losses.iter().map(subject).filter(|about| *about != "install") {
        let is_component = COMPONENTS.iter().any(|kind| about == kind.1 || about == kind.3);
        assert!(is_component || hooks.iter().any(|hook| hook == about), "no row shows the loss of `{about}`");
    }

    let mut rows = Vec::new();
    for (title, file, _, key) in COMPONENTS {
        let mut row = vec![title.to_owned()];
        for host in ALL_HOSTS {
            // Claude Code gets the source as it is, so no loss says that it ignores another host's component.
            let mut is_absent = host == "claude" && file == CURSOR_RULE;
            let mut codes = BTreeSet::new();
            for loss in losses.iter().filter(|loss| loss["host"] == host && [file, key].contains(&subject(loss))) {
                is_absent |= WHOLLY_LOST.iter().any(|words| loss["effect"].as_str().unwrap().contains(*words));
                codes.insert(format!("`{}`", loss["code"].as_str().unwrap()));
            }
            row.push(match (is_absent, codes.is_empty()) {
                (true, _) => "No".to_owned(),
                (false, true) => "Yes".to_owned(),
                (false, false) => format!("Partly: {}", Vec::from_iter(codes).join(", ")),
            });
        }
        rows.push(row);
    }
    hold("docs/support.md", "components", &tables_by_host("Component", &rows));

    let mut rows = Vec::new();
    for hook in hooks.iter().map(String::as_str) {
        let mut row = vec![format!("`{hook}`")];
        for host in ALL_HOSTS {
            let policy_file = format!("generated/{host}/demo/libexec/fnd-policy.json");
            let policy = if repo.has(&policy_file) { repo.json(&policy_file) } else { Value::Null };
            let has_loss = losses.iter().any(|loss| loss["host"] == host && subject(loss) == hook);
            let cell = match (policy["hooks"].get(hook).is_some(), has_loss) {
                (true, false) => "Yes",
                (true, true) => "Partly",
                (false, true) => "No",
                (false, false) => "Not needed",
            };
            row.push(cell.to_owned());
        }
        rows.push(row);
    }
    hold("docs/support.md", "hooks", &tables_by_host("Hook", &rows));
}

/// Each name and description under a heading of `--help`.
fn entries<'a>(help: &'a str, heading: &str) -> Vec<(&'a str, &'a str)> {
    let lines = help.lines().skip_while(|line| *line != heading).skip(1).take_while(|line| !line.is_empty());
    lines.map(|line| line.trim().split_once("  ").unwrap()).map(|(name, text)| (name, text.trim())).collect()
}

#[test]
fn the_commands_and_flags_are_those_of_the_help() {
    let help = printed("--help");
    let mut commands = Vec::new();
    for (name, job) in entries(&help, "Commands:").into_iter().filter(|entry| entry.0 != "help") {
        let own = printed(&format!("{name} --help"));
        let usage = own.lines().find_map(|line| line.strip_prefix("Usage: fnd-gen ")).unwrap();
        let options = entries(&own, "Options:").into_iter().filter(|entry| entry.0 != "-h, --help");
        let flags: Vec<String> = options.map(|entry| format!("`{}`", entry.0)).collect();
        commands.push(vec![format!("`{}`", usage.replace(" [OPTIONS]", "")), job.to_owned(), flags.join(" ")]);
    }
    hold("docs/commands.md", "commands", &table(&["Command", "What it does", "Its own flags"], &commands));
    let common: Vec<Vec<String>> = entries(&help, "Common options:")
        .into_iter()
        .map(|(flag, effect)| vec![format!("`{flag}`"), effect.to_owned()])
        .collect();
    hold("docs/commands.md", "flags", &table(&["Flag", "Effect"], &common));
}

/// The first and last cell of each row that starts with a code.
fn explained(text: &str) -> BTreeMap<String, String> {
    let row = Regex::new(r"(?m)^\| `([a-z-]+)` \|(?:.*\|)?([^|\n]*)\|$").unwrap();
    row.captures_iter(text).map(|found| (found[1].to_owned(), found[2].trim().to_owned())).collect()
}

/// Codes and levels come from the source. A cause is written in the page, and stays there.
#[test]
fn each_diagnostic_code_has_a_row_and_each_row_a_code() {
    let call = Regex::new(r#"\b(error\(|refuse\(|warning\(|warn\(\s*file,[^,]+,)\s*"([a-z-]+)","#).unwrap();
    let mut levels: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for (bytes, _) in snapshot(&checkout().join("src")).into_values() {
        let text = String::from_utf8(bytes).unwrap();
        for found in call.captures_iter(&text) {
            levels.entry(found[2].to_owned()).or_default().insert(if found[1].starts_with("warn") { "W" } else { "E" });
        }
    }
    let source = read("src/generator/diagnostic.rs");
    let code_list =
        source.split_once("const CODES").unwrap().1.split_once("= [").unwrap().1.split_once("];").unwrap().0;
    let lint_keys: Vec<&str> = code_list.split('"').skip(1).step_by(2).collect();
    assert_eq!(lint_keys, Vec::from_iter(levels.keys()), "`CODES` must list every code");
    let causes = explained(&read("docs/diagnostics.md"));
    let mut rows = Vec::new();
    for (code, level) in levels {
        let cause = causes.get(&code).cloned().unwrap_or_default();
        rows.push(vec![format!("`{code}`"), Vec::from_iter(level).join(", "), cause]);
    }
    hold("docs/diagnostics.md", "codes", &table(&["Code", "Level", "Cause"], &rows));
    for row in &rows {
        assert!(!row[2].is_empty(), "docs/diagnostics.md gives no cause for {}", row[0]);
    }
}

#[test]
fn each_loss_code_has_a_row_and_each_row_a_code() {
    let in_code: BTreeSet<String> = serde_json::from_value(schema()["$defs"]["LossKind"]["enum"].clone()).unwrap();
    let page = read("docs/translation.md");
    let section = page.split_once("## Loss codes").unwrap().1;
    let firsts = section.lines().filter(|line| line.starts_with("| `")).map(|line| line.split('|').nth(1).unwrap());
    let in_page: BTreeSet<String> =
        firsts.flat_map(|cell| cell.split(',')).map(|code| code.trim().replace('`', "")).collect();
    assert_eq!(in_page, in_code);
}

/// Someone who types in what a page says, in an empty folder.
struct Reader {
    machine: Machine,
    /// Without hosts, the commands that need one are passed over.
    has_hosts: bool,
}

impl Reader {
    fn beside(repo: &Repo, hosts: Option<&str>) -> Self {
        let programs = Path::new(FND_GEN).parent().unwrap().to_str().unwrap();
        let path: Vec<&str> = [Some(programs), hosts, Some("/usr/bin:/bin")].into_iter().flatten().collect();
        let mut machine = crate::rig::scratch_user(&repo.root.with_file_name("home"), path.join(":").into()).unwrap();
        machine.project = repo.path("my-plugin");
        std::fs::create_dir(&machine.project).unwrap();
        machine.write_in_home(".gitconfig", "[user]\nname = A\nemail = a@example.com\n").unwrap();
        Self { machine, has_hosts: hosts.is_some() }
    }

    /// What a terminal would show, or `None` for a line that is not run.
    fn enter(&self, line: &str) -> Option<String> {
        let words: Vec<&str> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
        let is_run = match words.as_slice() {
            [] | ["cargo" | "curl", ..] => false,
            ["fnd-gen", "install" | "uninstall" | "doctor" | "smoke", ..] => self.has_hosts,
            ["fnd-gen", "init" | "build" | "check" | "test" | "bump" | "dist", ..] => true,
            ["git", "init" | "add" | "commit", ..] => true,
            _ => panic!("a page has a command that this test does not know: {line}"),
        };
        if !is_run {
            return None;
        }
        let mut shell = self.machine.command("/bin/sh");
        shell.args(["-c", &format!("exec 2>&1; {line}")]);
        let ran = self.machine.run(&mut shell).unwrap();
        assert_eq!(ran.status, Some(0), "{line}\n{}", ran.stdout);
        Some(ran.stdout)
    }

    /// Returns how many outputs were compared.
    fn follow(&self, page: &str) -> usize {
        // The tests in `real::publishing` type the lines that install a published plugin.
        let page = page.split("<!-- fnd-gen: install -->").next().unwrap();
        let mut compared = 0;
        for [prose, block] in page.split("```").collect::<Vec<_>>().as_chunks().0 {
            let (language, text) = block.split_once('\n').unwrap();
            if let Some(file) = Regex::new(r"Save (?:it|this) as\s`([^`]+)`:\s*$").unwrap().captures(prose) {
                let file = self.machine.project.join(&file[1]);
                std::fs::create_dir_all(file.parent().unwrap()).unwrap();
                std::fs::write(file, text).unwrap();
                continue;
            }
            match language {
                "sh" => {
                    for line in text.lines() {
                        self.enter(line);
                    }
                }
                "console" => {
                    for step in text.strip_prefix("$ ").unwrap().trim_end().split("\n$ ") {
                        let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
                        if let Some(output) = self.enter(line) {
                            assert_eq!(output.trim_end(), shown, "{line}");
                            compared += 1;
                        }
                    }
                }
                "toml" => {
                    let config = self.machine.project.join("fnd-gen.toml");
                    let before = std::fs::read_to_string(&config).unwrap();
                    std::fs::write(&config, format!("{before}\n{text}")).unwrap();
                    self.enter("fnd-gen build");
                }
                _ => panic!("a page has a block that this test does not know: {block}"),
            }
        }
        compared
    }
}

#[test]
fn the_readme_shows_what_its_commands_print() {
    let repo = Repo::empty();
    assert!(Reader::beside(&repo, None).follow(&read("README.md")) > 0);
}

#[test]
fn the_tutorial_shows_what_its_commands_print_and_ends_in_a_release() {
    let repo = Repo::empty();
    assert!(Reader::beside(&repo, None).follow(&read("docs/tutorial.md")) > 5);
    assert!(repo.git("-C my-plugin ls-tree -r --name-only dist").contains("codex/my-plugin/agents/reviewer.toml"));
}

#[test]
#[ignore = "real hosts"]
fn the_tutorial_can_be_followed_on_the_real_hosts() {
    crate::real::sealed(|| {
        let hosts = std::env::var("FND_TEST_HOSTS").expect("FND_TEST_HOSTS is not set; run scripts/real-hosts");
        let repo = Repo::empty();
        assert!(Reader::beside(&repo, Some(hosts.as_str())).follow(&read("docs/tutorial.md")) > 5);
    });
}

#[test]
fn the_contents_list_every_page() {
    let listed = anchors_and_links(&checkout().join("docs/SUMMARY.md")).1;
    let pages =
        snapshot(&checkout().join("docs")).into_keys().filter(|name| name.ends_with(".md") && name != "SUMMARY.md");
    assert_eq!(BTreeSet::from_iter(listed), pages.collect());
}

#[test]
fn explain_knows_each_code_and_no_other_word() {
    let repo = Repo::empty();
    let kinds_of = |code: &str| crate::rig::json::column(&repo.report(&format!("explain {code}"))["rows"], "kind");
    for code in explained(read("docs/diagnostics.md").split_once("## Codes").unwrap().1).keys() {
        assert_eq!(kinds_of(code)[0], "diagnostic", "{code}");
    }
    for code in schema()["$defs"]["LossKind"]["enum"].as_array().unwrap() {
        assert_eq!(kinds_of(code.as_str().unwrap()).last().unwrap(), "loss", "{code}");
    }
    assert!(printed("explain limit").starts_with("diagnostic `limit`: A limit is passed.\n"));
    repo.run("explain Code").code(2);
}

#[test]
#[ignore = "real hosts"]
fn the_readme_leads_to_a_blocked_command_on_the_real_hosts() {
    crate::real::sealed(|| {
        let hosts = std::env::var("FND_TEST_HOSTS").expect("FND_TEST_HOSTS is not set; run scripts/real-hosts");
        let repo = Repo::empty();
        let reader = Reader::beside(&repo, Some(hosts.as_str()));
        reader.follow(&read("README.md"));
        let said = reader.enter("fnd-gen smoke --json --quiet").unwrap();
        let report: Value = serde_json::from_str(&said).unwrap();
        let rows = report["rows"].as_array().unwrap();
        assert_eq!(rows.iter().filter(|row| row["check"] == "guard" && row["state"] == "pass").count(), 3, "{said}");
    });
}

/// A page's anchors, as GitHub makes them, and the targets of its links.
fn anchors_and_links(page: &Path) -> (Vec<String>, Vec<String>) {
    let text = std::fs::read_to_string(page).unwrap();
    let (mut anchors, mut links, mut words) = (Vec::new(), Vec::new(), String::new());
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => links.push(dest_url.to_string()),
            Event::Start(Tag::Heading { .. }) => words.clear(),
            Event::Text(part) | Event::Code(part) => words.push_str(&part),
            Event::End(TagEnd::Heading(_)) => {
                let mut anchor = words.to_lowercase().replace(' ', "-");
                anchor.retain(|c| c.is_alphanumeric() || c == '-' || c == '_');
                anchors.push(anchor);
            }
            _ => {}
        }
    }
    (anchors, links)
}

#[test]
fn every_relative_link_leads_somewhere() {
    let docs = checkout().join("docs");
    let mut pages: Vec<PathBuf> =
        snapshot(&docs).into_keys().filter(|name| name.ends_with(".md")).map(|name| docs.join(name)).collect();
    pages.extend(["README.md", "CONTRIBUTING.md"].map(|name| checkout().join(name)));
    let mut broken = Vec::new();
    for page in &pages {
        for link in anchors_and_links(page).1.iter().filter(|link| !link.contains(':')) {
            let (file, anchor) = link.split_once('#').unwrap_or((link.as_str(), ""));
            let target = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            let is_found =
                target.exists() && (anchor.is_empty() || anchors_and_links(&target).0.iter().any(|has| has == anchor));
            if !is_found {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
