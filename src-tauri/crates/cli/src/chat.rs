//! The commands that begin a turn. Their exit status follows how it ends.

use std::io::Read;
use std::path::Path;
use std::process::ExitCode;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use coppice_api::agents::AgentsList;
use coppice_api::chat::{ChatContinue, ChatSend, SendStatus, Sent, TurnStatus, Waited};
use coppice_api::drafts::ImagesAdd;
use coppice_api::github::GithubPrepare;
use coppice_api::projects::ProjectsList;
use coppice_api::sessions::SessionsCreate;
use coppice_api::{ApiError, ApiResult, Code, ImageId, Method, Problem, SessionKey};
use serde::Serialize;

use crate::args::{Message, Run, Send};
use crate::follow::{CANCELLED, Follower};
use crate::names::{Among, short};
use crate::output::{self, Format};
use crate::{Cli, full_path, standard_input};

/// Past what the engine takes, so that it is the one to refuse, without a huge file being read first.
const IMAGE_READ_BYTES: u64 = 21 << 20;

#[derive(Serialize)]
struct Ended<'a, T> {
    #[serde(flatten)]
    begun: T,
    #[serde(flatten)]
    waited: &'a Waited,
}

impl Cli {
    pub async fn compose(&self, Message { words, image, .. }: &Message) -> ApiResult<(String, Vec<ImageId>)> {
        let from_input = words == &["-"] || (words.is_empty() && image.is_empty());
        let text = if from_input { standard_input()? } else { words.join(" ") };
        if text.trim().is_empty() && image.is_empty() {
            return Err(
                ApiError::new(Code::InvalidParams, "The message is empty.").next_step("Say what the agent should do.")
            );
        }
        let mut images = Vec::new();
        for path in image {
            images.push(
                self.add_image(path)
                    .await
                    .map_err(|error| ApiError { message: format!("{}: {}", path.display(), error.message), ..error })?,
            );
        }
        Ok((text, images))
    }

    async fn add_image(&self, path: &Path) -> ApiResult<ImageId> {
        let mut bytes = Vec::new();
        std::fs::File::open(path).and_then(|file| file.take(IMAGE_READ_BYTES).read_to_end(&mut bytes)).map_err(
            |cause| ApiError::new(Code::InvalidParams, cause.to_string()).next_step("Give the path of an image file."),
        )?;
        Ok(self.engine.call(ImagesAdd { data: BASE64_STANDARD.encode(bytes) }).await?.id)
    }

    pub async fn usual_agent(&self, cwd: &Path) -> ApiResult<String> {
        let (projects, agents) = tokio::try_join!(
            self.engine.call(ProjectsList {}),
            self.engine.call(AgentsList { versions: Some(false) })
        )?;
        let cwd = cwd.canonicalize().unwrap_or_default();
        let here = projects.projects.iter().filter(|project| cwd.starts_with(&project.root));
        let last = here.max_by_key(|project| project.root.as_os_str().len()).map(|project| &project.agent_id);
        let available = || agents.agents.iter().filter(|agent| agent.available);
        let agent = available().find(|agent| Some(&agent.id) == last).or_else(|| available().next());
        agent.map(|agent| agent.id.clone()).ok_or_else(|| {
            ApiError::new(Code::NotFound, "No agent is installed.")
                .next_step("Install one, such as with `coppice agents install claude`.")
        })
    }

    pub async fn new_session(&self, mut run: Run) -> ApiResult<(SessionKey, SessionsCreate)> {
        if let Some(number) = run.github {
            let topic = self.engine.call(GithubPrepare { cwd: full_path(run.cwd.clone())?, number }).await?;
            run.message.words = vec![format!("{}\n\n{}", topic.message, run.message.words.join(" "))];
            run.title.get_or_insert(topic.title);
            (run.origin.branch, run.origin.base) = (topic.branch, run.origin.base.or(topic.base_ref));
        }
        let (message, images) = self.compose(&run.message).await?;
        let (key, cwd) = (SessionKey::fresh(), full_path(run.cwd)?);
        let create = SessionsCreate {
            key: Some(key.clone()),
            agent_id: if let Some(agent) = run.agent { agent } else { self.usual_agent(&cwd).await? },
            cwd,
            worktree: Some(!run.here),
            worktree_name: run.name,
            worktree_base_ref: run.origin.base,
            worktree_branch: run.origin.branch,
            title: run.title,
            message: Some(message),
            images: Some(images),
            model: run.model,
            permission_mode: run.mode,
            deliver: Some(run.message.detach),
            ..SessionsCreate::default()
        };
        Ok((key, create))
    }

