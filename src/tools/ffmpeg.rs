//! Frames of a video, and smaller images, where ffmpeg is installed.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use crate::base::process::{self, Finished};

/// The input is a stranger's. As a playlist, it could name other files and addresses.
const FORMATS: &str = "mov,mp4,matroska,webm,avi,mpeg,ogg,gif,png_pipe,jpeg_pipe,webp_pipe,image2";
const NARROW: &str = "scale='min(1600,iw)':-2";

pub(super) fn is_installed() -> bool {
    Command::new("ffmpeg").arg("-version").output().is_ok_and(|ran| ran.status.success())
}

/// `rest` follows the input.
fn run(seconds: f64, input: &Path, rest: &[&str]) -> Result<Finished> {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-hide_banner", "-nostdin", "-y", "-protocol_whitelist", "file", "-format_whitelist", FORMATS]);
    ffmpeg
        .args((seconds > 0.0).then(|| ["-ss".to_owned(), format!("{seconds:.3}")]).into_iter().flatten())
        .arg("-i")
        .arg(input)
        .args(rest);
    process::run(ffmpeg, String::new(), Duration::from_secs(120)).map_err(|cause| anyhow!("ffmpeg failed: {cause}"))
}

fn picture(seconds: f64, input: &Path, output: &Path) -> Result<Finished> {
    run(seconds, input, &["-frames:v", "1", "-vf", NARROW, "-update", "1", &output.to_string_lossy()])
}

/// From 8 to 24 frames, each from the middle of its stretch, so that the end is covered too. The folder appears whole.
pub(super) fn frames(video: &Path, folder: &Path) -> Result<()> {
    let work = tempfile::tempdir_in(folder.with_file_name(""))?;
    // A browser's recording states no length, so the stream is read to its end.
    let length = last_time(&run(0.0, video, &["-c", "copy", "-f", "null", "-"])?.stderr)
        .context("ffmpeg cannot read it as a video")?;
    let count = (length / 3.0).clamp(8.0, 24.0) as u32;
    for index in 0..count {
        let at = length * (f64::from(index) + 0.5) / f64::from(count);
        picture(
            at,
            video,
            &work.path().join(format!("{:02}-{:02}m{:02}s.png", index + 1, at as u32 / 60, at as u32 % 60)),
        )?;
    }
    ensure!(work.path().read_dir()?.next().is_some(), "ffmpeg found no frame in it");
    Ok(std::fs::rename(work.keep(), folder)?)
}

/// The last `time=00:01:02.50`, in seconds.
fn last_time(log: &str) -> Option<f64> {
    let time = log.rsplit_once(" time=")?.1.split([',', ' ']).next()?;
    time.split(':').try_fold(0.0, |seconds, part| Some(seconds * 60.0 + part.parse::<f64>().ok()?))
}

/// Leaves the image as it is unless a narrower one is smaller.
pub(super) fn narrow(image: &Path) -> Result<()> {
    let ending = format!(".{}", image.extension().unwrap_or_default().display());
    let smaller = tempfile::Builder::new().suffix(&ending).tempfile_in(image.with_file_name(""))?;
    let is_made = picture(0.0, image, smaller.path()).is_ok_and(|ran| ran.status == 0);
    if is_made && (1..image.metadata()?.len()).contains(&smaller.path().metadata()?.len()) {
        smaller.persist(image)?;
    }
    Ok(())
}
