//! Compares the hooks' response to an event with what a scenario expects.

use super::file::{Expect, FileExpectation, ScenarioVerdict};
use super::localise::Placeholders;
use super::simulation::Response;
use crate::protocol::Host;
use crate::protocol::fault::HookFault;

/// How much of the reply a failure quotes.
const MAX_QUOTED_CHARACTERS: usize = 400;

/// Returns a line for each thing that went wrong. If there are any, one more line shows the reply.
pub(super) fn faults(expect: &Expect, response: &Response, host: Host, placeholders: &Placeholders<'_>) -> Vec<String> {
    let mut faults = response.faults.clone();
    if response.has_crashed && !expects_crash(expect) {
        faults.push("a hook crashed".to_owned());
    }
    let expected_verdict = verdict_on_host(expect.verdict, host);
    if response.verdict != expected_verdict {
        faults.push(format!("expected {expected_verdict:?}, got {:?}", response.verdict).to_lowercase());
    }
    let reply = response.texts.join("\n");
    faults.extend(text_faults(expect, &reply, placeholders));
    for (path, expectation) in &expect.files {
        faults.extend(file_fault(path, expectation, placeholders));
    }
    if !faults.is_empty() {
        faults.push(describe_reply(response, &reply));
    }
    faults
}

/// A scenario says that it expects a crash by having "exit status" in one of its `contains` texts.
fn expects_crash(expect: &Expect) -> bool {
    expect.contains.iter().any(|wanted| wanted.contains(HookFault::ExitStatus.mark()))
}

/// The verdict to expect on this host. On a host where a hook cannot ask the person, the hook refuses instead.
fn verdict_on_host(verdict: ScenarioVerdict, host: Host) -> ScenarioVerdict {
    if verdict == ScenarioVerdict::Ask && !host.facts().hooks.can_ask { ScenarioVerdict::Deny } else { verdict }
}

/// Names each text that the reply should hold and does not, and each that it holds and should not.
fn text_faults(expect: &Expect, reply: &str, placeholders: &Placeholders<'_>) -> Vec<String> {
    let mut faults = Vec::new();
    for wanted in &expect.contains {
        if !reply.contains(&placeholders.expand(wanted)) {
            faults.push(format!("the reply lacks {wanted:?}"));
        }
    }
    for unwanted in &expect.lacks {
        if reply.contains(&placeholders.expand(unwanted)) {
            faults.push(format!("the reply has {unwanted:?}"));
        }
    }
    faults
}

/// Says how a file of the project differs from what is expected of it, if it does.
fn file_fault(path: &str, expectation: &FileExpectation, placeholders: &Placeholders<'_>) -> Option<String> {
    let file = placeholders.project_root.join(path);
    match expectation {
        FileExpectation::Exists(true) if !file.exists() => Some(format!("{path} should exist")),
        FileExpectation::Exists(false) if file.exists() => Some(format!("{path} should not exist")),
        FileExpectation::Exists(_) => None,
        FileExpectation::Contains(wanted) => {
            let has_text = std::fs::read_to_string(file).is_ok_and(|text| text.contains(&placeholders.expand(wanted)));
            if has_text { None } else { Some(format!("{path} lacks {wanted:?}")) }
        }
    }
}

fn describe_reply(response: &Response, reply: &str) -> String {
    if response.hooks_run == 0 {
        return "no hook is wired for this event".to_owned();
    }
    let quoted: String = reply.chars().take(MAX_QUOTED_CHARACTERS).collect();
    format!("the reply: {quoted:?}")
}