    pub fn keeping_prompt(&self, error: ApiError) -> ApiError {
        match error.data.contains_key("draftId") && self.format == Format::Text {
            true => error.next_step("Your prompt is kept in the window, and in `coppice call drafts.list`."),
            false => error,
        }
    }

    pub async fn run(&self, run: Run) -> ApiResult<ExitCode> {
        let (detach, keeping_prompt) = (run.message.detach, |error| self.keeping_prompt(error));
        let (key, create) = self.new_session(run).await?;
        if detach {
            self.format.show(&self.engine.call(create).await.map_err(keeping_prompt)?, |_| key.to_string());
            return Ok(ExitCode::SUCCESS);
        }
        let mut follower = Follower::new(self, key.clone()).await?;
        let created = follower.during(self.engine.call(create)).await.map_err(keeping_prompt)?;
        let run_id = created.run_id.clone().ok_or_else(|| ApiError::runtime("The session began no turn."))?;
        let status = self.conclude(&key, &created, &follower.until_end(run_id).await?);
        self.format.note(&format!("Session {} is in {}", short(&key), created.entry.spawned_cwd.display()));
        Ok(status)
    }

    pub async fn send(&self, Send { session, message, steer }: Send) -> ApiResult<ExitCode> {
        let key = self.session(&session, Among::Live).await?.key;
        let (text, images) = self.compose(&message).await?;
        let send = ChatSend {
            session_key: key.clone(),
            message: text,
            images: Some(images),
            idempotency_key: None,
            deliver: Some(message.detach),
            steer: Some(steer),
            draft_id: None,
        };
        self.begin_turn(key, send, message.detach).await
    }

    pub async fn resume(&self, session: &str, detach: bool) -> ApiResult<ExitCode> {
        let key = self.session(session, Among::Live).await?.key;
        self.begin_turn(key.clone(), ChatContinue { session_key: key }, detach).await
    }

    async fn begin_turn(&self, key: SessionKey, call: impl Method<Result = Sent>, detach: bool) -> ApiResult<ExitCode> {
        if detach {
            self.format.show(&self.engine.call(call).await?, |sent| {
                if sent.status == SendStatus::Queued { "Queued." } else { "Sent." }.to_owned()
            });
            return Ok(ExitCode::SUCCESS);
        }
        let mut follower = Follower::new(self, key.clone()).await?;
        let sent = self.engine.call(call).await?;
        if sent.status == SendStatus::Queued {
            follower.only_turn = Some(sent.run_id.clone());
            self.format.note("Queued behind earlier messages.");
        }
        follower.ask_those_waiting().await?;
        let waited = follower.until_end(sent.run_id.clone()).await?;
        Ok(self.conclude(&key, serde_json::json!({ "runId": sent.run_id }), &waited))
    }

    fn conclude(&self, key: &SessionKey, begun: impl Serialize, waited: &Waited) -> ExitCode {
        let carry_on = format!("Carry on with `coppice continue {}`.", short(key));
        match (self.format, waited.status, &waited.problem) {
            (Format::Json, ..) => output::json(&Ended { begun, waited }),
            (_, _, Some(problem)) => output::problem(problem),
            (_, TurnStatus::Interrupted, _) => {
                output::problem(&Problem::new("Coppice stopped during the turn.", carry_on))
            }
            (_, TurnStatus::Aborted, _) => output::note(&format!("The turn was stopped. {carry_on}")),
            _ => {}
        }
        match waited.status {
            TurnStatus::Ok => ExitCode::SUCCESS,
            TurnStatus::Aborted => CANCELLED.into(),
            TurnStatus::Error | TurnStatus::Interrupted | TurnStatus::Timeout => ExitCode::FAILURE,
        }
    }
}
