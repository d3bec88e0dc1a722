//! Keeps an agent working until its work is verified.
//!
//! A call only changes the loop's record. The conductor gives each active loop a [`driver::Driver`], which does what
//! the stored stage calls for, so carrying on after a crash or a pause is the same code as carrying on after a step.

mod children;
mod driver;
mod handlers;
mod hooks;
mod judging;
mod promise;
mod prompts;
mod sending;
mod start;
mod status;
mod verifier;

pub(crate) use hooks::{charge, pause_for_quit, recover, session_deleted, start_failed};
pub(crate) use start::NewLoop;
pub(crate) use status::fenced;
