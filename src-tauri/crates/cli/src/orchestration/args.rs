use std::path::PathBuf;

use clap::{Args, Subcommand};
use coppice_api::orchestration::TaskStatus;
use coppice_api::sessions::PermissionMode;

use crate::args::one_of;

#[derive(Args)]
pub struct Project {
    /// The project [default: the current folder]
    #[arg(short = 'C', long, value_name = "FOLDER")]
    pub cwd: Option<PathBuf>,
}

#[derive(Args)]
pub struct Scheduling {
    /// For tasks that name none [default: the plan's, or the project's last]
    #[arg(short, long)]
    pub agent: Option<String>,
    /// That agent's model
    #[arg(short, long)]
    pub model: Option<String>,
    /// How many workers at once [default: the plan's, or 4]
    #[arg(short = 'j', long, value_name = "N")]
    pub parallel: Option<u32>,
    /// What workers may do without asking [default: from the settings]
    #[arg(long, ignore_case = true, value_parser = one_of::<PermissionMode>(&["plan", "ask", "edit", "full"]))]
    pub mode: Option<PermissionMode>,
    /// Pause after this much running time [default: 480]
    #[arg(long, value_name = "N")]
    pub minutes: Option<f64>,
    /// Pause once the workers have used this many
    #[arg(long, value_name = "N")]
    pub tokens: Option<u64>,
    /// Print the run's id, and do not follow it
    #[arg(short, long)]
    pub detach: bool,
}

#[derive(Subcommand)]
pub enum Plan {
    /// Run a plan file, and follow it
    Run {
        file: PathBuf,
        #[command(flatten)]
        project: Project,
        #[command(flatten)]
        scheduling: Scheduling,
    },
    /// Have a coordinator split an objective into tasks, for you to review and start
    Draft {
        objective: String,
        #[arg(short, long)]
        agent: Option<String>,
        #[command(flatten)]
        project: Project,
    },
    /// Make a run with no tasks, and print its id
    Create {
        objective: String,
        /// What its branch starts from [default: what is checked out]
        #[arg(long, value_name = "REF")]
        base: Option<String>,
        #[command(flatten)]
        project: Project,
    },
    /// Hand a run to the scheduler, and follow it
    Start {
        run: String,
        #[command(flatten)]
        scheduling: Scheduling,
    },
    /// List the runs
    Ls,
    /// Show a run and its tasks
    Show { run: String },
    /// Follow a run until it stops
    Watch { run: String },
    /// Stop a run's workers where they are
    Pause { run: String },
    /// Carry on after a pause
    Resume { run: String },
    /// End a run for good; its branch keeps what was merged
    Cancel { run: String },
    /// Remove a run's records; its branch stays
    Forget { run: String },
}

#[derive(Args)]
pub struct TaskOptions {
    /// The tasks that must be completed first
    #[arg(long, value_name = "TASKS", value_delimiter = ',')]
    pub deps: Option<Vec<String>>,
    /// [default: the run's]
    #[arg(short, long)]
    pub agent: Option<String>,
    /// A shell command that must pass on the merged work [default: the project's check]
    #[arg(long, value_name = "COMMAND")]
    pub check: Option<String>,
}

#[derive(Subcommand)]
pub enum Task {
    /// Add a task, and print its id
    #[command(alias = "create")]
    Add {
        run: String,
        /// With -, it is read from standard input
        spec: String,
        /// In a team, the one member that may claim it
        #[arg(long)]
        member: Option<String>,
        #[command(flatten)]
        options: TaskOptions,
    },
    /// As a team's member, take a ready task
    Claim { task: Option<String> },
    /// List a run's tasks
    #[command(alias = "list")]
    Ls { run: String },
    /// Show a task's latest attempt
    Show { task: String },
    /// Change a task that is neither dispatched nor completed
    Edit {
        task: String,
        #[arg(long)]
        spec: Option<String>,
        #[command(flatten)]
        options: TaskOptions,
    },
    /// Remove a task that is neither dispatched nor completed
    Rm { task: String },
    /// Mark a task as completed or failed, or retry a failed one with `ready`
    Update {
        task: String,
        #[arg(ignore_case = true, value_parser = one_of::<TaskStatus>(&["completed", "failed", "ready"]))]
        status: TaskStatus,
        #[arg(long)]
        result: Option<String>,
    },
    /// Give a ready task to a terminal or a session that you already have
    Dispatch {
        task: String,
        /// A terminal's handle, or a session
        #[arg(long)]
        to: String,
        /// Also tell its agent the task
        #[arg(long)]
        inject: bool,
    },
}

#[derive(Subcommand)]
pub enum Worker {
    /// Start a worker in a new worktree for a ready task
    Start {
        task: String,
        #[arg(short, long)]
        agent: String,
        /// The task's latest ended dispatch
        #[arg(long, value_name = "DISPATCH")]
        retry_of: Option<String>,
        /// How long to wait for the start [default: ten minutes]
        #[arg(long, value_name = "MS")]
        timeout_ms: Option<u64>,
    },
    /// As a worker, say how your task is going
    Progress { summary: String },
    /// As a worker, report on your task
    Done {
        summary: String,
        /// The task cannot be done
        #[arg(long)]
        failed: bool,
        /// Report for this dispatch, on its holder's behalf
        #[arg(long)]
        dispatch: Option<String>,
    },
    /// End an attempt as failed, and archive its worker
    Stop { dispatch: String },
    /// Give the task back without counting the attempt
    Release { dispatch: String },
    /// End an attempt as failed, without waiting for its worker to stop
    Abandon { dispatch: String },
}

#[derive(Subcommand)]
pub enum Mail {
    /// Send mail to a session, a terminal, `coordinator` or `user`
    Send { to: String, text: String },
    /// Ask a question, whose reply comes back as mail
    Ask {
        text: String,
        /// [default: whoever started you]
        #[arg(long)]
        to: Option<String>,
    },
    /// Reply to a question
    Reply { question: String, text: String },
    /// List the mail that you have been sent
    Ls,
}

#[derive(Subcommand)]
pub enum Gate {
    /// Hold a task until the user has decided
    Add {
        question: String,
        /// [default: a worker's own]
        #[arg(long)]
        task: Option<String>,
        /// A choice to offer
        #[arg(long)]
        option: Vec<String>,
    },
    /// Decide a gate
    Resolve { gate: String, resolution: String },
}
