//! What one guarded shell call costs inside Codex, which hashes the whole plugin for each hook call.
//! Run it through `scripts/bench-codex`, which cuts the network.

#[path = "../src/generator"]
#[expect(dead_code, unused_imports, reason = "the benchmark uses a part of it")]
mod generator {
    pub(crate) mod rig;
}
/// The rig runs programs through this module.
#[path = "../src/base"]
#[expect(dead_code, unused_imports, reason = "the rig uses a part of it")]
mod base {
    pub(crate) mod system;
}

#[path = "../tests/it/rig.rs"]
#[expect(dead_code, unused_imports, reason = "the benchmark uses a part of it")]
mod rig;

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rig::{Codex, Driver, Machine, Script, Step};

const CALLS: usize = 40;
const ROUNDS: usize = 3;
const GUARDS: &str = "[plugins.p.hooks]\ngit-guard = {}\nattribution-guard = {}\nscratch-guard = {}";

/// A plugin whose cost is measured.
struct Case {
    name: &'static str,
    config: &'static str,
    /// The size of a file that is there only to be hashed.
    ballast_bytes: usize,
}

/// The others are compared with the first.
const CASES: [Case; 3] = [
    Case { name: "no hooks", config: "", ballast_bytes: 0 },
    Case { name: "guards", config: GUARDS, ballast_bytes: 0 },
    Case { name: "guards, 10 MB more", config: GUARDS, ballast_bytes: 10 << 20 },
];

fn main() -> Result<()> {
    // With loopback alone, the table has only its heading.
    let routes = std::fs::read_to_string("/proc/net/route")?;
    ensure!(routes.lines().count() <= 1, "run scripts/bench-codex");

    let folder = tempfile::tempdir_in("/var/tmp")?;
    let mut machines = Vec::new();
    for case in &CASES {
        machines.push(install(case, &folder.path().join(case.name))?);
    }
    let medians = median_millis_per_call(&machines)?;
    let baseline = medians[0];
    for (case, millis) in CASES.iter().zip(medians) {
        println!("{}: {millis:.0} ms a call, {:.2}x of no hooks", case.name, millis / baseline);
    }
    Ok(())
}

/// Makes a new user in `home`, and installs the case's plugin into their Codex.
fn install(case: &Case, home: &Path) -> Result<Machine> {
    let machine = rig::scratch_user(home, std::env::var_os("PATH").context("no PATH")?)?;
    let plugin = home.join("plugin");
    std::fs::create_dir_all(plugin.join(".claude-plugin"))?;
    std::fs::write(plugin.join(".claude-plugin/plugin.json"), r#"{"name": "p"}"#)?;
    std::fs::write(plugin.join("ballast"), vec![0; case.ballast_bytes])?;
    std::fs::write(plugin.join("fnd-gen.toml"), case.config)?;

    let fnd_gen = std::env::args().nth(1).context("name the release build of fnd-gen")?;
    machine.output(machine.command(fnd_gen).args(["install", "--target", "codex"]).current_dir(plugin))?;
    Ok(machine)
}

/// Measures each machine. They take turns, so that a slow spell of the computer hits them all.
fn median_millis_per_call(machines: &[Machine]) -> Result<Vec<f64>> {
    let mut samples_by_machine = vec![Vec::new(); machines.len()];
    for _ in 0..ROUNDS {
        for (machine, samples) in machines.iter().zip(&mut samples_by_machine) {
            let with_calls = session_millis(machine, CALLS)?;
            let without_calls = session_millis(machine, 0)?;
            samples.push((with_calls - without_calls) / CALLS as f64);
        }
    }
    Ok(samples_by_machine.into_iter().map(median).collect())
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Times a session that runs a shell command `calls` times.
fn session_millis(machine: &Machine, calls: usize) -> Result<f64> {
    let script = Script::new("go", vec![Step::Shell("true".into()); calls]);
    let started = Instant::now();
    let session = Codex.run_session(machine, &script)?;
    ensure!(session.main.len() == calls + 1, "the session ended early: {}", session.output);
    Ok(started.elapsed().as_secs_f64() * 1000.0)
}
