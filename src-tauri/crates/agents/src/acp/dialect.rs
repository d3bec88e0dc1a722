//! What particular ACP agents need beyond the protocol.

use std::path::Path;

use serde_json::json;

use crate::driver::Invocation;
use crate::{Definition, Launch};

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

    pub fn invocation(self, launch: &Launch) -> Invocation {
        let mut invocation = Invocation::default();
        match self {
            Self::Opencode => {
                // It serves HTTP on loopback, by default to anyone.
                invocation.env("OPENCODE_SERVER_PASSWORD", uuid::Uuid::new_v4());
                invocation.env("OPENCODE_PERMISSION", json!({ "bash": "ask", "edit": "ask" }));
                if !launch.trusted {
                    invocation.env("OPENCODE_DISABLE_PROJECT_CONFIG", true);
                }
            }
            Self::Gemini => invocation.env("GEMINI_CLI_TRUST_WORKSPACE", launch.trusted),
            Self::Plain => {}
        }
        invocation
    }
}
