//! The local socket or named pipe between clients and the host, and how messages are framed.

use std::{io, path::Path};

use futures::SinkExt;
use interprocess::local_socket::{
    GenericFilePath, ListenerOptions,
    tokio::{Listener, Stream, prelude::*},
};
use protocol::bridge::MAX_MESSAGE_BYTES;
use relay::generate_secret;
use serde::Serialize;
use tokio::{io::AsyncWrite, sync::mpsc};
use tokio_util::{
    bytes::Bytes,
    codec::{FramedWrite, LengthDelimitedCodec},
};

use crate::{
    error::Result,
    home::{Home, SOCKETS},
};

/// Native messaging's framing, which the sockets use too: a 32-bit length in native byte order.
pub(crate) fn codec() -> LengthDelimitedCodec {
    LengthDelimitedCodec::builder().native_endian().max_frame_length(MAX_MESSAGE_BYTES).new_codec()
}

pub(crate) fn json(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("messages have only text keys")
}

/// Writes frames from a task of their own, so that a slow reader holds up nobody else and a
/// cancelled sender never leaves half a frame.
pub(crate) fn writer(
    sink: impl AsyncWrite + Send + Unpin + 'static,
) -> mpsc::UnboundedSender<String> {
    let (sender, mut frames) = mpsc::unbounded_channel::<String>();
    tokio::spawn(async move {
        let mut sink = FramedWrite::new(sink, codec());
        while let Some(frame) = frames.recv().await {
            sink.send(Bytes::from(frame)).await?;
        }
        io::Result::Ok(())
    });
    sender
}

/// An address that only those who can read `home` will learn.
pub(crate) fn new_address(home: &Home) -> Result<std::path::PathBuf> {
    if cfg!(windows) {
        return Ok(format!(r"\\.\pipe\outrigger-{}", generate_secret()).into());
    }
    // A socket's whole path must fit in about 100 bytes.
    Ok(home.folder(SOCKETS)?.join(&generate_secret()[..8]))
}

pub(crate) fn listen(address: &Path) -> io::Result<Listener> {
    let options = ListenerOptions::new().name(address.to_fs_name::<GenericFilePath>()?);
    #[cfg(windows)]
    let options = {
        use interprocess::os::windows::{
            local_socket::ListenerOptionsExt, security_descriptor::SecurityDescriptor,
        };
        // This grants everything to the pipe's owner, and inherits nothing.
        let owner_only = widestring::u16cstr!("D:P(A;;GA;;;OW)");
        options.security_descriptor(SecurityDescriptor::deserialize(owner_only)?)
    };
    let listener = options.create_tokio()?;
    #[cfg(unix)]
    std::fs::set_permissions(address, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    Ok(listener)
}

pub(crate) async fn connect(address: &Path) -> io::Result<Stream> {
    Stream::connect(address.to_fs_name::<GenericFilePath>()?).await
}
