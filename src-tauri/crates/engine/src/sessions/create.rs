//! Starts a session: its record and tab first, then its worktree, setup and agent.

use std::path::PathBuf;

use coppice_agents::Definition;
use coppice_api::checkpoints::Recording;
use coppice_api::projects::{Project, project_name};
use coppice_api::sessions::*;
use coppice_api::worktrees::Worktree;
use coppice_api::{ApiError, ApiResult, Code, Handle, LoopId, Problem, RunId, SessionKey, now};
use coppice_git::Recorder;
use coppice_store::loops::LoopTask;
use coppice_store::{StoredSession, Turn, Tx};
use futures_util::FutureExt;

use super::messages::{claim, new_turn};
use super::seed::{Fill, Seed};
use super::{failed_start, live_session, title};
use crate::drafts::require_images;
use crate::host::{StartFailure, StartReport};
use crate::loops::{NewLoop, fenced};
use crate::orchestration::teams;
use crate::worktrees::{NewWorktree, Place};
use crate::{Call, Engine, fail_point};

pub(crate) enum Role {
    Chat,
    /// The briefing goes to the agent before the first message, which stays the user's own words.
    Coordinator {
        briefing: String,
    },
    /// Its choices are not offered for the project's next session.
    Offshoot(Box<Seed>),
    Worker,
    Member,
    /// It has no tab, and belongs to its parent's project wherever it runs.
    LoopChild {
        id: LoopId,
        fence: u32,
        project_root: PathBuf,
    },
}

/// All that one commit stores before anything is started.
struct Intent {
    stored: StoredSession,
    first: Option<Turn>,
    /// The choices to offer next time, if they were the user's.
    project: Option<Project>,
    select: bool,
    draft_id: Option<String>,
    /// The loop that sends the first message instead.
    new_loop: Option<NewLoop>,
    /// The loop that asks for the session, with its fence at the time.
    made_by: Option<(LoopId, u32)>,
    is_member: bool,
    fill: Option<Fill>,
}

impl Intent {
    fn record(self, tx: &Tx) -> ApiResult<Option<Turn>> {
        let Session { key, parent_key, .. } = &self.stored.session;
        if tx.session(key).is_ok() {
            return Err(ApiError::new(Code::InvalidState, format!("There is already a session {key}."))
                .next_step("Choose another key, or leave it out."));
        }
        if let Some(parent) = parent_key {
            live_session(tx, parent)?;
        }
        if self.is_member {
            teams::admit(tx, key)?;
        }
        tx.add_session(&self.stored)?;
        self.fill.map(|fill| fill(tx, key)).transpose()?;
        if let Some(turn) = &self.first {
            require_images(tx, &turn.images)?;
            tx.add_turn(turn, None)?;
            claim(tx, turn)?;
        }
        self.new_loop.map(|new| new.record(tx)).transpose()?;
        match &self.made_by {
            Some((id, fence)) => drop(fenced(tx, id, *fence)?),
            None => tx.publish_tab(key)?,
        }
        if self.select {
            tx.select_tab(Some(key))?;
        }
        if let Some(id) = &self.draft_id {
            tx.remove_draft(id)?;
        }
        self.project.map(|project| tx.use_project(project)).transpose()?;
        Ok(self.first)
    }
}

fn well_formed(key: SessionKey) -> ApiResult<SessionKey> {
    Some(key).filter(|key| key.0.len() == 16 && key.0.bytes().all(|digit| digit.is_ascii_hexdigit())).ok_or_else(|| {
        ApiError::new(Code::InvalidParams, "A session's key is 16 hex digits.").next_step("Leave `key` out to get one.")
    })
}

fn session_worktree(worktree: &Worktree) -> SessionWorktree {
    SessionWorktree { id: worktree.id.clone(), branch: worktree.branch.clone(), repo_root: worktree.repo_root.clone() }
}

impl Handle<SessionsCreate> for Call {
    async fn handle(&self, params: SessionsCreate) -> ApiResult<SessionCreated> {
        self.engine.create_session(params, Role::Chat).await
    }
}

fn created(
    session: Session,
    worktree: Option<Worktree>,
    run_id: Option<RunId>,
    loop_id: Option<LoopId>,
) -> SessionCreated {
    SessionCreated {
        key: session.key,
        entry: SessionEntry { spawned_cwd: session.spawned_cwd, worktree: session.worktree },
        worktree: worktree.map(|Worktree { id, branch, path, .. }| WorktreePlace { id, branch, path }),
        run_id,
        loop_id,
    }
}

