//! `mcp-slim`: replaces a large MCP result by a shorter form and a handle to the original.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};

use crate::analysis::slim::{self, Format, Goal, SMALL_BYTES};
use crate::protocol::codec::output_blocks;
use crate::protocol::event::Action;
use crate::protocol::facts::Delivery;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::state::savings::{self, Saving, figure};
use crate::state::spill::{Spills, handle};

const SIGNATURE: &str = "fnd-mcp-slim:";
/// For a host that presents any replacement as a failure.
const SUCCEEDED: &str = "The call SUCCEEDED: do not repeat it. This is its result, shortened by a hook.";
/// A stub is smaller than this, and the lines below a slimmed text are much smaller.
const MIN_LIMIT: usize = 2048;
const FOOTER_BYTES: usize = 400;
const MAX_OVERFLOW_BYTES: u64 = 64 << 20;

/// Why a result is left as it is.
type Pass = &'static str;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let (Some(Action::Mcp { tool, .. }), Some(output)) =
        (call.action(), call.event.tool.as_ref().map(|tool| &tool.output))
    else {
        return Ok(Reply::default());
    };
    let overflow = overflow_file(output.as_str().unwrap_or(""));
    let bytes = text_bytes(output);
    let is_small = overflow.is_none() && bytes <= SMALL_BYTES;
    if is_small && savings::level(call.switches) < 2 || !call.leads(Builtin::McpSlim) {
        return Ok(Reply::default());
    }
    let delivery = call.host.facts().delivery;
    let mut job =
        Job { call, delivery, saving: Saving { host: Some(call.host), ..Saving::new("passed", tool, call.project) } };
    job.saving.spills.extend(overflow.and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned()));
    job.saving.before = bytes;
    let blocks = match overflow {
        Some(file) => {
            read_overflow(file, &call.event.transcript).map(|text| output_blocks(&text.into())).ok_or("host-overflow")
        }
        None if is_small => Err("small"),
        None => Ok(output_blocks(output)),
    };
    let replaced = blocks.and_then(|blocks| job.replace(&blocks));
    let mut saving = job.saving;
    saving.over_host_limit = overflow.is_some() || delivery.host_limit.is_some_and(|limit| saving.before > limit);
    let reply = match replaced {
        Ok((blocks, line)) => {
            // A subagent has nobody to tell.
            let notes = Vec::from_iter((delivery.shows_notes && call.event.agent.is_empty()).then_some(line));
            Reply { output: Some(blocks), notes, ..Reply::default() }
        }
        Err(reason) => {
            (saving.after, saving.reason) = (saving.before, Some(reason.to_owned()));
            Reply::default()
        }
    };
    saving.log(call.switches);
    Ok(reply)
}

fn text_of(block: &Value) -> Option<&str> {
    block["text"].as_str().filter(|_| block["type"] == "text")
}

fn text_bytes(output: &Value) -> usize {
    match output {
        Value::String(text) => text.len(),
        Value::Array(blocks) => blocks.iter().filter_map(text_of).map(str::len).sum(),
        other => other.to_string().len(),
    }
}

/// The file that Claude Code's notice of a result past its token limit names.
pub(in crate::runtime) fn overflow_file(notice: &str) -> Option<&Path> {
    let (_, rest) = notice.strip_prefix("Error: result (")?.lines().next()?.split_once("Output has been saved to ")?;
    Some(Path::new(rest.strip_suffix('.')?))
}

/// A server can forge the notice, so only a file among this session's own MCP results is read.
fn read_overflow(file: &Path, transcript: &str) -> Option<String> {
    let folder = Path::new(transcript.strip_suffix(".jsonl")?).join("tool-results").canonicalize().ok()?;
    let real = file.canonicalize().ok().filter(|real| real.parent() == Some(&folder))?;
    let is_result = real.file_name()?.to_str()?.starts_with("mcp-");
    real.metadata().ok().filter(|file| is_result && file.is_file() && file.len() <= MAX_OVERFLOW_BYTES)?;
    std::fs::read_to_string(real).ok()
}

struct Job<'a> {
    call: &'a Call<'a>,
    delivery: Delivery,
    saving: Saving,
}

/// A block's new text, before its original has been saved.
struct Draft<'a> {
    at: usize,
    original: &'a str,
    slimmed: slim::Slimmed,
}

