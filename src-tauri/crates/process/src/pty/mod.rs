//! A supervised program on a pseudo-terminal.

mod foreground;

use std::fs::File;
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use portable_pty::{MasterPty, PtySize, native_pty_system};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::termios::{self, InputModes, LocalModes, OptionalActions, QueueSelector, SpecialCodeIndex};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use crate::{Child, Command, ProcessError};
pub use foreground::JobMember;

/// Dropping it hangs up on the program, as closing a terminal's window does.
pub struct Pty {
    control: Mutex<Box<dyn MasterPty + Send>>,
    stream: AsyncFd<OwnedFd>,
    /// The program's end, which alone can tell what has yet to be read.
    device: File,
    path: PathBuf,
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize { cols, rows, ..PtySize::default() }
}

impl Pty {
    #[allow(unsafe_code)]
    pub fn open(cols: u16, rows: u16) -> io::Result<Self> {
        let pair = native_pty_system().openpty(size(cols, rows)).map_err(io::Error::other)?;
        let (number, path) = pair.master.as_raw_fd().zip(pair.master.tty_name()).ok_or(io::ErrorKind::Unsupported)?;
        // SAFETY: `pair` keeps the descriptor open until it has been copied.
        let stream = unsafe { BorrowedFd::borrow_raw(number) }.try_clone_to_owned()?;
        rustix::io::ioctl_fionbio(&stream, true)?;
        let device = rustix::fs::open(&path, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?;
        let mut settings = termios::tcgetattr(&device)?;
        settings.input_modes |= InputModes::IUTF8;
        termios::tcsetattr(&device, OptionalActions::Now, &settings)?;
        // SAFETY: an owned descriptor stays open and the same until it is dropped.
        let stream = unsafe { AsyncFd::register(stream) }?;
        Ok(Self { control: Mutex::new(pair.master), stream, device: device.into(), path })
    }

    /// The child has no pipes: all its streams are the terminal.
    pub async fn spawn(&self, command: Command) -> Result<Child, ProcessError> {
        let device = self.device.try_clone();
        let device = device.map_err(|source| ProcessError::Io { program: "The terminal".to_owned(), source })?;
        let Child { process, .. } = command.terminal(device.into()).spawn().await?;
        Ok(Child { stdin: None, stdout: None, stderr: None, process })
    }

    /// Waits for output. There is no end of file: the child tells when it is over. Cancel-safe.
    pub async fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.async_io(Interest::READABLE, |_| self.read_now(buffer)).await
    }

    pub fn read_now(&self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(rustix::io::read(&self.stream, buffer)?)
    }

    /// Waits while the program's input is full.
    pub async fn write(&self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            bytes = &bytes[self.stream.async_io(Interest::WRITABLE, |_| self.write_now(bytes)).await?..];
        }
        Ok(())
    }

    pub fn write_now(&self, bytes: &[u8]) -> io::Result<usize> {
        Ok(rustix::io::write(&self.stream, bytes)?)
    }

    pub fn resize(&self, cols: u16, rows: u16) -> io::Result<()> {
        self.control().resize(size(cols, rows)).map_err(io::Error::other)
    }

    /// While the terminal gathers input into lines: the key that hands over a line with no line break.
    pub fn hand_over_key(&self) -> io::Result<Option<u8>> {
        let settings = termios::tcgetattr(&self.device)?;
        Ok(settings.local_modes.contains(LocalModes::ICANON).then(|| settings.special_codes[SpecialCodeIndex::VEOF]))
    }

    /// Presses Ctrl-C, or the key that the user has in its place.
    pub fn interrupt(&self) -> io::Result<()> {
        self.write_now(&[termios::tcgetattr(&self.device)?.special_codes[SpecialCodeIndex::VINTR]]).map(drop)
    }

    pub fn has_unread_input(&self) -> io::Result<bool> {
        Ok(poll(&mut [PollFd::new(&self.device, PollFlags::IN)], Some(&Timespec::default()))? > 0)
    }

    pub fn discard_unread_input(&self) -> io::Result<()> {
        Ok(termios::tcflush(&self.device, QueueSelector::IFlush)?)
    }

    /// The process group that the keyboard belongs to.
    pub fn foreground_group(&self) -> Option<u32> {
        self.control().process_group_leader().map(i32::cast_unsigned)
    }

    /// The processes of that group, its leader first. It reads the whole process table.
    pub fn foreground_job(&self) -> io::Result<Vec<JobMember>> {
        self.foreground_group().map_or(Ok(Vec::new()), |group| foreground::members(group, &self.path))
    }

    fn control(&self) -> MutexGuard<'_, Box<dyn MasterPty + Send>> {
        self.control.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// In the supervisor: has `program` lead a session of its own on the terminal.
#[allow(unsafe_code)]
pub(crate) fn attach(program: &mut std::process::Command, device: OwnedFd) -> io::Result<()> {
    program.stdin(device.try_clone()?).stdout(device.try_clone()?).stderr(device.try_clone()?);
    let take_over = move || {
        rustix::process::setsid()?;
        Ok(rustix::process::ioctl_tiocsctty(&device)?)
    };
    // SAFETY: two system calls, which allocate nothing and take no lock.
    unsafe { program.pre_exec(take_over) };
    Ok(())
}
