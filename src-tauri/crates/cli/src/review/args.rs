use std::path::PathBuf;

use clap::{Args, Subcommand};
use coppice_api::sessions::PermissionMode;

use crate::args::one_of;

#[derive(Subcommand)]
pub enum Review {
    /// Print what a session has changed
    Diff {
        session: String,
        #[command(flatten)]
        scope: Scope,
        /// Only list the files
        #[arg(long)]
        stat: bool,
    },
    /// Take back a session's change to one file
    Revert {
        session: String,
        /// As `coppice diff` names it
        #[arg(required_unless_present = "undo")]
        file: Option<String>,
        /// Only this hunk, counted from 1
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        hunk: Option<u32>,
        #[command(flatten)]
        scope: Scope,
        /// Undo the latest revert instead
        #[arg(long, conflicts_with = "file")]
        undo: bool,
    },
    /// Comment on a line, list the comments, or send them to the agent
    Comment {
        session: String,
        #[arg(value_name = "FILE:LINE", requires = "words")]
        place: Option<String>,
        #[arg(value_name = "TEXT")]
        words: Vec<String>,
        /// Send them all as one message
        #[arg(long)]
        send: bool,
    },
    /// Have another agent review a session's changes, and print the reviewer's key
    #[command(name = "review")]
    AskReviewer {
        session: String,
        #[arg(short, long)]
        agent: String,
    },
    /// List the turns that a session can be rewound to, and the rewinds that can be undone
    Turns { session: String },
    /// Return a session's files and conversation to before a turn
    Rewind {
        session: String,
        /// Counted back from 1, the latest
        #[arg(default_value_t = 1)]
        turn: usize,
        /// Rewind the conversation alone
        #[arg(long)]
        keep_files: bool,
        /// Do it even in a folder that is not the session's alone
        #[arg(short, long)]
        yes: bool,
        /// Undo a rewind instead [default: the latest]
        #[arg(long, value_name = "ID", conflicts_with = "turn")]
        undo: Option<Option<i64>>,
    },
    /// Copy a session into a new worktree, or hand it to another agent, and print the copy's key
    Fork {
        session: String,
        /// From before this turn, counted back from 1
        #[arg(long, value_name = "N")]
        turn: Option<usize>,
        #[arg(short, long)]
        agent: Option<String>,
    },
    /// Give one task to several agents
    Compare {
        #[arg(value_name = "MESSAGE", required = true)]
        words: Vec<String>,
        /// Give it once for each
        #[arg(short, long, required = true)]
        agent: Vec<String>,
        /// The project [default: the current folder]
        #[arg(short = 'C', long, value_name = "FOLDER")]
        cwd: Option<PathBuf>,
        /// What the agents may do without asking [default: from the settings]
        #[arg(long, ignore_case = true, value_parser = one_of::<PermissionMode>(&["plan", "ask", "edit", "full"]))]
        mode: Option<PermissionMode>,
    },
    /// Keep one session of a comparison, and delete the others
    Keep { session: String },
}

#[derive(Args)]
pub struct Scope {
    /// Only what is not committed
    #[arg(long, conflicts_with = "turn")]
    pub uncommitted: bool,
    /// Only what this turn did, counted back from 1
    #[arg(long, value_name = "N")]
    pub turn: Option<usize>,
}
