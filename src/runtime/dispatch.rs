//! One event: read it, run every hook that is on, and answer. Any fault gives the host's neutral
//! reply and a note; only a hook's own verdict ever blocks.

use std::io::{Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;

use super::call::Call;
use super::switches::Switches;
use super::trace::Trace;
use super::{authors, hooks};
use crate::protocol::Host;
use crate::protocol::codec::{BLOCK_STATUS, codec, sender};
use crate::protocol::event::Phase;
use crate::protocol::policy::{Builtin, FORMAT, Policy};
use crate::protocol::reply::{Reply, Verdict};

/// Set by the launcher.
pub(super) const POLICY_VARIABLE: &str = "FND_POLICY";
const MAX_PAYLOAD_BYTES: u64 = 64 << 20;
/// Cursor's staff suggest 50 ms or more before a hook exits.
const FAST_EXIT_PAUSE: Duration = Duration::from_millis(60);

pub(super) fn run(wired: Host, phase: Phase, part: usize) -> ExitCode {
    // The note says that a hook failed; a backtrace on stderr would only reach the model.
    std::panic::set_hook(Box::new(|_| {}));
    let mut trace = Trace::start(wired, phase);
    let payload = read_payload();
    let host = payload.as_ref().map_or(wired, |payload| sender(wired, payload));
    trace.host = host;
    let reply = contain("the plugin's hooks", || answer(&payload?, wired, host, phase, part, &mut trace))
        .unwrap_or_else(|note| {
            trace.record("runtime", "fault");
            Reply::note(note)
        });
    let status = send(host, wired, phase, part, &reply);
    trace.finish();
    status
}

/// The reply of `hook`, or the note that says why there is none.
fn contain(name: &str, hook: impl FnOnce() -> Result<Reply>) -> Result<Reply, String> {
    let outcome =
        catch_unwind(AssertUnwindSafe(hook)).unwrap_or_else(|_| Err(anyhow!("an internal error; please report it")));
    outcome.map_err(|error| format!("fnd-hook skipped {name}: {error:#}"))
}

pub(super) fn read_payload() -> Result<Value> {
    let (mut stdin, mut bytes) = (std::io::stdin().lock(), Vec::new());
    stdin.by_ref().take(MAX_PAYLOAD_BYTES + 1).read_to_end(&mut bytes).context("cannot read the event")?;
    if bytes.len() as u64 > MAX_PAYLOAD_BYTES {
        // A host that cannot finish writing may report that in place of the reply.
        std::io::copy(&mut stdin, &mut std::io::sink()).ok();
        return Err(anyhow!("the event is larger than 64 MB"));
    }
    let payload: Value = serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(&bytes)))
        .context("the event is not JSON")?;
    ensure!(payload.is_object(), "the event is not a JSON object");
    Ok(payload)
}

