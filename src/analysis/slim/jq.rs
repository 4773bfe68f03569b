//! `--jq`: the part of jq that picks values. All of it, through jaq, would add half to the size of `fnd-hook`.

use anyhow::{Result, anyhow, bail};
use regex_lite::Regex;

use super::doc::{Doc, Id, Node};

const GRAMMAR: &str = r#"it takes paths such as .a[0]["b c"], [] and [2:5], several of them with commas, and then | keys or | length; pipe a path into jq for the rest"#;

enum Step {
    /// On a list, a number is an index.
    Key(String),
    Each,
    Slice(Option<isize>, Option<isize>),
    Keys,
    Length,
}

/// Stages joined by `|`, each of terms joined by `,`.
pub(crate) struct Filter(Vec<Vec<Vec<Step>>>);

impl Filter {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let token = Regex::new(
            r#"^\s*(?:([|,])|\.?\[\s*(-?\d*)\s*(:?)\s*(-?\d*)\s*\]|\.?\[?("(?:[^"\\]|\\.)*")\]?|(\.?)([\w$@-]+)|\.)"#,
        )?;
        let (mut stages, mut terms, mut steps, mut rest) = (Vec::new(), Vec::new(), None::<Vec<Step>>, text.trim());
        let refusal = |rest: &str| {
            anyhow!("`--jq` does not understand `{}`: {GRAMMAR}", if rest.is_empty() { text } else { rest })
        };
        while !rest.is_empty() {
            let found = token.captures(rest).filter(|_| !rest.starts_with("..")).ok_or_else(|| refusal(rest))?;
            let (part, after) = (|group| found.get(group).map(|part| part.as_str()), &rest[found[0].len()..]);
            let step = match (part(1), part(2), part(5), part(7)) {
                (Some(joiner), ..) => {
                    terms.push(steps.take().ok_or_else(|| refusal(rest))?);
                    stages.extend((joiner == "|").then(|| std::mem::take(&mut terms)));
                    rest = after;
                    continue;
                }
                (_, Some(from), ..) if part(3) == Some(":") => {
                    Some(Step::Slice(from.parse().ok(), found[4].parse().ok()))
                }
                (_, Some(""), ..) => Some(Step::Each),
                (_, Some(index), ..) => Some(Step::Key(index.to_owned())),
                (_, _, Some(quoted), _) => Some(Step::Key(serde_json::from_str(quoted)?)),
                (.., Some(word)) if part(6) == Some("") => Some(match word {
                    _ if steps.is_some() || after.trim_start().starts_with('(') => {
                        return Err(refusal(rest.trim_start()));
                    }
                    "keys" => Step::Keys,
                    "length" => Step::Length,
                    // Only a filter's first stage may leave its dot out.
                    _ if !stages.is_empty() => return Err(refusal(rest.trim_start())),
                    _ => Step::Key(word.to_owned()),
                }),
                (.., word) => word.map(|word| Step::Key(word.to_owned())),
            };
            steps.get_or_insert_default().extend(step);
            rest = after;
        }
        terms.push(steps.ok_or_else(|| refusal(rest))?);
        stages.push(terms);
        Ok(Self(stages))
    }

    /// The result as JSON; several come as one list. With it, what a step that found nothing could have found.
    pub(crate) fn run(&self, doc: &mut Doc<'_>, root: Id) -> Result<(String, Option<String>)> {
        let (mut values, mut hint) = (vec![root], None);
        for terms in &self.0 {
            let mut results = Vec::new();
            for steps in terms {
                let start = values.iter().copied().enumerate().collect::<Vec<_>>();
                results.extend(steps.iter().try_fold(start, |values, step| step.apply(doc, &values, &mut hint))?);
            }
            // As in jq, each value goes through all of the terms before the next does.
            results.sort_by_key(|(origin, _)| *origin);
            values = results.into_iter().map(|(_, value)| value).collect();
        }
        let is_several =
            self.0.iter().any(|terms| terms.len() > 1 || terms.iter().flatten().any(|step| matches!(step, Step::Each)));
        let result = if is_several { doc.add(Node::Array(values)) } else { values[0] };
        Ok((doc.minified(result), hint))
    }
}

impl Step {
    /// Each value carries the number of the one that it came from.
    fn apply(&self, doc: &mut Doc<'_>, values: &[(usize, Id)], hint: &mut Option<String>) -> Result<Vec<(usize, Id)>> {
        if let Self::Each = self {
            return Ok(values
                .iter()
                .flat_map(|(origin, id)| doc.children(*id).iter().map(|child| (*origin, *child)))
                .collect());
        }
        let found = values.iter().map(|(_, id)| self.pick(doc, *id)).collect::<Result<Vec<_>>>()?;
        if let (Self::Key(key), Some((_, first)), true) = (self, values.first(), found.iter().all(Option::is_none)) {
            let keys: Vec<_> = doc.members(*first).map(|(key, _)| key).take(40).collect();
            let there = if doc.is_array(*first) {
                format!("a list of {}", doc.children(*first).len())
            } else {
                format!("the keys: {}", keys.join(", "))
            };
            hint.get_or_insert(format!("`{key}` is not found in {there}"));
        }
        let null = doc.add(Node::Scalar("null".into()));
        Ok(values.iter().zip(found).map(|((origin, _), id)| (*origin, id.unwrap_or(null))).collect())
    }

    fn pick(&self, doc: &mut Doc<'_>, id: Id) -> Result<Option<Id>> {
        let characters = matches!(self, Self::Slice(..) | Self::Length)
            .then(|| doc.string(id))
            .flatten()
            .map(|text| Vec::from_iter(text.chars()));
        let length = characters.as_ref().map_or(doc.children(id).len(), Vec::len);
        let at = |index: isize| if index < 0 { length.checked_add_signed(index) } else { Some(index.unsigned_abs()) };
        let number = |doc: &mut Doc<'_>, number: usize| doc.add(Node::Scalar(number.to_string().into()));
        Ok(match self {
            Self::Key(index) if doc.is_array(id) => {
                index.parse().ok().and_then(at).and_then(|at| doc.children(id).get(at).copied())
            }
            Self::Key(key) => doc.get(
                id,
                super::doc::quoted(key).strip_prefix('"').and_then(|key| key.strip_suffix('"')).unwrap_or(key),
            ),
            Self::Slice(from, to) => {
                let [from, to] =
                    [from.map_or(Some(0), at), to.map_or(Some(length), at)].map(|at| at.unwrap_or(0).min(length));
                match characters {
                    Some(characters) => Some(doc.add_string(&String::from_iter(&characters[from..to.max(from)]))),
                    None => doc
                        .is_array(id)
                        .then(|| doc.children(id)[from..to.max(from)].to_vec())
                        .map(|items| doc.add(Node::Array(items))),
                }
            }
            Self::Length if characters.is_some() || ["", "null"].contains(&doc.token(id)) => Some(number(doc, length)),
            Self::Keys if doc.token(id).is_empty() => {
                let mut keys = match doc.node(id) {
                    Node::Object(keys, _) => doc.children(*keys).to_vec(),
                    _ => (0..length).map(|index| number(doc, index)).collect(),
                };
                keys.sort_by_key(|key| doc.spelling(*key));
                Some(doc.add(Node::Array(keys)))
            }
            _ => bail!("{} has no keys or length", super::cut(doc.token(id), 60)),
        })
    }
}
