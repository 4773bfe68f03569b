//! What a journal records. The names of the variants and fields are the stored keys.

use serde::{Deserialize, Serialize};

use crate::project::feature::Step;

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum Entry {
    /// The session has started, been resumed or been compacted.
    Start {
        place: Place,
        cause: String,
    },
    /// The user has asked for something.
    Request {
        place: Place,
        text: String,
    },
    /// A file has been changed. The path starts at the checkout's root.
    Edit {
        path: String,
    },
    /// A shell command has printed this much.
    Shell {
        bytes: u64,
    },
    /// Tests, a build or a linter have run. `failure` has the telling lines of one that failed.
    Check {
        command: String,
        failure: Option<String>,
    },
    Milestone {
        what: Milestone,
        detail: String,
    },
    /// A hook has refused a call, asked about one, or sent the model back at a stop.
    Objection {
        hook: String,
        outcome: Outcome,
        reason: String,
    },
    /// The user has approved a plan.
    Plan {
        title: String,
        steps: Vec<Step>,
    },
    /// The model has written its whole to-do list.
    Todos {
        steps: Vec<Step>,
    },
    /// The model has added one to-do.
    TodoAdded {
        id: String,
        text: String,
    },
    TodoChanged {
        id: String,
        state: TodoState,
    },
    /// The model has ended its turn with this text.
    Answer {
        text: String,
    },
    /// The tokens that the model has read and written since the last such entry.
    Usage {
        tokens: u64,
    },
    End,
}

/// Where a session works.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Place {
    /// The host's id.
    pub(crate) host: String,
    /// The path of the checkout.
    pub(crate) checkout: String,
    /// It is empty with a detached `HEAD`, and outside git.
    pub(crate) branch: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Milestone {
    Commit,
    Push,
    Deploy,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Outcome {
    Refused,
    Asked,
    SentBack,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TodoState {
    Open,
    Done,
    Dropped,
}
