//! The arguments of `fnd-gen install` and `fnd-gen update`.

use clap::Args;

use crate::generator::cli::jobs::JobFlags;
use crate::generator::cli::options::{Plugins, ScopeFlag};
use crate::generator::source::config::ComponentKind;

#[derive(Args)]
pub(crate) struct Install {
    /// A folder, owner/repo or a git URL, each with an optional @ref [default: this project]
    #[arg(value_name = "SOURCE", conflicts_with_all = ["source", "out"])]
    pub(super) address: Option<String>,
    #[command(flatten)]
    pub(super) plugins: Plugins,
    /// Only these kinds of component, separated by commas
    #[arg(long, value_name = "KIND", value_delimiter = ',', requires = "address")]
    pub(super) only: Vec<ComponentKind>,
    #[command(flatten)]
    pub(super) scope: ScopeFlag,
    /// Ask nothing; with no --target, install into every host that is found
    #[arg(short, long)]
    pub(super) yes: bool,
    /// Copy where a link is the default; later installs keep that
    #[arg(long)]
    pub(super) copy: bool,
    #[command(flatten)]
    pub(super) flags: JobFlags,
}

impl Install {
    /// The kinds of `--only`, in one order and without repeats.
    pub(super) fn kinds(&self) -> Vec<ComponentKind> {
        ComponentKind::ALL.into_iter().filter(|kind| self.only.contains(kind)).collect()
    }
}

#[derive(Args)]
pub(crate) struct Update {
    #[command(flatten)]
    pub(super) plugins: Plugins,
    #[command(flatten)]
    pub(super) scope: ScopeFlag,
    /// Do not ask, even if what runs has changed
    #[arg(short, long)]
    pub(super) yes: bool,
    #[command(flatten)]
    pub(super) flags: JobFlags,
}
