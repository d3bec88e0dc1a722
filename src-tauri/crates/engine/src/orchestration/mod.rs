//! Task graphs that agents carry to one merged, checked branch.
//!
//! A call only changes records, each change in one transaction on a [`graph::Graph`]. The conductor then does
//! whatever the records call for, so carrying on after a crash is the same code as carrying on after a call.

mod access;
mod attempts;
mod conductor;
mod cycles;
mod gates;
mod graph;
mod inbox;
mod mail;
mod plans;
mod prompts;
mod recover;
pub(crate) mod requests;
mod runs;
mod tasks;
mod workers;

pub(crate) use access::SESSION_METHODS;
pub(crate) use conductor::Conductor;
use coppice_api::{ApiError, ApiResult, Code};
pub(crate) use mail::put_in_doubt;
pub(crate) use recover::{pause_for_quit, recover, session_deleted};

const MAX_TEXT_BYTES: usize = 256 << 10;

/// A spec, an objective, a summary or a piece of mail.
fn check_text(name: &str, text: &str) -> ApiResult<()> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(ApiError::new(
            Code::LimitExceeded,
            format!("`{name}` may be at most {} KiB.", MAX_TEXT_BYTES >> 10),
        )
        .next_step("Put the detail in a file, and name the file."));
    }
    if text.trim().is_empty() {
        return Err(ApiError::new(Code::InvalidParams, format!("`{name}` is empty.")).next_step("Give it a few words."));
    }
    Ok(())
}
