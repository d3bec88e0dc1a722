//! One driver for each agent protocol, behind one contract.

mod acp;
mod agent;
mod catalog;
mod contract;
mod diff;
mod driver;
mod failure;
mod host;
mod install;
mod json;
mod pipes;
mod rpc;

pub use agent::Agent;
pub use catalog::{SETTINGS_PATHS, builtin, probe};
pub use contract::*;
pub use install::{install, install_bin};
