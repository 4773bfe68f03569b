//! Checks a translation for silent losses. Each component and file of a plugin must be in the host's output, at the
//! path where prose and scripts look for it, or else be named in a loss.
//!
//! The check reads only what the translator produced, and knows no host. What it finds is a bug in fnd-gen.

use std::collections::HashSet;

use serde_json::Value;

use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{DeclaredHandler, Kind, LossKind, Server, SessionProse};
use crate::generator::translate::Output;
use crate::generator::translate::output::{LossReason, WHOLE_FILE};
use crate::generator::translate::own_manifest::is_manifest_or_catalog;
use crate::generator::tree::{File, RelPath};

const UNACCOUNTED: LossReason = LossReason {
    kind: LossKind::Component,
    effect: "This is missing from the output because of a bug in fnd-gen.",
    remedy: "Please report it, with the plugin's layout.",
};

/// Records a loss for each part that is missing without one, and returns an error for each.
pub(super) fn check(out: &mut Output<'_>) -> Vec<Diagnostic> {
    let missing = Ledger::of(out).missing_parts();
    let mut errors = Vec::new();
    for Part { file, name } in missing {
        out.lose(&UNACCOUNTED, &file, &name);
        let subject = if name.is_empty() { "this file".to_owned() } else { format!("`{name}`") };
        let message = format!("{subject} is missing from the output for {}, and no loss says why", out.host.title());
        let error = Diagnostic::error("unaccounted", message).file(out.plugin.display_path(&file));
        errors.push(error.fix("this is a bug in fnd-gen; please report it, with the plugin's layout"));
    }
    errors
}

/// A file of the plugin, or something that is declared in one.
struct Part {
    file: RelPath,
    /// Which part of the file is meant, such as a server's name. It is empty for the whole file.
    name: String,
}

impl Part {
    fn new(file: &RelPath, name: &str) -> Self {
        Self { file: file.clone(), name: name.to_owned() }
    }
}

/// What a translation has delivered, and what it has declared lost.
struct Ledger<'a> {
    out: &'a Output<'a>,
    /// The source files from which documents were made.
    translated: HashSet<&'a str>,
    /// The paths at which documents are written.
    document_paths: HashSet<&'a str>,
    /// Each string in the documents that are made from the plugin as a whole, such as its manifest.
    listed_values: HashSet<&'a str>,
    /// The file and the field of each loss that can explain why something is absent.
    lost: HashSet<(&'a str, &'a str)>,
}

impl<'a> Ledger<'a> {
    fn of(out: &'a Output<'a>) -> Self {
        let mut listed_values = HashSet::new();
        for document in out.documents.iter().filter(|document| document.source.is_root()) {
            for value in document.content.values.values() {
                collect_strings(value, &mut listed_values);
            }
        }
        let absences = out.losses.iter().filter(|loss| can_explain_absence(loss.code));
        Self {
            out,
            translated: out.documents.iter().map(|document| document.source.as_str()).collect(),
            document_paths: out.documents.iter().map(|document| document.path.as_str()).collect(),
            listed_values,
            lost: absences.map(|loss| (loss.file.as_str(), loss.field.as_str())).collect(),
        }
    }

    fn missing_parts(&self) -> Vec<Part> {
        let plugin = self.out.plugin;
        let mut missing = Vec::new();
        let components: HashSet<&RelPath> = plugin.component_paths().collect();
        for (path, file) in &plugin.files {
            if !self.has_file(path, file, components.contains(path)) {
                missing.push(Part::new(path, WHOLE_FILE));
            }
        }
        // Claude Code loads the components from the source's own files.
        if !self.out.host.is_native() {
            missing.extend(self.missing_components());
        }
        missing
    }

    fn missing_components(&self) -> Vec<Part> {
        let plugin = self.out.plugin;
        let prompts = plugin.prompts.iter().map(|prompt| (prompt.kind, &prompt.name, &prompt.path));
        let agents = plugin.agents.iter().map(|agent| (Kind::Agent, &agent.name, &agent.path));
        let mut missing = Vec::new();
        for (kind, name, path) in prompts.chain(agents) {
            if !self.has_component(kind, name, path) {
                missing.push(Part::new(path, name));
            }
        }
        for server in plugin.servers.iter().filter(|server| !self.has_server(server)) {
            missing.push(Part::new(&server.declared_in, &server.name));
        }
        for handler in plugin.hooks.handlers.iter().filter(|handler| !self.has_handler(handler)) {
            missing.push(Part::new(&handler.declared_in, &handler.label()));
        }
        for prose in plugin.session_prose.iter().filter(|prose| !self.has_session_prose(prose)) {
            missing.push(Part::new(&prose.path, &prose.name));
        }
        missing
    }

