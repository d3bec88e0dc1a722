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
pub(crate) mod teams;
mod workers;

pub(crate) use access::SESSION_METHODS;
pub(crate) use conductor::Conductor;
pub(crate) use mail::put_in_doubt;
pub(crate) use recover::{pause_for_quit, recover, session_deleted};

use crate::sessions::messages::check_text;
