//! The API, declared once. Dispatch, the TypeScript types and the method reference all derive from it.
//!
//! To add a method, declare its params with `#[apply(params)]`, list it in its area's `methods!`,
//! and implement [`Handle`] for it in the engine. `npm run generate` rewrites the derived files.

#[macro_use]
mod declare;

pub mod agents;
pub mod approvals;
pub mod changes;
pub mod chat;
pub mod checkpoints;
pub mod comments;
pub mod drafts;
pub mod engine;
mod error;
mod event;
pub mod finding;
#[cfg(test)]
mod generate;
pub mod github;
mod ids;
pub mod loops;
pub mod notices;
pub mod orchestration;
pub mod outside;
pub mod projects;
pub mod sessions;
pub mod tabs;
pub mod teams;
pub mod terminals;
pub mod transcript;
pub mod wire;
pub mod worktrees;

pub use declare::{Answer, Empty, Handle, Method};
pub use error::{ApiError, ApiResult, Code, Problem};
pub use event::Event;
pub use ids::*;

/// Milliseconds since the epoch.
pub type Millis = i64;

pub fn now() -> Millis {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as Millis)
}

areas!(
    engine,
    notices,
    agents,
    projects,
    sessions,
    tabs,
    drafts,
    chat,
    approvals,
    finding,
    checkpoints,
    changes,
    comments,
    outside,
    worktrees,
    github,
    terminals,
    orchestration,
    loops,
    teams
);
