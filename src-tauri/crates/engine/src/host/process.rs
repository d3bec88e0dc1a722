//! Starts and ends the agent's process.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use coppice_agents::{Agent, Command, Definition, Failure, FailureKind, Launch, McpServer};
use coppice_api::notices::{Notice, NoticeAction, Variant};
use coppice_api::sessions::{Activity, PermissionMode, Session, StartStage};
use coppice_api::wire::{SOCKET_VARIABLE, TOKEN_VARIABLE};
use coppice_api::{ApiResult, ApprovalId, Problem, WorktreeId};
use coppice_store::checkpoints::Resumption;
use coppice_store::{NewItem, StoredSession};

use super::Host;
use super::asks::Asker;
use crate::Engine;
use crate::doctor::how_to_get;
use crate::home::new_token;
use crate::projects::AgentTrust;
use crate::server::AgentIdentity;
use crate::sessions::settle::Outcome;
use crate::worktrees::Place;

pub(super) struct Process {
    pub agent: Agent,
    pub definition: Definition,
    pub place: Place,
    /// Known once the agent is ready.
    pub conversation: Option<String>,
    /// What the next message must tell an agent that has lost the conversation, or has been moved.
    pub recap: Option<String>,
    pub can_steer: bool,
    pub background: bool,
    pub asks: HashMap<ApprovalId, Asker>,
    /// Its trust, credentials or folder have changed since it was started.
    pub stale: bool,
    trusted: bool,
    worktree: Option<WorktreeId>,
    folder_id: Option<u64>,
    model: Option<String>,
    permission_mode: PermissionMode,
    _identity: AgentIdentity,
}

/// A process stays in a folder that has been deleted, even if another now has its name.
fn folder_id(folder: &Path) -> Option<u64> {
    folder.metadata().ok().map(|folder| folder.ino())
}

impl Process {
    pub async fn check_folder(&mut self, engine: &Engine) {
        self.stale |= folder_id(&self.place.cwd) != self.folder_id;
        if let Some(worktree) = &self.worktree {
            self.stale |= engine.check_worktree(worktree).await.is_err();
        }
    }

    pub fn is_ready(&self) -> bool {
        self.conversation.is_some()
    }

    pub fn has_nothing_running(&self) -> bool {
        !self.background && self.asks.is_empty() && !self.agent.left_processes_running()
    }

    /// Tells the agent whatever the user has changed since it was last told.
    pub fn follow(&mut self, session: &Session) {
        if !self.is_ready() {
            return;
        }
        if let Some(model) = session.model.clone().filter(|model| Some(model) != self.model.as_ref()) {
            self.agent.send(Command::SetModel(model.clone()));
            self.model = Some(model);
        }
        if session.permission_mode != self.permission_mode {
            self.agent.send(Command::SetPermissionMode(session.permission_mode));
            self.permission_mode = session.permission_mode;
        }
    }

    /// The cause, with what the user can do about it.
    pub fn explain(&self, Failure { kind, message }: Failure) -> Outcome {
        let Definition { id, name, sign_in, package, .. } = &self.definition;
        let next_step = match (kind, sign_in) {
            (FailureKind::SignedOut, Some(command)) => {
                let problem = Problem::new(format!("{name} is signed out: {message}"), format!("Run `{command}`."));
                return Outcome::Failed(problem, NoticeAction::Command { command: command.clone() });
            }
            (FailureKind::SignedOut, None) => format!("Sign in with {name}'s own command, then try again."),
            (FailureKind::NotStarted, _) => how_to_get(id, package.is_some()),
            _ if self.is_ready() => "Try again.".to_owned(),
            _ => format!("Run `{}` in a terminal to see whether it works.", self.definition.command.join(" ")),
        };
        Outcome::Failed(Problem::new(message, next_step), NoticeAction::Continue)
    }
}

/// Once at the start for a project that was never trusted, and at each launch while a change awaits approval.
fn trust_notice(trust: &AgentTrust, place: &Place, starting: bool) -> Option<Notice> {
    let unloaded = trust.files.iter().find(|file| !file.trusted)?.path.display();
    let message = match (trust.project_trusted, starting) {
        (true, _) => format!("`{unloaded}` is new or has changed since you trusted this project."),
        (false, true) => format!("This project has agent settings, such as `{unloaded}`, which can run commands."),
        (false, false) => return None,
    };
    let notice = Notice::new(Variant::Warning, "The project's agent settings were not loaded", message);
    Some(notice.offering(NoticeAction::Trust { cwd: place.cwd.clone() }))
}

