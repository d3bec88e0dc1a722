//! What particular ACP agents need beyond the protocol.

use std::path::Path;

use serde_json::{Value, json};

use super::opencode;
use crate::driver::Invocation;
use crate::{Definition, Failure, Launch, McpServer, mcp, repository};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Opencode,
    Gemini,
    Plain,
}

impl Dialect {
    /// Also by the command, so that a second entry for the same program is as safe as the built-in one.
    pub fn of(definition: &Definition) -> Self {
        let names = definition.command.iter().filter_map(|word| Path::new(word).file_name()?.to_str());
        let known = names.chain([definition.id.as_str()]).find_map(|name| match name.split('@').next()? {
            "opencode" | "opencode-ai" => Some(Self::Opencode),
            "gemini" | "gemini-cli" => Some(Self::Gemini),
            _ => None,
        });
        known.unwrap_or(Self::Plain)
    }

    pub fn invocation(self, launch: &Launch, inline_settings: Option<&str>) -> Result<Invocation, Failure> {
        let mut invocation = Invocation::default();
        match self {
            Self::Opencode => return opencode::invocation(launch, inline_settings),
            Self::Gemini => {
                invocation.env("GEMINI_CLI_TRUST_WORKSPACE", gemini_trusts(launch));
                // This matches by the server's whole name.
                invocation.option("--allowed-tools", format!("mcp_{}_*", mcp::NAME));
            }
            Self::Plain => {}
        }
        Ok(invocation)
    }

    pub fn mcp_servers(self, server: &McpServer) -> Value {
        if self == Self::Opencode {
            return json!([]);
        }
        let env: Value = server.env.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
        json!([{ "name": mcp::NAME, "command": server.program(), "args": server.args, "env": env }])
    }

    /// Gemini reads none in a folder that is not trusted, and has no setting that names one.
    pub fn unread_instructions(self, launch: &Launch) -> Option<String> {
        let unread = self == Self::Gemini && !gemini_trusts(launch);
        unread.then(|| repository::instructions(&launch.cwd, &["GEMINI.md", "AGENTS.md"])).flatten()
    }
}

/// Without trust Gemini starts no MCP server, not even Coppice's. So a project that gives it nothing to load has it.
fn gemini_trusts(launch: &Launch) -> bool {
    let loads_from =
        |folder: &Path| [".gemini", ".agents", ".env"].iter().any(|name| folder.join(name).symlink_metadata().is_ok());
    launch.trusted || !repository::folders(&launch.cwd).into_iter().any(loads_from)
}
