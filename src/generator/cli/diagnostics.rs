//! Prints diagnostics in the style of rustc. If several have the same wording, the first is printed in full, and the
//! rest are summed up below it as its repeats.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::annotation::Annotation;
use super::options::Options;
use super::print::err;
use crate::generator::diagnostic::{Diagnostic, Place};

/// Up to this many errors with one code are each shown in full.
const MAX_FULL_ERRORS: usize = 20;
/// How many repeats are listed by file and line.
const MAX_NAMED_REPEATS: usize = 3;

/// Prints `diagnostics`, which must be sorted. `--quiet` leaves the warnings out.
pub(super) fn print(diagnostics: &[Diagnostic], options: &Options) {
    let to_print: Vec<_> = diagnostics.iter().filter(|diagnostic| diagnostic.is_error() || !options.quiet).collect();
    let groups = to_print.chunk_by(|a, b| a.severity == b.severity && a.code == b.code);
    // Errors sort first, and are printed last so that they end up next to the prompt.
    for group in groups.rev() {
        print_group(group, options);
    }
    if options.annotates() {
        for diagnostic in to_print {
            Annotation::from_diagnostic(diagnostic).print();
        }
    }
}

/// Prints diagnostics that have the same severity and code.
fn print_group(group: &[&Diagnostic], options: &Options) {
    let is_few_errors = group[0].is_error() && group.len() <= MAX_FULL_ERRORS;
    if options.verbose || is_few_errors {
        let no_repeats = &[];
        for diagnostic in group {
            print_one(diagnostic, no_repeats);
        }
        return;
    }
    let mut by_wording = group.to_vec();
    by_wording.sort_by_cached_key(|diagnostic| wording(diagnostic));
    for alike in by_wording.chunk_by(|a, b| wording(a) == wording(b)) {
        if let [first, repeats @ ..] = alike {
            print_one(first, repeats);
        }
    }
}

/// Returns the message without the names in backticks. Diagnostics with the same wording count as repeats.
fn wording(diagnostic: &Diagnostic) -> String {
    diagnostic.message.split('`').step_by(2).collect()
}

/// Prints one diagnostic in full, with a note on the `repeats` that it stands for.
fn print_one(diagnostic: &Diagnostic, repeats: &[&Diagnostic]) {
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let mut block = Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.code));
    if let Some(place) = &diagnostic.place {
        block = with_place(block, &diagnostic.file, place);
    } else if !diagnostic.file.is_empty() {
        block = block.element(Origin::path(&diagnostic.file));
    }
    block = block.element(Level::HELP.with_name("fix").message(&diagnostic.fix));
    if !repeats.is_empty() {
        block = block.element(Level::NOTE.message(note_on_repeats(repeats)));
    }
    err!("{}\n", Renderer::styled().render(&[block]));
}

/// Adds the file, line and column to the block, and the text there if the place has it.
fn with_place<'a>(block: Group<'a>, file: &'a str, place: &'a Place) -> Group<'a> {
    let origin = Origin::path(file).line(place.line).char_column(place.column);
    if place.snippet.is_empty() {
        return block.element(origin);
    }
    // The renderer counts the column from the start of a snippet. If the start of the line was cut off, that column
    // would be wrong, so the text is shown in a note instead.
    if !place.snippet_starts_line() {
        let text_from_mark = &place.snippet[place.mark.start..];
        return block.element(origin).element(Level::NOTE.with_name("near").message(text_from_mark));
    }
    let underline = AnnotationKind::Primary.span(place.mark.range());
    block.element(Snippet::source(&place.snippet).line_start(place.line).path(file).annotation(underline))
}

/// Counts the repeats, and names the first few of their places.
fn note_on_repeats(repeats: &[&Diagnostic]) -> String {
    let mut places: Vec<_> = repeats.iter().map(|repeat| file_and_line(repeat)).collect();
    places.dedup();
    if places.len() > MAX_NAMED_REPEATS {
        places.truncate(MAX_NAMED_REPEATS);
        places.push("...".to_owned());
    }
    format!("{} more like it (`--verbose` shows them):\n{}", repeats.len(), places.join("\n"))
}

fn file_and_line(diagnostic: &Diagnostic) -> String {
    match &diagnostic.place {
        Some(place) => format!("{}:{}", diagnostic.file, place.line),
        None => diagnostic.file.clone(),
    }
}
