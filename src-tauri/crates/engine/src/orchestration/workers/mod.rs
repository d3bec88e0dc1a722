//! The calls that give a task to someone, and those by which they report or are settled.

pub(super) mod assign;
mod report;
mod settle;
pub(super) mod start;
