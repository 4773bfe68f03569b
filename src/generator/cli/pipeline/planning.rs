//! Opens the project and builds its output in memory. Each function returns `None` once errors have been reported.

use std::path::Path;

use anyhow::Result;

use super::access::{Access, lock_project};
use super::failure::fail;
use crate::generator::cli::options::Options;
use crate::generator::plan::Plan;
use crate::generator::render::Purpose;
use crate::generator::source::{Locations, Project};
use crate::protocol::Host;

/// A project with its output in memory.
pub(crate) struct Planned {
    pub(crate) project: Project,
    /// The output in memory. Its diagnostics hold no error.
    pub(crate) plan: Plan,
    /// The hosts that the run is about.
    pub(crate) hosts: Vec<Host>,
}

/// Opens the project and plans it, for a command that does not look at the output folder.
pub(crate) fn plan(options: &Options, purpose: Purpose) -> Result<Option<Planned>> {
    let Some(project) = open(options)? else { return Ok(None) };
    // A dry run's lock is for reading. It keeps a bump from changing the source while the source is read.
    let _project_lock = lock_project(&project, Access::DryRun, options)?;
    plan_of(project, options, purpose)
}

/// Finds the project and reads its config.
pub(crate) fn open(options: &Options) -> Result<Option<Project>> {
    open_at(&options.locations(), options)
}

/// Does the same as if the command had started in `folder`.
pub(crate) fn open_in(folder: &Path, options: &Options) -> Result<Option<Project>> {
    open_at(&Locations { directory: folder.to_owned(), ..Locations::default() }, options)
}

fn open_at(locations: &Locations, options: &Options) -> Result<Option<Project>> {
    match Project::open(locations)? {
        Ok(project) => Ok(Some(project)),
        Err(mistake) => {
            fail(&[mistake], options);
            Ok(None)
        }
    }
}

/// Plans a project that is open already.
pub(crate) fn plan_of(mut project: Project, options: &Options, purpose: Purpose) -> Result<Option<Planned>> {
    let hosts = options.choose_hosts(&mut project)?;
    let _progress = options.progress("building");
    let plan = Plan::of(&project, purpose)?;
    if plan.has_errors() {
        fail(&plan.diagnostics, options);
        return Ok(None);
    }
    Ok(Some(Planned { project, plan, hosts }))
}
