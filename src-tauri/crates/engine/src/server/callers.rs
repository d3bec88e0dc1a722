//! Who is calling: the user, or one of the agents.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use coppice_api::{ApiError, ApiResult, Code, SessionKey};
use tokio::net::UnixStream;

use crate::orchestration::SESSION_METHODS;
use crate::{Engine, lock};

/// The running agents, by token.
type Agents = Arc<Mutex<HashMap<String, RunningAgent>>>;

#[derive(Default)]
pub(crate) struct Callers {
    agents: Agents,
    /// One clone for each connection that has a window.
    pub(super) windows: Arc<()>,
}

struct RunningAgent {
    session: SessionKey,
    supervisor: Arc<OnceLock<u32>>,
}

/// Makes an agent's token and processes act as its session, until it is dropped.
pub(crate) struct AgentIdentity {
    agents: Agents,
    token: String,
}

#[derive(Clone)]
pub(crate) enum Caller {
    User,
    Session(SessionKey),
}

pub(super) enum Origin {
    InProcess,
    Socket,
    /// A process that descends from the agent with this token.
    Agent {
        token: String,
    },
    /// The process was gone before its descent could be read.
    Untraceable,
}

impl Callers {
    pub fn register(&self, token: String, session: SessionKey, supervisor: Arc<OnceLock<u32>>) -> AgentIdentity {
        lock(&self.agents).insert(token.clone(), RunningAgent { session, supervisor });
        AgentIdentity { agents: self.agents.clone(), token }
    }

    pub(super) fn origin_of(&self, stream: &UnixStream) -> Origin {
        if lock(&self.agents).is_empty() {
            return Origin::Socket;
        }
        let Ok(peer) = stream.peer_cred() else { return Origin::Untraceable };
        // A peer outside this process namespace has no id here, and cannot descend from an agent.
        let Some(pid) = peer.pid().filter(|pid| *pid > 1) else { return Origin::Socket };
        let ancestors = coppice_process::ancestors(pid.cast_unsigned());
        let agents = lock(&self.agents);
        match agents.iter().find(|(_, agent)| agent.supervisor.get().is_some_and(|pid| ancestors.contains(pid))) {
            Some((token, _)) => Origin::Agent { token: token.clone() },
            None if ancestors.is_empty() && !is_running(pid) => Origin::Untraceable,
            None => Origin::Socket,
        }
    }
}

fn is_running(pid: i32) -> bool {
    rustix::process::Pid::from_raw(pid).is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok())
}

impl Drop for AgentIdentity {
    fn drop(&mut self) {
        lock(&self.agents).remove(&self.token);
    }
}

impl Engine {
    /// An agent is known by a token that dies with its process, so an earlier incarnation is nobody.
    pub(super) fn authorize(&self, origin: &Origin, token: Option<&str>, method: &str) -> ApiResult<Caller> {
        let token = match (origin, token.unwrap_or_default()) {
            (Origin::InProcess, _) => return Ok(Caller::User),
            (Origin::Socket, token) if same_secret(token, &self.claim.info.token) => return Ok(Caller::User),
            (Origin::Socket, token) => token,
            (Origin::Agent { token }, _) => token,
            (Origin::Untraceable, _) => "",
        };
        match lock(&self.callers.agents).get(token).map(|agent| agent.session.clone()) {
            Some(session) if SESSION_METHODS.contains(&method) => Ok(Caller::Session(session)),
            Some(session) => Err(ApiError::new(Code::Forbidden, format!("Session {session} may not call {method}."))
                .next_step("Ask the user to do it.")),
            None => Err(ApiError::new(Code::Unauthorized, "The token is missing or wrong.")
                .next_step("Send the token in engine.json as authToken.")),
        }
    }
}

fn same_secret(shown: &str, secret: &str) -> bool {
    subtle::ConstantTimeEq::ct_eq(shown.as_bytes(), secret.as_bytes()).into()
}
