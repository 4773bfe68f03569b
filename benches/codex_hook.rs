//! What one guarded shell call costs inside Codex, which hashes the whole plugin for each hook call.
//! Run it through `scripts/bench-codex`, which cuts the network.

#[path = "../src/generator"]
#[expect(dead_code, unused_imports, reason = "the benchmark uses a part of it")]
mod generator {
    pub(crate) mod rig;
}
#[path = "../tests/it/rig.rs"]
mod rig;

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rig::{Codex, Driver, Machine, Script, Step};

const CALLS: usize = 40;
const ROUNDS: usize = 3;

fn main() -> Result<()> {
    ensure!(std::fs::read_to_string("/proc/net/route")?.lines().count() <= 1, "run scripts/bench-codex");
    let folder = tempfile::tempdir_in("/var/tmp")?;
    let guards = "[plugins.p.hooks]\ngit-guard = {}\nattribution-guard = {}\nscratch-guard = {}";
    let cases = [("no hooks", "", 0), ("guards", guards, 0), ("guards, 10 MB more", guards, 10 << 20)];
    let install = |(name, config, ballast): (&str, &str, usize)| installed(&folder.path().join(name), config, ballast);
    let machines = cases.into_iter().map(install).collect::<Result<Vec<_>>>()?;
    let mut times = [const { Vec::new() }; 3];
    // The cases take turns, so that a slow spell of the machine hits them all.
    for _ in 0..ROUNDS {
        for (machine, times) in machines.iter().zip(&mut times) {
            times.push((session_millis(machine, CALLS)? - session_millis(machine, 0)?) / CALLS as f64);
        }
    }
    let medians = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    });
    for ((name, ..), millis) in cases.iter().zip(medians) {
        println!("{name}: {millis:.0} ms a call, {:.2}x of no hooks", millis / medians[0]);
    }
    Ok(())
}

fn installed(home: &Path, config: &str, ballast: usize) -> Result<Machine> {
    let machine = rig::scratch_user(home, std::env::var_os("PATH").context("no PATH")?)?;
    let plugin = home.join("plugin");
    std::fs::create_dir_all(plugin.join(".claude-plugin"))?;
    std::fs::write(plugin.join(".claude-plugin/plugin.json"), r#"{"name": "p"}"#)?;
    std::fs::write(plugin.join("ballast"), vec![0; ballast])?;
    std::fs::write(plugin.join("fnd-gen.toml"), config)?;
    machine.output(
        machine
            .command(std::env::args().nth(1).context("name the release build of fnd-gen")?)
            .args(["install", "--target", "codex"])
            .current_dir(plugin),
    )?;
    Ok(machine)
}

fn session_millis(machine: &Machine, calls: usize) -> Result<f64> {
    let script = Script { prompt: "go".into(), main: vec![Step::Shell("true".into()); calls], ..Script::default() };
    let started = Instant::now();
    let session = Codex.session(machine, &script)?;
    ensure!(session.main.len() == calls + 1, "the session ended early: {}", session.output);
    Ok(started.elapsed().as_secs_f64() * 1000.0)
}
