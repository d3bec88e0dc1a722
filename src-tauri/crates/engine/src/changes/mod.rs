//! A session's changes: listed, watched, commented on and taken back.

mod collisions;
mod comments;
mod listing;
mod revert;
mod reviewer;
mod summary;
mod work;

pub(crate) use work::State;
