//! Sums up a build's losses on the terminal. A loss is something in a plugin that a host cannot do. PORTABILITY.md has
//! the full list, including the losses that the config accepts.

use crate::base::words::count;
use crate::generator::cli::options::Options;
use crate::generator::cli::print::{BOLD, err};
use crate::generator::model::Loss;
use crate::generator::source::Project;

/// Up to this many losses get a line each, also without `--verbose`.
const MAX_LISTED_LOSSES: usize = 3;

/// Prints a line for each host that has losses which the config does not accept. `losses` must be sorted by
/// host and then by code.
pub(super) fn print(project: &Project, losses: &[Loss], options: &Options) {
    let unaccepted: Vec<_> = losses.iter().filter(|loss| !loss.accepted).collect();
    if unaccepted.is_empty() {
        return;
    }
    let total = BOLD.paint(count(unaccepted.len(), "loss"));
    let full_list = project.display_path(&project.out.join("PORTABILITY.md"));
    err!("{total}; {full_list} gives each one's effect and remedy");

    let lists_each = options.verbose || unaccepted.len() <= MAX_LISTED_LOSSES;
    for host_losses in unaccepted.chunk_by(|a, b| a.host == b.host) {
        err!("  {:<9} {}", host_losses[0].host, counts_by_code(host_losses));
        if lists_each {
            for loss in host_losses {
                print_loss(loss);
            }
        }
    }
}

/// Says how many of the losses have each code.
fn counts_by_code(losses: &[&Loss]) -> String {
    let groups = losses.chunk_by(|a, b| a.code == b.code);
    let counts: Vec<_> = groups.map(|group| format!("{} {}", group.len(), group[0].code.code())).collect();
    counts.join(", ")
}

fn print_loss(loss: &Loss) {
    let file_and_field = format!("{} {}", loss.file, loss.field);
    err!("    {}: {}: {}", loss.plugin, file_and_field.trim_end(), loss.effect);
}
