//! Diagnostics in the style of rustc, and as GitHub annotations.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::Options;
use super::print::{err, out};
use crate::generator::diagnostic::Diagnostic;

/// Repeats that are named under the first of their kind; the rest are counted.
const NAMED_REPEATS: usize = 3;
/// Errors of one kind that are shown in full.
const FULL_ERRORS: usize = 20;

/// `diagnostics` must be sorted. Errors come last, next to the prompt.
pub(super) fn print(diagnostics: &[Diagnostic], options: &Options) {
    let shown: Vec<_> = diagnostics.iter().filter(|found| found.is_error() || !options.quiet).collect();
    for kind in shown.chunk_by(|a, b| (a.severity, a.code) == (b.severity, b.code)).rev() {
        if options.verbose || kind[0].is_error() && kind.len() <= FULL_ERRORS {
            kind.iter().for_each(|found| render(found, &[]));
            continue;
        }
        let mut kind = kind.to_vec();
        // Repeats have the same words, apart from the names in backticks.
        let wording = |found: &Diagnostic| found.message.split('`').step_by(2).collect::<String>();
        kind.sort_by_cached_key(|found| wording(found));
        kind.chunk_by(|a, b| wording(a) == wording(b)).for_each(|same| render(same[0], &same[1..]));
    }
    if options.annotates() {
        for found in shown {
            let level = if found.is_error() { "error" } else { "warning" };
            let position = found.place.as_ref().map(|place| (place.line, place.column));
            annotate(level, found.code, &found.file, position, &format!("{}\nfix: {}", found.message, found.fix));
        }
    }
}

fn render(found: &Diagnostic, repeats: &[&Diagnostic]) {
    let level = if found.is_error() { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(&found.message).id(found.code));
    group = match &found.place {
        Some(place)
            if !place.snippet.is_empty() && place.snippet[..place.mark.0].chars().count() + 1 == place.column =>
        {
            let mark = AnnotationKind::Primary.span(place.mark.0..place.mark.1);
            group.element(Snippet::source(&place.snippet).line_start(place.line).path(&found.file).annotation(mark))
        }
        // The snippet is cut from a long line, so the renderer could not count the column itself.
        Some(place) => {
            let near = (!place.snippet.is_empty())
                .then(|| Level::NOTE.with_name("near").message(&place.snippet[place.mark.0..]));
            group.element(Origin::path(&found.file).line(place.line).char_column(place.column)).elements(near)
        }
        None => group.elements((!found.file.is_empty()).then(|| Origin::path(&found.file))),
    };
    group = group.element(Level::HELP.with_name("fix").message(&found.fix));
    if !repeats.is_empty() {
        let place = |found: &&Diagnostic| {
            found.place.as_ref().map_or(found.file.clone(), |place| format!("{}:{}", found.file, place.line))
        };
        let mut lines = vec![format!("{} more like it (`--verbose` shows them):", repeats.len())];
        let mut places: Vec<_> = repeats.iter().map(place).collect();
        places.dedup();
        let more = (places.len() > NAMED_REPEATS).then(|| "...".to_owned());
        lines.extend(places.into_iter().take(NAMED_REPEATS).chain(more));
        group = group.element(Level::NOTE.message(lines.join("\n")));
    }
    err!("{}\n", Renderer::styled().render(&[group]));
}

/// Prints a workflow command. GitHub wants the file relative to the checkout.
pub(super) fn annotate(level: &str, title: &str, file: &str, position: Option<(usize, usize)>, message: &str) {
    let escape = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let file = escape(file).replace(':', "%3A").replace(',', "%2C");
    let position = position.map(|(line, column)| format!(",line={line},col={column}")).unwrap_or_default();
    out!("::{level} file={file}{position},title={title}::{}", escape(message));
}
