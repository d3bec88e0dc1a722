use clap::{Args, Subcommand};
use coppice_api::loops::LoopStrategy;

use crate::args::{Run, one_of};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Loop {
    #[command(subcommand)]
    pub action: Option<Action>,
    #[command(flatten)]
    pub run: Run,
    /// Run it on this session instead of a new one
    #[arg(short, long, conflicts_with_all = ["agent", "cwd", "model", "mode", "title", "here", "name", "base", "branch"])]
    pub session: Option<String>,
    /// A shell command that must exit 0, or "" for none [default: the project's check]
    #[arg(long, value_name = "COMMAND")]
    pub check: Option<String>,
    /// A second agent that must accept the work
    #[arg(long, value_name = "AGENT")]
    pub verifier: Option<String>,
    /// Keep the conversation, or start a fresh one for each iteration [default: continue]
    #[arg(long, ignore_case = true, value_parser = one_of::<LoopStrategy>(&["continue", "reset"]))]
    pub strategy: Option<LoopStrategy>,
    /// The word with which the agent claims completion [default: DONE]
    #[arg(long, value_name = "WORD")]
    pub promise: Option<String>,
    /// [default: 100, or 500 with a verifier]
    #[arg(long, visible_alias = "iterations", value_name = "N")]
    pub max_iterations: Option<u32>,
    /// [default: 480]
    #[arg(long, visible_alias = "minutes", value_name = "N")]
    pub max_minutes: Option<f64>,
    /// For the agent and the verifier together
    #[arg(long, visible_alias = "tokens", value_name = "N")]
    pub max_tokens: Option<u64>,
}

/// A loop is named by the start of its id, its title or its session's key.
#[derive(Subcommand)]
pub enum Action {
    /// List the loops, ended ones too
    Ls,
    /// Print a loop's iterations, or one iteration's diff, check output and verdict
    Show { r#loop: String, iteration: Option<u32> },
    /// Follow a loop until it stops
    Watch { r#loop: String },
    /// Let the turn under way finish, and send nothing more
    Pause { r#loop: String },
    /// Carry on with a loop, and follow it
    Resume {
        r#loop: String,
        /// Do not follow it
        #[arg(short, long)]
        detach: bool,
    },
    /// End a loop and its turn, and keep the work
    Cancel { r#loop: String },
    /// Move a loop to another session
    Rebind { r#loop: String, session: String },
}
