//! How a translator says what hooks do less well on its host, and the limits that several hosts share.

use crate::generator::model::LossKind;
use crate::generator::translate::output::LossReason;
use crate::protocol::event::Phase;
use crate::protocol::policy::{Builtin, Tools};

/// What hooks do less well on a host than on Claude Code. The host's abilities are stated elsewhere, in its
/// `host.toml`.
///
/// A limit becomes a loss only for a plugin that has a hook to which it applies.
pub(crate) struct HookLimits {
    pub(crate) built_in_hooks: &'static [BuiltinLimit],
    pub(crate) author_hooks: &'static [AuthorHookLimit],
    /// The loss to record for each text that a hook sends to the model at a session's start. It is `None` if the host
    /// delivers such text dependably.
    pub(crate) start_prose_risk: Option<LossReason>,
}

impl HookLimits {
    /// The limits of a host whose hooks can do all that Claude Code's can.
    pub(crate) const NONE: Self = Self { built_in_hooks: &[], author_hooks: &[], start_prose_risk: None };
}

/// Something that each of these built-in hooks does less well.
pub(crate) struct BuiltinLimit {
    pub(crate) hooks: &'static [Builtin],
    pub(crate) reason: LossReason,
}

/// Something that an author's own hook cannot do in one phase.
pub(crate) struct AuthorHookLimit {
    pub(crate) phase: Phase,
    /// The class of tools that the hook's matcher must name. With `None`, the limit applies to every hook of the phase.
    pub(crate) tools: Option<Tools>,
    pub(crate) reason: LossReason,
}

impl AuthorHookLimit {
    /// Whether the limit applies to a hook of `phase` whose matcher names these classes of tools.
    pub(super) fn applies_to(&self, phase: Phase, hook_tools: &[Tools]) -> bool {
        self.phase == phase && self.tools.is_none_or(|tools| hook_tools.contains(&tools))
    }
}

/// For a host that does not put a hook's question to the user.
pub(crate) const CANNOT_ASK: BuiltinLimit = BuiltinLimit {
    hooks: &[Builtin::DestructiveGuard, Builtin::SecretReadGuard, Builtin::PackageCheck, Builtin::ProtectChanges],
    reason: LossReason {
        kind: LossKind::Hooks,
        effect: "A hook cannot ask the user, so what this one would ask about is refused.",
        remedy: "The user runs the command, or makes the edit, themselves.",
    },
};

/// For a host that compacts the conversation whatever a hook replies.
pub(crate) const CANNOT_STOP_COMPACTION: AuthorHookLimit = AuthorHookLimit {
    phase: Phase::Compaction,
    tools: None,
    reason: LossReason {
        kind: LossKind::Hooks,
        effect: "The hook runs, but cannot stop a compaction.",
        remedy: "None is needed for a hook that only records.",
    },
};

/// For a host that does not tell a stop hook what the model said.
pub(crate) const NO_TRANSCRIPT: AuthorHookLimit = AuthorHookLimit {
    phase: Phase::Stop,
    tools: None,
    reason: LossReason {
        kind: LossKind::Hooks,
        effect: "The hook gets neither the model's last message nor a transcript in Claude Code's format.",
        remedy: "Judge by the project's files.",
    },
};

/// For a host that gives the model no hook's context before a tool call.
pub(crate) const NO_NOTES_BEFORE_TOOL: BuiltinLimit = BuiltinLimit {
    hooks: &[
        Builtin::SecretGuard,
        Builtin::MigrationGuard,
        Builtin::Rules,
        Builtin::Memory,
        Builtin::Notes,
        Builtin::CodeMap,
        Builtin::Presence,
    ],
    reason: LossReason {
        kind: LossKind::Hooks,
        effect: "The hook's notes before a tool call do not reach the model. Refusals do arrive.",
        remedy: "Put what must arrive in the session prose.",
    },
};

/// The same limit, for an author's hook.
pub(crate) const NO_CONTEXT_BEFORE_TOOL: AuthorHookLimit = AuthorHookLimit {
    phase: Phase::BeforeTool,
    tools: None,
    reason: LossReason {
        kind: LossKind::Hooks,
        effect: "The hook can refuse the call, but its context does not reach the model.",
        remedy: "None is needed for a hook that only refuses.",
    },
};
