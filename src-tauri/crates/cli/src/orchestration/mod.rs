//! The commands for runs, tasks, workers, mail and gates.

pub mod args;
mod mail;
mod plans;
mod tasks;
mod watch;

use coppice_api::ApiResult;
use coppice_api::orchestration::USER;
use coppice_api::wire::TERMINAL_VARIABLE;
pub use mail::{describe_gate, describe_mail};
pub use tasks::{task_table, text_or_input};
pub use watch::step;

use crate::Cli;
use crate::link::session_identity;
use crate::names::Among;

/// In one of Coppice's terminals, a command speaks for that terminal.
fn own_terminal() -> Option<String> {
    std::env::var(TERMINAL_VARIABLE).ok().filter(|handle| !handle.is_empty())
}

impl Cli {
    /// The user may name a session as anywhere else. What a session gives is taken as it is: it may not list the others.
    async fn handle_named(&self, name: String) -> ApiResult<String> {
        let is_key = name.len() == 16 && name.bytes().all(|digit| digit.is_ascii_hexdigit());
        if is_key
            || name.starts_with("term_")
            || [USER, "coordinator"].contains(&name.as_str())
            || session_identity().is_some()
        {
            return Ok(name);
        }
        Ok(self.session(&name, Among::Live).await?.key.0)
    }
}
