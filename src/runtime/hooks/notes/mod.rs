//! `notes`: sends each text that applies just now, within one budget. The hook `rules` sends only the project's rules.
//!
//! A `note` has a trigger, which is held against the event's `moment`. The notes come `from_settings`, `from_records` and
//! `shipped`, and that is also their order of rank: what does not fit waits for its trigger's next time.

mod from_records;
mod from_settings;
mod moment;
mod note;
mod shipped;

use anyhow::Result;

use self::moment::Moment;
use self::note::{Note, Repeat};
use crate::project::checkout;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

/// The most that all notes together add to one event. It is within every host's cap on a hook's reply.
const BUDGET_BYTES: usize = 6000;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let Some(moment) = Moment::of(call)? else { return Ok(Reply::default()) };
    send(call, &moment, &notes_for(call, &moment))
}

/// Where `notes` is on too, it sends the rules, so that they share its budget.
pub(super) fn run_rules_alone(call: &Call<'_>) -> Result<Reply> {
    if !call.settings_file().mentions("rules") || call.is_on(Builtin::Notes) {
        return Ok(Reply::default());
    }
    let Some(moment) = Moment::of(call)? else { return Ok(Reply::default()) };
    send(call, &moment, &from_settings::rules(call.settings()))
}

/// The notes that may apply at this moment. Files are read only for a moment that their notes can be about.
fn notes_for<'a>(call: &'a Call<'_>, moment: &Moment<'_>) -> Vec<Note<'a>> {
    let checkout_root = checkout::root_of(call.project);
    let mut notes = from_records::overrides(checkout_root, moment);
    if call.is_on(Builtin::Rules) {
        notes.extend(from_settings::rules(call.settings()));
    }
    notes.extend(from_settings::workflows(call.settings()));
    match moment {
        Moment::Start => {
            notes.extend(from_records::accepted_decisions(checkout_root));
            notes.extend(from_records::lessons(checkout_root, call.project));
            if call.is_on(Builtin::Memory) {
                notes.extend(shipped::setup_tip(call.project));
            }
        }
        Moment::Prompt { .. } => {
            notes.extend(from_records::lessons(checkout_root, call.project));
            notes.extend(shipped::topics());
        }
        Moment::Stop { .. } if !call.settings().economy => notes.extend(shipped::design_review(checkout_root)),
        _ => {}
    }
    notes
}

fn send(call: &Call<'_>, moment: &Moment<'_>, notes: &[Note<'_>]) -> Result<Reply> {
    // A host may drop a note that comes with a refusal, and the note would still be recorded as sent.
    if call.is_refused() && !matches!(moment, Moment::Stop { .. }) {
        return Ok(Reply::default());
    }
    let mut texts = Vec::new();
    let mut room = BUDGET_BYTES;
    for note in notes {
        let (text, occasion) = match note.trigger.occasion(moment) {
            Ok(Some(occasion)) => (note.text.clone(), occasion),
            Ok(None) => continue,
            Err(problem) => (format!("Tell the user: {problem}"), 0),
        };
        // The first note goes whatever its size, or one that is larger than the budget would never be sent.
        let fits = text.len() <= room || texts.is_empty();
        if fits && is_due(call, moment, &note.repeat, &text, occasion)? {
            room = room.saturating_sub(text.len());
            texts.push(text);
        }
    }
    Ok(match moment {
        Moment::Stop { .. } => Reply { stop_requests: texts, ..Reply::default() },
        _ => Reply { context: texts, ..Reply::default() },
    })
}

/// Whether the note has yet to be sent for this occasion. Asking records that it has been.
fn is_due(call: &Call<'_>, moment: &Moment<'_>, repeat: &Repeat, text: &str, occasion: u64) -> Result<bool> {
    match (repeat, moment) {
        (Repeat::Every(interval), _) => call.repository()?.take_turn(text, *interval),
        // Each start is an empty context, also after a compaction.
        (Repeat::EachOccasion, Moment::Start) => Ok(true),
        // Sessions store the key, so both hooks keep the one that `rules` has always used.
        (Repeat::EachOccasion, _) => {
            call.session(|session| session.is_first_time(&call.note_key(Builtin::Rules, occasion, text)))
        }
    }
}
