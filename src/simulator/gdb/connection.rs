//! Where the debugger connects: a port of the loopback address, or a Unix socket.

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use gdbstub::conn;

enum Socket {
    Port(TcpListener),
    File(UnixListener, PathBuf),
}

pub struct Listener(Socket);

impl Listener {
    /// Anything but a number is the path of a socket.
    pub fn new(place: &str) -> io::Result<Listener> {
        Ok(Listener(if place.bytes().all(|byte| byte.is_ascii_digit()) {
            Socket::Port(TcpListener::bind((Ipv4Addr::LOCALHOST, place.parse().map_err(io::Error::other)?))?)
        } else {
            Socket::File(UnixListener::bind(place)?, place.into())
        }))
    }

    /// What to say after GDB's `target remote`.
    pub fn name(&self) -> io::Result<String> {
        Ok(match &self.0 {
            Socket::Port(listener) => listener.local_addr()?.to_string(),
            Socket::File(_, path) => path.display().to_string(),
        })
    }

    pub(super) fn accept(self) -> io::Result<Connection> {
        Ok(match &self.0 {
            Socket::Port(listener) => {
                let (stream, _) = listener.accept()?;
                stream.set_nodelay(true)?;
                Connection::new(stream.try_clone()?, stream)
            }
            Socket::File(listener, _) => {
                let (stream, _) = listener.accept()?;
                Connection::new(stream.try_clone()?, stream)
            }
        })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if let Socket::File(_, path) = &self.0 {
            let _ = std::fs::remove_file(path);
        }
    }
}

/// A thread does the reading, so that a running program can look for a request to stop without a system call.
pub(super) struct Connection {
    incoming: Receiver<u8>,
    next: Option<u8>,
    outgoing: BufWriter<Box<dyn Write>>,
}

impl Connection {
    fn new(reader: impl Read + Send + 'static, writer: impl Write + 'static) -> Connection {
        let (sender, incoming) = channel();
        std::thread::spawn(move || BufReader::new(reader).bytes().try_for_each(|byte| sender.send(byte.ok()?).ok()));
        Connection { incoming, next: None, outgoing: BufWriter::new(Box::new(writer)) }
    }
}

impl conn::Connection for Connection {
    type Error = io::Error;

    fn write(&mut self, byte: u8) -> io::Result<()> {
        self.outgoing.write_all(&[byte])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.outgoing.flush()
    }
}

impl conn::ConnectionExt for Connection {
    fn read(&mut self) -> io::Result<u8> {
        self.outgoing.flush()?;
        self.next.take().or_else(|| self.incoming.recv().ok()).ok_or(io::ErrorKind::UnexpectedEof.into())
    }

    fn peek(&mut self) -> io::Result<Option<u8>> {
        self.outgoing.flush()?;
        if self.next.is_none() {
            match self.incoming.try_recv() {
                Err(TryRecvError::Disconnected) => return Err(io::ErrorKind::UnexpectedEof.into()),
                received => self.next = received.ok(),
            }
        }
        Ok(self.next)
    }
}
