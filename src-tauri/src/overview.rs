//! The little that the tray and the notifications need to know, kept current from the engine's events.

use coppice_api::engine::Snapshot;
use coppice_api::projects::Project;
use coppice_api::sessions::{Session, SessionStatus};
use coppice_api::{Event, SessionKey};

const LINE_CHARACTERS: usize = 60;

#[derive(Default)]
pub struct Overview {
    /// Only those that are running or unread, oldest first.
    pub sessions: Vec<Session>,
    /// Most recent first.
    pub projects: Vec<Project>,
    pub selected: Option<SessionKey>,
    /// The engine runs in this process, so quitting stops it.
    pub hosts_engine: bool,
}

pub fn is_running(session: &Session) -> bool {
    matches!(session.status, SessionStatus::Starting | SessionStatus::Working | SessionStatus::Waiting)
}

fn is_listed(session: &Session) -> bool {
    session.archived_at.is_none() && (is_running(session) || session.unread)
}

/// A title or a name, cut to fit a menu or a list.
pub fn one_line(text: &str) -> String {
    let mut characters = text.chars().map(|character| if character.is_control() { ' ' } else { character });
    let line: String = characters.by_ref().take(LINE_CHARACTERS).collect();
    if characters.next().is_some() { line + "…" } else { line }
}

impl Overview {
    pub fn new(snapshot: Snapshot, hosts_engine: bool) -> Self {
        let sessions = snapshot.sessions.into_iter().filter(is_listed).collect();
        Self { sessions, projects: snapshot.projects, selected: snapshot.selected, hosts_engine }
    }

    /// Says whether the event is one that can change the overview.
    pub fn apply(&mut self, event: Event) -> bool {
        match event {
            Event::SessionChanged { session } => {
                self.sessions.retain(|known| known.key != session.key);
                if is_listed(&session) {
                    let age = (session.created_at, &session.key);
                    let place = self.sessions.partition_point(|known| (known.created_at, &known.key) < age);
                    self.sessions.insert(place, *session);
                }
            }
            Event::SessionClosed { session_key } => self.sessions.retain(|known| known.key != session_key),
            Event::ProjectChanged { project } => {
                self.projects.retain(|known| known.root != project.root);
                let place = self.projects.partition_point(|known| known.used_at > project.used_at);
                self.projects.insert(place, project);
            }
            Event::TabSelected { session_key } => self.selected = session_key,
            _ => return false,
        }
        true
    }
}
