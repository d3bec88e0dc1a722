//! The calls that give a task to someone, and those by which they report or are settled.

mod assign;
mod report;
mod settle;
pub(super) mod start;
