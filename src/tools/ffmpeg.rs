//! Cuts videos into frames and makes images smaller, where ffmpeg is installed.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use crate::base::process::{self, Finished};

/// The formats that ffmpeg may read. The input is untrusted, so playlist formats are left out: a playlist could make
/// ffmpeg read other files and addresses.
const INPUT_FORMATS: &str = "mov,mp4,matroska,webm,avi,mpeg,ogg,gif,png_pipe,jpeg_pipe,webp_pipe,image2";
/// Scales a picture down to a width of at most 1600 pixels, in proportion.
const NARROWING_FILTER: &str = "scale='min(1600,iw)':-2";
const TIME_LIMIT: Duration = Duration::from_secs(120);

/// Where to start reading an input that is read whole, in seconds.
const FROM_START: f64 = 0.0;

const SECONDS_PER_FRAME: f64 = 3.0;
const MIN_FRAMES: f64 = 8.0;
const MAX_FRAMES: f64 = 24.0;

pub(super) fn is_installed() -> bool {
    Command::new("ffmpeg").arg("-version").output().is_ok_and(|ran| ran.status.success())
}

/// Saves evenly spaced frames of a video in a new folder, which appears only once it is complete.
pub(super) fn extract_frames(video: &Path, folder: &Path) -> Result<()> {
    let unfinished = tempfile::tempdir_in(folder.with_file_name(""))?;
    let duration = duration_in_seconds(video)?;
    let count = (duration / SECONDS_PER_FRAME).clamp(MIN_FRAMES, MAX_FRAMES) as u32;
    for index in 0..count {
        // The video is divided into `count` equal spans, and each frame is taken from the middle of its span.
        let seconds = duration * (f64::from(index) + 0.5) / f64::from(count);
        let frame = unfinished.path().join(frame_name(index + 1, seconds as u32));
        save_picture(video, seconds, &frame)?;
    }
    ensure!(unfinished.path().read_dir()?.next().is_some(), "ffmpeg found no frame in it");
    std::fs::rename(unfinished.keep(), folder)?;
    Ok(())
}

/// Names a frame by its number and its time, as in `03-01m15s.png`.
fn frame_name(number: u32, seconds: u32) -> String {
    format!("{number:02}-{:02}m{:02}s.png", seconds / 60, seconds % 60)
}

/// Measures a video by reading it to its end, since a browser's recording does not state its length.
fn duration_in_seconds(video: &Path) -> Result<f64> {
    let discard_output = ["-c", "copy", "-f", "null", "-"];
    let ran = run(video, FROM_START, &discard_output)?;
    last_progress_time(&ran.stderr).context("ffmpeg cannot read it as a video")
}

/// Reads the last `time=00:01:02.50` in ffmpeg's log, as seconds.
fn last_progress_time(log: &str) -> Option<f64> {
    let (_, rest) = log.rsplit_once(" time=")?;
    let time = rest.split([',', ' ']).next()?;
    let mut seconds = 0.0;
    for part in time.split(':') {
        seconds = seconds * 60.0 + part.parse::<f64>().ok()?;
    }
    Some(seconds)
}

/// Replaces an image with a copy at most 1600 pixels wide, if ffmpeg can make the copy and it has fewer bytes.
pub(super) fn narrow(image: &Path) -> Result<()> {
    let suffix = format!(".{}", image.extension().unwrap_or_default().display());
    let copy = tempfile::Builder::new().suffix(&suffix).tempfile_in(image.with_file_name(""))?;
    let is_made = save_picture(image, FROM_START, copy.path()).is_ok_and(|ran| ran.status == 0);
    if !is_made {
        return Ok(());
    }
    let original_bytes = image.metadata()?.len();
    let copy_bytes = copy.path().metadata()?.len();
    if copy_bytes > 0 && copy_bytes < original_bytes {
        copy.persist(image)?;
    }
    Ok(())
}

/// Saves the picture that `input` shows `seconds` after its start, at most 1600 pixels wide.
fn save_picture(input: &Path, seconds: f64, output: &Path) -> Result<Finished> {
    run(input, seconds, &["-frames:v", "1", "-vf", NARROWING_FILTER, "-update", "1", &output.to_string_lossy()])
}

/// Runs ffmpeg on one local file, from `start_seconds` on.
fn run(input: &Path, start_seconds: f64, output_arguments: &[&str]) -> Result<Finished> {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-hide_banner", "-nostdin", "-y", "-protocol_whitelist", "file", "-format_whitelist", INPUT_FORMATS]);
    if start_seconds > 0.0 {
        ffmpeg.arg("-ss").arg(format!("{start_seconds:.3}"));
    }
    ffmpeg.arg("-i").arg(input).args(output_arguments);
    let no_input = String::new();
    process::run(ffmpeg, no_input, TIME_LIMIT).map_err(|cause| anyhow!("ffmpeg failed: {cause}"))
}
