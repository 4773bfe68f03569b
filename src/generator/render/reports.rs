//! The content of `PORTABILITY.md` and of the model map.

use serde_json::{Value, json};

use crate::generator::model::{Loss, Object};
use crate::generator::source::config::Config;
use crate::protocol::Host;

/// `losses` must be sorted.
pub(crate) fn portability(hosts: &[Host], losses: &[Loss]) -> Object {
    let group = |same: &[Loss]| {
        let mut rows = String::new();
        for loss in same {
            let accepted = if loss.accepted { "yes" } else { "no" };
            rows.extend([
                "| ",
                &cell(&loss.plugin),
                " | ",
                &cell(&loss.file),
                " | ",
                &cell(&loss.field),
                " | ",
                accepted,
                " |\n",
            ]);
        }
        json!({"code": same[0].code, "effect": same[0].effect, "remedy": same[0].remedy, "rows": rows})
    };
    let section = |host: &Host| {
        let groups =
            losses.chunk_by(|a, b| (a.host, a.effect) == (b.host, b.effect)).filter(|same| same[0].host == *host);
        json!({"title": host.title(), "groups": groups.map(group).collect::<Vec<_>>()})
    };
    Object::from_iter([("hosts".to_owned(), hosts.iter().map(section).collect())])
}

pub(crate) fn models(config: &Config) -> Object {
    let rows = config.models.iter().map(|(alias, row)| {
        let on = |host| match row.on(host) {
            Some((model, Some(effort))) => format!("{}, effort {}", cell(model), cell(effort)),
            Some((model, None)) => cell(model),
            None => "the session's model".to_owned(),
        };
        let mut cells = json!({"alias": cell(alias)});
        for host in Host::translated() {
            cells[host.id()] = on(host).into();
        }
        cells
    });
    Object::from_iter([("models".to_owned(), rows.collect::<Value>())])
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
