//! One driver for each agent protocol, behind one contract.

mod acp;
mod agent;
mod catalog;
mod claude;
mod codex;
mod contract;
mod diff;
mod driver;
mod failure;
mod host;
mod install;
mod json;
mod mcp;
mod pipes;
mod repository;
mod rpc;
mod saved;
mod shapes;

pub use agent::Agent;
pub use catalog::{SETTINGS_PATHS, builtin, probe, settings_as_written};
pub use contract::*;
pub use install::{install, install_bin};
pub use saved::{Said, Shelf};
