//! `fnd-hook guards`, which lists and checks the rules and exceptions, and records the user's trust in a project's.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::finding::Finding;
use super::judgement::with_call;
use crate::analysis::command_rules::{BUILT_IN_RULES, CommandRule};
use crate::base::words::count;
use crate::project::checkout;
use crate::protocol::policy::Builtin;
use crate::runtime::hooks;
use crate::runtime::verdicts::{Severity, rules};
use crate::state::guard_files::{Content, GuardFile, GuardFiles, PROJECT_FILE, trust};

pub(super) fn run(arguments: &[&str]) -> Result<String> {
    let here = env::current_dir().context("cannot find the current folder")?;
    let files = GuardFiles::read(&here);
    match arguments {
        [] | ["list"] => Ok(list(&files)),
        ["check"] => check(&files),
        ["trust"] => trust_project(&files),
        ["untrust"] => {
            let root = checkout::nearest_with(&here, PROJECT_FILE).unwrap_or(checkout::root_of(&here));
            trust::withdraw(root)?;
            Ok(format!("no exception of {} is trusted now", root.display()))
        }
        _ => bail!("usage: fnd-hook guards list | check | trust | untrust"),
    }
}

fn list(files: &GuardFiles) -> String {
    let mut lines = vec!["Built in:".to_owned()];
    lines.extend(rules::ALL.iter().map(|rule| rule_line(rule.id, rule.about)));
    lines.extend(BUILT_IN_RULES.all().map(|rule| table_rule_line(&rule)));
    for file in &files.files {
        lines.push(format!("\nIn {}:", file.path.display()));
        lines.extend(file.problem());
        lines.extend(file.rules().all().map(|rule| table_rule_line(&rule)));
        for exception in file.exceptions() {
            let remark = if file.is_trusted(&exception) { "" } else { ", once you run `fnd-hook guards trust`" };
            lines.push(format!("  {exception}{remark}"));
        }
    }
    lines.join("\n")
}

fn table_rule_line(rule: &CommandRule) -> String {
    rule_line(&rule.id, &format!("A command that {}", rule.effect.replace(char::is_control, " ")))
}

fn rule_line(id: &str, about: &str) -> String {
    format!("  {id:36} {about}")
}

/// Finds the mistakes in the user's and the project's files that no hook call would show.
fn check(files: &GuardFiles) -> Result<String> {
    let mut known_ids: Vec<_> = rules::ALL.iter().map(|rule| rule.id.to_owned()).collect();
    known_ids.extend(BUILT_IN_RULES.all().map(|rule| rule.id));
    let mut mistakes = files.problems();
    let mut summaries = Vec::new();
    for file in files.files.iter().filter(|file| file.problem().is_none()) {
        let content = Content::parse(&std::fs::read_to_string(&file.path)?).unwrap_or_default();
        let mut found = Vec::new();
        for rule in &content.rules {
            if known_ids.contains(&rule.id) {
                found.push(format!("the id `{}` is taken, so an exception to it would lift two rules", rule.id));
            }
            known_ids.push(rule.id.clone());
            found.extend(failed_examples(rule)?);
        }
        for id in content.exceptions.iter().map(|exception| &exception.rule) {
            if !known_ids.contains(id) {
                found.push(format!("an exception names `{id}`, which is no rule; `fnd-hook guards list` shows them"));
            } else if !rules::takes_exceptions(id) {
                found.push(format!("the rule `{id}` takes no exception"));
            }
        }
        let path = file.path.display();
        mistakes.extend(found.iter().map(|mistake| format!("{path}: {mistake}")));
        let rule_count = count(content.rules.len(), "rule");
        summaries
            .push(format!("{path}: no mistake in {rule_count} and {}", count(content.exceptions.len(), "exception")));
    }
    if !mistakes.is_empty() {
        return Err(Finding(mistakes.join("\n")).into());
    }
    if summaries.is_empty() {
        return Ok(format!("there are no added rules or exceptions; a project keeps its own in {PROJECT_FILE}"));
    }
    Ok(summaries.join("\n"))
}

/// A line for each example to which the rule does not give the verdict that the example is filed under.
fn failed_examples(rule: &CommandRule) -> Result<Vec<String>> {
    let examples = &rule.examples;
    let mut failures = Vec::new();
    for (expected, commands) in [("deny", &examples.deny), ("ask", &examples.ask), ("pass", &examples.pass)] {
        for command in commands {
            let objections = with_call(command, |call| hooks::objections_of(Builtin::DestructiveGuard, call))?;
            let by_this_rule = objections.iter().filter(|objection| objection.rule == rule.id);
            let verdict = by_this_rule.map(|objection| objection.severity).max().map_or("pass", Severity::word);
            if verdict != expected {
                failures.push(format!("the rule `{}` says {verdict}, and not {expected}, to: {command}", rule.id));
            }
        }
    }
    Ok(failures)
}

/// Shows the project's exceptions that are not yet in force, and records trust in them if the user agrees.
fn trust_project(files: &GuardFiles) -> Result<String> {
    let (file, root) = project_file(files).with_context(|| format!("this project has no {PROJECT_FILE}"))?;
    if let Some(problem) = file.problem() {
        bail!("{problem}");
    }
    let mut exceptions = file.exceptions();
    exceptions.retain(|exception| !file.is_trusted(exception));
    if exceptions.is_empty() {
        return Ok(format!("no exception in {} waits for trust", file.path.display()));
    }
    // An agent's shell rarely has a terminal. Where it has one, the guards refuse this command.
    ensure!(io::stdin().is_terminal(), "only the user can trust exceptions; run this yourself, in a terminal");

    let mut stderr = io::stderr();
    writeln!(stderr, "{} asks for these exceptions to the guards:", file.path.display())?;
    for exception in &exceptions {
        writeln!(stderr, "  {exception}")?;
    }
    write!(stderr, "Trust them? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    if !["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
        return Err(Finding("nothing is trusted".to_owned()).into());
    }
    for exception in &exceptions {
        trust::grant(root, exception)?;
    }
    Ok(format!("trusted {}; `fnd-hook guards untrust` takes that back", count(exceptions.len(), "exception")))
}

/// The project's file, and the project's root.
fn project_file(files: &GuardFiles) -> Option<(&GuardFile, &Path)> {
    files.files.iter().find_map(|file| Some((file, file.project.as_deref()?)))
}
