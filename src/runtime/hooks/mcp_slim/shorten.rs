//! Chooses the new text of each block of a result, and saves the originals.
//!
//! The result has a size limit, of which each text gets a share in proportion to its size. Each text is slimmed towards
//! its share. If the result is then still too large, each text that exceeds its share is replaced by a stub: a short
//! note that points to the saved original.
//!
//! `Spills` is the folder in which originals are saved. A `PassReason` says why a result is passed on unchanged.

use std::env;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::blocks::{is_bare_text, text_of};
use crate::analysis::slim::{self, Format, Goal, SMALL_BYTES, Slimmed};
use crate::protocol::facts::Delivery;
use crate::state::savings::{Decision, PassReason};
use crate::state::spill::Spills;
use crate::state::switches::Switches;

/// No limit is lower than this, so that a stub always fits.
const MIN_LIMIT: usize = 2048;
/// The room that is left below a new text, for the summary of the saving and the original's path.
const FOOTER_BYTES: usize = 400;

/// A result with new texts for some of its blocks.
pub(super) struct Shortened<'a> {
    /// The blocks that remain, still with their old texts.
    pub(super) blocks: &'a [Value],
    pub(super) new_texts: Vec<NewText>,
    pub(super) decision: Decision,
}

/// The text that takes the place of one block's.
pub(super) struct NewText {
    pub(super) block_index: usize,
    pub(super) text: String,
    /// The file that holds the old text.
    pub(super) original: PathBuf,
}

impl Shortened<'_> {
    /// The names of the files that hold the originals.
    pub(super) fn file_names(&self) -> Vec<String> {
        self.new_texts.iter().filter_map(|new| new.original.file_name()?.to_str()).map(str::to_owned).collect()
    }
}

/// The settings by which one result is shortened.
pub(super) struct Shortener<'a> {
    switches: &'a Switches,
    delivery: Delivery,
    /// How many bytes of text the result has.
    total_bytes: usize,
    /// The size limit and the deadline for the result as a whole.
    goal: Goal,
}

impl<'a> Shortener<'a> {
    /// Reads the settings, and starts the time budget.
    pub(super) fn new(switches: &'a Switches, delivery: Delivery, total_bytes: usize) -> Self {
        let chosen_limit = switches.number("FND_MCP_SLIM_STUB_BYTES") as usize;
        let limit = chosen_limit.min(delivery.text_limit.unwrap_or(usize::MAX)).max(MIN_LIMIT);
        let budget = Duration::from_millis(switches.number("FND_MCP_SLIM_BUDGET_MS"));
        let deadline = if budget.is_zero() { None } else { Instant::now().checked_add(budget) };
        Self { switches, delivery, total_bytes, goal: Goal { limit, deadline, max_values: slim::MAX_VALUES_IN_HOOK } }
    }

