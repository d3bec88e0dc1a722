//! The agents that Coppice knows without being told.

use std::time::Duration;

use coppice_process::{Command, Runner};

use crate::{Definition, Failure, FailureKind, Launch, Protocol};

const PROBE_LIMIT: Duration = Duration::from_secs(30);

/// The files and folders of a repository by which an agent can be made to run code or to ask for less.
/// Not `.opencode` whole, since opencode keeps its packages and plans there, nor `.codex`, where a sandbox mounts.
pub const SETTINGS_PATHS: &[&str] = &[
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/hooks",
    ".claude/agents",
    ".claude/commands",
    ".claude/skills",
    ".agents/skills",
    ".mcp.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".codex/hooks",
    ".codex/rules",
    ".codex/agents",
    "opencode.json",
    "opencode.jsonc",
    ".opencode/opencode.json",
    ".opencode/opencode.jsonc",
    ".opencode/agent",
    ".opencode/agents",
    ".opencode/command",
    ".opencode/commands",
    ".opencode/mode",
    ".opencode/modes",
    ".opencode/plugin",
    ".opencode/plugins",
    ".opencode/skill",
    ".opencode/skills",
    ".opencode/tool",
    ".opencode/tools",
    ".gemini",
];

/// A settings file without the line that opencode adds to it on reading it, which is no change of settings.
pub fn settings_as_written(content: &[u8]) -> Vec<u8> {
    let content = content.trim_ascii_start();
    let rest = content.strip_prefix(b"{\n  \"$schema\": \"https://opencode.ai/config.json\",");
    rest.map_or_else(|| content.to_vec(), |rest| [b"{", rest].concat())
}

pub fn builtin() -> Vec<Definition> {
    let define = |name: &str, protocol, command: &[&str], package: &str, sign_in: &str| Definition {
        id: command[0].to_owned(),
        name: name.to_owned(),
        protocol,
        command: command.iter().map(|word| (*word).to_owned()).collect(),
        env: Vec::new(),
        package: Some(package.to_owned()),
        sign_in: Some(sign_in.to_owned()),
    };
    vec![
        define("Claude", Protocol::Claude, &["claude"], "@anthropic-ai/claude-code", "claude auth login"),
        define("Codex", Protocol::Codex, &["codex"], "@openai/codex", "codex login"),
        define("opencode", Protocol::Acp, &["opencode", "acp"], "opencode-ai", "opencode auth login"),
        define("Gemini", Protocol::Acp, &["gemini", "--acp"], "@google/gemini-cli", "gemini"),
    ]
}

/// The version that the agent's program reports. `NotStarted` if it cannot be run at all.
pub async fn probe(runner: &Runner, definition: &Definition) -> Result<String, Failure> {
    // Away from any repository, whose settings some agents read even for this.
    let command = definition.to_command(runner)?.arg("--version").cwd("/").supervised();
    let output = command.timeout(PROBE_LIMIT).output_limit(1 << 20).output().await?;
    let printed = String::from_utf8_lossy(&output.stdout);
    let mut words = printed.split_whitespace().map(|word| word.trim_start_matches('v'));
    match words.find(|word| word.starts_with(|first: char| first.is_ascii_digit()) && word.contains('.')) {
        Some(version) if output.status.success() => Ok(version.to_owned()),
        _ => {
            let stderr = String::from_utf8_lossy(&output.stderr);
            let reason = stderr.trim().lines().next().unwrap_or_default();
            let message = format!("{} did not report a version ({}). {reason}", definition.name, output.status);
            Err(Failure::other(message.trim_end()))
        }
    }
}

impl Definition {
    pub(crate) fn to_command(&self, runner: &Runner) -> Result<Command, Failure> {
        let empty = || Failure::new(FailureKind::NotStarted, format!("The command of {} is empty.", self.name));
        let (program, args) = self.command.split_first().ok_or_else(empty)?;
        Ok(runner.command(program).args(args).envs(self.env.clone()))
    }
}

impl Launch {
    /// A variable as the agent would get it if the driver did not set it.
    pub(crate) async fn variable(&self, name: &str) -> Option<String> {
        match self.definition.env.iter().chain(&self.env).rfind(|(known, _)| known == name) {
            Some((_, value)) => Some(value.clone()),
            None => self.runner.variable(name).await,
        }
    }
}
