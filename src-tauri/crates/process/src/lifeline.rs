//! The socket between the runner and a supervisor, which has it as its standard input.
//!
//! The runner sends the program's standard input over it, and closes it to end the program. The supervisor answers
//! with two numbers: the error of starting the program (0 for none), and its wait status once no descendant is left.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
};
use tokio::io::AsyncReadExt;

const SPACE: usize = rustix::cmsg_space!(ScmRights(1));

pub(crate) fn send_input(lifeline: impl AsFd, input: BorrowedFd) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); SPACE];
    let descriptors = [input];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&descriptors));
    rustix::net::sendmsg(lifeline, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
    Ok(())
}

pub(crate) fn receive_input(lifeline: impl AsFd) -> io::Result<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); SPACE];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    rustix::net::recvmsg(lifeline, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::CMSG_CLOEXEC)?;
    let input = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    input.ok_or(io::ErrorKind::UnexpectedEof.into())
}

/// A runner that has died needs no report.
pub(crate) fn report(lifeline: impl AsFd, number: i32) {
    let _ = rustix::net::send(lifeline, &number.to_be_bytes(), SendFlags::NOSIGNAL);
}

pub(crate) async fn read_report(lifeline: &mut tokio::net::UnixStream) -> io::Result<i32> {
    lifeline.read_i32().await
}