impl Host {
    /// A failure ends the turn or the start that needed the agent.
    pub(super) async fn launch(&mut self) -> ApiResult<()> {
        let stored = self.stored().await?;
        if let Some(worktree) = stored.session.worktree.as_ref().filter(|_| self.start.is_none())
            && let Err(problem) = self.engine.check_worktree(&worktree.id).await
        {
            return self
                .fail(Outcome::Failed(problem, NoticeAction::Repair { worktree_id: worktree.id.clone() }))
                .await;
        }
        match self.start_process(stored).await {
            Ok(()) => Ok(()),
            Err(error) => self.fail(Outcome::Failed(error.into(), NoticeAction::Continue)).await,
        }
    }

    async fn start_process(
        &mut self,
        StoredSession { session, conversation, thread, .. }: StoredSession,
    ) -> ApiResult<()> {
        let engine = self.engine.clone();
        let definition = engine.agent_definition(&session.agent_id)?;
        let place = engine.locate(&session.spawned_cwd).await?;
        let trust = engine.agent_trust(&place).await?;
        let notice = trust_notice(&trust, &place, self.start.is_some() && session.loop_id.is_none());
        let mut env = match &session.worktree {
            Some(worktree) => engine.worktree_env(&worktree.id).await?,
            None => Vec::new(),
        };
        let token = new_token();
        let identity = vec![
            (SOCKET_VARIABLE.to_owned(), engine.claim.info.socket.to_string_lossy().into_owned()),
            (TOKEN_VARIABLE.to_owned(), token.clone()),
        ];
        env.extend(identity.clone());
        let agent = Agent::start(Launch {
            definition: definition.clone(),
            runner: engine.runner_for(&session.project_root).clone(),
            mcp: McpServer { command: engine.runner().supervisor().into(), args: vec!["mcp".into()], env: identity },
            cwd: session.spawned_cwd,
            env,
            resume: conversation.filter(|_| thread.resumption != Resumption::Recap),
            cut: thread.mark.filter(|_| thread.resumption == Resumption::Cut),
            model: session.model.clone(),
            permission_mode: session.permission_mode,
            trusted: trust.allows_loading(),
        });
        let activity = Activity { text: format!("Starting {}", definition.name), until: None };
        self.process = Some(Process {
            _identity: engine.callers.register(token, self.key.clone(), agent.pid_cell()),
            worktree: session.worktree.map(|worktree| worktree.id),
            folder_id: folder_id(&place.cwd),
            agent,
            definition,
            place,
            conversation: None,
            recap: None,
            can_steer: false,
            background: false,
            asks: HashMap::new(),
            stale: false,
            trusted: trust.allows_loading(),
            model: session.model,
            permission_mode: session.permission_mode,
        });
        self.reach(StartStage::AgentReadiness);
        let (key, stage) = (self.key.clone(), self.start_stage());
        let shown = engine.store.write_unsynced(move |tx| {
            if let Some(notice) = notice {
                tx.add_item(&key, NewItem::notice(notice, None))?;
            }
            tx.update_session(&key, |stored| (stored.start_stage, stored.session.activity) = (stage, Some(activity)))?;
            Ok(())
        });
        shown.await
    }

    /// Returns when the agent and all that it started are gone.
    pub(super) async fn end_process(&mut self) {
        if let Some(process) = self.process.take() {
            process.agent.stop().await;
        }
        self.alarm = None;
    }

    pub(super) async fn review_trust(&mut self, root: PathBuf) -> ApiResult<()> {
        if let Some(process) = self.process.as_mut().filter(|process| process.place.root == root) {
            let trust = self.engine.agent_trust(&process.place).await?;
            // With no settings to load, gaining trust changes nothing for the agent.
            process.stale = trust.allows_loading() != process.trusted && (process.trusted || !trust.files.is_empty());
        }
        Ok(())
    }
}
