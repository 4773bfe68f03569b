//! Recognises the files that hold secrets, mostly by their names.

use std::path::Path;

use crate::analysis::shell::Surroundings;
use crate::base::paths::resolve_links;
use crate::base::paths::slashed;
use crate::base::wildcard::{matches_any, wildcard};
use crate::runtime::verdicts::{Rule, rules};

// A list in one string holds wildcard patterns in lower case, set apart by spaces.
const ENV_FILES: &str = ".env .env.* .env-* .env_* .envrc .dev.vars .dev.vars.*";
/// A name with one of these as a part marks a file that shows the form and holds no secret, as `.env.example` does.
const EXAMPLE_WORDS: &str = "example examples sample template tmpl tpl dist defaults schema pub";
/// A source file is no secret, whatever its name starts with.
const SOURCE_FILES: &str = "*.ts *.js *.mjs *.py *.rb *.md";
const PRIVATE_KEYS: &str = "id_rsa* id_dsa* id_ecdsa* id_ed25519* ssh_host_*_key *.p12 *.pfx *.p8 *.ppk *.jks \
    *.keystore master.key";
/// These hold a private key or only a certificate, and the content shows which.
const KEYS_OR_CERTIFICATES: &str = "*.pem *.key";
/// The files in `.ssh` that are no keys.
const PLAIN_SSH_FILES: &str = "config config.d known_hosts* authorized_keys* allowed_signers";
/// How the paths of credentials end. A folder is listed too, for a command that reads all that is in it.
const CREDENTIALS: &str = ".aws .aws/credentials .aws/sso/cache* .aws/cli/cache* .config/gcloud \
    .config/gcloud/*credentials* .config/gcloud/access_tokens.db .azure .azure/*token* .azure/service_principal* \
    .kube .kube/config .docker/config.json .config/gh/hosts.yml .config/doctl/config.yaml .oci/sessions* \
    .terraform.d/credentials* .cargo/credentials* .gem/credentials .vault-token .netrc .pgpass .my.cnf .pypirc \
    .git-credentials .s3cfg .boto .config/rclone/rclone.conf *service-account*.json *service_account*.json \
    *serviceaccount*.json *firebase-adminsdk*.json client_secret*.json";
/// A project has such files too, and only these texts make one a secret.
const CREDENTIALS_IF_FILLED: [(&str, &str); 3] =
    [(".npmrc", "_authToken="), ("*credentials*.json", "\"private_key\""), ("*key*.json", "\"private_key\"")];
const MAX_FILE_BYTES: u64 = 64 << 10;

/// What a file holds.
pub(super) struct SecretFile {
    pub(super) rule: Rule,
    /// A phrase that follows "holds".
    pub(super) content: &'static str,
}

const ENV_FILE: SecretFile = SecretFile { rule: rules::READ_ENV_FILE, content: "the project's secrets" };
const PRIVATE_KEY: SecretFile = SecretFile { rule: rules::READ_PRIVATE_KEY, content: "a private key" };
const CREDENTIALS_FILE: SecretFile = SecretFile { rule: rules::READ_CREDENTIALS, content: "credentials" };

/// What the file at `path`, or the file that a link there leads to, holds, if that is secret.
pub(super) fn secret_in(path: &Path, machine: &dyn Surroundings) -> Option<SecretFile> {
    let by_own_name = secret_by_name(path, machine);
    if by_own_name.is_none() && path.is_symlink() {
        return secret_by_name(&resolve_links(path), machine);
    }
    by_own_name
}

fn secret_by_name(path: &Path, machine: &dyn Surroundings) -> Option<SecretFile> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let is_example = name.split(['.', '-', '_']).any(|part| matches_any(EXAMPLE_WORDS, part));
    if is_example || matches_any(SOURCE_FILES, &name) {
        None
    } else if is_env_file(path, &name) {
        Some(ENV_FILE)
    } else if is_private_key(path, &name, machine) {
        Some(PRIVATE_KEY)
    } else if holds_credentials(path, &name, machine) {
        Some(CREDENTIALS_FILE)
    } else {
        None
    }
}

/// Python users call a folder `.env`, and a word such as `process.env` is a file's name only if that file is there.
fn is_env_file(path: &Path, name: &str) -> bool {
    let is_named_so = matches_any(ENV_FILES, name) || name == ".env*";
    (is_named_so && !path.is_dir()) || (name.ends_with(".env") && path.is_file())
}

fn is_private_key(path: &Path, name: &str, machine: &dyn Surroundings) -> bool {
    let is_in_ssh_folder = path.parent().is_some_and(|folder| folder.ends_with(".ssh"));
    if is_in_ssh_folder {
        return !matches_any(PLAIN_SSH_FILES, name);
    }
    if matches_any(KEYS_OR_CERTIFICATES, name) {
        return match machine.read_file(path, MAX_FILE_BYTES) {
            Some(text) if text.contains("-----BEGIN") => text.contains("PRIVATE KEY"),
            // The file may be on another machine, or in a form of its own.
            _ => matches_any("*key* *priv*", name) && !name.contains("public"),
        };
    }
    name == ".ssh" || matches_any(PRIVATE_KEYS, name)
}

fn holds_credentials(path: &Path, name: &str, machine: &dyn Surroundings) -> bool {
    let lower_case_path = slashed(path).to_lowercase();
    let is_listed = CREDENTIALS.split_whitespace().any(|ending| {
        if ending.contains('/') { wildcard(&format!("*/{ending}"), &lower_case_path) } else { wildcard(ending, name) }
    });
    let mut marks = CREDENTIALS_IF_FILLED.iter().filter(|(pattern, _)| wildcard(pattern, name));
    is_listed
        || marks.any(|(_, mark)| machine.read_file(path, MAX_FILE_BYTES).is_some_and(|text| has_value(&text, mark)))
}

/// Whether `mark` stands in the text, followed by more than a variable such as `${NPM_TOKEN}`.
fn has_value(text: &str, mark: &str) -> bool {
    text.split(mark).skip(1).any(|after| !after.starts_with('$'))
}
