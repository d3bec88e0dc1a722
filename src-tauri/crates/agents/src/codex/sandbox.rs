//! What Codex may load and write.

use std::path::Path;

use serde_json::{Value, json};

use crate::json::Lenient;
use crate::{Launch, repository};

/// For this process alone, and over whatever the user's own settings say of the repository.
pub(super) fn trust_setting(launch: &Launch) -> String {
    let level = if launch.trusted { "trusted" } else { "untrusted" };
    // A JSON string is also a TOML one.
    let entry = |folder: &Path| format!("{}={{trust_level=\"{level}\"}}", json!(folder.to_string_lossy()));
    let cwd = launch.cwd.canonicalize().unwrap_or_else(|_| launch.cwd.clone());
    format!("projects={{{}}}", repository::folders(&cwd).into_iter().map(entry).collect::<Vec<_>>().join(","))
}

/// The user's own sandbox, less every writable folder that would lay open the repository's hooks and config.
pub(super) fn workspace_policy(settings: &Value, cwd: &Path, temporary_folder: Option<&str>) -> Value {
    let git = repository::shared_git_folder(cwd);
    let opens_git = |folder: &str| match (Path::new(folder).canonicalize(), &git) {
        (Ok(folder), Some(git)) => git.starts_with(&folder) || folder.starts_with(git),
        _ => false,
    };
    let roots: Vec<_> = settings["writable_roots"].list().iter().filter(|root| !opens_git(root.text())).collect();
    json!({
        "type": "workspaceWrite",
        "writableRoots": roots,
        "networkAccess": settings["network_access"] == true,
        "excludeSlashTmp": settings["exclude_slash_tmp"] == true || opens_git("/tmp"),
        "excludeTmpdirEnvVar": settings["exclude_tmpdir_env_var"] == true || temporary_folder.is_some_and(opens_git),
    })
}
