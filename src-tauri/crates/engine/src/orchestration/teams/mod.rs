//! A lead and named members on one run. Its tasks, mail and merge queue are theirs, and this adds who may act, and when.

mod claims;
mod create;
mod definitions;
mod deleting;
mod errands;
mod handlers;
mod mail;
mod members;
mod prompts;
mod staffing;
mod state;
mod turns;

pub(crate) use definitions::project_teams;
pub(super) use definitions::same_name;
pub(super) use errands::{Errand, Outlook, outlook};
pub(super) use mail::{Addressed, address_mail, count_message};
pub(crate) use members::{session_changed, session_deleted};
pub(crate) use staffing::admit;
pub(crate) use state::live_team_of;
pub(super) use state::{last_changed, report_objective};
pub(super) use turns::{Standing, paragraphs, standing};
