//! Managed worktrees from outside: the real engine, real git, and the scripted agent.

mod cleanup;
mod crashes;
mod exact;
mod generated;
mod lifecycle;
mod merge;
mod merge_checks;
mod merge_undo;
mod observe;
mod ready;
mod repair;
mod repositories;
mod spares;
mod unattended;
mod world;
