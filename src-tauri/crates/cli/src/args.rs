use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use coppice_api::approvals::Decision;
use coppice_api::sessions::PermissionMode;
use coppice_api::worktrees::MergeStrategy;

use crate::orchestration;

/// Run many coding agents at once, each in its own git worktree
#[derive(Parser)]
#[command(name = "coppice", version, after_help = "Name a session by its title, or by the start of its key or title.")]
pub struct Arguments {
    /// Print the API's result as JSON, and nothing else
    #[arg(long, global = true)]
    pub json: bool,
    /// Makes an orchestration command safe to repeat: the same id gives the first answer
    #[arg(long, global = true, value_name = "ID", hide_short_help = true)]
    pub request_id: Option<String>,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Give a task to an agent in a new worktree, and follow it
    Run(Run),
    /// Keep an agent on a task until its work is verified
    Loop(Box<crate::loops::args::Loop>),
    /// List the sessions
    Ls {
        /// List the deleted ones
        #[arg(long)]
        archived: bool,
    },
    /// Send a session a message, and follow it
    Send(Send),
    /// Carry on after a turn that was interrupted or failed
    Continue {
        session: String,
        /// Do not wait for the turn to end
        #[arg(short, long)]
        detach: bool,
    },
    /// Print a session's transcript
    Log(Log),
    /// List what waits for your answer
    Approvals,
    /// Answer what a session is waiting for
    Answer(Answer),
    /// End a session's turn, its agent, and all that the agent started
    Stop { session: String },
    /// Delete a session and archive its worktree
    Rm { session: String },
    /// Bring back a deleted session with its worktree
    Restore { session: String },
    #[command(flatten)]
    Review(crate::review::args::Review),
    #[command(flatten)]
    Finding(crate::finding::Finding),
    /// Open the window
    Open { session: Option<String> },
    /// Make, archive, restore and merge worktrees
    #[command(subcommand)]
    Worktree(Worktree),
    /// Open, read and close terminals
    #[command(subcommand)]
    Terminal(crate::terminals::Action),
    /// Run a graph of tasks to one merged, checked branch
    #[command(subcommand)]
    Plan(orchestration::args::Plan),
    /// Give an objective to a lead and named members
    #[command(subcommand)]
    Team(crate::teams::args::Team),
    /// Add, list, change and dispatch a run's tasks
    #[command(subcommand)]
    Task(orchestration::args::Task),
    /// Start and settle workers, or report as one
    #[command(subcommand)]
    Worker(orchestration::args::Worker),
    /// Send and read mail between you and a run's agents
    #[command(subcommand)]
    Mail(orchestration::args::Mail),
    /// Hold a task for a decision, or make one
    #[command(subcommand)]
    Gate(orchestration::args::Gate),
    /// List the approvals, questions, gates and failures that wait for you
    Inbox,
    /// Serve Coppice's tools to an agent over MCP, on standard input and output
    Mcp,
    /// Allow a project's commands and agent settings as they now stand
    Trust {
        /// [default: the current folder]
        folder: Option<PathBuf>,
        /// Withdraw trust instead
        #[arg(long)]
        revoke: bool,
    },
    /// List the agents, or install one
    Agents {
        #[command(subcommand)]
        command: Option<Agents>,
    },
    /// Check the store, git, the settings and the agents
    Doctor,
    /// Run the engine in the foreground, with no window
    Serve {
        #[arg(long, hide = true)]
        background: bool,
    },
    /// Stop the engine and its agents
    Quit,
    /// Call an API method, and print its result as JSON
    Call {
        method: String,
        /// A JSON object, or - to read it from standard input
        params: Option<String>,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

pub fn one_of<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err: std::error::Error + std::marker::Send + Sync + 'static>
        + Clone
        + std::marker::Send
        + Sync
        + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| word.to_lowercase().parse::<T>())
}