    fn has_file(&self, path: &RelPath, file: &File, is_component: bool) -> bool {
        let plugin = self.out.plugin;
        let is_in_place = match self.out.files.get(path) {
            Some(shipped) => shipped == file || plugin.references.contains(path),
            None => self.document_paths.contains(path.as_str()),
        };
        if is_in_place || self.is_lost(path, WHOLE_FILE) {
            return true;
        }
        if plugin.named_files.contains(path) {
            return false;
        }
        // These need not stay in place. Their contents are accounted for as components, or are for one host alone.
        is_component
            || plugin.hook_and_server_files.contains(path)
            || plugin.hooks.module_files.contains(path)
            || is_manifest_or_catalog(path)
    }

    fn has_component(&self, kind: Kind, name: &str, path: &RelPath) -> bool {
        self.translated.contains(path.as_str())
            || self.listed_values.contains(self.out.name(kind, name))
            || self.is_lost(path, WHOLE_FILE)
    }

    fn has_server(&self, server: &Server) -> bool {
        self.listed_values.contains(self.out.name(Kind::Server, &server.name))
            || self.out.is_server_turned_off(server)
            || self.is_lost(&server.declared_in, &server.name)
            || self.is_lost(&server.declared_in, &format!("{}.url", server.name))
    }

    fn has_handler(&self, handler: &DeclaredHandler) -> bool {
        let command = handler.fields.get("command").and_then(Value::as_str);
        command.is_some_and(|command| self.listed_values.contains(command))
            || self.is_lost(&handler.declared_in, &handler.label())
    }

    fn has_session_prose(&self, prose: &SessionProse) -> bool {
        let is_wanted = prose.hosts.contains(&self.out.host) && !prose.audience.is_empty();
        !is_wanted
            || self.translated.contains(prose.path.as_str())
            || self.listed_values.contains(prose.name.as_str())
            || self.is_lost(&prose.path, "inject")
    }

    fn is_lost(&self, file: &RelPath, field: &str) -> bool {
        self.lost.contains(&(file.as_str(), field))
    }
}

/// Whether a loss of this kind can say that something is absent. The other kinds say that it works differently.
fn can_explain_absence(kind: LossKind) -> bool {
    matches!(
        kind,
        LossKind::Component | LossKind::File | LossKind::Hooks | LossKind::McpServer | LossKind::SessionProse
    )
}

fn collect_strings<'a>(value: &'a Value, strings: &mut HashSet<&'a str>) {
    match value {
        Value::String(text) => {
            strings.insert(text);
        }
        Value::Array(items) => items.iter().for_each(|item| collect_strings(item, strings)),
        Value::Object(members) => members.values().for_each(|member| collect_strings(member, strings)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::generator::plan::Plan;
    use crate::generator::render::Purpose;
    use crate::generator::source::{Locations, Project};
    use crate::generator::translate::{Names, translator};
    use crate::protocol::Host;

    const FILES: [(&str, &str); 6] = [
        ("skills/a/SKILL.md", "---\ndescription: A\n---\nRead ${CLAUDE_PLUGIN_ROOT}/agents/deep/b.md"),
        ("agents/deep/b.md", "---\ndescription: B\n---\nB"),
        ("notes.txt", "plain"),
        (".mcp.json", r#"{"db": {"command": "db"}}"#),
        ("hooks/hooks.json", r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "check"}]}]}}"#),
        (".claude-plugin/plugin.json", r#"{"name": "p"}"#),
    ];

    /// What the check finds on each host but Claude Code, after `damage` is done to a sound translation.
    fn findings_after(damage: fn(&mut Output<'_>)) -> Vec<Vec<String>> {
        crate::generator::registry::register(crate::hosts::GENERATOR);
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in FILES {
            fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
            fs::write(folder.path().join(path), text).unwrap();
        }
        let locations = Locations { directory: folder.path().to_owned(), ..Locations::default() };
        let project = Project::open(&locations).unwrap().unwrap();
        let plan = Plan::of(&project, Purpose::Compare).unwrap();
        let mut findings = Vec::new();
        for host in project.targets().into_iter().filter(|host| *host != Host::native()) {
            let plugins = plan.all_plugins(host);
            let names = Names::assign(host, &plugins, &mut Vec::new());
            let mut out = Output::new(host, plugins[0], &names, &project.config);
            translator(host).plugin(&mut out);
            damage(&mut out);
            findings.push(check(&mut out).into_iter().map(|error| error.file).collect());
        }
        findings
    }

    #[test]
    fn whatever_a_translator_drops_is_found() {
        assert_eq!(findings_after(|_| {}), [[""; 0]; 3]);
        assert_eq!(findings_after(|out| out.files.clear()), [["agents/deep/b.md", "notes.txt"]; 3]);
        let without_documents = findings_after(|out| {
            out.documents.clear();
            out.losses.clear();
        });
        let components = ["skills/a/SKILL.md", "agents/deep/b.md", ".mcp.json", "hooks/hooks.json"];
        assert_eq!(without_documents, [components; 3]);
    }
}
