//! Decides how each piece of session prose reaches the model: in a file that the host always reads, or through the
//! `conventions` hook. No agent gets a piece both ways, so the model reads each text once.
//!
//! Session prose is the text that a plugin sends to the model when a session or a subagent starts. Each piece is a
//! [`SessionProse`]. Its frontmatter names its audience under `inject`, and may tie it to a `switch` (an `FND_*`
//! variable) or a `profile` (a kind of project).

use super::output::{LossReason, Output};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{LossKind, SessionProse};
use crate::protocol::policy::{Audience, Builtin, Prose};

// Hosts count a hook's context in UTF-16 units.
/// Room for the lines above a handler's prose.
const HEADER_UNITS: usize = 512;
/// Room for the blank line between two pieces.
const SEPARATOR_UNITS: usize = 2;
/// Room for the path that replaces a placeholder, which is known only at run time.
const PLACEHOLDER_UNITS: usize = 256;

const ALWAYS_SENT: LossReason = LossReason {
    kind: LossKind::SessionProse,
    effect: "The prose is always sent: its switch or profile has no effect.",
    remedy: "Turn on the `conventions` hook under `[plugins.NAME.hooks]`.",
};
const SENT_TO_ALL_AGENTS: LossReason = LossReason {
    kind: LossKind::SessionProse,
    effect: "Subagents get this prose too: the host sends its instructions to every agent.",
    remedy: "Give it a `switch`; it then travels by hook.",
};
const NEEDS_HOOK: LossReason = LossReason {
    kind: LossKind::SessionProse,
    effect: "The host takes this prose only from a hook, so it is not sent.",
    remedy: "Turn on the `conventions` hook under `[plugins.NAME.hooks]`.",
};
const NO_SESSION_PROSE: LossReason = LossReason {
    kind: LossKind::SessionProse,
    effect: "The host has no such component as session prose, so it is not sent.",
    remedy: "Put the text in the skills that need it, with a partial.",
};
const NOT_SENT_TO_SUBAGENTS: LossReason = LossReason {
    kind: LossKind::SessionProse,
    effect: "The host lets no hook give context to a subagent.",
    remedy: "Put the text in the agents themselves, with a partial.",
};

