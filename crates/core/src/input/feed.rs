//! Buffered text that can be looked at before it is read.
//!
//! A pipe can be read by a thread of its own. The reader can then ask whether more text has
//! arrived, and need not block until the writer sends it.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

pub(super) type Stream = Box<dyn Read + Send>;

const CHUNK: usize = 1 << 16;
/// The thread of a pipe runs at most this many chunks ahead of the reader.
const CHUNKS_AHEAD: usize = 256;

pub(super) struct Feed {
    buffer: Vec<u8>,
    /// The bytes of the buffer before this one have been read.
    start: usize,
    rest: Rest,
}

enum Rest {
    Direct(Stream),
    Threaded(Receiver<io::Result<Vec<u8>>>),
    Failed(io::Error),
    Ended,
}

fn read_chunk(stream: &mut Stream) -> io::Result<Vec<u8>> {
    let mut chunk = vec![0; CHUNK];
    loop {
        match stream.read(&mut chunk) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            count => {
                chunk.truncate(count?);
                return Ok(chunk);
            }
        }
    }
}

impl Feed {
    pub fn direct(stream: Stream) -> Self {
        Self::new(Rest::Direct(stream))
    }

    pub fn threaded(mut stream: Stream) -> io::Result<Self> {
        let (sender, chunks) = sync_channel(CHUNKS_AHEAD);
        std::thread::Builder::new().spawn(move || {
            loop {
                let chunk = read_chunk(&mut stream);
                let is_last = chunk.as_ref().map_or(true, Vec::is_empty);
                if sender.send(chunk).is_err() || is_last {
                    return;
                }
            }
        })?;
        Ok(Self::new(Rest::Threaded(chunks)))
    }

    fn new(rest: Rest) -> Self {
        Self {
            buffer: Vec::new(),
            start: 0,
            rest,
        }
    }

    /// The text that has arrived and is not yet read.
    pub fn unread(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    /// Whether this is a pipe whose writer may yet send more.
    pub fn is_live(&self) -> bool {
        matches!(self.rest, Rest::Threaded(_))
    }

    /// Adds a chunk to the unread text. Returns false at the end, after an error, and when a
    /// live pipe has sent nothing for as long as `patience`.
    pub fn fetch(&mut self, patience: Duration) -> bool {
        let chunk = match &mut self.rest {
            Rest::Direct(stream) => read_chunk(stream),
            Rest::Threaded(chunks) => match chunks.recv_timeout(patience) {
                Ok(chunk) => chunk,
                Err(RecvTimeoutError::Timeout) => return false,
                Err(cause) => Err(io::Error::other(cause)),
            },
            Rest::Failed(_) | Rest::Ended => return false,
        };
        self.rest = match chunk {
            Ok(chunk) if chunk.is_empty() => Rest::Ended,
            Err(error) => Rest::Failed(error),
            Ok(chunk) => {
                self.buffer.drain(..std::mem::take(&mut self.start));
                match self.buffer.is_empty() {
                    true => self.buffer = chunk,
                    false => self.buffer.extend(chunk),
                }
                return true;
            }
        };
        false
    }

    /// The error that ended the text, if one did.
    pub fn take_error(&mut self) -> io::Result<()> {
        match std::mem::replace(&mut self.rest, Rest::Ended) {
            Rest::Failed(error) => return Err(error),
            rest => self.rest = rest,
        }
        Ok(())
    }
}

impl BufRead for Feed {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.start == self.buffer.len() && !self.fetch(Duration::MAX) {
            self.take_error()?;
        }
        Ok(self.unread())
    }

    #[inline]
    fn consume(&mut self, count: usize) {
        self.start += count;
    }
}

impl Read for Feed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
