//! Finds the session or worktree that a person means.

use coppice_api::loops::{Loop, LoopsList};
use coppice_api::orchestration::{Run, RunList};
use coppice_api::sessions::{Session, SessionsList};
use coppice_api::teams::TeamsList;
use coppice_api::worktrees::{Worktree, WorktreesList};
use coppice_api::{ApiError, ApiResult, Code, GraphId, LoopId, SessionKey, TeamId};

use crate::Cli;

const SHORT_KEY: usize = 8;
const CANDIDATES_SHOWN: usize = 10;

#[derive(Clone, Copy)]
pub enum Among {
    Live,
    Deleted,
    /// Live ones first.
    All,
}

pub fn short(key: &SessionKey) -> &str {
    key.as_str().get(..SHORT_KEY).unwrap_or(key.as_str())
}

/// Those that pass the first test that any passes.
fn best<T>(mut all: Vec<T>, tests: &[&dyn Fn(&T) -> bool]) -> Vec<T> {
    let test = tests.iter().find(|test| all.iter().any(test));
    all.retain(|each| test.is_some_and(|test| test(each)));
    all
}

fn only<T>(mut found: Vec<T>, name: &str, describe: impl Fn(&T) -> String) -> ApiResult<Option<T>> {
    if found.len() <= 1 {
        return Ok(found.pop());
    }
    let error = ApiError::new(Code::InvalidParams, format!("\"{name}\" matches {}. Name one of them:", found.len()));
    Err(found.iter().take(CANDIDATES_SHOWN).map(describe).fold(error, ApiError::next_step))
}

impl Cli {
    async fn find_session(&self, name: &str, archived: bool) -> ApiResult<Option<Session>> {
        let sessions = self.engine.call(SessionsList { agent_id: None, archived: Some(archived) }).await?.sessions;
        let wanted = name.trim().to_lowercase();
        let starts = |text: &str| !wanted.is_empty() && text.to_lowercase().starts_with(&wanted);
        // A loop's child has its parent's title.
        let tests: [&dyn Fn(&Session) -> bool; 3] = [
            &|session| session.key.as_str() == name,
            &|session| session.loop_id.is_none() && session.title.to_lowercase() == wanted,
            &|session| starts(session.key.as_str()) || (session.loop_id.is_none() && starts(&session.title)),
        ];
        only(best(sessions, &tests), name, |session| format!("{}  {}", short(&session.key), session.title))
    }

    pub async fn session(&self, name: &str, among: Among) -> ApiResult<Session> {
        let (lists, kind, command): (&[bool], _, _) = match among {
            Among::Live => (&[false], "session", "coppice ls"),
            Among::Deleted => (&[true], "deleted session", "coppice ls --archived"),
            Among::All => (&[false, true], "session", "coppice ls"),
        };
        for archived in lists {
            if let Some(session) = self.find_session(name, *archived).await? {
                return Ok(session);
            }
        }
        Err(ApiError::new(Code::NotFound, format!("No {kind} matches \"{name}\"."))
            .next_step(format!("List them with `{command}`.")))
    }

    /// A whole id is taken as it is, since a session may not list the runs.
    pub async fn run_named(&self, name: &str) -> ApiResult<GraphId> {
        if name.starts_with("run_") && name.len() == GraphId::fresh().0.len() {
            return Ok(GraphId(name.to_owned()));
        }
        let (runs, wanted) = (self.engine.call(RunList {}).await?.runs, name.trim().to_lowercase());
        let starts = |text: &str| !wanted.is_empty() && text.to_lowercase().starts_with(&wanted);
        let tests: [&dyn Fn(&Run) -> bool; 2] =
            [&|run| run.title.to_lowercase() == wanted, &|run| starts(run.id.as_str()) || starts(&run.title)];
        let found = only(best(runs, &tests), name, |run| format!("{}  {}", run.id, run.title))?;
        found.map(|run| run.id).ok_or_else(|| {
            ApiError::new(Code::NotFound, format!("No run matches \"{name}\"."))
                .next_step("List them with `coppice plan ls`.")
        })
    }

    /// A live loop comes before an ended one that also matches.
    pub async fn loop_named(&self, name: &str) -> ApiResult<LoopId> {
        let (loops, wanted) = (self.engine.call(LoopsList::default()).await?.loops, name.trim().to_lowercase());
        let starts = |text: &str| !wanted.is_empty() && text.to_lowercase().starts_with(&wanted);
        let matches = |one: &Loop| [one.id.as_str(), &one.title, one.session_key.as_str()].into_iter().any(starts);
        let tests: [&dyn Fn(&Loop) -> bool; 2] = [&|one| one.status.is_live() && matches(one), &matches];
        let found = only(best(loops, &tests), name, |one| format!("{}  {}  {}", one.id, one.status, one.title))?;
        found.map(|one| one.id).ok_or_else(|| {
            ApiError::new(Code::NotFound, format!("No loop matches \"{name}\"."))
                .next_step("List them with `coppice loop ls`.")
        })
    }

    /// Found by its run, so that one whose state is malformed has a name too. A live team comes first.
    pub async fn team_named(&self, name: &str) -> ApiResult<TeamId> {
        let (rows, runs) = tokio::try_join!(self.engine.call(TeamsList {}), self.engine.call(RunList {}))?;
        let wanted = name.trim().to_lowercase();
        let starts = |text: &str| !wanted.is_empty() && text.to_lowercase().starts_with(&wanted);
        let row = |id: &TeamId| rows.teams.iter().find(|row| row.team_run_id == *id);
        let matches = |(id, title): &(TeamId, String)| {
            starts(id.as_str()) || starts(title) || row(id).is_some_and(|row| starts(&row.team_name))
        };
        let is_live = |team: &(TeamId, String)| matches(team) && row(&team.0).is_some_and(|row| row.status.is_live());
        let teams = runs.runs.into_iter().filter_map(|run| Some((run.team?, run.title))).collect();
        let found = only(best(teams, &[&is_live, &matches]), name, |(id, title)| format!("{id}  {title}"))?;
        found.map(|(id, _)| id).ok_or_else(|| {
            ApiError::new(Code::NotFound, format!("No team matches \"{name}\"."))
                .next_step("List them with `coppice team ls`.")
        })
    }

    /// By id, name, branch or path, and never by a part of one, since a purge cannot be undone.
    pub async fn worktree_named(&self, name: &str) -> ApiResult<Worktree> {
        let worktrees = self.engine.call(WorktreesList {}).await?.worktrees;
        let path = std::fs::canonicalize(name).or_else(|_| std::path::absolute(name)).unwrap_or_default();
        let tests: [&dyn Fn(&Worktree) -> bool; 3] = [
            &|worktree| worktree.id.as_str() == name,
            &|worktree| worktree.name == name || worktree.branch == name,
            &|worktree| worktree.path == path,
        ];
        let describe = |worktree: &Worktree| format!("{}  in {}", worktree.id, worktree.repo_root.display());
        only(best(worktrees, &tests), name, describe)?.ok_or_else(|| {
            ApiError::new(Code::NotFound, format!("No worktree matches \"{name}\"."))
                .next_step("List them with `coppice worktree ls`, with or without --archived.")
        })
    }
}
