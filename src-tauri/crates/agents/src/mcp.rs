//! What the drivers share in giving an agent Coppice's own MCP server.

use std::time::Duration;

use serde_json::Value;

use crate::McpServer;

pub(crate) const NAME: &str = "coppice";
/// A call may wait for the user's approval.
pub(crate) const CALL_LIMIT: Duration = Duration::from_secs(24 * 3600);

impl McpServer {
    pub(crate) fn program(&self) -> String {
        self.command.to_string_lossy().into_owned()
    }

    pub(crate) fn env_object(&self) -> Value {
        self.env.iter().cloned().collect()
    }
}

pub(crate) fn title(tool: &str) -> String {
    format!("Coppice: {}", tool.replace('_', " "))
}
