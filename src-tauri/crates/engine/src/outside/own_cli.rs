//! Hands a conversation to the agent's own CLI, and takes one over from it.

use coppice_agents::{Said, Shelf};
use coppice_api::outside::*;
use coppice_api::sessions::{SessionCreated, SessionsCreate};
use coppice_api::transcript::{ItemDetail, ItemKind};
use coppice_api::{ApiError, ApiResult, Code, Handle, SessionKey};
use coppice_git::blocking;
use coppice_store::checkpoints::Resumption;
use coppice_store::{NewItem, Tx};
use futures_util::FutureExt;

use crate::Call;
use crate::sessions::{Role, Seed, free_session, settled_session, title};

const MOST_LISTED: usize = 50;

fn title_of(mut messages: impl Iterator<Item = impl std::borrow::Borrow<Said>>) -> Option<String> {
    title::from_prompt(&messages.find(|said| said.borrow().by_user)?.borrow().text)
}

impl Handle<SessionsHandOver> for Call {
    async fn handle(&self, SessionsHandOver { key }: SessionsHandOver) -> ApiResult<HandedOver> {
        let own = key.clone();
        let read = self.engine.store.read(move |db| {
            settled_session(db, &own).and(free_session(db, &own))?;
            Ok(db.stored_session(&own)?)
        });
        let stored = read.await?;
        let agent = self.engine.agent_definition(&stored.session.agent_id)?;
        let conversation =
            stored.conversation.filter(|_| stored.thread.resumption == Resumption::Whole).ok_or_else(|| {
                ApiError::new(Code::InvalidState, format!("{} has no record of this conversation yet.", agent.name))
                    .next_step("Send it a message first.")
            })?;
        let command = agent.resume_command(&conversation).ok_or_else(|| {
            ApiError::new(
                Code::InvalidState,
                format!("Coppice does not know how {} resumes in its own CLI.", agent.name),
            )
            .next_step(format!("Its id for the conversation is {conversation}."))
        })?;
        // What is said there comes after the mark, and a rewind must not lose it.
        let stopped = self.engine.with_host(&key, |host| {
            async { host.stop().await.and(host.reconfigure(|stored| stored.thread.mark = None).await) }.boxed()
        });
        let variables = agent.env.iter().map(|(name, value)| format!("{name}={value}"));
        let setting = (!agent.env.is_empty()).then(|| "env".to_owned()).into_iter().chain(variables);
        Ok(HandedOver { cwd: stopped.await?.spawned_cwd, command: setting.chain(command).collect() })
    }
}

impl Handle<AgentsConversations> for Call {
    async fn handle(&self, AgentsConversations { cwd }: AgentsConversations) -> ApiResult<Conversations> {
        let (engine, place) = (&self.engine, self.engine.locate(&cwd).await?);
        let mut shelves = Vec::new();
        for agent in engine.agent_definitions()? {
            shelves.extend(Shelf::of(&agent, engine.runner_for(&place.root)).await.map(|shelf| (agent.id, shelf)));
        }
        let mut known = engine.store.read(|db| Ok(db.conversations()?)).await?;
        let listed = blocking(move || {
            let mut conversations = Vec::new();
            for (agent_id, shelf) in shelves {
                let fresh = shelf.list(&place.cwd).filter(|saved| known.insert(saved.id.clone())).filter_map(|saved| {
                    let title = title_of(saved.messages())?;
                    Some(Conversation { agent_id: agent_id.clone(), id: saved.id, title, updated_at: saved.updated_at })
                });
                conversations.extend(fresh.take(MOST_LISTED));
            }
            conversations.sort_by_key(|conversation| -conversation.updated_at);
            conversations.truncate(MOST_LISTED);
            Ok(Conversations { conversations })
        });
        Ok(listed.await?)
    }
}

impl Handle<SessionsAdopt> for Call {
    async fn handle(
        &self,
        SessionsAdopt { agent_id, cwd, conversation, select }: SessionsAdopt,
    ) -> ApiResult<SessionCreated> {
        let (engine, place) = (&self.engine, self.engine.locate(&cwd).await?);
        let agent = engine.agent_definition(&agent_id)?;
        let unknown = ApiError::new(
            Code::NotFound,
            format!("{} has no such conversation in {}.", agent.name, place.cwd.display()),
        )
        .next_step("List them with `coppice adopt`, in the folder where it was begun.");
        if conversation.is_empty() || conversation.starts_with('-') {
            return Err(unknown);
        }
        let (shelf, id) = (Shelf::of(&agent, engine.runner_for(&place.root)).await, conversation.clone());
        let read = blocking(move || {
            let Some(shelf) = shelf else { return Ok(Some(Vec::new())) };
            Ok(shelf.list(&place.cwd).find(|saved| saved.id == id).map(|saved| saved.messages().collect()))
        });
        let messages: Vec<Said> = read.await?.ok_or(unknown)?;
        let title = title_of(messages.iter());
        let fill = move |tx: &Tx, key: &SessionKey| {
            if tx.conversations()?.contains(&conversation) {
                return Err(ApiError::new(Code::InvalidState, "A session already has that conversation.")
                    .next_step("Find it with `coppice ls`, with or without --archived."));
            }
            let item = |Said { by_user, text }| NewItem {
                kind: if by_user { ItemKind::User } else { ItemKind::Assistant },
                run_id: None,
                text,
                detail: ItemDetail::default(),
            };
            tx.import_items(key, messages.into_iter().map(item))?;
            Ok(tx.update_session(key, |stored| stored.conversation = Some(conversation)).map(drop)?)
        };
        let params =
            SessionsCreate { agent_id, cwd, worktree: Some(false), title, select, ..SessionsCreate::default() };
        let seed = Seed { fill: Some(Box::new(fill)), ..Seed::default() };
        engine.create_session(params, Role::Offshoot(seed.into())).boxed().await
    }
}
