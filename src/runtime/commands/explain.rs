//! `fnd-hook explain`, which says what a shell command would run and what the guards make of it. It runs none of it.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::Value;

use super::judgement::with_call;
use crate::analysis::shell::{Command, Script, UNKNOWN, with_unknown_shown};
use crate::base::text::shell_quote;
use crate::protocol::policy::Builtin;
use crate::runtime::call::Call;
use crate::runtime::hooks;
use crate::runtime::verdicts::{Objection, Severity, Standing, commands_at_fault, place_of, rules, standing};
use crate::state::guard_files::{self, PROJECT_FILE};

pub(super) fn run(arguments: &[&str]) -> Result<String> {
    // Among a command's own words, `--json` may be one of its flags.
    let (words, wants_json) = match arguments {
        ["--json", words @ ..] => (words, true),
        [_, "--json"] => (&arguments[..1], true),
        words => (words, false),
    };
    let words = words.strip_prefix(&["--"]).unwrap_or(words);
    let command = match words {
        [whole_command] => (*whole_command).to_owned(),
        _ => Vec::from_iter(words.iter().map(|word| shell_quote(word))).join(" "),
    };
    ensure!(!command.trim().is_empty(), "name a command, as in: fnd-hook explain 'git push --force'");
    let explanation = with_call(&command, Explanation::of)?;
    if wants_json { Ok(serde_json::to_string_pretty(&explanation)?) } else { Ok(explanation.text()) }
}

/// All that is said of a command. The names of the fields are the keys of the JSON.
#[derive(Serialize)]
struct Explanation {
    ok: bool,
    /// `pass`, `warn`, `ask` or `deny`.
    verdict: &'static str,
    /// The simple commands that would run, each indented by two spaces for each command that wraps it.
    commands: Vec<String>,
    findings: Vec<Finding>,
    /// Why a file of rules is ignored, and which guards are switched off.
    notes: Vec<String>,
}

/// One rule's objection.
#[derive(Serialize)]
struct Finding {
    rule: String,
    verdict: &'static str,
    effect: String,
    safer: String,
    /// The file whose exception lifts the objection.
    lifted_by: Option<PathBuf>,
    /// The file whose exception would lift it, if the user trusted that.
    awaits_trust: Option<PathBuf>,
    /// The TOML of an exception that would lift it. Some rules take none, and for some commands none is narrow enough.
    exception: Option<String>,
}

impl Explanation {
    fn of(call: &Call<'_>) -> Self {
        let mut notes = call.machine.guard_files().problems();
        let mut objections = Vec::new();
        let guards = call.policy.hooks.keys().copied().filter(|hook| hook.is_guard());
        let (guards_on, guards_off): (Vec<Builtin>, Vec<Builtin>) = guards.partition(|guard| call.is_on(*guard));
        for guard in &guards_on {
            objections.extend(hooks::objections_of(*guard, call));
        }
        if !guards_on.is_empty() {
            objections.extend(hooks::objections_of_every_guard(call));
        }
        notes
            .extend(guards_off.iter().map(|guard| format!("{} is off; {}=1 turns it on.", guard.id(), guard.switch())));

        let in_force =
            objections.iter().filter(|objection| !matches!(standing(call, objection), Standing::LiftedBy(_)));
        Self {
            ok: true,
            verdict: in_force.map(|objection| objection.severity).max().map_or("pass", Severity::word),
            commands: call.script().and_then(Result::ok).map(command_lines).unwrap_or_default(),
            findings: objections.iter().map(|objection| Finding::of(call, objection)).collect(),
            notes,
        }
    }

    fn text(&self) -> String {
        let mut paragraphs = Vec::new();
        if !self.commands.is_empty() {
            paragraphs.push(format!("This would run:\n  {}", self.commands.join("\n  ")));
        }
        paragraphs.push(format!("Verdict: {}", self.verdict));
        paragraphs.extend(self.findings.iter().map(Finding::text));
        if self.findings.iter().any(Finding::needs_exception) {
            paragraphs.push(format!(
                "Put an exception in {}.\nFor the whole team, put it in {PROJECT_FILE}, with a path from the \
                project's root; each member then runs `fnd-hook guards trust`.",
                guard_files::user_file().display()
            ));
        }
        paragraphs.extend(self.notes.iter().cloned());
        paragraphs.join("\n\n")
    }
}

