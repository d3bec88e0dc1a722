//! The little that the tray and the notifications need to know, kept current from the engine's events.

use coppice_api::engine::{EngineSnapshot, Snapshot};
use coppice_api::orchestration::{OrchestrationEvent, Run, RunList, RunStatus};
use coppice_api::projects::Project;
use coppice_api::sessions::{Session, SessionStatus};
use coppice_api::{ApiResult, Event, Seq, SessionKey};

use crate::link::Link;

const LINE_CHARACTERS: usize = 60;

#[derive(Default)]
pub struct Overview {
    /// Only those that are running or unread, oldest first.
    pub sessions: Vec<Session>,
    /// Only those that are running or blocked, oldest first.
    pub runs: Vec<Run>,
    /// Most recent first.
    pub projects: Vec<Project>,
    pub selected: Option<SessionKey>,
    /// The engine runs in this process, so quitting stops it.
    pub hosts_engine: bool,
}

fn is_running(session: &Session) -> bool {
    matches!(session.status, SessionStatus::Starting | SessionStatus::Working | SessionStatus::Waiting)
}

fn is_listed(session: &Session) -> bool {
    session.archived_at.is_none() && (is_running(session) || session.unread)
}

fn is_live(run: &Run) -> bool {
    matches!(run.status, RunStatus::Running | RunStatus::Blocked)
}

/// A title or a name, cut to fit a menu or a list.
pub fn one_line(text: &str) -> String {
    let mut characters = text.chars().map(|character| if character.is_control() { ' ' } else { character });
    let line: String = characters.by_ref().take(LINE_CHARACTERS).collect();
    if characters.next().is_some() { line + "…" } else { line }
}

impl Overview {
    /// Also gives the last event that it includes. One that is applied again does no harm.
    pub async fn read(link: &Link) -> ApiResult<(Self, Seq)> {
        let Snapshot { sessions, projects, selected, seq, .. } = link.call(EngineSnapshot {}).await?;
        let sessions = sessions.into_iter().filter(is_listed).collect();
        // Failing to list the runs must not hide the sessions.
        let runs = link.call(RunList {}).await.into_iter().flat_map(|list| list.runs).filter(is_live).collect();
        Ok((Self { sessions, runs, projects, selected, hosts_engine: link.hosts_engine() }, seq))
    }

    pub fn runs_with(&self, status: RunStatus) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(move |run| run.status == status)
    }

    /// The titles of the runs and sessions that stopping the engine would interrupt.
    pub fn running(&self) -> Vec<&str> {
        let sessions = self.sessions.iter().filter(|session| is_running(session)).map(|session| &*session.title);
        self.runs_with(RunStatus::Running).map(|run| &*run.title).chain(sessions).collect()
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
            Event::Orchestration(event) => match *event {
                OrchestrationEvent::RunChanged { run } => {
                    self.runs.retain(|known| known.id != run.id);
                    self.runs.extend(Some(run).filter(is_live));
                    self.runs.sort_by(|a, b| (a.created_at, &a.id).cmp(&(b.created_at, &b.id)));
                }
                OrchestrationEvent::RunForgotten { id } => self.runs.retain(|known| known.id != id),
                _ => return false,
            },
            _ => return false,
        }
        true
    }
}