    /// Shortens the blocks, and adds to `stages` the names of the steps of slimming that left something out.
    pub(super) fn shorten<'b>(
        &self,
        blocks: &'b [Value],
        stages: &mut Vec<String>,
    ) -> Result<Shortened<'b>, PassReason> {
        let drafts = self.draft(blocks)?;
        let needs_stub = self.needs_stub(&drafts);
        let spills = Spills::private(self.switches).map_err(|_| PassReason::SpillFailed)?;
        if needs_stub && drafts.len() > 1 && self.may_merge(blocks) {
            return merge_into_one_stub(blocks, &spills);
        }

        let mut new_texts = Vec::new();
        for draft in &drafts {
            if needs_stub && self.exceeds_share(draft) {
                new_texts.push(stub(draft.block_index, draft.original, draft.slimmed.format, &spills)?);
            } else if let Some(text) = &draft.slimmed.text
                && draft.gain() > 0
            {
                let original = save(draft.original, &spills)?;
                new_texts.push(NewText { block_index: draft.block_index, text: text.clone(), original });
                stages.extend(draft.slimmed.stages.iter().map(ToString::to_string));
            }
        }
        if new_texts.is_empty() {
            let is_all_plain_text = drafts.iter().all(|draft| draft.slimmed.format == Format::Text);
            return Err(if is_all_plain_text { PassReason::PlainText } else { PassReason::NoGain });
        }
        let decision = if needs_stub { Decision::Stub } else { Decision::Compressed };
        Ok(Shortened { blocks, new_texts, decision })
    }

    /// Slims each text block. The whole result is left as it is if a block is an error message, or time runs out.
    fn draft<'b>(&self, blocks: &'b [Value]) -> Result<Vec<Draft<'b>>, PassReason> {
        let mut drafts = Vec::new();
        for (block_index, block) in blocks.iter().enumerate() {
            let Some(original) = text_of(block) else { continue };
            drafts.push(Draft { block_index, original, slimmed: slim::slim(original, self.goal_for(original)) });
        }
        if drafts.iter().any(|draft| draft.slimmed.format == Format::Error) {
            return Err(PassReason::Error);
        }
        if self.goal.is_late() {
            return Err(PassReason::Budget);
        }
        Ok(drafts)
    }

    /// The goal for one text is its share. A tiny share is raised to `SMALL_BYTES`, as far as the whole limit allows.
    fn goal_for(&self, text: &str) -> Goal {
        let least = SMALL_BYTES.min(self.goal.limit - FOOTER_BYTES);
        Goal { limit: self.share(text).max(least), ..self.goal }
    }

    /// The part of the limit that falls to a text by its size, less its footer.
    fn share(&self, text: &str) -> usize {
        let share = self.goal.limit as u128 * text.len() as u128 / self.total_bytes.max(1) as u128;
        (share as usize).saturating_sub(FOOTER_BYTES)
    }

    fn needs_stub(&self, drafts: &[Draft<'_>]) -> bool {
        let gain: usize = drafts.iter().map(Draft::gain).sum();
        let on_by_default = true;
        self.total_bytes - gain > self.goal.limit && self.switches.is_on("FND_MCP_SLIM_STUB", on_by_default)
    }

    /// Whether a text, even slimmed, is larger than its share and than a stub.
    fn exceeds_share(&self, draft: &Draft<'_>) -> bool {
        draft.original.len() - draft.gain() > self.share(draft.original).max(MIN_LIMIT)
    }

    /// Whether nothing is lost by joining the blocks: they have only text, or the host would take only that.
    fn may_merge(&self, blocks: &[Value]) -> bool {
        blocks.iter().all(is_bare_text) || self.delivery.text_limit.is_some()
    }
}

/// A block's slimmed text, before it is decided whether to use it.
struct Draft<'a> {
    block_index: usize,
    original: &'a str,
    slimmed: Slimmed,
}

impl Draft<'_> {
    /// How many bytes the slimmed text saves, once it has its footer.
    fn gain(&self) -> usize {
        let Some(text) = &self.slimmed.text else { return 0 };
        self.original.len().saturating_sub(text.len() + FOOTER_BYTES)
    }
}

/// Saves the texts of all blocks as one, and keeps only the first block, for the stub.
fn merge_into_one_stub<'a>(blocks: &'a [Value], spills: &Spills) -> Result<Shortened<'a>, PassReason> {
    let texts: Vec<_> = blocks.iter().filter_map(text_of).collect();
    let first_block = 0;
    let stub = stub(first_block, &texts.join("\n"), Format::Text, spills)?;
    Ok(Shortened { blocks: &blocks[..1], new_texts: vec![stub], decision: Decision::Stub })
}

/// Saves a block's text, and makes the stub that stands for it.
fn stub(block_index: usize, text: &str, format: Format, spills: &Spills) -> Result<NewText, PassReason> {
    let original = save(text, spills)?;
    let program = env::current_exe().ok();
    Ok(NewText { block_index, text: slim::stub(text, format, &original, program.as_deref()), original })
}

fn save(text: &str, spills: &Spills) -> Result<PathBuf, PassReason> {
    spills.save(text).map_err(|_| PassReason::SpillFailed)
}
