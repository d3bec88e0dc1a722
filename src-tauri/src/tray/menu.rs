//! What the tray's menu says, as plain data that can be compared with what is on show.

use std::path::PathBuf;

use coppice_api::SessionKey;
use coppice_api::sessions::{Session, SessionStatus};
use serde::{Deserialize, Serialize};

use crate::overview::{Overview, is_running, one_line};

const SESSIONS_PER_GROUP: usize = 8;
const RECENT_PROJECTS: usize = 8;

/// An item's id is its action as JSON, so a click needs no table that a newer menu could have replaced.
#[derive(PartialEq, Serialize, Deserialize)]
pub enum Action {
    ShowWindow,
    ShowSession(SessionKey),
    Prompt(PathBuf),
    Quit,
}

#[derive(PartialEq)]
pub enum Entry {
    Item(String, Action),
    Heading(&'static str),
    Submenu(&'static str, Vec<Entry>),
    Separator,
}

#[derive(PartialEq)]
pub struct Content {
    pub entries: Vec<Entry>,
    pub tooltip: String,
    pub needs_user: bool,
}

impl Content {
    pub fn of(overview: &Overview) -> Self {
        let having = |statuses: &[SessionStatus]| -> Vec<&Session> {
            overview.sessions.iter().filter(|session| statuses.contains(&session.status)).collect()
        };
        let needing = having(&[SessionStatus::Waiting, SessionStatus::Failed]);
        let needs_user = !needing.is_empty();
        let groups = [
            ("Needs you", needing),
            ("Working", having(&[SessionStatus::Starting, SessionStatus::Working])),
            ("Finished", having(&[SessionStatus::Idle])),
        ];

        let mut entries = vec![Entry::Item("Open Coppice".into(), Action::ShowWindow), Entry::Separator];
        let mut counts = Vec::new();
        for (heading, sessions) in groups.iter().filter(|(_, sessions)| !sessions.is_empty()) {
            counts.push(format!("{heading}: {}", sessions.len()));
            entries.push(Entry::Heading(heading));
            entries.extend(session_items(sessions));
            entries.push(Entry::Separator);
        }
        if counts.is_empty() {
            const IDLE: &str = "Nothing is running";
            counts.push(IDLE.into());
            entries.extend([Entry::Heading(IDLE), Entry::Separator]);
        }
        if !overview.projects.is_empty() {
            entries.extend([Entry::Submenu("New session in", project_items(overview)), Entry::Separator]);
        }
        entries.push(Entry::Item(quit_label(overview), Action::Quit));
        Self { entries, tooltip: counts.join(", "), needs_user }
    }
}

fn session_items(sessions: &[&Session]) -> Vec<Entry> {
    let item = |session: &&Session| Entry::Item(one_line(&session.title), Action::ShowSession(session.key.clone()));
    let mut items: Vec<Entry> = sessions.iter().take(SESSIONS_PER_GROUP).map(item).collect();
    if sessions.len() > items.len() {
        items.push(Entry::Item(format!("and {} more", sessions.len() - items.len()), Action::ShowWindow));
    }
    items
}

/// Two projects of one name are told apart by their paths.
fn project_items(overview: &Overview) -> Vec<Entry> {
    let recent = || overview.projects.iter().take(RECENT_PROJECTS);
    recent()
        .map(|project| {
            let shares_name = recent().any(|other| other.name == project.name && other.root != project.root);
            let label = if shares_name { project.root.display().to_string() } else { one_line(&project.name) };
            Entry::Item(label, Action::Prompt(project.root.clone()))
        })
        .collect()
}

fn quit_label(overview: &Overview) -> String {
    match (overview.sessions.iter().filter(|session| is_running(session)).count(), overview.hosts_engine) {
        (0, _) => "Quit".into(),
        (_, false) => "Quit (sessions keep running)".into(),
        (1, true) => "Quit (1 session is running)…".into(),
        (count, true) => format!("Quit ({count} sessions are running)…"),
    }
}
