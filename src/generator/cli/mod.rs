//! The command line of `fnd-gen`, and the only part of the generator that prints.
//!
//! Each command has a file of its name, with its flags and a `run` method. They share [`options`] for the common
//! flags, [`pipeline`] for the steps from the source to a list of changes, and [`mod@print`] for every line of output.
//!
//! On a type that clap derives from, a doc comment is the `--help` text, so explanations there use `//`.

mod annotation;
mod build;
mod bump;
mod changes;
mod check;
mod diagnostics;
mod dist;
mod doctor;
mod explain;
mod init;
mod install;
mod jobs;
mod list;
mod options;
mod pipeline;
mod print;
mod rows;
mod savings;
mod smoke;
mod status;
mod team;
mod test;
mod uninstall;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use rayon::ThreadPoolBuilder;
use serde::Serialize;

use self::options::Options;
use self::print::out;
use self::status::Status;
use super::source::config::Config;

/// The stack size of each thread. Handlebars recurses once for each level of nesting, and a template may be nested 128
/// levels deep.
const STACK_BYTES: usize = 32 * 1024 * 1024;
/// The exit status for bad usage or a failure of the machine.
const EXIT_ERROR: u8 = 2;

/// Runs the command that `arguments` name. The first of them is the program's own name.
pub(crate) fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let Cli { command, mut options } = Cli::parse_from(arguments);
    options.may_change_files = command.may_change_files();
    options.ignores_output_folder = matches!(command, Command::Smoke(_) | Command::Test(_));
    match run_on_large_stacks(&command, &options) {
        Ok(Status::Fine) => ExitCode::SUCCESS,
        Ok(Status::Finding) => ExitCode::FAILURE,
        Err(error) => {
            if options.json {
                print::json(&ErrorReport { ok: false, error: format!("{error:#}") });
            }
            print::error(&error);
            ExitCode::from(EXIT_ERROR)
        }
    }
}

/// Runs the command in a pool of threads with [`STACK_BYTES`] each. It fails if a part of its result was not printed.
fn run_on_large_stacks(command: &Command, options: &Options) -> Result<Status> {
    let pool = ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
    let outcome = pool.install(|| command.run(options));
    if let Some(error) = print::stdout_error() {
        bail!("cannot write the result: {error}");
    }
    outcome
}

/// Write a coding-agent plugin once; build it for Claude Code and eleven other targets.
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
    /// Put this project's plugin, or someone else's, into hosts on this machine or into this repository
    Install(install::Install),
    /// Fetch the plugins that were installed from a source again
    Update(install::Update),
    /// Show what is installed, from where and in which hosts
    List,
    /// Take out what `install` put in
    Uninstall(uninstall::Uninstall),
    /// Say whether each host will load the plugin, and whether its hooks fire
    Doctor(doctor::Doctor),
    /// Prove each layer on the real hosts, in a scratch home and against a scripted model
    Smoke(smoke::Smoke),
    /// Run the plugin's hook scenarios in every host's dialect
    Test(test::Test),
    /// Say what the code of an error, a warning or a loss means
    Explain(explain::Explain),
    /// Print the JSON Schema of fnd-gen.toml
    Schema,
    /// Print a shell's completion script
    Completions { shell: Shell },
}

impl Command {
    fn run(&self, options: &Options) -> Result<Status> {
        match self {
            Self::Init(init) => init.run(options),
            Self::Build(build) => build.run(options),
            Self::Check(check) => check.run(options),
            Self::Bump(bump) => bump.run(options),
            Self::Dist(dist) => dist.run(options),
            Self::Install(install) => install.run(options),
            Self::Update(update) => update.run(options),
            Self::List => list::run(options),
            Self::Uninstall(uninstall) => uninstall.run(options),
            Self::Doctor(doctor) => doctor.run(options),
            Self::Smoke(smoke) => smoke.run(options),
            Self::Test(test) => test.run(options),
            Self::Explain(explain) => explain.run(options),

            Self::Schema => {
                print_schema();
                Ok(Status::Fine)
            }
            Self::Completions { shell } => {
                print_completions(*shell);
                Ok(Status::Fine)
            }
        }
    }

    /// Whether the user may expect the command to change files. If so, a report of errors adds that nothing was
    /// changed.
    fn may_change_files(&self) -> bool {
        !matches!(self, Self::Check(_) | Self::Explain(_) | Self::List | Self::Smoke(_) | Self::Test(_))
    }
}

/// What `--json` prints after bad usage or a failure of the machine.
#[derive(Serialize)]
struct ErrorReport {
    ok: bool,
    error: String,
}

fn print_schema() {
    print::json(&schemars::schema_for!(Config).to_value());
}

fn print_completions(shell: Shell) {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "fnd-gen", &mut script);
    out!("{}", String::from_utf8_lossy(&script).trim_end());
}
