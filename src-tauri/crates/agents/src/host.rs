//! The task that runs one agent's process and carries messages between it, its driver and the engine.

use std::process::ExitStatus;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use coppice_process::Child;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until, timeout};

use crate::acp::Acp;
use crate::claude::Claude;
use crate::codex::Codex;
use crate::driver::Driver;
use crate::pipes::{Heard, Pipes};
use crate::{AgentEvent, Command, Failure, FailureKind, Launch, Protocol};

/// How long an agent has to save its conversation and leave once its input is closed.
const FAREWELL: Duration = Duration::from_millis(1500);

pub(crate) struct Host {
    pub commands: mpsc::UnboundedReceiver<Command>,
    pub events: mpsc::Sender<AgentEvent>,
    pub pid: Arc<OnceLock<u32>>,
}

enum End {
    /// The engine no longer listens.
    Stopped,
    GaveUp(Failure),
    OutputClosed,
}

impl Host {
    pub async fn run(mut self, launch: Launch) {
        if let Err(failure) = self.attend(&launch).await {
            let _ = self.events.send(AgentEvent::Exited(failure)).await;
        }
    }

    async fn attend(&mut self, launch: &Launch) -> Result<(), Failure> {
        let mut driver: Box<dyn Driver> = match launch.definition.protocol {
            Protocol::Claude => Box::new(Claude::new(launch)),
            Protocol::Codex => Box::new(Codex::new(launch).await),
            Protocol::Acp => Box::new(Acp::new(launch).await),
        };
        loop {
            let invocation = driver.open()?;
            let command = launch.definition.to_command(&launch.runner)?.args(invocation.args).envs(invocation.env);
            let mut child = tokio::select! {
                child = command.envs(launch.env.clone()).cwd(&launch.cwd).spawn() => child?,
                () = self.events.closed() => return Ok(()),
            };
            let mut pipes = Pipes::new(&mut child);
            let end = self.relay(driver.as_mut(), &mut pipes, child.pid()).await;
            if matches!(end, End::Stopped) {
                driver.obey(Command::Interrupt);
            }
            driver.outbox().messages.drain(..).for_each(|message| pipes.write(&message));
            let (status, stderr) = close(child, pipes).await;
            match end {
                End::Stopped => return Ok(()),
                End::GaveUp(failure) => return Err(failure),
                End::OutputClosed if driver.starts_over(&stderr) => {}
                End::OutputClosed => return Err(death(&launch.definition.name, status, &stderr)),
            }
        }
    }

    async fn relay(&mut self, driver: &mut dyn Driver, pipes: &mut Pipes, pid: u32) -> End {
        let mut alarm = None;
        loop {
            if !driver.is_tentative() {
                self.pid.get_or_init(|| pid);
            }
            let outbox = std::mem::take(driver.outbox());
            alarm = outbox.wake_in.map(|delay| Instant::now() + delay).or(alarm);
            outbox.messages.iter().for_each(|message| pipes.write(message));
            for event in outbox.events {
                if let AgentEvent::Exited(failure) = event {
                    return End::GaveUp(failure);
                }
                if self.events.send(event).await.is_err() {
                    return End::Stopped;
                }
            }
            tokio::select! {
                biased;
                () = self.events.closed() => return End::Stopped,
                Some(command) = self.commands.recv() => driver.obey(command),
                () = sleep_until(alarm.unwrap_or_else(Instant::now)), if alarm.is_some() => {
                    alarm = None;
                    driver.wake();
                }
                heard = pipes.read() => match heard {
                    Some(Heard::Message(message)) => driver.receive(&message),
                    Some(Heard::Remark(line)) => driver.overhear(&line),
                    None => return End::OutputClosed,
                },
            }
        }
    }
}

async fn close(mut child: Child, mut pipes: Pipes) -> (Option<ExitStatus>, String) {
    pipes.close_input();
    let _ = timeout(FAREWELL, async { while pipes.read().await.is_some() {} }).await;
    (child.stop().await.ok(), pipes.stderr_tail().await)
}

fn death(name: &str, status: Option<ExitStatus>, stderr: &str) -> Failure {
    let status = status.map(|status| format!(" ({status})")).unwrap_or_default();
    let message = format!("{name} stopped unexpectedly{status}.\n{stderr}").trim_end().to_owned();
    // Earlier lines may be about anything that the agent met, such as an MCP server's own sign-in.
    let signed_out = Failure::from_text(stderr.lines().last().unwrap_or_default()).kind == FailureKind::SignedOut;
    Failure { kind: if signed_out { FailureKind::SignedOut } else { FailureKind::Other }, message }
}
