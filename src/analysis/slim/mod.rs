//! Makes a large payload smaller. What keeps every value comes first, and the rest only as needed.

pub(crate) mod doc;
pub(crate) mod jq;
pub(crate) mod jsonl;
mod jsx;
mod log;
mod outline;
pub(crate) mod pack;
mod reduce;
mod sample;
#[cfg(test)]
mod tests;
pub(crate) mod unwrap;

use std::time::Instant;

pub(crate) use outline::stub;

use self::doc::{Doc, Id, MAX_DEPTH};
use self::reduce::Stage;

/// Nothing is left out of a payload of this size or less.
pub(crate) const SMALL_BYTES: usize = 4096;

#[derive(Clone, Copy)]
pub(crate) struct Goal {
    /// Past this size, strings are cut and lists are sampled.
    pub(crate) limit: usize,
    pub(crate) deadline: Option<Instant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Json,
    /// JSON that reports a failure. Every word of it may matter.
    Error,
    Jsonl,
    Log,
    Jsx,
    /// Our own output.
    Slimmed,
    Text,
}

impl Format {
    fn noun(self) -> &'static str {
        match self {
            Self::Json | Self::Error => "JSON",
            Self::Jsonl => "JSON lines",
            Self::Log => "log output",
            Self::Jsx => "JSX",
            Self::Slimmed | Self::Text => "text",
        }
    }
}

pub(crate) struct Slimmed {
    pub(crate) format: Format,
    /// `None` unless it is shorter than the input.
    pub(crate) text: Option<String>,
    /// Those that left something out.
    pub(crate) stages: Vec<&'static str>,
}

impl Goal {
    pub(crate) fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

pub(crate) fn slim(text: &str, goal: Goal) -> Slimmed {
    let unwrap::Payload { before, body, after } = unwrap::payload(text);
    let simply =
        |format, text: Option<String>, stages: &[&'static str]| Slimmed { format, text, stages: stages.to_vec() };
    let is_large = body.len() > SMALL_BYTES;
    let mut slimmed = if is_slimmed(&body) {
        return simply(Format::Slimmed, None, &[]);
    } else if let Some((doc, root)) = Doc::parse(&body, MAX_DEPTH) {
        slim_json(doc, root, body.len(), goal)
    } else if jsonl::is_jsonl(body.as_bytes()) {
        let profile = (body.len() > goal.limit).then(|| jsonl::profile(body.as_bytes()).ok()).flatten();
        simply(Format::Jsonl, profile.map(|(text, _)| text), &["profile"])
    } else if let Some(compacted) = jsx::slim(&body) {
        simply(Format::Jsx, Some(compacted), &[])
    } else if let Some(signal) = is_large.then(|| log::slim(&body)).flatten() {
        simply(Format::Log, Some(signal), &["log"])
    } else {
        simply(Format::Text, None, &[])
    };
    slimmed.text = slimmed.text.map(|body| before + &body + &after).filter(|shorter| shorter.len() < text.len());
    slimmed
}

/// Once slimmed, a fenced payload may be too small a part of its text to count as one.
fn is_slimmed(text: &str) -> bool {
    let fenced = text.split("```").nth(1).and_then(|fence| fence.split_once('\n')).map(|(_, body)| body);
    [text].into_iter().chain(fenced).any(|text| pack::sign_of(text).is_some() || text.starts_with(log::OPENING))
}

/// Only the stages that keep every value, on JSON alone. `None` unless the result is shorter.
pub(crate) fn lossless(text: &str) -> Option<String> {
    let (doc, root) =
        Doc::parse(text.trim_start_matches('\u{feff}'), MAX_DEPTH).filter(|_| pack::sign_of(text).is_none())?;
    Some(pack::pack(&doc, root, &[])).filter(|packed| packed.len() < text.len())
}

#[cfg(fuzzing)]
pub(crate) fn fuzz_round_trip(text: &str) {
    pack::sign_of(text).into_iter().for_each(|sign| drop(pack::expand(text, sign)));
    if let Some((doc, root)) = Doc::parse(text, MAX_DEPTH).filter(|_| pack::sign_of(text).is_none()) {
        let packed = pack::pack(&doc, root, &["Forced.".into()]);
        let expanded = pack::sign_of(&packed).map_or(Some(packed.clone()), |sign| pack::expand(&packed, sign).ok());
        assert_eq!(expanded, Some(doc.minified(root)));
    }
}

struct Attempt {
    root: Id,
    text: String,
    /// Each stage with its explanation.
    omissions: Vec<(&'static str, String)>,
}

fn slim_json(mut doc: Doc<'_>, root: Id, bytes: usize, goal: Goal) -> Slimmed {
    let mut best = Attempt { root, text: pack::pack(&doc, root, &[]), omissions: Vec::new() };
    if is_error(&doc, root) {
        return Slimmed { format: Format::Error, text: Some(best.text), stages: Vec::new() };
    }
    let mut after = |from: &Attempt, stages: &[Stage]| {
        let (mut root, mut omissions) = (from.root, from.omissions.clone());
        for stage in stages.iter().take_while(|_| !goal.is_late()) {
            if let Some((reduced, explanation)) = stage.apply(&mut doc, root) {
                root = reduced;
                omissions.push((stage.name(), explanation));
            }
        }
        let explanations: Vec<_> = omissions.iter().map(|(_, explanation)| explanation.clone()).collect();
        (root != from.root).then(|| Attempt { root, text: pack::pack(&doc, root, &explanations), omissions })
    };
    // A reader loses next to nothing by these two.
    for (stage, enough) in
        [(Stage::Markdown, SMALL_BYTES), (Stage::Noise, (bytes / 4).clamp(SMALL_BYTES, goal.limit.max(SMALL_BYTES)))]
    {
        let attempt = (best.text.len() > enough).then(|| after(&best, &[stage])).flatten();
        best = attempt.filter(|attempt| attempt.text.len() < best.text.len()).unwrap_or(best);
    }
    if best.text.len() > goal.limit {
        use Stage::{Sample, Strings};
        let harsher: [&[Stage]; 5] = [
            &[Strings(8000)],
            &[Sample(200), Strings(8000)],
            &[Sample(60), Strings(4000)],
            &[Sample(20), Strings(1500)],
            &[Sample(6), Strings(400)],
        ];
        let mut last = None;
        let fitting = harsher.iter().filter_map(|stages| after(&best, stages)).find_map(|attempt| {
            last = Some(attempt);
            last.take_if(|attempt| attempt.text.len() <= goal.limit)
        });
        // A loss that does not reach the limit has to be worth much.
        best = fitting.or(last.filter(|attempt| attempt.text.len() * 2 < best.text.len())).unwrap_or(best);
    }
    Slimmed {
        format: Format::Json,
        text: Some(best.text),
        stages: best.omissions.iter().map(|(name, _)| *name).collect(),
    }
}

fn is_error(doc: &Doc<'_>, root: Id) -> bool {
    ["errors", "errorMessages", "error", "isError"]
        .iter()
        .filter_map(|key| doc.get(root, key))
        .any(|value| !doc.is_blank(value))
}

/// The start and the end of a text, in about `limit` bytes.
fn cut(text: &str, limit: usize) -> String {
    if text.len() <= limit + 32 {
        return text.to_owned();
    }
    let head = crate::base::text::floor_boundary(text, limit * 3 / 4);
    let tail = (text.len() - limit / 4..text.len()).find(|at| text.is_char_boundary(*at)).unwrap_or(text.len());
    format!("{}[{} characters omitted]{}", &text[..head], text[head..tail].chars().count(), &text[tail..])
}
