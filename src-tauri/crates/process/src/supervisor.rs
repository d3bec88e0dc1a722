//! The small process between the runner and a program, which sees to it that nothing the program started is left.

use std::io::{self, IsTerminal, Read};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, wait};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};

use crate::{GRACE, lifeline, platform, pty};

pub(crate) const ARGUMENT: &str = "__supervise";

/// A process that forks while it is being killed is caught by a later round. One of another user never is.
const KILL_ROUNDS: u32 = 50;
const KILL_ROUND: Duration = Duration::from_millis(100);

/// Never returns if this process was started as a supervisor. Call it first in `main`.
pub fn supervise_if_asked() {
    let mut args = std::env::args_os().skip(1);
    if args.next().is_none_or(|first| first != ARGUMENT) {
        return;
    }
    let mut program = Command::new(args.next().unwrap_or_default());
    program.args(args);
    match Family::start(program) {
        Ok(family) => family.supervise(),
        Err(error) => lifeline::report(io::stdin(), error.raw_os_error().unwrap_or(Errno::INVAL.raw_os_error())),
    }
    std::process::exit(0);
}

/// The `coppice` beside this program, which loads no window libraries, or else this program.
pub fn default_supervisor() -> io::Result<PathBuf> {
    let current = std::env::current_exe()?;
    let beside = current.with_file_name("coppice");
    Ok(if platform::is_executable(&beside) { beside } else { current })
}

/// The program and all its descendants.
struct Family {
    program: Option<Pid>,
    status: Option<i32>,
    deaths: UnixStream,
    stop_signals: UnixStream,
}

impl Family {
    fn start(mut program: Command) -> io::Result<Self> {
        let deaths = signal_socket(&[SIGCHLD])?;
        let stop_signals = signal_socket(&[SIGTERM, SIGINT, SIGHUP])?;
        let input = lifeline::receive_input(io::stdin())?;
        if input.is_terminal() {
            pty::attach(&mut program, input)?;
        } else {
            // Its own group, so that a script's `kill 0` does not reach the supervisor.
            program.stdin(input).process_group(0);
        }
        platform::keep_descendants(&mut program)?;
        let program = Pid::from_raw(program.spawn()?.id().cast_signed());
        Ok(Self { program, status: None, deaths, stop_signals })
    }

    fn supervise(mut self) {
        let lifeline = io::stdin();
        lifeline::report(&lifeline, 0);
        while self.reap() && self.status.is_none() {
            let mut watched = [
                PollFd::new(&lifeline, PollFlags::IN),
                PollFd::new(&self.stop_signals, PollFlags::IN),
                PollFd::new(&self.deaths, PollFlags::IN),
            ];
            let _ = poll(&mut watched, None);
            if watched[..2].iter().any(|source| !source.revents().is_empty()) {
                break;
            }
        }
        let _ = self.end(Signal::TERM, GRACE) || (0..KILL_ROUNDS).any(|_| self.end(Signal::KILL, KILL_ROUND));
        lifeline::report(&lifeline, self.status.unwrap_or(Signal::KILL.as_raw()));
    }

    /// Whether everyone was gone within `limit`.
    fn end(&mut self, signal: Signal, limit: Duration) -> bool {
        if !self.reap() {
            return true;
        }
        for pid in platform::own_descendants() {
            let _ = kill_process(pid, signal);
        }
        let deadline = Instant::now() + limit;
        while self.reap() {
            let Some(left) = deadline.checked_duration_since(Instant::now()) else { return false };
            let _ = poll(&mut [PollFd::new(&self.deaths, PollFlags::IN)], Timespec::try_from(left).ok().as_ref());
        }
        true
    }

    /// Collects the dead, and tells whether anyone lives.
    fn reap(&mut self) -> bool {
        let _ = self.deaths.read(&mut [0; 256]);
        loop {
            match wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if Some(pid) == self.program => self.status = Some(status.as_raw()),
                Ok(Some(_)) | Err(Errno::INTR) => {}
                Ok(None) => return true,
                Err(_) => return false,
            }
        }
    }
}

/// Becomes readable when one of `signals` arrives.
fn signal_socket(signals: &[i32]) -> io::Result<UnixStream> {
    let (reader, writer) = UnixStream::pair()?;
    reader.set_nonblocking(true)?;
    for signal in signals {
        signal_hook::low_level::pipe::register(*signal, writer.try_clone()?)?;
    }
    Ok(reader)
}
