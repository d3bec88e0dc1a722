//! What particular ACP agents need beyond the protocol.

use std::path::Path;

use super::opencode;
use crate::driver::Invocation;
use crate::{Definition, Failure, Launch, repository};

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
            Self::Gemini => invocation.env("GEMINI_CLI_TRUST_WORKSPACE", launch.trusted),
            Self::Plain => {}
        }
        Ok(invocation)
    }

    /// Gemini reads none in a folder that is not trusted, and has no setting that names one.
    pub fn unread_instructions(self, launch: &Launch) -> Option<String> {
        let unread = self == Self::Gemini && !launch.trusted;
        unread.then(|| repository::instructions(&launch.cwd, &["GEMINI.md", "AGENTS.md"])).flatten()
    }
}