/// JavaScript hosts write half an emoji as a lone `\ud83d`, which serde refuses. That must not get a command past the guards.
fn without_lone_surrogates(json: &str) -> std::borrow::Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut next) = (std::borrow::Cow::Borrowed(json), 0);
    while let Some(at) = json.get(next..).and_then(|rest| rest.find('\\')).map(|found| next + found) {
        next = at + 2;
        match (unit(at), unit(at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => next = at + 12,
            (Some(0xd800..=0xdfff), _) => mended.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    mended
}

/// The policy that the launcher named, and the plugin's root.
pub(super) fn read_policy() -> Result<(Policy, PathBuf)> {
    let path = std::env::var_os(POLICY_VARIABLE)
        .context("no policy is named; call this program through its launcher in the plugin's libexec folder")?;
    let path = std::path::absolute(path)?;
    let text = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let policy = serde_json::from_str::<Policy>(&text);
    // A newer policy may not parse as this version's, and its number explains that better.
    let format = policy
        .as_ref()
        .map(|policy| policy.format)
        .ok()
        .or_else(|| serde_json::from_str::<Value>(&text).ok()?["format"].as_u64());
    ensure!(
        format.is_none_or(|format| format <= FORMAT),
        "the policy has format {}, and this fnd-hook reads {FORMAT}; upgrade it",
        format.unwrap_or(0)
    );
    let policy = policy.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(policy.format > 0, "{} is not a policy", path.display());
    Ok((policy, path.ancestors().nth(2).unwrap_or(&path).to_owned()))
}

fn answer(payload: &Value, wired: Host, host: Host, phase: Phase, part: usize, trace: &mut Trace) -> Result<Reply> {
    let (policy, root) = read_policy()?;
    trace.plugin.clone_from(&policy.plugin);
    let mut event = codec(host).decode(phase, payload).map_err(|cause| anyhow!(cause))?;
    if event.interrupted {
        return Ok(Reply::default());
    }
    if !event.cwd.is_absolute() {
        event.cwd = std::env::current_dir().unwrap_or_default().join(&event.cwd);
    }
    // Claude Code's `cwd` follows the model's `cd`. Under another host the variable may be an outer session's.
    let claudes = std::env::var_os("CLAUDE_PROJECT_DIR").filter(|_| host.is_native()).map(PathBuf::from);
    let project =
        event.project.clone().or(claudes).filter(|folder| folder.is_absolute()).unwrap_or_else(|| event.cwd.clone());
    let switches = Switches::new(&project);
    let mut call = Call::new(host, &event, &policy, &root, &project, &switches);
    (call.imported, call.part) = (host != wired, part);
    let mut reply = built_in(&call, trace);
    if part == 0 {
        // A fault among the author's hooks must not undo a guard's denial.
        let outcome = contain("the plugin's own hooks", || Ok(authors::run(&call, trace)));
        reply.merge(outcome.unwrap_or_else(Reply::note));
    }
    if part == 0 && phase == Phase::SessionStart {
        reply.notes.extend(switches.problems().into_iter().chain(call.settings().problem.clone()));
    }
    Ok(reply)
}

fn built_in(call: &Call<'_>, trace: &mut Trace) -> Reply {
    let has_turn = |hook: Builtin| match (hook, call.event.phase) {
        (Builtin::Conventions, _) => true,
        (_, Phase::SessionStart) => call.part == call.policy.parts.get(&hook).copied().unwrap_or(0),
        // `doctor` sends a numbered call, which must leave no mark.
        _ => call.part == 0 || matches!(hook, Builtin::GitGuard | Builtin::AttributionGuard),
    };
    let mut reply = Reply::default();
    for hook in call.policy.hooks.keys().filter(|hook| hook.wants(call.event) && has_turn(**hook)) {
        if !call.is_on(*hook) {
            trace.record(hook.id(), "off");
            continue;
        }
        let outcome = contain(hook.id(), || hooks::run(*hook, call));
        let decision = outcome.as_ref().map_or("fault", Reply::decision);
        trace.record(hook.id(), decision);
        call.decisions.borrow_mut().push((*hook, decision));
        let outcome = outcome.map(|mut own| {
            super::module::hand_over(call, *hook, &mut own);
            own
        });
        reply.merge(outcome.unwrap_or_else(Reply::note));
    }
    if let (Some(Verdict::Deny(requests)), Phase::Stop) = (&mut reply.verdict, call.event.phase) {
        *requests = requests.replace(&format!("\n\n{}", hooks::stop::OPENING), "");
    }
    reply
}

fn send(host: Host, wired: Host, phase: Phase, part: usize, reply: &Reply) -> ExitCode {
    let codec = codec(host);
    if let Some(encoded) = codec.encode(phase, reply) {
        std::io::stdout().write_all(format!("{encoded}\n").as_bytes()).ok();
    }
    // Only `doctor` numbers a tool event, and it reads to the end.
    if !codec.loses_fast_output() || phase.has_tool() && part > 0 || *reply == Reply::default() {
        return ExitCode::SUCCESS;
    }
    // The status blocks even if the output is lost, and stderr reaches the host's log for every event.
    let refusal = reply.refusal().filter(|_| matches!(phase, Phase::BeforeTool | Phase::Prompt));
    if let Some(text) = refusal.clone().or(reply.joined_notes()) {
        writeln!(std::io::stderr(), "{text}").ok();
    }
    std::thread::sleep(FAST_EXIT_PAUSE);
    if refusal.is_some() && host == wired { ExitCode::from(BLOCK_STATUS) } else { ExitCode::SUCCESS }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_note_and_no_verdict() {
        let note = contain("git-guard", || panic!("a bug")).unwrap_err();
        assert_eq!(note, "fnd-hook skipped git-guard: an internal error; please report it");
    }
}
