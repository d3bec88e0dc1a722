//! What the tray's menu says, as plain data that can be compared with what is on show.

use std::path::PathBuf;

use coppice_api::SessionKey;
use coppice_api::loops::Loop;
use coppice_api::orchestration::RunStatus;
use coppice_api::sessions::SessionStatus::{self, Failed, Idle, Starting, Waiting, Working};
use serde::{Deserialize, Serialize};

use crate::overview::{Overview, loop_label, one_line};

const ITEMS_PER_GROUP: usize = 8;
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
        let sessions = |statuses: &'static [SessionStatus]| {
            let having = overview.plain_sessions().filter(|session| statuses.contains(&session.status));
            having.map(|session| Entry::Item(one_line(&session.title), Action::ShowSession(session.key.clone())))
        };
        let runs = |status| {
            overview
                .runs_with(status)
                .map(|run| Entry::Item(format!("Run: {}", one_line(&run.title)), Action::ShowWindow))
        };
        let needing = runs(RunStatus::Blocked).chain(overview.loops_needing_user().map(loop_item));
        let needing: Vec<_> = needing.chain(sessions(&[Waiting, Failed])).collect();
        let working = runs(RunStatus::Running).chain(overview.loops_working().map(loop_item));
        let needs_user = !needing.is_empty();
        let groups = [
            ("Needs you", needing),
            ("Working", working.chain(sessions(&[Starting, Working])).collect()),
            ("Finished", sessions(&[Idle]).collect()),
        ];

        let mut entries = vec![Entry::Item("Open Coppice".into(), Action::ShowWindow), Entry::Separator];
        let mut counts = Vec::new();
        for (heading, items) in groups.into_iter().filter(|(_, items)| !items.is_empty()) {
            counts.push(format!("{heading}: {}", items.len()));
            entries.push(Entry::Heading(heading));
            entries.extend(shortened(items));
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

fn loop_item(record: &Loop) -> Entry {
    Entry::Item(one_line(&loop_label(record)), Action::ShowSession(record.session_key.clone()))
}

fn shortened(mut items: Vec<Entry>) -> Vec<Entry> {
    if items.len() > ITEMS_PER_GROUP {
        let rest = items.split_off(ITEMS_PER_GROUP);
        items.push(Entry::Item(format!("and {} more", rest.len()), Action::ShowWindow));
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
    match (overview.running().len(), overview.hosts_engine) {
        (0, _) => "Quit".into(),
        (_, false) => "Quit (sessions keep running)".into(),
        (count, true) => format!("Quit ({count} still running)…"),
    }
}
