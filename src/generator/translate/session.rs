//! Which channel carries each piece of session prose: a file that the host always reads, or the
//! `conventions` hook. Never both, so that the model reads each text once.

use super::output::{LossReason, Output};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{Convention, LossKind};
use crate::protocol::policy::{Audience, Builtin, Prose};

/// Room for a plugin's root, which is known only at run time, and for the lines above the prose.
const ROOT_UNITS: usize = 256;
const HEADER_UNITS: usize = 512;

const GATE: LossReason = LossReason {
    kind: LossKind::SessionProse,
    effect: "The prose is always sent: its switch or profile has no effect.",
    remedy: "Turn on the `conventions` hook under `[plugins.NAME.hooks]`.",
};
const ALL_AGENTS: LossReason = LossReason {
    kind: LossKind::SessionProse,
    effect: "Subagents get this prose too: the host sends its instructions to every agent.",
    remedy: "Give it a `switch`; it then travels by hook.",
};
const NO_HOOK: LossReason = LossReason {
    kind: LossKind::SessionProse,
    effect: "The host takes this prose only from a hook, so it is not sent.",
    remedy: "Turn on the `conventions` hook under `[plugins.NAME.hooks]`.",
};
const NO_SUBAGENTS: LossReason = LossReason {
    kind: LossKind::SessionProse,
    effect: "The host lets no hook give context to a subagent.",
    remedy: "Put the text in the agents themselves, with a partial.",
};

impl<'a> Output<'a> {
    fn has_conventions_hook(&self) -> bool {
        self.settings().hooks.on(self.host).contains_key(&Builtin::Conventions)
    }

    /// The prose for a host's always-read files.
    pub(crate) fn file_prose(&self) -> Vec<&'a Convention> {
        let has_hook = self.has_conventions_hook();
        let fits = |prose: &&Convention| {
            prose.hosts.contains(&self.host)
                && prose.audience.contains(&Audience::Session)
                && !(has_hook && prose.is_gated())
        };
        self.plugin.conventions.iter().filter(fits).collect()
    }

    /// The prose for the hook, packed into as few handlers as the host's cap allows. `risk` says what may become
    /// of a hook's context at session start.
    pub(crate) fn hook_prose(&mut self, risk: Option<&LossReason>) -> Vec<Prose> {
        let channels = &self.host.facts().prose;
        let (host, has_hook) = (self.host, self.has_conventions_hook());
        let in_files = if channels.files_reach.is_empty() { Vec::new() } else { self.file_prose() };
        let cap = channels.hook_cap.unwrap_or(usize::MAX);
        let (mut sent, mut part, mut in_part, mut to_subagents) = (Vec::new(), 0, HEADER_UNITS, HEADER_UNITS);
        for prose in self.plugin.conventions.iter().filter(|prose| prose.hosts.contains(&host)) {
            let mut audience = prose.audience.clone();
            if in_files.iter().any(|filed| filed.path == prose.path) {
                audience.retain(|reader| !channels.files_reach.contains(reader));
                if prose.audience == [Audience::Session] && channels.files_reach.contains(&Audience::Subagents) {
                    self.lose(&ALL_AGENTS, &prose.path, "inject");
                }
                if prose.is_gated() {
                    self.lose(&GATE, &prose.path, prose.gate_key());
                }
            }
            if !channels.hooks_reach_subagents
                && audience.extract_if(.., |reader| *reader != Audience::Session).count() > 0
            {
                self.lose(&NO_SUBAGENTS, &prose.path, "inject");
            }
            if audience.is_empty() {
                continue;
            } else if !has_hook {
                self.lose(&NO_HOOK, &prose.path, "inject");
                continue;
            }
            let text = self.rename(prose.body.trim()).into_owned();
            let units = text.encode_utf16().count() + 2 + text.matches("${CLAUDE_").count() * ROOT_UNITS;
            if audience.contains(&Audience::Session) {
                risk.iter().for_each(|risk| self.lose(risk, &prose.path, prose.gate_key()));
                (part, in_part) = if in_part + units > cap { (part + 1, units) } else { (part, in_part + units) };
            }
            to_subagents += if audience == [Audience::Session] { 0 } else { units };
            if units > cap || to_subagents > cap {
                let (what, fix) = if units > cap {
                    ("this text is", "split it into several files")
                } else {
                    ("the prose for subagents is", "send subagents less")
                };
                let message =
                    format!("{what} longer than the {cap} characters that {} takes from one hook", host.title());
                self.diagnostics
                    .push(Diagnostic::error("limit", message).file(self.plugin.shown(&prose.path)).fix(fix));
                to_subagents = 0;
            }
            sent.push(Prose {
                name: prose.name.clone(),
                audience,
                switch: prose.switch.clone(),
                profile: prose.profile.clone(),
                part,
                text,
            });
        }
        sent
    }
}