impl Job<'_> {
    /// The new blocks, and the line that states the saving.
    fn replace(&mut self, output: &Value) -> Result<(Value, String), Pass> {
        let (switches, before) = (self.call.switches, text_bytes(output));
        let mut blocks = output.as_array().cloned().unwrap_or_default();
        let texts: Vec<_> = output.as_array().into_iter().flatten().map(text_of).collect();
        self.saving.before = before;
        if texts.iter().flatten().any(|text| text.ends_with(">>") && text.contains(SIGNATURE)) {
            return Err("already-slim");
        } else if texts.contains(&None) && self.delivery.text_limit.is_some() {
            return Err("binary");
        }
        let limit = (switches.number("FND_MCP_SLIM_STUB_BYTES") as usize)
            .min(self.delivery.text_limit.unwrap_or(usize::MAX))
            .max(MIN_LIMIT);
        let budget = Duration::from_millis(switches.number("FND_MCP_SLIM_BUDGET_MS"));
        let deadline = Instant::now().checked_add(budget).filter(|_| !budget.is_zero());
        let share = |text: &str| {
            ((limit as u128 * text.len() as u128 / before.max(1) as u128) as usize).saturating_sub(FOOTER_BYTES)
        };
        let goal = |text: &str| Goal { limit: share(text).max(SMALL_BYTES.min(limit - FOOTER_BYTES)), deadline };
        let originals = texts.iter().enumerate().filter_map(|(at, text)| Some((at, (*text)?)));
        let drafts: Vec<_> = originals
            .map(|(at, original)| Draft { at, original, slimmed: slim::slim(original, goal(original)) })
            .collect();
        if drafts.iter().any(|draft| draft.slimmed.format == Format::Error) {
            return Err("error");
        } else if (Goal { limit, deadline }).is_late() {
            return Err("budget");
        }
        let gain = |draft: &Draft<'_>| {
            draft.slimmed.text.as_ref().map_or(0, |text| draft.original.len().saturating_sub(text.len() + FOOTER_BYTES))
        };
        let needs_stub =
            before - drafts.iter().map(gain).sum::<usize>() > limit && switches.is_on("FND_MCP_SLIM_STUB", true);
        let spills = Spills::private(switches).map_err(|_| "spill-failed")?;
        let is_plain =
            |block: &Value| text_of(block).is_some() && block.as_object().is_some_and(|block| block.len() == 2);
        let mut shortened: Vec<(usize, String, PathBuf)> = Vec::new();
        let mut save = |at: usize, original: &str, text: Option<&String>, format: Format| -> Result<(), Pass> {
            let file = spills.save(original).map_err(|_| "spill-failed")?;
            shortened.push((at, text.cloned().unwrap_or_else(|| slim::stub(original, format, &file)), file));
            Ok(())
        };
        if needs_stub && drafts.len() > 1 && (blocks.iter().all(is_plain) || self.delivery.text_limit.is_some()) {
            let whole = texts.iter().flatten().copied().collect::<Vec<_>>().join("\n");
            save(0, &whole, None, Format::Text)?;
            blocks.truncate(1);
        } else {
            for draft in &drafts {
                if needs_stub && draft.original.len() - gain(draft) > share(draft.original).max(MIN_LIMIT) {
                    save(draft.at, draft.original, None, draft.slimmed.format)?;
                } else if gain(draft) > 0 {
                    save(draft.at, draft.original, draft.slimmed.text.as_ref(), draft.slimmed.format)?;
                    self.saving.stages.extend(draft.slimmed.stages.iter().map(|stage| (*stage).to_owned()));
                }
            }
        }
        if shortened.is_empty() {
            return Err(if drafts.iter().all(|draft| draft.slimmed.format == Format::Text) {
                "plain-text"
            } else {
                "no-gain"
            });
        }
        self.finish(blocks, &shortened, if needs_stub { "stub" } else { "compressed" })
    }

    fn finish(
        &mut self,
        mut blocks: Vec<Value>,
        shortened: &[(usize, String, PathBuf)],
        decision: &str,
    ) -> Result<(Value, String), Pass> {
        let before = self.saving.before;
        let mut write = |line: &str| {
            for (index, (at, text, file)) in shortened.iter().enumerate() {
                let line = if index + 1 == shortened.len() { format!("{line}\n") } else { String::new() };
                blocks[*at]["text"] = format!("{}\n{line}{}", text.trim_end(), handle(file)).into();
            }
            let preface = self.delivery.text_limit.map(|_| json!({"type": "text", "text": SUCCEEDED}));
            let all = Value::from_iter(preface.into_iter().chain(blocks.iter().cloned()));
            let joins = if self.delivery.text_limit.is_some() { 2 * blocks.len() } else { 0 };
            (text_bytes(&all) + joins, all)
        };
        // The figure counts its own line, whose length depends on the figure.
        let say = |after| format!("{SIGNATURE} {decision} {}", figure(before, after));
        let guess = (0..3).fold(before, |after, _| write(&say(after)).0);
        let (after, blocks) = write(&say(guess));
        if after >= before || self.delivery.text_limit.is_some_and(|limit| after > limit) {
            return Err(if after >= before { "no-gain" } else { "host-cap" });
        }
        (self.saving.decision, self.saving.after) = (decision.to_owned(), after);
        self.saving.spills =
            shortened.iter().filter_map(|(.., file)| Some(file.file_name()?.to_str()?.to_owned())).collect();
        Ok((blocks, say(guess)))
    }
}
