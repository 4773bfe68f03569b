//! `fnd-tools audit`: runs each rule's `forbid` over the tracked files, and keeps the score's trend in `docs/quality.md`.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use regex_lite::Regex;
use serde_json::{Value, json};

use super::project_file::{self, as_cell};
use crate::base::marked_block::MarkedBlock;
use crate::base::time;
use crate::project::checkout;
use crate::project::rule::{Rule, Severity};
use crate::project::settings::{self, Settings};
use crate::tools::failure::Status;
use crate::tools::git::{listed_files, require_checkout};
use crate::tools::verb::{Verb, checkout_root};

const REPORT: &str = "docs/quality.md";
const BLOCK: MarkedBlock = MarkedBlock("fnd drift");
const TREND_HEADER: &str = "| Day | Score |\n|---|---|";
const FULL_SCORE: usize = 100;
const MAX_TREND_ROWS: usize = 20;
const MAX_LISTED_HITS: usize = 200;

#[derive(clap::Args)]
pub(in crate::tools) struct Audit {
    /// Leave docs/quality.md as it is
    #[arg(long)]
    dry_run: bool,
}

/// A rule with the place of each match, as a path and a line.
struct Checked<'a> {
    rule: &'a Rule,
    hits: Vec<(&'a str, usize)>,
}

impl Verb for Audit {
    fn run(&self) -> Result<Value> {
        let root = checkout_root()?;
        require_checkout(&root)?;
        let settings = Settings::read(&root);
        if let Some(problem) = &settings.problem {
            return Err(Status::Setup.because("settings_unreadable", problem));
        }
        let mut files = listed_files(&root, &["--deduplicate"])?;
        // These two spell out the rules, and so would match them.
        files.retain(|path| path != settings::FILE && path != REPORT);
        let mut checked = Vec::new();
        for rule in &settings.rules {
            let forbidden = rule.forbidden().map_err(|cause| Status::Setup.because("settings_unreadable", cause))?;
            checked
                .extend(forbidden.map(|forbidden| Checked { rule, hits: find_hits(&root, &files, rule, &forbidden) }));
        }
        if checked.is_empty() {
            return Err(Status::Refused.because("no_rules", format!("{} has no rule with `forbid`", settings::FILE)));
        }

        let penalty: usize = checked.iter().map(|one| one.hits.len() * weight(one.rule.severity)).sum();
        let score = FULL_SCORE.saturating_sub(penalty);
        let changed = !self.dry_run && write_report(&root, &checked, score)?;
        checked.sort_by_key(|one| std::cmp::Reverse(weight(one.rule.severity)));
        let rows = checked.iter().flat_map(|Checked { rule, hits }| {
            hits.iter()
                .map(|(file, line)| json!({"file": file, "line": line, "severity": rule.severity, "note": rule.note}))
        });
        let hits: usize = checked.iter().map(|one| one.hits.len()).sum();
        let rows: Vec<_> = rows.take(MAX_LISTED_HITS).collect();
        Ok(
            json!({"rows": rows, "score": score, "hits": hits, "file": (!self.dry_run).then_some(REPORT), "changed": changed}),
        )
    }
}

fn weight(severity: Severity) -> usize {
    match severity {
        Severity::Critical => 5,
        Severity::Major => 2,
        Severity::Minor => 1,
    }
}

fn find_hits<'a>(root: &Path, files: &'a [String], rule: &Rule, forbidden: &Regex) -> Vec<(&'a str, usize)> {
    let hits = files.par_iter().filter(|path| rule.covers(path)).flat_map_iter(|path| {
        let text = checkout::read(root, &root.join(path)).unwrap_or_default();
        let line_ends: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let lines = forbidden.find_iter(&text).map(|hit| line_ends.partition_point(|end| *end < hit.start()) + 1);
        lines.map(|line| (path.as_str(), line)).collect::<Vec<_>>()
    });
    hits.collect()
}

fn write_report(root: &Path, checked: &[Checked<'_>], score: usize) -> Result<bool> {
    let mut block = format!("The score is **{score}** of {FULL_SCORE}.\n\n| Rule | Weight | Hits |\n|---|---|---|\n");
    for Checked { rule, hits } in checked {
        block += &format!("| {} | {} | {} |\n", as_cell(&rule.note), weight(rule.severity), hits.len());
    }
    block += &format!("\n{TREND_HEADER}");
    let old_report = checkout::read(root, &root.join(REPORT)).unwrap_or_default();
    for (day, score) in trend(&old_report, score) {
        block += &format!("\n| {day} | {score} |");
    }
    project_file::put_block(root, REPORT, "# Drift from the project's rules\n", &BLOCK, &block)
}

/// The days on which the score changed, the latest first.
fn trend(old_report: &str, score: usize) -> Vec<(String, usize)> {
    let old_block = BLOCK.split(old_report).map_or("", |[_, block, _]| block);
    let mut rows: Vec<_> = old_block.lines().filter_map(trend_row).collect();
    let today = time::day_of(time::now());
    rows.retain(|(day, _)| *day != today);
    if rows.first().is_none_or(|(_, last_score)| *last_score != score) {
        rows.insert(0, (today, score));
    }
    rows.truncate(MAX_TREND_ROWS);
    rows
}

fn trend_row(line: &str) -> Option<(String, usize)> {
    let (day, score) = line.trim().trim_matches('|').split_once('|')?;
    time::parse_moment(day.trim())?;
    Some((day.trim().to_owned(), score.trim().parse().ok()?))
}
