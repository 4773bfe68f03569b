//! Jira Cloud's REST API.
//!
//! A token with scopes works only at Atlassian's gateway, `api.atlassian.com`, so API requests go there. The gateway
//! knows each Jira site by a UUID, its cloud id.

use anyhow::{Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::Value;

use crate::tools::failure::Status;
use crate::tools::http::{self, Credential, NO_CREDENTIAL, Response, Url, is_alphanumeric_or};
use crate::tools::secrets;

/// Atlassian's file store, the only host to which a redirect is followed.
const MEDIA_HOST: &str = "api.media.atlassian.com";
const UNAUTHORISED_HINT: &str =
    "Jira refused JIRA_EMAIL and JIRA_API_TOKEN. The token must be one with scopes, that may read Jira work";

/// One Jira site, and the account that reads it.
pub(super) struct Api {
    base_url: String,
    /// The value of the `Authorization` header.
    authorization: String,
}

/// A file that is attached to a ticket.
pub(super) struct Attachment {
    pub(super) id: String,
    pub(super) name: String,
    pub(super) kind: Kind,
}

/// What an attachment is, by its media type. Only images and videos are downloaded.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Image,
    Video,
    Other,
}

impl Api {
    pub(super) fn new(cloud_id: &str, email: &str, token: &str) -> Result<Self> {
        if !is_alphanumeric_or(cloud_id, "-") {
            return Err(Status::Usage.because("invalid_cloud_id", "a cloud id is a UUID"));
        }
        let encoded_account = BASE64.encode(format!("{email}:{token}"));
        secrets::remember(&encoded_account);
        Ok(Self {
            base_url: format!("https://api.atlassian.com/ex/jira/{cloud_id}/rest/api/3"),
            authorization: format!("Basic {encoded_account}"),
        })
    }

    /// `names` has commas between the fields' names.
    pub(super) fn fields(&self, ticket_key: &str, names: &str) -> Result<Value> {
        let issue = self.get(&format!("issue/{ticket_key}?fields={names}"))?.json()?;
        Ok(issue["fields"].clone())
    }

    pub(super) fn attachments(&self, ticket_key: &str) -> Result<Vec<Attachment>> {
        let fields = self.fields(ticket_key, "attachment")?;
        // One response has all the attachments. The field is absent if the site has attachments turned off.
        let Some(listed) = fields["attachment"].as_array() else { return Ok(Vec::new()) };
        Ok(listed.iter().map(Attachment::from_json).collect())
    }

    pub(super) fn download(&self, attachment: &Attachment, max_bytes: u64) -> Result<Vec<u8>> {
        // The id goes into the request's path, so it must have no punctuation.
        ensure!(is_alphanumeric_or(&attachment.id, ""), "its id is not a number");
        self.get(&format!("attachment/content/{}?redirect=false", attachment.id))?.bytes(max_bytes)
    }

    fn get(&self, path: &str) -> Result<Response> {
        let url = Url::parse(&format!("{}/{path}", self.base_url))
            .ok_or_else(|| Status::Failed.because("bad_reply", "Jira gave an odd id"))?;
        let credential = Credential { header: "authorization", value: &self.authorization };
        let response = http::get(&url, Some(credential))?;
        if let Some(target) = response.redirect().and_then(Url::parse)
            && target.host() == MEDIA_HOST
        {
            // The file store's address is signed, so it gets no token.
            return http::get(&target, NO_CREDENTIAL)?.require_success();
        }
        response.require_authorised(UNAUTHORISED_HINT)
    }
}

/// Asks a site, such as `example.atlassian.net`, for its cloud id. If the answer has none, the id is empty, and
/// `Api::new` refuses it.
pub(super) fn look_up_cloud_id(site: &str) -> Result<String> {
    let without_scheme = site.trim().trim_start_matches("https://");
    let host = without_scheme.split('/').next().unwrap_or("").to_ascii_lowercase();
    let url = Url::parse(&format!("https://{host}/_edge/tenant_info"));
    let Some(url) = url.filter(|url| url.host() == host && host.ends_with(".atlassian.net")) else {
        return Err(Status::Usage.because("invalid_site", "give a host such as example.atlassian.net, or `--cloud-id`"));
    };
    let tenant = http::get(&url, NO_CREDENTIAL)?.require_success()?.json()?;
    Ok(tenant["cloudId"].as_str().unwrap_or("").to_owned())
}

impl Attachment {
    fn from_json(json: &Value) -> Self {
        let media_type = json["mimeType"].as_str().unwrap_or("");
        let kind = match media_type.split('/').next() {
            Some("image") => Kind::Image,
            Some("video") => Kind::Video,
            _ => Kind::Other,
        };
        Self {
            // The id may be a JSON string or a number.
            id: json["id"].to_string().replace('"', ""),
            name: json["filename"].as_str().unwrap_or("file").to_owned(),
            kind,
        }
    }
}

impl Kind {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Image => "image",
            Self::Video => "video",
            Self::Other => "other",
        }
    }
}
