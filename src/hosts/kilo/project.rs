//! Where Kilo CLI finds a repository's files, as measured at 7.7.7.

use super::translate::SCRIPT;
use crate::generator::team::ProjectPlacement;
use crate::hosts::opencode::project::place_in;

pub(super) fn place(project: &mut ProjectPlacement<'_>) {
    place_in(project, ".kilo", SCRIPT, ("kilo.json", "https://app.kilo.ai/config.json"));
}
