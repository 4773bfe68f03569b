//! `--jq`: the part of jq that picks values. The whole language, through the jaq crate, would make `fnd-hook` half as
//! large again.
//!
//! `parse` reads a filter into the stages, terms and steps that `step` defines, and `Filter::run` takes a document
//! through them. `|` separates stages, `,` separates a stage's terms, and a term is a path of steps such as `.a[0]`.

mod parse;
mod step;

use anyhow::Result;

use self::step::{Selector, Stage, Step};
use super::doc::{Doc, Id, Node};

/// How many of an object's keys a hint lists.
const MAX_HINT_KEYS: usize = 40;

/// A parsed filter, such as `.items[] | .id, .name`.
pub(crate) struct Filter {
    stages: Vec<Stage>,
}

/// What a filter found.
pub(crate) struct Answer {
    /// The result as JSON. Several results come as one list.
    pub(crate) json: String,
    /// For the first key that was found nowhere, a sentence that says what is there instead.
    pub(crate) hint: Option<String>,
}

impl Filter {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        Ok(Self { stages: parse::stages(text)? })
    }

    pub(crate) fn run(&self, doc: &mut Doc<'_>, root: Id) -> Result<Answer> {
        let mut evaluator = Evaluator { doc, hint: None };
        let mut values = vec![root];
        for stage in &self.stages {
            values = evaluator.run_stage(stage, &values)?;
        }
        let Evaluator { doc, hint } = evaluator;
        let may_give_several = self.stages.iter().any(Stage::may_give_several);
        let result = if may_give_several { doc.add(Node::Array(values)) } else { values[0] };
        Ok(Answer { json: doc.minified(result), hint })
    }
}

/// One run of a filter on a document.
struct Evaluator<'d, 'a> {
    doc: &'d mut Doc<'a>,
    hint: Option<String>,
}

/// A value inside a stage, which remembers the input that it came from so that the results can be put in order.
struct Traced {
    /// The position, among the stage's inputs, of the value that it came from.
    origin: usize,
    id: Id,
}

impl Evaluator<'_, '_> {
    fn run_stage(&mut self, stage: &Stage, inputs: &[Id]) -> Result<Vec<Id>> {
        let mut results = Vec::new();
        for term in &stage.terms {
            let mut values: Vec<_> = inputs.iter().enumerate().map(|(origin, &id)| Traced { origin, id }).collect();
            for step in term {
                values = match step {
                    Step::Each => self.children_of_each(&values),
                    Step::Select(selector) => self.select_from_each(selector, &values)?,
                };
            }
            results.extend(values);
        }
        // As in jq, each input goes through all of the terms before the next input does.
        results.sort_by_key(|result| result.origin);
        Ok(results.into_iter().map(|result| result.id).collect())
    }

    fn children_of_each(&self, values: &[Traced]) -> Vec<Traced> {
        let mut children = Vec::new();
        for value in values {
            children.extend(self.doc.children(value.id).iter().map(|&id| Traced { origin: value.origin, id }));
        }
        children
    }

    /// Gives one result for each value, which is null where the selector finds nothing.
    fn select_from_each(&mut self, selector: &Selector, values: &[Traced]) -> Result<Vec<Traced>> {
        let null = self.doc.add(Node::Scalar("null".into()));
        let mut results = Vec::with_capacity(values.len());
        let mut has_found_any = false;
        for value in values {
            let found = selector.select(self.doc, value.id)?;
            has_found_any |= found.is_some();
            results.push(Traced { origin: value.origin, id: found.unwrap_or(null) });
        }
        if !has_found_any
            && self.hint.is_none()
            && let Selector::Key(key) = selector
            && let Some(first) = values.first()
        {
            self.hint = Some(missing_key_hint(self.doc, key, first.id));
        }
        Ok(results)
    }
}

/// Says that the value `id` has no `key`, and gives the keys or the length that it does have.
fn missing_key_hint(doc: &Doc<'_>, key: &str, id: Id) -> String {
    if doc.is_array(id) {
        return format!("`{key}` is not found in a list of {}", doc.children(id).len());
    }
    let keys: Vec<_> = doc.members(id).map(|(key, _)| key).take(MAX_HINT_KEYS).collect();
    format!("`{key}` is not found in the keys: {}", keys.join(", "))
}