impl Engine {
    pub(crate) async fn create_session(&self, mut params: SessionsCreate, mut role: Role) -> ApiResult<SessionCreated> {
        let definition = self.agent_definition(&params.agent_id)?;
        let place = self.locate(&params.cwd).await?;
        let shared = match params.worktree {
            Some(false) => self.worktree_containing(&place.cwd).await?,
            _ => None,
        };
        let loop_options = params.r#loop.take();
        let (mut intent, mut new_worktree) = self.plan_start(params, &definition, place, shared.as_ref())?;
        let seed = if let Role::Offshoot(seed) = &mut role { std::mem::take(&mut **seed) } else { Seed::default() };
        (intent.stored.session.comparison, intent.fill) = (seed.comparison, seed.fill);
        if let Some((new, (_, files))) = new_worktree.as_mut().zip(seed.files.as_ref()) {
            new.commit.clone_from(&files.head);
        }
        if let Some(options) = loop_options {
            let (prompt, images) = intent.first.take().map(|turn| (turn.message, turn.images)).unwrap_or_default();
            intent.new_loop = Some(self.plan_loop(&intent.stored.session, LoopTask { prompt, images }, options).await?);
        }
        if let Role::LoopChild { id, fence, project_root } = &role {
            let session = &mut intent.stored.session;
            (session.loop_id, session.project_root) = (Some(id.clone()), project_root.clone());
            intent.made_by = Some((id.clone(), *fence));
        }
        let loop_id = intent.new_loop.as_ref().map(NewLoop::id);
        let session = intent.stored.session.clone();
        let (key, run_id) = (session.key.clone(), intent.first.as_ref().map(|turn| turn.run_id.clone()));
        intent.project.take_if(|_| !matches!(role, Role::Chat | Role::Coordinator { .. }));
        intent.is_member = matches!(role, Role::Member);
        let report = self.with_host(&key, |host| host.open_start(role, |tx| intent.record(tx)).boxed()).await?;
        fail_point("start.recorded");
        self.index_soon();
        match self.carry_out_start(session, new_worktree, shared, seed.files, report).await {
            Ok((session, worktree)) => Ok(created(session, worktree, run_id, loop_id)),
            Err(failure) => Err(self.close_start(&key, failure).await?),
        }
    }

    fn plan_start(
        &self,
        params: SessionsCreate,
        agent: &Definition,
        place: Place,
        shared: Option<&Worktree>,
    ) -> ApiResult<(Intent, Option<NewWorktree>)> {
        let key = params.key.map_or_else(|| Ok(SessionKey::fresh()), well_formed)?;
        let (message, images) = (params.message.unwrap_or_default(), params.images.unwrap_or_default());
        let has_message = !message.trim().is_empty() || !images.is_empty();
        let first = has_message.then(|| new_turn(&key, message, images, params.deliver != Some(false))).transpose()?;
        let title = match &params.title {
            Some(title) => Some(title::chosen(title)?),
            None => first.as_ref().and_then(|turn| title::from_prompt(&turn.message)),
        };
        let wants_worktree = params.worktree != Some(false);
        let permission_mode = params.permission_mode.unwrap_or(self.config()?.permission_mode);
        let new_worktree = wants_worktree.then(|| NewWorktree {
            place: place.clone(),
            name: params.worktree_name,
            name_hint: title.clone().unwrap_or_default(),
            base_ref: params.worktree_base_ref.clone(),
            branch: params.worktree_branch,
            commit: None,
            owner: Some(key.clone()),
        });
        let stored = StoredSession {
            titled: title.is_some(),
            session: Session {
                key,
                agent_id: agent.id.clone(),
                title: title.unwrap_or_else(|| title::placeholder(&agent.name)),
                status: SessionStatus::Starting,
                spawned_cwd: place.cwd.clone(),
                worktree: shared.map(session_worktree),
                project_root: place.root.clone(),
                parent_key: params.parent_key,
                loop_id: None,
                comparison: None,
                model: params.model.clone(),
                permission_mode,
                activity: wants_worktree.then(|| Activity { text: "Making a worktree".to_owned(), until: None }),
                problem: None,
                unread: false,
                usage: Usage::default(),
                created_at: now(),
                updated_at: now(),
                archived_at: None,
            },
            start_stage: Some(if wants_worktree { StartStage::WorktreeCreate } else { StartStage::TerminalCreate }),
            chosen_cwd: place.cwd,
            conversation: None,
            thread: Default::default(),
            earlier_cost: 0.0,
        };
        let project = Project {
            name: project_name(&place.root),
            root: place.root,
            used_at: now(),
            agent_id: agent.id.clone(),
            worktree: wants_worktree,
            base_ref: params.worktree_base_ref,
            model: params.model,
            permission_mode,
        };
        let intent = Intent {
            stored,
            first,
            project: Some(project),
            select: params.select == Some(true),
            draft_id: params.draft_id,
            new_loop: None,
            made_by: None,
            is_member: false,
            fill: None,
        };
        Ok((intent, new_worktree))
    }

