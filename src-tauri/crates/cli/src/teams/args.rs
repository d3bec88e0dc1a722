use clap::Subcommand;
use coppice_api::sessions::PermissionMode;

use crate::args::one_of;
use crate::orchestration::args::Project;

/// A team is named by the start of its id, its name or its objective.
#[derive(Subcommand)]
pub enum Team {
    /// Give an objective to a team, and follow it
    Start {
        /// One of `coppice team defs`
        definition: String,
        /// With -, it is read from standard input
        objective: String,
        #[command(flatten)]
        project: Project,
        /// A session of yours that leads the team
        #[arg(long, value_name = "SESSION")]
        lead: Option<String>,
        /// What members may do without asking [default: from the settings]
        #[arg(long, ignore_case = true, value_parser = one_of::<PermissionMode>(&["plan", "ask", "edit", "full"]))]
        mode: Option<PermissionMode>,
        /// What the team's branch starts from [default: what is checked out]
        #[arg(long, value_name = "REF")]
        base: Option<String>,
        /// Print the team's id, and do not follow it
        #[arg(short, long)]
        detach: bool,
    },
    /// List the teams
    #[command(alias = "list")]
    Ls,
    /// Show a team's members, bounds and tasks
    Show { team: String },
    /// Follow a team until it stops
    Watch { team: String },
    /// Write to a member, or to * for all
    Send { team: String, member: String, text: String },
    /// Ask the members to finish, and wait until they have stopped
    Stop { team: String },
    /// Carry on after a pause or a quit, or give a team a new lead
    Resume { team: String },
    /// Delete a team and archive its members. Its branch stays
    Rm { team: String },
    /// List the teams that can be started
    Defs {
        #[command(flatten)]
        project: Project,
    },
    /// Copy a definition into your own folder, and print its path
    Copy {
        definition: String,
        /// [default: the same name]
        to: Option<String>,
        #[command(flatten)]
        project: Project,
    },
}
