//! What a hook answers, whichever host is asking. A reply can refuse a tool call or ask about it, but never approve it.

use serde_json::Value;

/// How a guard's reason for a refusal begins.
pub(crate) const REFUSAL_OPENING: &str = "This is refused: ";

const CANNOT_ASK: &str =
    "This needs the user's approval, which a hook cannot ask for here. The user can run it themselves.";

/// The answer of one hook, or of several merged. The default reply lets the host go on as it would.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Reply {
    pub(crate) verdict: Option<Verdict>,
    /// Text for the model.
    pub(crate) context: Vec<String>,
    /// Text for the person.
    pub(crate) notes: Vec<String>,
    /// A name for the session.
    pub(crate) title: Option<String>,
    /// A new text for the prompt. If the reply also denies the prompt, this being set means that the original prompt is
    /// not to be shown.
    pub(crate) prompt: Option<String>,
    /// New arguments for the tool, in the host's own shape.
    pub(crate) input: Option<Value>,
    /// A new result for the tool: text, or content blocks.
    pub(crate) output: Option<Value>,
    /// What the model must do before it may stop. The runtime makes one denial of these before a host gets the reply.
    pub(crate) stop_requests: Vec<String>,
    /// How much a hook shortened a text, such as `118,203 B → 29,412 B (−75.1%)`. A note says the same. A plugin's
    /// TypeScript module in Claude Code shows this in place of that note. No codec writes it to a host.
    pub(crate) saving: Option<String>,
}

impl Reply {
    pub(crate) fn deny(reason: impl Into<String>) -> Self {
        Self { verdict: Some(Verdict::Deny(reason.into())), ..Self::default() }
    }

    pub(crate) fn ask(reason: impl Into<String>) -> Self {
        Self { verdict: Some(Verdict::Ask(reason.into())), ..Self::default() }
    }

    pub(crate) fn context(text: impl Into<String>) -> Self {
        Self { context: vec![text.into()], ..Self::default() }
    }

    pub(crate) fn note(text: impl Into<String>) -> Self {
        Self { notes: vec![text.into()], ..Self::default() }
    }

    /// Refuses a call whose new `arguments` cannot be applied. Running it unchanged would skip whatever the hook that
    /// gave them wanted to prevent.
    pub(crate) fn deny_in_favour_of(arguments: &Value) -> Self {
        Self::deny(format!(
            "A hook changed this call in a way that cannot be applied here. Make the call again with: {arguments}"
        ))
    }

    /// Adds the reply of a later hook. The first title stays, and the last rewrite wins.
    pub(crate) fn merge(&mut self, later: Self) {
        self.verdict = match (self.verdict.take(), later.verdict) {
            (Some(earlier), Some(later)) => Some(earlier.merge(later)),
            (earlier, later) => earlier.or(later),
        };
        self.context.extend(later.context);
        self.notes.extend(later.notes);
        self.title = self.title.take().or(later.title);
        self.prompt = later.prompt.or(self.prompt.take());
        self.input = later.input.or(self.input.take());
        self.output = later.output.or(self.output.take());
        self.stop_requests.extend(later.stop_requests);
        self.saving = later.saving.or(self.saving.take());
    }

    /// The verdict as a reason to refuse. This is also for hosts that cannot dependably ask the user, so an `Ask`
    /// becomes a refusal too.
    pub(crate) fn refusal(&self) -> Option<String> {
        let reason = match self.verdict.as_ref()? {
            // Some hosts run the tool if a denial has no reason.
            Verdict::Deny(reason) if reason.trim().is_empty() => "A hook refused this.".to_owned(),
            Verdict::Deny(reason) => reason.clone(),
            Verdict::Ask(reason) => format!("{reason}\n{CANNOT_ASK}"),
        };
        Some(reason)
    }

    /// The reason to refuse and then the notes, for a host that has only one text for the person.
    pub(crate) fn refusal_with_notes(&self) -> Option<String> {
        let reason = self.refusal()?;
        Some(match self.joined_notes() {
            Some(notes) => format!("{reason}\n{notes}"),
            None => reason,
        })
    }

    /// All the text for the model, unless it is blank.
    pub(crate) fn joined_context(&self) -> Option<String> {
        let text = self.context.join("\n\n");
        if text.trim().is_empty() { None } else { Some(text) }
    }

    /// All the text for the person, if there is any.
    pub(crate) fn joined_notes(&self) -> Option<String> {
        let text = self.notes.join("\n");
        if text.is_empty() { None } else { Some(text) }
    }

    /// The text for the model, on an event whose reply cannot carry a message for the person. The notes are meant for
    /// the person, so the model is asked to pass them on.
    pub(crate) fn context_with_notes(&self) -> Option<String> {
        let request = self.joined_notes().map(|notes| format!("Tell the user: {notes}"));
        match (self.joined_context(), request) {
            (Some(context), Some(request)) => Some(format!("{context}\n\n{request}")),
            (context, request) => context.or(request),
        }
    }

    /// The reply's strongest effect.
    pub(crate) fn decision(&self) -> HookDecision {
        if let Some(verdict) = &self.verdict {
            match verdict {
                Verdict::Deny(_) => HookDecision::Deny,
                Verdict::Ask(_) => HookDecision::Ask,
            }
        } else if !self.stop_requests.is_empty() {
            HookDecision::Deny
        } else if self.prompt.is_some() || self.input.is_some() || self.output.is_some() {
            HookDecision::Rewrite
        } else if self.title.is_some() {
            HookDecision::Title
        } else if !self.context.is_empty() {
            HookDecision::Context
        } else if !self.notes.is_empty() {
            HookDecision::Note
        } else {
            HookDecision::Pass
        }
    }
}

/// A hook's objection, with its reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// The person is to decide on a tool call.
    Ask(String),
    /// Stops a tool call or a prompt. At a stop, it sends the model back to work.
    Deny(String),
}

impl Verdict {
    /// Makes one verdict of two. A denial beats a question, and reasons of the same kind are joined.
    fn merge(self, later: Self) -> Self {
        match (self, later) {
            (Self::Deny(first), Self::Deny(second)) => Self::Deny(join_reasons(first, &second)),
            (Self::Ask(first), Self::Ask(second)) => Self::Ask(join_reasons(first, &second)),
            (Self::Deny(reason), Self::Ask(_)) | (Self::Ask(_), Self::Deny(reason)) => Self::Deny(reason),
        }
    }
}

fn join_reasons(first: String, second: &str) -> String {
    if first == second { first } else { format!("{first}\n\n{second}") }
}

/// What came of one hook at one event: the strongest effect of its reply, or why it gave none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HookDecision {
    Deny,
    Ask,
    /// It replaced the prompt, or a tool's arguments or result.
    Rewrite,
    Title,
    Context,
    Note,
    /// It ran, and had nothing to say.
    Pass,
    /// It is switched off.
    Off,
    /// It failed.
    Fault,
}

impl HookDecision {
    /// The word that the trace stores.
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::Ask => "ask",
            Self::Rewrite => "rewrite",
            Self::Title => "title",
            Self::Context => "context",
            Self::Note => "note",
            Self::Pass => "pass",
            Self::Off => "off",
            Self::Fault => "fault",
        }
    }
}
