//! A started program.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;
use tokio::net::unix::pipe;

use crate::{GRACE, lifeline};

/// Dropping it ends the program, as `stop` does.
pub struct Child {
    pub stdin: Option<pipe::Sender>,
    pub stdout: Option<pipe::Receiver>,
    pub stderr: Option<pipe::Receiver>,
    pub(crate) process: Process,
}

impl Child {
    /// The supervisor's, which is an ancestor of all that the program starts.
    pub fn pid(&self) -> u32 {
        self.process.pid
    }

    /// The program's own status, once it and its descendants are gone. Cancel-safe.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.process.wait().await
    }

    /// Ends the program and its descendants, with SIGTERM and then SIGKILL.
    pub async fn stop(&mut self) -> io::Result<ExitStatus> {
        self.process.stop().await
    }
}

pub(crate) struct Process {
    pid: u32,
    state: State,
    lifeline: Option<UnixStream>,
}

enum State {
    Running(tokio::process::Child),
    Ended(ExitStatus),
}

impl Process {
    pub fn new(child: tokio::process::Child, lifeline: Option<UnixStream>) -> Self {
        Self { pid: child.id().unwrap_or_default(), state: State::Running(child), lifeline }
    }

    /// Waits until a supervisor has started its program.
    pub async fn started(&mut self) -> io::Result<()> {
        let Some(lifeline) = &mut self.lifeline else { return Ok(()) };
        match lifeline::read_report(lifeline).await {
            Ok(0) => Ok(()),
            Ok(code) => Err(io::Error::from_raw_os_error(code)),
            Err(_) => Err(io::Error::other("its supervisor ended early")),
        }
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let mut status = match &mut self.state {
            State::Running(child) => child.wait().await?,
            State::Ended(status) => return Ok(*status),
        };
        if let Some(lifeline) = &mut self.lifeline {
            status = lifeline::read_report(lifeline).await.map_or(status, ExitStatus::from_raw);
        }
        self.state = State::Ended(status);
        Ok(status)
    }

    pub async fn stop(&mut self) -> io::Result<ExitStatus> {
        match (&mut self.lifeline, &mut self.state) {
            (Some(lifeline), _) => drop(lifeline.shutdown().await),
            (None, State::Running(child)) => {
                signal_group(self.pid, Signal::TERM);
                kill_group_after_grace(self.pid, child).await;
            }
            (None, State::Ended(_)) => {}
        }
        self.wait().await
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // A supervisor sees its lifeline close.
        if self.lifeline.is_none()
            && let State::Running(mut child) = std::mem::replace(&mut self.state, State::Ended(ExitStatus::default()))
        {
            // SIGTERM first, so that git removes its lock files.
            let pid = self.pid;
            signal_group(pid, Signal::TERM);
            if let Ok(runtime) = tokio::runtime::Handle::try_current() {
                runtime.spawn(async move { kill_group_after_grace(pid, &mut child).await });
            }
        }
    }
}

async fn kill_group_after_grace(pid: u32, leader: &mut tokio::process::Child) {
    let _ = tokio::time::timeout(GRACE, leader.wait()).await;
    signal_group(pid, Signal::KILL);
}

fn signal_group(leader: u32, signal: Signal) {
    if let Some(group) = Pid::from_raw(leader.cast_signed()) {
        let _ = kill_process_group(group, signal);
    }
}
