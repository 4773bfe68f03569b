//! `fnd-tools jira-attachments`: saves a ticket's images, and its videos as frames, which a model can look at.
//!
//! `api` talks to Jira. This file decides what to download and keep, and prints a row for each attachment.

mod api;

use std::path::{Path, PathBuf};

use anyhow::Result;

use self::api::{Api, Attachment, Kind};
use super::dotenv::Dotenv;
use super::downloads::DownloadFolder;
use super::failure::{self, Status};
use super::ffmpeg;
use super::file::write_whole;
use super::http::is_alphanumeric_or;
use super::report::{row, say};
use super::settings::foundation_setting;
use super::task_folder::TaskFolder;
use crate::project::checkout;

const MAX_IMAGE_BYTES: u64 = 50 << 20;
const MAX_VIDEO_BYTES: u64 = 1000 << 20;

/// The arguments of `fnd-tools jira-attachments`.
#[derive(clap::Args)]
pub(super) struct Attachments {
    /// The ticket, such as SHOP-42
    key: String,
    /// [default: .fnd/tasks/KEY/tmp/attachments]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The site's host [default: JIRA_SITE, else `jira-site` in the project's settings]
    #[arg(long, value_name = "HOST")]
    site: Option<String>,
    /// The site's id, which saves looking it up
    #[arg(long, value_name = "UUID")]
    cloud_id: Option<String>,
    /// Keep a video beside its frames
    #[arg(long)]
    keep_video: bool,
    /// Keep a video, and make no frames
    #[arg(long)]
    no_frames: bool,
    #[command(flatten)]
    dotenv: Dotenv,
}

/// Some fields of a ticket. There are none where the project has no Jira site or no credentials.
pub(super) fn ticket_fields(key: &str, fields: &str) -> Result<Option<serde_json::Value>> {
    let dotenv = Dotenv::default();
    let Some((site, (email, token))) = configured_site(&dotenv)?.zip(email_and_token(&dotenv)?) else {
        return Ok(None);
    };
    Api::new(&api::look_up_cloud_id(&site)?, &email, &token)?.fields(key, fields).map(Some)
}

fn email_and_token(dotenv: &Dotenv) -> Result<Option<(String, String)>> {
    Ok(dotenv.get("JIRA_EMAIL")?.zip(dotenv.token("JIRA_API_TOKEN")?))
}

fn configured_site(dotenv: &Dotenv) -> Result<Option<String>> {
    match dotenv.get("JIRA_SITE")? {
        Some(site) => Ok(Some(site)),
        None => foundation_setting("jira-site"),
    }
}

impl Attachments {
    pub(super) fn run(&self) -> Result<()> {
        let key = self.ticket_key()?;
        let hint = "put JIRA_EMAIL and a scoped, read-only JIRA_API_TOKEN in the project's git-ignored .env";
        let (email, token) =
            email_and_token(&self.dotenv)?.ok_or_else(|| Status::Setup.because("no_jira_credentials", hint))?;
        let out = match &self.out {
            Some(out) => out.clone(),
            None => TaskFolder::open(checkout::root_of(&std::env::current_dir()?), &key)?.path.join("tmp/attachments"),
        };
        let folder = DownloadFolder::open(&out)?;
        let api = Api::new(&self.find_cloud_id()?, &email, &token)?;

        let attachments = api.attachments(&key)?;
        let mut failures = 0;
        for attachment in &attachments {
            if self.save_and_report(&api, &folder, attachment).is_err() {
                failures += 1;
            }
        }
        say("attachments", attachments.len());
        if failures > 0 {
            let hint = format!("{failures} of them failed; the rows say why");
            return Err(Status::Failed.because("download_failed", hint));
        }
        Ok(())
    }

    /// Returns the `key` argument in upper case, and fails unless it has the form `SHOP-42`.
    fn ticket_key(&self) -> Result<String> {
        let key = self.key.trim().to_uppercase();
        let (project, number) = key.split_once('-').unwrap_or_default();
        if !is_alphanumeric_or(project, "_") || number.parse::<u64>().is_err() {
            return Err(Status::Usage.because("invalid_key", "give a ticket's key, such as SHOP-42"));
        }
        Ok(key)
    }

