//! Terminals through the socket and the command line, with real shells on real pseudo-terminals.

mod agents;
mod cli;
mod ending;
mod flow;
mod injecting;
#[allow(dead_code)]
#[path = "../agents/lab.rs"]
mod lab;
mod screen;
mod using;

use std::path::PathBuf;

use coppice_testkit::{Engine, Sandbox};

/// A running engine and a repository. The engine comes last, so that a pattern drops it first.
fn project(files: &[(&str, &str)]) -> (Sandbox, PathBuf, Engine) {
    let mut sandbox = Sandbox::new(env!("CARGO_BIN_EXE_coppice"));
    sandbox.set_env("SHELL", "/bin/bash");
    let (repository, engine) = (sandbox.repository("project", files), sandbox.start());
    (sandbox, repository, engine)
}
