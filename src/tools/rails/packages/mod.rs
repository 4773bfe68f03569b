//! `fnd-tools packages`: asks a registry whether packages exist, and how old they are.
//!
//! `registry` finds the one that the package manager would use. Whatever is in doubt has the status `unknown`.

mod registry;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use crate::base::time::{self, DAY};
use crate::project::checkout;
use crate::protocol::codec::items;
use crate::tools::failure::{self, Status};
use crate::tools::http::{self, is_alphanumeric_or};
use crate::tools::verb::Verb;

/// A hook waits four seconds for the whole answer.
const TIMEOUT: Duration = Duration::from_secs(3);
const NEW_FOR: u64 = 14 * DAY;
const MAX_NAMES: usize = 50;
/// A longer record is that of a package with many versions, which is not new.
const MAX_RECORD_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub(in crate::tools) struct Packages {
    ecosystem: Ecosystem,
    #[arg(required = true)]
    names: Vec<String>,
    /// The folder whose manifest and configuration count
    #[arg(long, value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// The registry to ask [default: the one that the package manager is configured with]
    #[arg(long, value_name = "URL")]
    registry: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Ecosystem {
    Npm,
    Pypi,
    Crates,
}

impl Verb for Packages {
    fn run(&self) -> Result<Value> {
        if self.names.len() > MAX_NAMES {
            return Err(Status::Usage.because("too_many", format!("give at most {MAX_NAMES} names")));
        }
        let folder = std::path::absolute(&self.folder)?;
        let rows: Vec<_> = std::thread::scope(|scope| {
            let requests: Vec<_> =
                self.names.iter().map(|name| scope.spawn(|| self.status_of(&folder, name))).collect();
            let statuses = requests.into_iter().map(|request| request.join().unwrap_or("unknown"));
            self.names.iter().zip(statuses).map(|(name, status)| json!({"name": name, "status": status})).collect()
        });
        Ok(json!({"rows": rows}))
    }
}

impl Packages {
    fn status_of(&self, folder: &Path, name: &str) -> &'static str {
        if !is_alphanumeric_or(name, "-_.@/") || name.contains("..") {
            return "unknown";
        }
        if self.ecosystem.is_declared(folder, name) {
            return "declared";
        }
        let Some(registry) = registry::configured(self.ecosystem, folder, name, self.registry.as_deref()) else {
            return "unknown";
        };
        let status = self.ask(&registry, name);
        // `cargo add` takes `serde-json` for `serde_json`, and the other way round.
        if status == "absent" && matches!(self.ecosystem, Ecosystem::Crates) && name.contains(['-', '_']) {
            let other_spelling = if name.contains('-') { name.replace('-', "_") } else { name.replace('_', "-") };
            return self.ask(&registry, &other_spelling);
        }
        status
    }

    fn ask(&self, registry: &str, name: &str) -> &'static str {
        let address = format!("{}/{}", registry.trim_end_matches('/'), self.ecosystem.record_path(name));
        let accepted = "application/vnd.pypi.simple.v1+json, application/json, */*;q=0.1";
        let record = http::get_public(&address, accepted, TIMEOUT)
            .and_then(|response| response.require_success()?.bytes(MAX_RECORD_BYTES));
        match record.map_err(|error| failure::code_of(&error)) {
            Ok(record) if self.ecosystem.first_published(&record).is_some_and(|at| at + NEW_FOR > time::now()) => "new",
            Ok(_) | Err("too_large") => "exists",
            Err("not_found") => "absent",
            Err(_) => "unknown",
        }
    }
}

impl Ecosystem {
    /// Whether the project has the name already, as a dependency or as one of its own packages.
    fn is_declared(self, folder: &Path, name: &str) -> bool {
        let manifests: &[&str] = match self {
            Self::Npm => &["package.json"],
            Self::Pypi => &["pyproject.toml", "requirements.txt"],
            Self::Crates => &["Cargo.toml", "Cargo.lock"],
        };
        let root = checkout::root_of(folder);
        folder.ancestors().take_while(|above| above.starts_with(root)).any(|above| {
            let mut texts = manifests.iter().filter_map(|file| checkout::read(root, &above.join(file)).ok());
            let is_installed = matches!(self, Self::Npm) && above.join("node_modules").join(name).exists();
            is_installed || texts.any(|text| has_name(&text, name))
        })
    }

    /// Where a registry keeps a package's record.
    fn record_path(self, name: &str) -> String {
        let lower_case = name.to_lowercase();
        match (self, name.len()) {
            (Self::Npm, _) => name.replace('/', "%2f"),
            (Self::Pypi, _) => format!("{}/", lower_case.replace(['_', '.'], "-")),
            (Self::Crates, length @ (1 | 2)) => format!("{length}/{lower_case}"),
            (Self::Crates, 3) => format!("3/{}/{lower_case}", &lower_case[..1]),
            (Self::Crates, _) => format!("{}/{}/{lower_case}", &lower_case[..2], &lower_case[2..4]),
        }
    }

    /// Not every registry tells.
    fn first_published(self, record: &[u8]) -> Option<u64> {
        // A crate's record has a line of JSON for each version, the oldest first.
        let record: Value = serde_json::Deserializer::from_slice(record).into_iter().next()?.ok()?;
        let time = match self {
            Self::Npm => record["time"]["created"].as_str(),
            Self::Pypi => items(&record["files"]).iter().filter_map(|file| file["upload-time"].as_str()).min(),
            Self::Crates => record["pubtime"].as_str(),
        };
        time::parse_moment(time?)
    }
}

fn has_name(manifest: &str, name: &str) -> bool {
    let mut words = manifest.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.@/".contains(c));
    words.any(|word| word.eq_ignore_ascii_case(name))
}
