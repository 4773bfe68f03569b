//! The Jira ticket SHOP-1, on the mock server.

use serde_json::json;

use super::mock_server::Reply;
use super::project::Project;

pub(super) const JIRA_API: &str = "api.atlassian.com/ex/jira/c-1/rest/api/3";
pub(super) const FETCH_TICKET: &str = "jira-attachments SHOP-1 --site shop.atlassian.net";
/// Where the attachments go without `--out`.
pub(super) const ATTACHMENTS: &str = ".fnd/tasks/SHOP-1/tmp/attachments";

/// Makes a project whose ticket has these attachments, each a name and a media type. Their ids count from 1.
pub(super) fn with_attachments(attachments: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.repo.write(".env", "JIRA_EMAIL=a@example.com\nJIRA_API_TOKEN=jira_s3cret\n");
    project.server.on("shop.atlassian.net/_edge/tenant_info", [Reply::json(json!({"cloudId": "c-1"}))]);
    let mut listed = Vec::new();
    for (id, (name, media_type)) in (1..).zip(attachments) {
        project.server.on(&content_address(id), [Reply::file(media_type, "bytes")]);
        listed.push(json!({"id": id.to_string(), "filename": name, "mimeType": media_type}));
    }
    let issue = json!({"fields": {"attachment": listed}});
    project.server.on(&format!("{JIRA_API}/issue/SHOP-1"), [Reply::json(issue)]);
    project
}

/// Returns the address from which an attachment is downloaded.
pub(super) fn content_address(id: usize) -> String {
    format!("{JIRA_API}/attachment/content/{id}")
}
