//! The little that the tray and the notifications need to know, kept current from the engine's events.

use coppice_api::engine::{EngineSnapshot, Snapshot};
use coppice_api::loops::Loop;
use coppice_api::orchestration::{OrchestrationEvent, Run, RunList, RunStatus};
use coppice_api::projects::Project;
use coppice_api::sessions::{Session, SessionStatus};
use coppice_api::{ApiResult, Event, Seq, SessionKey};

use crate::link::Link;

const LINE_CHARACTERS: usize = 60;

#[derive(Default)]
pub struct Overview {
    /// Only those that are running or unread, oldest first.
    sessions: Vec<Session>,
    /// Only the live ones, oldest first.
    loops: Vec<Loop>,
    /// Only those that are running or blocked, oldest first.
    pub runs: Vec<Run>,
    /// Most recent first.
    pub projects: Vec<Project>,
    selected: Option<SessionKey>,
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

pub fn loop_label(record: &Loop) -> String {
    format!("Loop {} of {}: {}", record.iteration, record.max_iterations, record.title)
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
        let Snapshot { sessions, loops, projects, selected, seq, .. } = link.call(EngineSnapshot {}).await?;
        let sessions = sessions.into_iter().filter(is_listed).collect();
        // Failing to list the runs must not hide the sessions.
        let runs = link.call(RunList {}).await.into_iter().flat_map(|list| list.runs).filter(is_live).collect();
        Ok((Self { sessions, loops, runs, projects, selected, hosts_engine: link.hosts_engine() }, seq))
    }

    pub fn runs_with(&self, status: RunStatus) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(move |run| run.status == status)
    }

    /// The loop's own session, and the child that works in its place.
    fn sessions_of(&self, record: &Loop) -> impl Iterator<Item = &Session> {
        self.sessions.iter().filter(|session| session.key == record.session_key || session.key == *record.worker())
    }

    fn is_at_work(&self, record: &Loop) -> bool {
        record.status.is_active() || self.sessions_of(record).any(is_running)
    }

    fn needs_user(&self, record: &Loop) -> bool {
        record.needs_user || self.sessions_of(record).any(|session| session.status == SessionStatus::Waiting)
    }

    pub fn loops_needing_user(&self) -> impl Iterator<Item = &Loop> {
        self.loops.iter().filter(|record| self.needs_user(record))
    }

    pub fn loops_working(&self) -> impl Iterator<Item = &Loop> {
        self.loops.iter().filter(|record| self.is_at_work(record) && !self.needs_user(record))
    }

    /// A loop that works or waits is listed in place of its session, and a loop's children never are.
    pub fn plain_sessions(&self) -> impl Iterator<Item = &Session> {
        self.sessions.iter().filter(|session| {
            let own_loop = self.loops.iter().find(|record| record.session_key == session.key);
            session.loop_id.is_none() && !own_loop.is_some_and(|record| record.needs_user || self.is_at_work(record))
        })
    }

    /// Whether the selected tab shows this session's transcript.
    pub fn is_selected(&self, key: &SessionKey) -> bool {
        let own_loop = self.loops.iter().find(|record| record.worker() == key);
        self.selected.as_ref() == Some(own_loop.map_or(key, |record| &record.session_key))
    }

    /// The names of the runs, loops and sessions that stopping the engine would interrupt.
    pub fn running(&self) -> Vec<String> {
        let runs = self.runs_with(RunStatus::Running).map(|run| run.title.clone());
        let loops = self.loops.iter().filter(|record| self.is_at_work(record)).map(loop_label);
        let sessions = self.plain_sessions().filter(|session| is_running(session));
        runs.chain(loops).chain(sessions.map(|session| session.title.clone())).collect()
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
            Event::LoopChanged { r#loop: record } => {
                self.loops.retain(|known| known.id != record.id);
                self.loops.extend(Some(*record).filter(|record| record.status.is_live()));
                self.loops.sort_by(|a, b| (a.created_at, &a.id).cmp(&(b.created_at, &b.id)));
            }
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
