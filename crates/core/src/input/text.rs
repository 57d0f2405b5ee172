//! Turns a file or a pipe into plain text: decompressed, in UTF-8, with lines that end in `\n`.

use super::feed::{Feed, Stream};
use super::foreign;
use super::gauge::Gauge;
use crate::{Error, Result, os};
use encoding_rs_io::DecodeReaderBytesBuilder;
use liblzma::read::XzDecoder;
use niffler::send::compression::Format;
use std::fs::File;
use std::io::{self, BufRead, Cursor, Read};
use std::path::Path;
use std::time::Duration;

/// How much of a file is looked at before it is read.
pub(super) const HEAD: usize = 1 << 16;
/// A live pipe that has sent a record, and then nothing for this long, is judged by what came.
const HEAD_PATIENCE: Duration = Duration::from_millis(50);

/// How messages name a path; `-` is standard input.
pub fn display_name(path: impl AsRef<Path>) -> String {
    match path.as_ref() {
        path if path == Path::new("-") => "standard input".into(),
        path => path.display().to_string(),
    }
}

/// Opens a text file, or standard input for `-`, however it is compressed or its lines end.
///
/// Documents and binary files are refused. Later errors of reading give the cause, not the file.
pub fn open_text(path: impl AsRef<Path>) -> Result<Box<dyn BufRead + Send>> {
    Ok(Box::new(Text::open(path.as_ref(), false)?.feed))
}

/// As [`open_text`], for bytes that are open already.
pub(crate) fn decode_text(
    name: &str,
    bytes: impl Read + Send + 'static,
) -> Result<Box<dyn BufRead + Send>> {
    Ok(Box::new(
        Text::new(name.into(), Box::new(bytes), false)?.feed,
    ))
}

pub(crate) fn open_file(path: &Path) -> Result<File> {
    let name = path.display();
    if !os::is_device(path) && path.is_dir() {
        return Err(Error::input(format!("{name} is a folder, not a file")));
    }
    File::open(path).map_err(|error| Error::input(format!("cannot open {name}: {error}")))
}

/// Text whose start can be judged before it is read.
pub(super) struct Text {
    pub name: String,
    pub feed: Feed,
    pub gauge: Gauge,
}

impl Text {
    /// With `live`, a pipe is not waited on for more than its first record.
    pub fn open(path: &Path, live: bool) -> Result<Self> {
        let name = display_name(path);
        if path == Path::new("-") {
            return Self::new(name, Box::new(io::stdin()), live);
        }
        let (gauge, bytes) = Gauge::fit(open_file(path)?);
        let text = Self::new(name, Box::new(bytes), live && os::is_device(path))?;
        Ok(Self { gauge, ..text })
    }

    pub fn new(name: String, bytes: Stream, live: bool) -> Result<Self> {
        let feed = start(bytes, live).map_err(|error| Error::input(format!("{name}: {error}")))?;
        let gauge = Gauge::default();
        let text = Self { name, feed, gauge };
        match foreign::not_plain_text(text.head()) {
            Some(what) => Err(Error::input(format!("{} is {what}", text.name))),
            None => Ok(text),
        }
    }

    /// The first [`HEAD`] bytes, or all if there are fewer.
    pub fn head(&self) -> &[u8] {
        let unread = self.feed.unread();
        &unread[..unread.len().min(HEAD)]
    }
}

/// Decodes the bytes, and fetches the head of the text.
fn start(bytes: Stream, live: bool) -> io::Result<Feed> {
    let text = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(decompressed(bytes)?);
    let stream = Box::new(LineFeeds {
        text,
        after_return: false,
    });
    let mut feed = match live {
        true => Feed::threaded(stream)?,
        false => Feed::direct(stream),
    };
    let patience = |text: &[u8]| match live && has_whole_record(text, 0) {
        true => HEAD_PATIENCE,
        false => Duration::MAX,
    };
    while feed.unread().len() < HEAD && feed.fetch(patience(feed.unread())) {}
    feed.take_error()?;
    Ok(feed)
}

/// Whether text that starts at a record holds all of it. A FASTA record ends only where the next
/// begins, and its first `searched` bytes are known to hold no such place.
pub(super) fn has_whole_record(text: &[u8], searched: usize) -> bool {
    match text.trim_ascii_start() {
        fastq @ [b'@', ..] => memchr::memchr_iter(b'\n', fastq).nth(3).is_some(),
        flat if flat.starts_with(b"LOCUS ") || flat.starts_with(b"ID   ") => {
            memchr::memmem::find(&text[searched.saturating_sub(3)..], b"\n//\n").is_some()
        }
        _ => memchr::memchr_iter(b'>', &text[searched.max(1).min(text.len())..])
            .any(|at| text[searched.max(1) + at - 1] == b'\n'),
    }
}

fn first(stream: &mut impl Read, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(count as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn decompressed(mut bytes: Stream) -> io::Result<Stream> {
    // `niffler` takes a file shorter than its five-byte signature for an error.
    let signature = first(&mut bytes, 5)?;
    if signature.len() < 5 {
        return Ok(Box::new(Cursor::new(signature)));
    }
    let whole = Box::new(Cursor::new(signature).chain(bytes));
    Ok(
        match niffler::send::sniff(whole).map_err(io::Error::other)? {
            (stream, Format::No) => stream,
            // `niffler` would stop, without a word, after the first of several xz streams.
            (stream, Format::Lzma) => Box::new(Unpacked(XzDecoder::new_multi_decoder(stream))),
            (stream, _) => Box::new(Unpacked(
                niffler::send::get_reader(stream)
                    .map_err(io::Error::other)?
                    .0,
            )),
        },
    )
}

/// A decompressor whose complaints are put in plain words.
struct Unpacked<R>(R);

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0
            .read(buffer)
            .map_err(|error| match error.raw_os_error() {
                Some(_) => error,
                None => io::Error::other(format!(
                    "the compressed file is damaged or cut short ({error})"
                )),
            })
    }
}

/// Turns `\r\n` and a lone `\r` into `\n`.
struct LineFeeds<R> {
    text: R,
    after_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.text.read(buffer)?;
            let (mut from, mut kept) = (0, 0);
            while from < count {
                if std::mem::take(&mut self.after_return) && buffer[from] == b'\n' {
                    from += 1;
                }
                let mut end = count;
                if let Some(offset) = memchr::memchr(b'\r', &buffer[from..count]) {
                    buffer[from + offset] = b'\n';
                    (end, self.after_return) = (from + offset + 1, true);
                }
                if from > kept {
                    buffer.copy_within(from..end, kept);
                }
                (from, kept) = (end, kept + end - from);
            }
            if kept > 0 || count == 0 {
                return Ok(kept);
            }
        }
    }
}
