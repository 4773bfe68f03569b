//! `fnd-tools jira-attachments`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use base64::Engine;
use serde_json::Value;

use super::downloads::Folder;
use super::ffmpeg;
use super::file::write_whole;
use super::http::{self, Url, is_made_of};
use super::report::{self, Status, row, say};
use super::secrets::{self, Dotenv};
use crate::project::checkout;
use crate::project::workspace::TASKS;

const MAX_IMAGE_BYTES: u64 = 50 << 20;
const MAX_VIDEO_BYTES: u64 = 1000 << 20;
const UNAUTHORISED: &str =
    "Jira refused JIRA_EMAIL and JIRA_API_TOKEN. The token must be one with scopes, that may read Jira work";

#[derive(clap::Args)]
pub(super) struct Attachments {
    /// The ticket, such as SHOP-42
    key: String,
    /// [default: .claude/tasks/KEY/tmp/attachments]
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

struct Api {
    base: String,
    authorisation: String,
}

impl Api {
    fn get(&self, path: &str) -> Result<http::Answer> {
        let url = Url::parse(&format!("{}/{path}", self.base))
            .ok_or_else(|| Status::Failed.because("bad_reply", "Jira gave an odd id"))?;
        let answer = http::send(&url, Some(("authorization", &self.authorisation)), None)?;
        // Atlassian's file store takes its own signed address, and no token.
        match answer.redirect().and_then(Url::parse).filter(|store| store.host() == "api.media.atlassian.com") {
            Some(store) => http::send(&store, None, None)?.ok(""),
            None => answer.ok(UNAUTHORISED),
        }
    }
}

impl Attachments {
    pub(super) fn run(&self) -> Result<()> {
        let key = self.key.trim().to_uppercase();
        if !key
            .split_once('-')
            .is_some_and(|(project, number)| is_made_of(project, "_") && number.parse::<u64>().is_ok())
        {
            return Err(Status::Usage.because("invalid_key", "give a ticket's key, such as SHOP-42"));
        }
        let (Some(email), Some(token)) = (self.dotenv.get("JIRA_EMAIL")?, self.dotenv.token("JIRA_API_TOKEN")?) else {
            let hint = "put JIRA_EMAIL and a scoped, read-only JIRA_API_TOKEN in the project's git-ignored .env";
            return Err(Status::Setup.because("no_jira_credentials", hint));
        };
        let usual = checkout::top(&std::env::current_dir()?).join(TASKS).join(&key).join("tmp/attachments");
        let folder = Folder::open(self.out.as_ref().unwrap_or(&usual))?;
        let pair = base64::engine::general_purpose::STANDARD.encode(format!("{email}:{token}"));
        secrets::remember(&pair);
        let api = Api {
            base: format!("https://api.atlassian.com/ex/jira/{}/rest/api/3", self.cloud_id()?),
            authorisation: format!("Basic {pair}"),
        };
        // The list is not paged, and is absent where attachments are turned off.
        let issue = api.get(&format!("issue/{key}?fields=attachment"))?.json()?;
        let attachments = issue["fields"]["attachment"].as_array().map_or(&[][..], Vec::as_slice);
        let failed = attachments.iter().filter(|attachment| !self.report(&api, &folder, attachment)).count();
        say("attachments", attachments.len());
        if failed > 0 {
            Err(Status::Failed.because("download_failed", format!("{failed} of them failed; the rows say why")))
        } else {
            Ok(())
        }
    }

    fn cloud_id(&self) -> Result<String> {
        let id = match (
            &self.cloud_id,
            self.site
                .clone()
                .or(self.dotenv.get("JIRA_SITE")?)
                .map_or_else(|| super::setting("jira-site"), |site| Ok(Some(site)))?,
        ) {
            (Some(id), _) => id.clone(),
            (_, Some(site)) => {
                let host =
                    site.trim().trim_start_matches("https://").split('/').next().unwrap_or("").to_ascii_lowercase();
                let url = Url::parse(&format!("https://{host}/_edge/tenant_info"))
                    .filter(|url| url.host() == host && host.ends_with(".atlassian.net"));
                let url = url.ok_or_else(|| {
                    Status::Usage.because("invalid_site", "give a host such as example.atlassian.net, or `--cloud-id`")
                })?;
                http::send(&url, None, None)?.ok("")?.json()?["cloudId"].as_str().unwrap_or("").to_owned()
            }
            _ => {
                return Err(Status::Setup.because(
                    "no_jira_site",
                    "give `--site`, or set `jira-site` under [foundation] in .claude/fnd.toml",
                ));
            }
        };
        if is_made_of(&id, "-") {
            Ok(id)
        } else {
            Err(Status::Usage.because("invalid_cloud_id", "a cloud id is a UUID"))
        }
    }

    /// Whether it went well.
    fn report(&self, api: &Api, folder: &Folder, attachment: &Value) -> bool {
        let (id, name) =
            (attachment["id"].to_string().replace('"', ""), attachment["filename"].as_str().unwrap_or("file"));
        let kind = attachment["mimeType"]
            .as_str()
            .and_then(|kind| kind.split('/').next())
            .filter(|kind| ["image", "video"].contains(kind));
        let paths = kind.map(|_| {
            folder.path(&format!("{id}-{name}")).map(|path| (PathBuf::from(format!("{}.frames", path.display())), path))
        });
        let mut shown = [String::new(), String::new()];
        let outcome = paths.map_or(Ok(("skipped", "")), |paths| {
            let (frames, file) = paths?;
            let outcome = self.fetch(api, &id, kind == Some("video"), &file, &frames);
            shown = [file, frames].map(|path| if path.exists() { path.display().to_string() } else { String::new() });
            outcome
        });
        let (status, reason) = *outcome.as_ref().unwrap_or(&("failed", ""));
        let reason =
            outcome.as_ref().map_or_else(|error| format!("{}: {error:#}", report::code(error)), |_| reason.to_owned());
        let pairs = [
            ("id", &*id),
            ("kind", kind.unwrap_or("other")),
            ("status", status),
            ("name", name),
            ("path", &shown[0]),
            ("frames", &shown[1]),
            ("reason", &reason),
        ];
        row(&pairs[..pairs.len() - usize::from(reason.is_empty())]);
        outcome.is_ok()
    }

    /// The status, and any reason for it.
    fn fetch(
        &self,
        api: &Api,
        id: &str,
        is_video: bool,
        file: &Path,
        frames: &Path,
    ) -> Result<(&'static str, &'static str)> {
        let keeps_file = !is_video || self.keep_video || self.no_frames;
        let lacks_frames = is_video && !self.no_frames && !frames.is_dir();
        let can_cut = lacks_frames && ffmpeg::is_installed();
        let reason = if lacks_frames && !can_cut { "no_ffmpeg" } else { "" };
        if !can_cut && (!keeps_file || file.is_file()) {
            return Ok((if lacks_frames && !keeps_file { "skipped" } else { "cached" }, reason));
        }
        if !file.is_file() {
            anyhow::ensure!(is_made_of(id, ""), "its id is not a number");
            let bytes = api.get(&format!("attachment/content/{id}?redirect=false"))?.bytes(if is_video {
                MAX_VIDEO_BYTES
            } else {
                MAX_IMAGE_BYTES
            })?;
            write_whole(file, &bytes)?;
        }
        let cut = if can_cut { ffmpeg::frames(file, frames) } else { Ok(()) };
        if !keeps_file {
            std::fs::remove_file(file)?;
        }
        cut.map(|()| ("downloaded", reason))
    }
}
