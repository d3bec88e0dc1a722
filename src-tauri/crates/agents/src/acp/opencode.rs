//! What it takes to run opencode safely, and to hear what it leaves out of the protocol.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::driver::Invocation;
use crate::{Failure, Launch, diff, mcp, repository};

pub(super) const INLINE_SETTINGS: &str = "OPENCODE_CONFIG_CONTENT";
pub(super) const PLAN_TOOL: &str = "todowrite";
/// It runs in a subagent, whatever the permissions say.
pub(super) const SUBAGENT_COMMAND: &str = "review";

pub(super) fn invocation(launch: &Launch, inline_settings: Option<&str>) -> Result<Invocation, Failure> {
    let mut invocation = Invocation::default();
    // It serves HTTP on loopback, by default to anyone.
    invocation.env("OPENCODE_SERVER_PASSWORD", uuid::Uuid::new_v4());
    // A subagent's requests for permission never reach the client, so its turn would wait for ever.
    invocation.env("OPENCODE_PERMISSION", json!({ "bash": "ask", "edit": "ask", "task": "deny" }));
    // Only its log tells of a retry.
    invocation.env("OPENCODE_PRINT_LOGS", 1);
    invocation.env("OPENCODE_LOG_LEVEL", "ERROR");
    let unreadable = |error| Failure::other(format!("{INLINE_SETTINGS} must be a plain JSON object: {error}"));
    let inline_settings = inline_settings.filter(|text| !text.is_empty()).unwrap_or("{}");
    let mut settings: Map<_, _> = serde_json::from_str(inline_settings).map_err(unreadable)?;
    // A server that is given by the protocol has one minute for a call.
    if let Value::Object(servers) = settings.entry("mcp").or_insert(json!({})) {
        let server = json!({
            "type": "local",
            "command": ([&[launch.mcp.program()], &launch.mcp.args[..]].concat()),
            "environment": launch.mcp.env_object(),
            "enabled": true,
            "timeout": mcp::CALL_LIMIT.as_secs() * 1000,
        });
        servers.insert(mcp::NAME.to_owned(), server);
    }
    if !launch.trusted {
        distrust(launch, &mut invocation, &mut settings)?;
    }
    invocation.env(INLINE_SETTINGS, Value::from(settings));
    Ok(invocation)
}

fn distrust(launch: &Launch, invocation: &mut Invocation, settings: &mut Map<String, Value>) -> Result<(), Failure> {
    if let Some(plugins) = project_plugins(&launch.cwd) {
        return Err(Failure::other(format!(
            "opencode would run this project's plugins ({}), and cannot be told to leave them out. \
             Trust the project, or choose another agent.",
            diff::shown_path(&launch.cwd, &plugins.to_string_lossy())
        )));
    }
    invocation.env("OPENCODE_DISABLE_PROJECT_CONFIG", true);
    // It would still offer the project's skills as commands, whose text can run a shell.
    invocation.env("OPENCODE_DISABLE_EXTERNAL_SKILLS", true);
    // Formatters and language servers run the project's own packages.
    settings.extend(["formatter", "lsp"].map(|name| (name.to_owned(), false.into())));
    if let Value::Array(instructions) = settings.entry("instructions").or_insert(json!([])) {
        let files = repository::instruction_files(&launch.cwd, &["AGENTS.md", "CLAUDE.md"]);
        instructions.extend(files.iter().map(|file| file.to_string_lossy().into()));
    }
    Ok(())
}

/// opencode has a second loader of plugins, which `OPENCODE_DISABLE_PROJECT_CONFIG` does not stop.
fn project_plugins(cwd: &Path) -> Option<PathBuf> {
    // An escape could spell the key.
    let harmless = |text: String| !text.contains("\"plugin") && !text.contains("\\u");
    let folders = repository::folders(cwd).into_iter();
    let places = [".opencode/plugin", ".opencode/plugins", ".opencode/opencode.json", ".opencode/opencode.jsonc"];
    let places = places.iter().chain(&["opencode.json", "opencode.jsonc"]);
    let mut paths = folders.flat_map(|folder| places.clone().map(|place| folder.join(place)));
    paths.find(|path| path.exists() && !repository::read_text(path).is_some_and(harmless))
}

/// The error in a line of the log that tells of a failed request for this conversation, and not for its title.
pub(super) fn failed_request<'a>(line: &'a str, session: &str) -> Option<&'a str> {
    let (context, error) = line.split_once(" error.error=")?;
    let wanted = ["message=\"stream error\"", "small=false", session].iter().all(|part| context.contains(part));
    wanted.then(|| error.trim().trim_matches('"').trim_start_matches("AI_APICallError: "))
}