    async fn carry_out_start(
        &self,
        mut session: Session,
        new_worktree: Option<NewWorktree>,
        mut worktree: Option<Worktree>,
        files: Option<(Recorder, Recording)>,
        mut report: StartReport,
    ) -> Result<(Session, Option<Worktree>), StartFailure> {
        let at = |stage| move |error: ApiError| StartFailure { stage, code: Some(error.code), problem: error.into() };
        if let Some(new) = new_worktree {
            let made;
            (session, made) =
                self.move_into_worktree(&session.key, new).await.map_err(at(StartStage::WorktreeCreate))?;
            if let Some(files) = files {
                self.plant(&session, files).boxed().await.map_err(at(StartStage::WorktreeCreate))?;
            }
            fail_point("start.worktree");
            tokio::select! {
                biased;
                Err(cancelled) = &mut report => return Err(cancelled),
                done = self.set_up_worktree(&made, Some(&session.key)) => done.map_err(at(StartStage::SetupStart))?,
            }
            worktree = Some(made);
        }
        // If the host has gone, the report says why.
        let _ = self.with_host(&session.key, |host| host.launch_start().boxed()).await;
        report.await?;
        Ok((session, worktree))
    }

    async fn move_into_worktree(&self, key: &SessionKey, new: NewWorktree) -> ApiResult<(Session, Worktree)> {
        let subfolder = new.place.cwd.strip_prefix(&new.place.checkout).map(ToOwned::to_owned).unwrap_or_default();
        let worktree = self.create_worktree(new).await?;
        // On the base, that name may be a link that leads out of the worktree.
        let cwd = worktree.path.join(subfolder).canonicalize().ok().filter(|cwd| cwd.starts_with(&worktree.path));
        let (key, cwd, shown) =
            (key.clone(), cwd.unwrap_or_else(|| worktree.path.clone()), session_worktree(&worktree));
        let moved = self.store.write_unsynced(move |tx| {
            Ok(tx.update_session(&key, |stored| {
                (stored.session.spawned_cwd, stored.session.worktree) = (cwd, Some(shown));
                (stored.start_stage, stored.session.activity) = (Some(StartStage::SetupStart), None);
            })?)
        });
        Ok((moved.await?, worktree))
    }

    /// Gives the error for the caller.
    async fn close_start(&self, key: &SessionKey, failure: StartFailure) -> ApiResult<ApiError> {
        let StartFailure { stage, code, mut problem } = failure;
        if problem.next_steps.is_empty() {
            problem = Problem::new(problem.message, "Mend the cause, and start the session again.");
        }
        // A start that failed outside its host has yet to be dropped by it.
        let _ = self.with_host(key, |host| host.drop_start().boxed()).await;
        // The record goes last, so that after a crash it still leads to the worktree.
        self.discard_failed_start(key).await;
        fail_point("start.discarded");
        let (closing, stored_problem) = (key.clone(), problem.clone());
        let draft_id = self.settle(move |tx| failed_start::close(tx, &closing, stage, stored_problem)).await?;
        let mut error = problem.into_error(Code::StartFailed).data("stage", stage.to_string());
        error.data.extend(draft_id.map(|id| ("draftId".to_owned(), id.into())));
        error.data.extend(code.map(|code| ("cause".to_owned(), code.to_string().into())));
        Ok(error)
    }
}