impl Finding {
    fn of(call: &Call<'_>, objection: &Objection) -> Self {
        let mut finding = Self {
            rule: objection.rule.clone(),
            verdict: objection.severity.word(),
            effect: with_unknown_shown(&objection.effect),
            safer: objection.safer.clone(),
            lifted_by: None,
            awaits_trust: None,
            exception: exception_for(call, objection),
        };
        match standing(call, objection) {
            Standing::LiftedBy(file) => finding.lifted_by = Some(file.to_owned()),
            Standing::AwaitsTrust(file) => finding.awaits_trust = Some(file.to_owned()),
            Standing::Holds => {}
        }
        finding
    }

    fn needs_exception(&self) -> bool {
        self.exception.is_some() && self.lifted_by.is_none() && self.awaits_trust.is_none()
    }

    fn text(&self) -> String {
        let Self { rule, verdict, effect, safer, .. } = self;
        let way_out = if let Some(file) = &self.lifted_by {
            format!("An exception in {} switches the rule off here.", file.display())
        } else if let Some(file) = &self.awaits_trust {
            format!("An exception in {} holds once you run `fnd-hook guards trust`.", file.display())
        } else if let Some(exception) = &self.exception {
            format!("This exception would let it through:\n    {}", exception.replace('\n', "\n    "))
        } else if rules::takes_exceptions(rule) {
            "An exception for this would also cover other commands, since its words do not say all that it does."
                .to_owned()
        } else {
            "This rule takes no exception.".to_owned()
        };
        format!("Rule {rule} ({verdict}): this {effect}.\n  {safer}\n  {way_out}")
    }
}

fn command_lines(script: &Script) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, command) in script.commands.iter().enumerate() {
        let indent = "  ".repeat(script.with_wrappers(index).count() - 1);
        let mut words: Vec<_> = command.words.iter().map(|word| shown_word(word)).collect();
        words.extend(command.reads.iter().map(|path| format!("< {}", shown_word(path))));
        for write in &command.writes {
            words.push(format!("{} {}", if write.append { ">>" } else { ">" }, shown_word(&write.path)));
        }
        let remark = if command.is_guess { "   (if the program above runs its arguments)" } else { "" };
        lines.push(format!("{indent}{}{remark}", words.join(" ")));
    }
    lines
}

fn shown_word(word: &str) -> String {
    if word.contains(UNKNOWN) { with_unknown_shown(word) } else { shell_quote(word) }
}

/// An exception that lifts the objection, and no other. Its path is absolute, since in the user's own file a relative
/// one would hold in every project.
fn exception_for(call: &Call<'_>, objection: &Objection) -> Option<String> {
    let place = place_of(call, objection).display().to_string();
    if !rules::takes_exceptions(&objection.rule) || place.contains(UNKNOWN) {
        return None;
    }
    // A string in JSON is one in TOML too.
    let mut lines =
        format!("[[exceptions]]\nrule = {}\npath = {}", Value::from(objection.rule.as_str()), Value::from(place));
    if objection.path.is_none() {
        let command = whole_text(commands_at_fault(call, objection).first()?)?;
        lines += &format!("\ncommand = {}", Value::from(command));
    }
    Some(lines)
}

/// The command's words, if they say all that it does. An exception for less than that would cover other commands too.
fn whole_text(command: &Command) -> Option<String> {
    let is_fed_text = !command.stdin.trim_matches(UNKNOWN).is_empty();
    if is_fed_text || command.words.iter().any(|word| word.contains(UNKNOWN)) {
        return None;
    }
    Some(Vec::from_iter(command.words.iter().map(|word| shell_quote(word))).join(" "))
}
