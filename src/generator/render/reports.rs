//! The values for the templates of the two reports. `PORTABILITY.md` lists the losses: what each host cannot do.
//! `MODELS.md` shows the model map, which is the `[models]` table of `fnd-gen.toml`.

use serde::Serialize;

use crate::generator::model::{Loss, LossKind, Object};
use crate::generator::source::config::Config;
use crate::generator::source::overrides::ModelRow;
use crate::generator::translate::view::{Content, FIELDS};
use crate::protocol::Host;

/// Each report's file has the name of its template.
pub(crate) const PORTABILITY: &str = "PORTABILITY.md";
pub(crate) const MODELS: &str = "MODELS.md";

#[derive(Serialize)]
struct Portability {
    hosts: Vec<HostSection>,
}

#[derive(Serialize)]
struct HostSection {
    title: &'static str,
    groups: Vec<LossGroup>,
}

/// The losses on one host that have the same effect.
#[derive(Serialize)]
struct LossGroup {
    code: LossKind,
    effect: &'static str,
    remedy: &'static str,
    /// One row of a Markdown table for each loss. There can be many thousands, so for speed they are written here and
    /// not by a loop in the template.
    rows: String,
}

/// The `[models]` table, with a column for each default or configured target but Claude Code.
#[derive(Serialize)]
struct ModelMap {
    /// The titles of the columns.
    hosts: Vec<&'static str>,
    rows: Vec<ModelMapRow>,
}

#[derive(Serialize)]
struct ModelMapRow {
    alias: String,
    /// One cell for each column.
    models: Vec<String>,
}

/// The same table for templates that pick their own columns.
#[derive(Serialize)]
struct ModelFields {
    models: Vec<ModelsByHost>,
}

#[derive(Serialize)]
struct ModelsByHost {
    alias: String,
    /// A cell for each host but Claude Code, under the host's id.
    #[serde(flatten)]
    cells: Object,
}

/// The content of `PORTABILITY.md`. `losses` must be sorted, since only neighbours are grouped.
pub(crate) fn portability(hosts: &[Host], losses: &[Loss]) -> Content {
    let hosts = hosts.iter().map(|host| host_section(*host, losses)).collect();
    Content::named(PORTABILITY, FIELDS, &Portability { hosts })
}

/// The content of `MODELS.md`. Prose templates see these values too.
pub(crate) fn models(config: &Config) -> Content {
    let models = config.models.iter().map(|(alias, row)| models_by_host(alias, row)).collect();
    Content::named(MODELS, FIELDS, &ModelFields { models }).and("model_map", &model_map(config))
}

fn host_section(host: Host, losses: &[Loss]) -> HostSection {
    let mut groups = Vec::new();
    for alike in losses.chunk_by(|one, next| one.host == next.host && one.effect == next.effect) {
        let first = &alike[0];
        if first.host == host {
            groups.push(LossGroup { code: first.code, effect: first.effect, remedy: first.remedy, rows: rows(alike) });
        }
    }
    HostSection { title: host.title(), groups }
}

fn rows(losses: &[Loss]) -> String {
    let mut rows = String::new();
    for loss in losses {
        for text in [&loss.plugin, &loss.file, &loss.field] {
            rows.extend(["| ", &cell(text), " "]);
        }
        rows.push_str(if loss.accepted { "| yes |\n" } else { "| no |\n" });
    }
    rows
}

fn model_map(config: &Config) -> ModelMap {
    let targets = config.hosts();
    let columns: Vec<Host> =
        Host::translated().filter(|host| host.facts().is_default_target || targets.contains(host)).collect();
    let mut rows = Vec::new();
    for (alias, row) in &config.models {
        let models = columns.iter().map(|host| model_cell(row, *host)).collect();
        rows.push(ModelMapRow { alias: cell(alias), models });
    }
    ModelMap { hosts: columns.iter().map(|host| host.title()).collect(), rows }
}

fn models_by_host(alias: &str, row: &ModelRow) -> ModelsByHost {
    let cells = Host::translated().map(|host| (host.id().to_owned(), model_cell(row, host).into())).collect();
    ModelsByHost { alias: cell(alias), cells }
}

fn model_cell(row: &ModelRow, host: Host) -> String {
    match row.on(host) {
        Some((model, Some(effort))) => format!("{}, effort {}", cell(model), cell(effort)),
        Some((model, None)) => cell(model),
        None => "the session's model".to_owned(),
    }
}

/// The user's text as a code span that cannot break out of a table's cell.
fn cell(text: &str) -> String {
    if text.is_empty() {
        String::new()
    } else if text.contains(['|', '`', '\n', '\r']) {
        format!("`{}`", text.replace('|', "\\|").replace('`', "'").replace(['\n', '\r'], " "))
    } else {
        ["`", text, "`"].concat()
    }
}
