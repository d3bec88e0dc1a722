//! The conversations that an agent's own CLI has saved, and the command that carries one on there.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use coppice_api::Millis;
use coppice_process::Runner;
use serde_json::Value;

use crate::json::Lenient;
use crate::{Definition, Protocol};

pub struct Said {
    pub by_user: bool,
    pub text: String,
}

pub struct Saved {
    pub id: String,
    pub updated_at: Millis,
    file: PathBuf,
}

/// Where one agent keeps its conversations. Reading it blocks.
pub struct Shelf {
    protocol: Protocol,
    folder: PathBuf,
}

fn records(file: &Path) -> impl Iterator<Item = Value> + use<> {
    let lines = File::open(file).into_iter().flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
    lines.filter_map(|line| serde_json::from_slice(&line).ok())
}

impl Shelf {
    pub async fn of(definition: &Definition, runner: &Runner) -> Option<Self> {
        let (setting, usual, inside) = match definition.protocol {
            Protocol::Claude => ("CLAUDE_CONFIG_DIR", ".claude", "projects"),
            Protocol::Codex => ("CODEX_HOME", ".codex", "sessions"),
            Protocol::Acp => return None,
        };
        let variable = async |name: &str| match definition.env.iter().rfind(|(known, _)| known == name) {
            Some((_, value)) => Some(PathBuf::from(value)),
            None => runner.variable(name).await.map(PathBuf::from),
        };
        let home = match variable(setting).await {
            Some(home) => home,
            None => variable("HOME").await?.join(usual),
        };
        Some(Self { protocol: definition.protocol, folder: home.join(inside) })
    }

    /// Those begun in `cwd`, newest first.
    pub fn list(&self, cwd: &Path) -> impl Iterator<Item = Saved> + use<> {
        let (protocol, cwd) = (self.protocol, cwd.to_owned());
        // Claude has a folder for each project, and Codex one for each day.
        let depth = if protocol == Protocol::Claude { 2 } else { 4 };
        let found = walkdir::WalkDir::new(&self.folder).min_depth(depth).max_depth(depth).into_iter().flatten();
        let logs = found.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "jsonl"));
        let mut files: Vec<_> =
            logs.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.into_path()))).collect();
        files.sort();
        files.into_iter().rev().filter_map(move |(modified, file)| {
            let (id, begun_in) = records(&file).take(20).find_map(|record| match protocol {
                Protocol::Claude => record["sessionId"].some_text().zip(record["cwd"].some_text()),
                _ => record["payload"]["id"].some_text().zip(record["payload"]["cwd"].some_text()),
            })?;
            let updated_at = modified.duration_since(std::time::UNIX_EPOCH).ok()?.as_millis() as Millis;
            (cwd == Path::new(&begun_in)).then_some(Saved { id, updated_at, file })
        })
    }
}

impl Saved {
    /// What the user and the agent said, without tools.
    pub fn messages(&self) -> impl Iterator<Item = Said> + use<> {
        records(&self.file).filter_map(|record| {
            let message = match record["type"].text() {
                "response_item" => &record["payload"],
                "user" | "assistant" => &record["message"],
                _ => return None,
            };
            let aside = ["isMeta", "isSidechain", "isCompactSummary"].iter().any(|flag| record[flag] == true);
            let by_user =
                Some(message["role"].text()).filter(|role| !aside && matches!(*role, "user" | "assistant"))? == "user";
            let parts = message["content"].list().iter().map(|part| &part["text"]).chain([&message["content"]]);
            // Both agents add context of their own as if the user had typed it.
            let is_context = |text: &str| {
                by_user && (text.starts_with('<') && text.ends_with('>') || text.starts_with("# AGENTS.md"))
            };
            let parts: Vec<_> =
                parts.map(|part| part.text().trim()).filter(|text| !text.is_empty() && !is_context(text)).collect();
            (!parts.is_empty()).then(|| Said { by_user, text: parts.join("\n\n") })
        })
    }
}

impl Definition {
    /// Nothing for an agent whose own CLI Coppice does not know.
    pub fn resume_command(&self, conversation: &str) -> Option<Vec<String>> {
        let (dropped, resume) = match (self.protocol, self.id.as_str()) {
            (Protocol::Claude, _) => ("", "--resume"),
            (Protocol::Codex, _) => ("", "resume"),
            (_, "opencode") => ("acp", "--session"),
            (_, "gemini") => ("--acp", "--resume"),
            _ => return None,
        };
        let command = self.command.iter().map(String::as_str).filter(|word| *word != dropped);
        Some(command.chain([resume, conversation]).map(str::to_owned).collect())
    }
}