#[derive(Args)]
pub struct Message {
    /// Without it, or with -, the text is read from standard input
    #[arg(value_name = "MESSAGE")]
    pub words: Vec<String>,
    /// Attach an image
    #[arg(short, long, value_name = "FILE")]
    pub image: Vec<PathBuf>,
    /// Do not wait for it to end
    #[arg(short, long)]
    pub detach: bool,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub message: Message,
    /// [default: the project's last agent, or the first that is installed]
    #[arg(short, long)]
    pub agent: Option<String>,
    /// The project [default: the current folder]
    #[arg(short = 'C', long, value_name = "FOLDER")]
    pub cwd: Option<PathBuf>,
    /// The agent's model
    #[arg(short, long)]
    pub model: Option<String>,
    /// What the agent may do without asking [default: from the settings]
    #[arg(long, ignore_case = true, value_parser = one_of::<PermissionMode>(&["plan", "ask", "edit", "full"]))]
    pub mode: Option<PermissionMode>,
    /// [default: the task's first line]
    #[arg(long)]
    pub title: Option<String>,
    /// Work in the folder itself, with no worktree
    #[arg(long, conflicts_with_all = ["name", "base", "branch"])]
    pub here: bool,
    /// Work on this GitHub issue or pull request. MESSAGE, if given, is added to it
    #[arg(long, value_name = "NUMBER", conflicts_with_all = ["here", "branch"])]
    pub github: Option<u64>,
    /// The worktree's name [default: from the title]
    #[arg(long)]
    pub name: Option<String>,
    #[command(flatten)]
    pub origin: Origin,
}

#[derive(Args)]
pub struct Origin {
    /// What the new branch starts from [default: what is checked out]
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// Work on an existing branch instead of a new one
    #[arg(long)]
    pub branch: Option<String>,
}

#[derive(Args)]
pub struct Send {
    pub session: String,
    #[command(flatten)]
    pub message: Message,
    /// Add it to the turn under way, if the agent can be steered
    #[arg(long)]
    pub steer: bool,
}

#[derive(Args)]
pub struct Log {
    pub session: String,
    /// Only the last N items
    #[arg(short = 'n', long, value_name = "N")]
    pub last: Option<u32>,
    /// Also print thinking, diffs and the output of tools
    #[arg(long)]
    pub full: bool,
    /// Keep printing what comes
    #[arg(short, long, conflicts_with = "json")]
    pub follow: bool,
}

#[derive(Args)]
pub struct Answer {
    /// An approval's id, or a session that has just one waiting
    pub approval: String,
    #[arg(ignore_case = true, value_parser = one_of::<Decision>(&["allow", "always", "deny"]))]
    pub decision: Decision,
    /// For questions, one reply to each: option numbers, or your own words
    pub replies: Vec<String>,
}

#[derive(Subcommand)]
pub enum Agents {
    /// Install a built-in agent from its maker's npm package into the data directory
    Install { agent: String },
}

#[derive(Subcommand)]
pub enum Worktree {
    /// List the worktrees
    #[command(alias = "list")]
    Ls {
        /// List the archived ones, with the disk that each takes
        #[arg(long)]
        archived: bool,
    },
    /// Make a worktree that no session owns, and print its path
    Create {
        name: Option<String>,
        /// The project [default: the current folder]
        #[arg(short = 'C', long, value_name = "FOLDER")]
        cwd: Option<PathBuf>,
        #[command(flatten)]
        origin: Origin,
    },
    /// List a worktree of your own, so that it can be merged
    Adopt { folder: Option<PathBuf> },
    /// Print a worktree's path
    Path { worktree: String },
    /// Archive a worktree exactly as it is
    #[command(alias = "remove")]
    Rm { worktree: String },
    /// Bring back an archived worktree
    Restore { worktree: String },
    /// Merge a worktree into its base, if the project's check passes on the result
    Merge(Merge),
    /// Take a worktree's latest merge out of its target again
    UndoMerge { worktree: String },
    #[command(flatten)]
    Upkeep(crate::upkeep::Upkeep),
    /// Mend a worktree whose folder was deleted or whose repository moved
    Repair {
        worktree: String,
        /// Where the repository is now
        #[arg(long, value_name = "FOLDER")]
        repo: Option<PathBuf>,
    },
    /// Destroy an archived worktree for good, with its unmerged work
    Purge {
        worktree: String,
        /// Do not ask first
        #[arg(short, long)]
        yes: bool,
    },
    /// Archive abandoned worktrees, shrink archives, and clear leftovers
    Gc,
}

#[derive(Args)]
pub struct Merge {
    pub worktree: String,
    /// [default: the base branch]
    #[arg(long, value_name = "BRANCH")]
    pub into: Option<String>,
    /// [default: merge]
    #[arg(long, ignore_case = true, value_parser = one_of::<MergeStrategy>(&["merge", "squash", "rebase"]))]
    pub strategy: Option<MergeStrategy>,
    /// A shell command to run in place of the project's check
    #[arg(long, value_name = "COMMAND")]
    pub check: Option<String>,
    /// Run no check
    #[arg(long, conflicts_with = "check")]
    pub no_check: bool,
    /// For the commit of outstanding work, and for a squash
    #[arg(short, long)]
    pub message: Option<String>,
}