impl<'a> Output<'a> {
    /// The session prose that a translator must write to files that its host always reads.
    pub(crate) fn session_prose_for_files(&self) -> Vec<&'a SessionProse> {
        let has_hook = self.has_conventions_hook();
        self.plugin.session_prose.iter().filter(|piece| self.belongs_in_file(piece, has_hook)).collect()
    }

    /// The session prose that the hook sends, packed into as few handlers as the host's cap allows. `start_risk` is the
    /// loss for prose that is sent at a session's start, if the host may drop it.
    pub(super) fn session_prose_for_hook(&mut self, start_risk: Option<&LossReason>) -> Vec<Prose> {
        let has_hook = self.has_conventions_hook();
        let mut budget = ContextBudget::new(self.host.facts().prose.hook_cap);
        let mut sent = Vec::new();
        for piece in &self.plugin.session_prose {
            if !piece.hosts.contains(&self.host) {
                continue;
            }
            if self.host_takes_no_prose() {
                self.lose(&NO_SESSION_PROSE, &piece.path, "inject");
                continue;
            }
            let audience = self.audience_left_to_hook(piece, has_hook);
            if audience.is_empty() {
                continue;
            }
            if !has_hook {
                self.lose(&NEEDS_HOOK, &piece.path, "inject");
                continue;
            }
            if let Some(risk) = start_risk
                && audience.contains(&Audience::Session)
            {
                self.lose(risk, &piece.path, piece.gate_key());
            }
            sent.push(self.pack(piece, audience, &mut budget));
        }
        sent
    }

    fn host_takes_no_prose(&self) -> bool {
        let facts = self.host.facts();
        facts.prose.files_reach.is_empty() && !facts.hooks.supports(Builtin::Conventions)
    }

    fn has_conventions_hook(&self) -> bool {
        let is_wired = self.settings().hooks.wired_for(self.host).contains_key(&Builtin::Conventions);
        is_wired && self.host.facts().hooks.supports(Builtin::Conventions)
    }

    /// Prose for the main agent goes in a file. Only the hook can check a switch or a profile, so a piece that has
    /// either is left to the hook, if the plugin has the hook.
    fn belongs_in_file(&self, piece: &SessionProse, has_hook: bool) -> bool {
        let is_for_main_agent = piece.hosts.contains(&self.host) && piece.audience.contains(&Audience::Session);
        let is_left_to_hook = has_hook && piece.is_gated();
        is_for_main_agent && !is_left_to_hook
    }

    /// The audiences to which the hook must send the piece: those that no file reaches, without the subagents if the
    /// host's hooks cannot reach them. This also records the piece's losses, whether it goes by file or by hook.
    fn audience_left_to_hook(&mut self, piece: &SessionProse, has_hook: bool) -> Vec<Audience> {
        let channels = &self.host.facts().prose;
        let mut audience = piece.audience.clone();

        let host_has_files = !channels.files_reach.is_empty();
        if host_has_files && self.belongs_in_file(piece, has_hook) {
            audience.retain(|recipient| !channels.files_reach.contains(recipient));
            if piece.audience == [Audience::Session] && channels.files_reach.contains(&Audience::Subagents) {
                self.lose(&SENT_TO_ALL_AGENTS, &piece.path, "inject");
            }
            if piece.is_gated() {
                self.lose(&ALWAYS_SENT, &piece.path, piece.gate_key());
            }
        }

        let includes_subagents = audience.iter().any(|recipient| *recipient != Audience::Session);
        if includes_subagents && !channels.hooks_reach_subagents {
            audience.retain(|recipient| *recipient == Audience::Session);
            self.lose(&NOT_SENT_TO_SUBAGENTS, &piece.path, "inject");
        }
        audience
    }

    /// Translates a piece and finds it a place in a handler. A piece that cannot fit under the host's cap is reported
    /// as an error.
    fn pack(&mut self, piece: &SessionProse, audience: Vec<Audience>, budget: &mut ContextBudget) -> Prose {
        let text = self.with_host_names(piece.body.trim()).into_owned();
        if let Err(overflow) = budget.spend(units_needed(&text), &audience) {
            self.report_overflow(overflow, budget.cap, piece);
        }
        Prose {
            name: piece.name.clone(),
            audience,
            switch: piece.switch.clone(),
            profile: piece.profiles.first().cloned(),
            other_profiles: piece.profiles.iter().skip(1).cloned().collect(),
            part: budget.current_part,
            text,
        }
    }

    fn report_overflow(&mut self, overflow: Overflow, cap: usize, piece: &SessionProse) {
        let too_long = format!("longer than the {cap} characters that {} takes from one hook", self.host.title());
        let error = match overflow {
            Overflow::OnePiece => {
                Diagnostic::error("limit", format!("this text is {too_long}")).fix("split it into several files")
            }
            Overflow::SubagentProse => {
                Diagnostic::error("limit", format!("the prose for subagents is {too_long}")).fix("send subagents less")
            }
        };
        self.diagnostics.push(error.file(self.plugin.display_path(&piece.path)));
    }
}

/// Counts prose against the host's cap on one handler's context. A session's start can be split over several handlers,
/// which are called parts. A subagent's start has only one.
struct ContextBudget {
    cap: usize,
    /// The number of the session-start handler that is being filled.
    current_part: usize,
    units_in_part: usize,
    units_for_subagents: usize,
}

/// What is too long for one handler.
#[derive(Clone, Copy)]
enum Overflow {
    OnePiece,
    /// All that subagents are sent, taken together.
    SubagentProse,
}

impl ContextBudget {
    fn new(cap: Option<usize>) -> Self {
        Self {
            cap: cap.unwrap_or(usize::MAX),
            current_part: 0,
            units_in_part: HEADER_UNITS,
            units_for_subagents: HEADER_UNITS,
        }
    }

    /// Counts a piece of this size, and opens the next part if the current one has no room for it.
    fn spend(&mut self, units: usize, audience: &[Audience]) -> Result<(), Overflow> {
        if audience.contains(&Audience::Session) {
            if self.units_in_part + units > self.cap {
                self.current_part += 1;
                self.units_in_part = 0;
            }
            self.units_in_part += units;
        }
        if audience != [Audience::Session] {
            self.units_for_subagents += units;
        }

        let overflow = if units > self.cap {
            Overflow::OnePiece
        } else if self.units_for_subagents > self.cap {
            Overflow::SubagentProse
        } else {
            return Ok(());
        };
        // The count starts again, so that the same excess is not reported for every later piece.
        self.units_for_subagents = 0;
        Err(overflow)
    }
}

/// The room that a text takes in a handler's context.
fn units_needed(text: &str) -> usize {
    let placeholders = text.matches("${CLAUDE_").count();
    text.encode_utf16().count() + SEPARATOR_UNITS + placeholders * PLACEHOLDER_UNITS
}
