use std::sync::{Arc, OnceLock};

use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use crate::host::Host;
use crate::{AgentEvent, Command, Launch};

/// Past this many unread events, the agent's output is left in its pipe.
const BACKLOG: usize = 64;

/// One agent process. Dropping it ends the process, as `stop` does.
pub struct Agent {
    commands: mpsc::UnboundedSender<Command>,
    events: mpsc::Receiver<AgentEvent>,
    pid: Arc<OnceLock<u32>>,
    host: JoinHandle<()>,
}

impl Agent {
    /// Returns at once. A failure to start arrives as `Exited`.
    pub fn start(launch: Launch) -> Self {
        let (commands, command_queue) = mpsc::unbounded_channel();
        let (event_queue, events) = mpsc::channel(BACKLOG);
        let pid = Arc::default();
        let host = Host { commands: command_queue, events: event_queue, pid: Arc::clone(&pid) };
        Self { commands, events, pid, host: tokio::spawn(host.run(launch)) }
    }

    /// Cancel-safe. `None` follows `Exited`.
    pub async fn next(&mut self) -> Option<AgentEvent> {
        self.events.recv().await
    }

    pub fn try_next(&mut self) -> Option<AgentEvent> {
        self.events.try_recv().ok()
    }

    /// Never blocks. A command to an agent that has exited is dropped.
    pub fn send(&self, command: Command) {
        let _ = self.commands.send(command);
    }

    /// Returns when the agent and all that it started are gone.
    pub async fn stop(self) {
        drop(self.events);
        let _ = self.host.await;
    }

    /// The supervisor's, which is an ancestor of all that the agent starts.
    pub fn pid(&self) -> Option<u32> {
        self.pid.get().copied()
    }

    /// Whether something that the agent started, such as a dev server, runs on without it.
    /// Work that the agent still tracks is reported as `Background`. It reads the process table, so ask it rarely.
    pub fn left_processes_running(&self) -> bool {
        self.pid().is_some_and(coppice_process::has_adopted_orphans)
    }

    pub fn pid_cell(&self) -> Arc<OnceLock<u32>> {
        Arc::clone(&self.pid)
    }
}