    /// Takes the site's id from `--cloud-id`, or else asks the site for it. An unreadable `.env` or settings file is an
    /// error even with `--cloud-id`, since the site's name is looked up first.
    fn find_cloud_id(&self) -> Result<String> {
        let site = match &self.site {
            Some(site) => Some(site.clone()),
            None => configured_site(&self.dotenv)?,
        };
        if let Some(id) = &self.cloud_id {
            return Ok(id.clone());
        }
        let hint = "give `--site`, or set `jira-site` under [foundation] in .claude/fnd.toml";
        let site = site.ok_or_else(|| Status::Setup.because("no_jira_site", hint))?;
        api::look_up_cloud_id(&site)
    }

    /// Saves one attachment if it is an image or a video, and prints its row whatever happens.
    fn save_and_report(&self, api: &Api, folder: &DownloadFolder, attachment: &Attachment) -> Result<()> {
        let no_destination = None;
        if attachment.kind == Kind::Other {
            return report(attachment, no_destination, Ok(Outcome { status: "skipped", lacks_ffmpeg: false }));
        }
        match Destination::new(folder, attachment) {
            Ok(destination) => {
                let outcome = self.save(api, attachment, &destination);
                report(attachment, Some(&destination), outcome)
            }
            Err(error) => report(attachment, no_destination, Err(error)),
        }
    }

    /// Downloads the attachment, and cuts a video into frames. Whatever an earlier run has saved is not made again.
    fn save(&self, api: &Api, attachment: &Attachment, destination: &Destination) -> Result<Outcome> {
        let Destination { file, frames } = destination;
        let is_video = attachment.kind == Kind::Video;
        let keeps_file = !is_video || self.keep_video || self.no_frames;
        let needs_frames = is_video && !self.no_frames && !frames.is_dir();
        let lacks_ffmpeg = needs_frames && !ffmpeg::is_installed();
        let makes_frames = needs_frames && !lacks_ffmpeg;
        let needs_file = keeps_file && !file.is_file();

        if !makes_frames && !needs_file {
            let status = if lacks_ffmpeg && !keeps_file { "skipped" } else { "cached" };
            return Ok(Outcome { status, lacks_ffmpeg });
        }
        if !file.is_file() {
            let max_bytes = if is_video { MAX_VIDEO_BYTES } else { MAX_IMAGE_BYTES };
            write_whole(file, &api.download(attachment, max_bytes)?)?;
        }
        let extraction = if makes_frames { ffmpeg::extract_frames(file, frames) } else { Ok(()) };
        // An unwanted video must be deleted even if the extraction failed, so that error is returned only afterwards.
        if !keeps_file {
            std::fs::remove_file(file)?;
        }
        extraction?;
        Ok(Outcome { status: "downloaded", lacks_ffmpeg })
    }
}

/// Where an attachment is saved.
struct Destination {
    file: PathBuf,
    /// The folder for a video's frames.
    frames: PathBuf,
}

impl Destination {
    fn new(folder: &DownloadFolder, attachment: &Attachment) -> Result<Self> {
        let file = folder.path_for(&format!("{}-{}", attachment.id, attachment.name))?;
        let frames = PathBuf::from(format!("{}.frames", file.display()));
        Ok(Self { file, frames })
    }
}

/// What became of an attachment that did not fail.
struct Outcome {
    /// The `status` in its row.
    status: &'static str,
    /// Whether it is a video that got no frames because ffmpeg is not installed.
    lacks_ffmpeg: bool,
}

/// Prints an attachment's row, and passes its error on if it has one.
fn report(attachment: &Attachment, destination: Option<&Destination>, outcome: Result<Outcome>) -> Result<()> {
    let file = destination.and_then(|paths| path_text_if_exists(&paths.file)).unwrap_or_default();
    let frames = destination.and_then(|paths| path_text_if_exists(&paths.frames)).unwrap_or_default();
    let reason = match &outcome {
        Ok(outcome) if outcome.lacks_ffmpeg => Some("no_ffmpeg".to_owned()),
        Ok(_) => None,
        Err(error) => Some(failure::reason(error)),
    };
    let mut pairs = vec![
        ("id", attachment.id.as_str()),
        ("kind", attachment.kind.name()),
        ("status", outcome.as_ref().map_or("failed", |outcome| outcome.status)),
        ("name", attachment.name.as_str()),
        ("path", file.as_str()),
        ("frames", frames.as_str()),
    ];
    if let Some(reason) = &reason {
        pairs.push(("reason", reason));
    }
    row(&pairs);
    outcome?;
    Ok(())
}

fn path_text_if_exists(path: &Path) -> Option<String> {
    path.exists().then(|| path.display().to_string())
}
