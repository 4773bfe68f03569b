//! The command line: the only code that prints.

mod build;
mod bump;
mod check;
mod diagnostics;
mod dist;
mod doctor;
mod init;
mod install;
mod jobs;
mod print;
mod report;
mod rows;
mod savings;
mod smoke;
mod test;
mod uninstall;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{Args, CommandFactory, Parser, Subcommand};

use self::print::{err, out};
use super::diagnostic::unknown_plugin;
use super::plan::Plan;
use super::source::config::Config;
use super::source::{Locations, Project};
use crate::protocol::Host;

/// Handlebars recurses once for each level of nesting, and a template may have 128.
const STACK_BYTES: usize = 32 << 20;

/// Write a coding-agent plugin once; build it for Claude Code, Cursor, Codex CLI and OpenCode.
#[derive(Parser)]
#[command(
    name = "fnd-gen",
    version,
    after_help = "Exit status: 0 is fine, 1 is a finding, 2 is bad usage or a failure of the machine."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Start a new plugin, or adopt the one that is here
    Init(init::Init),
    /// Render the source into the output folder
    Build(build::Build),
    /// Show how the output differs from a fresh build, and write nothing
    Check(check::Check),
    /// Move the version in the manifest, the markers, the changelog and the output, or in none
    Bump(bump::Bump),
    /// Assemble the output with its native programs, for publishing
    Dist(dist::Dist),
    /// Put the plugin into hosts on this machine, or update it there
    Install(install::Install),
    /// Take out what `install` put in
    Uninstall(uninstall::Uninstall),
    /// Say whether each host will load the plugin, and whether its hooks fire
    Doctor(doctor::Doctor),
    /// Prove each layer on the real hosts, in a scratch home and against a scripted model
    Smoke(smoke::Smoke),
    /// Run the plugin's hook scenarios in every host's dialect
    Test(test::Test),
    /// Print the JSON Schema of fnd-gen.toml
    Schema,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
#[command(next_help_heading = "Common options")]
struct Options {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    directory: Option<PathBuf>,
    /// The Claude Code plugin or marketplace [default: source-plugin, else the project]
    #[arg(long, value_name = "DIR", global = true)]
    source: Option<PathBuf>,
    /// The output folder [default: generated]
    #[arg(long, value_name = "DIR", global = true)]
    out: Option<PathBuf>,
    /// Only these hosts, separated by commas
    #[arg(long, alias = "host", value_name = "HOST", value_delimiter = ',', global = true)]
    target: Vec<Host>,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    json: bool,
    /// Also print GitHub annotations [default: on in GitHub Actions]
    #[arg(long, global = true, conflicts_with = "json")]
    github: bool,
    /// Print only errors and findings
    #[arg(short, long, global = true)]
    quiet: bool,
    /// Print every warning, loss and file instead of grouping them
    #[arg(short, long, global = true, conflicts_with = "quiet")]
    verbose: bool,
    /// Whether the command is one that changes files.
    #[arg(skip)]
    writes: bool,
}

#[derive(Args)]
struct Plugins {
    /// Only these plugins of a marketplace, separated by commas
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    plugin: Vec<String>,
}

impl Plugins {
    /// The names, once each is known to be in the source.
    fn among(&self, plan: &Plan) -> Result<&[String]> {
        let known = plan.select(Host::native(), &[]);
        if let Some(unknown) = self.plugin.iter().find(|name| known.iter().all(|plugin| plugin.name != **name)) {
            let names: Vec<_> = known.iter().map(|plugin| (plugin.name.as_str(), plugin.listed_as.as_str())).collect();
            bail!(unknown_plugin(unknown, &names));
        }
        Ok(&self.plugin)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Fine,
    Finding,
}

impl Options {
    fn locations(&self) -> Locations {
        Locations {
            directory: self.directory.clone().unwrap_or_else(|| ".".into()),
            source: self.source.clone(),
            out: self.out.clone(),
        }
    }

    /// The hosts that this run is about.
    fn hosts(&self, project: &Project) -> Result<Vec<Host>> {
        let targets = project.targets();
        if let Some(host) = self.target.iter().find(|host| !targets.contains(host)) {
            bail!("`{host}` is not among the `targets` in fnd-gen.toml");
        }
        Ok(targets.into_iter().filter(|host| self.target.is_empty() || self.target.contains(host)).collect())
    }

    fn annotates(&self) -> bool {
        self.github || !self.json && std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
    }

    /// `fnd-gen <verb>` with the flags that picked this run's folders and hosts.
    fn command_line(&self, verb: &str) -> String {
        let folders = [("-C", &self.directory), ("--source", &self.source), ("--out", &self.out)];
        let mut line = format!("fnd-gen {verb}");
        for (flag, folder) in folders.into_iter().filter_map(|(flag, folder)| Some((flag, folder.as_ref()?))) {
            line.push_str(&format!(" {flag} {}", crate::base::text::shell_quote(&folder.to_string_lossy())));
        }
        if !self.target.is_empty() {
            line.push_str(&format!(
                " --target {}",
                self.target.iter().map(|host| host.id()).collect::<Vec<_>>().join(",")
            ));
        }
        line
    }
}

pub(crate) fn main() -> ExitCode {
    let Cli { command, mut options } = Cli::parse();
    options.writes = !matches!(command, Command::Check(_) | Command::Smoke(_) | Command::Test(_));
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    let outcome = pool.map_err(anyhow::Error::from).and_then(|pool| pool.install(|| run(&command, &options)));
    match print::LOST.get().map_or(outcome, |error| Err(anyhow::anyhow!("cannot write the result: {error}"))) {
        Ok(Status::Fine) => ExitCode::SUCCESS,
        Ok(Status::Finding) => ExitCode::FAILURE,
        Err(error) => {
            if options.json {
                out!("{:#}", serde_json::json!({"ok": false, "error": format!("{error:#}")}));
            }
            err!("{}: {error:#}", print::ERROR.paint("error"));
            ExitCode::from(2)
        }
    }
}

fn run(command: &Command, options: &Options) -> Result<Status> {
    match command {
        Command::Init(init) => init.run(options),
        Command::Build(build) => build.run(options),
        Command::Check(check) => check::run(check, options),
        Command::Bump(bump) => bump.run(options),
        Command::Dist(dist) => dist.run(options),
        Command::Install(install) => install.run(options),
        Command::Uninstall(uninstall) => uninstall.run(options),
        Command::Doctor(doctor) => doctor.run(options),
        Command::Smoke(smoke) => smoke.run(options),
        Command::Test(test) => test.run(options),
        Command::Schema => {
            out!("{:#}", schemars::schema_for!(Config).to_value());
            Ok(Status::Fine)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "fnd-gen", &mut script);
            out!("{}", String::from_utf8_lossy(&script).trim_end());
            Ok(Status::Fine)
        }
    }
}
