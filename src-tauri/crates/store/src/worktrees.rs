//! Worktree records.
