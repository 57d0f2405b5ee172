//! From a file or pipe to plain text: decompressed, in UTF-8, with lines that end in `\n`.

use super::{Gauge, foreign};
use crate::{Error, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use liblzma::read::XzDecoder;
use niffler::send::compression::Format;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

/// How much of a file is looked at before it is read.
pub(super) const HEAD: usize = 1 << 16;

type Stream = Box<dyn Read + Send>;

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
    Ok(Text::open(path.as_ref())?.into_reader())
}

/// Text whose start can be judged before it is read.
pub(super) struct Text {
    pub name: String,
    /// The first [`HEAD`] bytes, or all if there are fewer.
    pub head: Vec<u8>,
    rest: Stream,
    pub gauge: Gauge,
}

impl Text {
    pub fn open(path: &Path) -> Result<Self> {
        let name = display_name(path);
        if path == Path::new("-") {
            return Self::new(name, Box::new(io::stdin()));
        }
        if path.is_dir() {
            return Err(Error::input(format!("{name} is a folder, not a file")));
        }
        match File::open(path) {
            Ok(file) => {
                let (gauge, bytes) = Gauge::fit(file);
                Self::new(name, Box::new(bytes)).map(|text| Self { gauge, ..text })
            }
            Err(error) => Err(Error::input(format!("cannot open {name}: {error}"))),
        }
    }

    pub fn new(name: String, bytes: Stream) -> Result<Self> {
        let start = |bytes| {
            let mut decoder = DecodeReaderBytesBuilder::new();
            let text = decoder
                .utf8_passthru(true)
                .strip_bom(true)
                .build(decompressed(bytes)?);
            let mut rest = LineFeeds {
                text,
                after_return: false,
            };
            io::Result::Ok((first(&mut rest, HEAD)?, Box::new(rest)))
        };
        let (head, rest) =
            start(bytes).map_err(|error| Error::input(format!("{name}: {error}")))?;
        match foreign::not_plain_text(&head) {
            Some(what) => Err(Error::input(format!("{name} is {what}"))),
            None => Ok(Self {
                name,
                head,
                rest,
                gauge: Gauge::default(),
            }),
        }
    }

    pub fn into_reader(self) -> Box<dyn BufRead + Send> {
        // A terminal would wait for a second end of input.
        match self.head.len() < HEAD {
            true => Box::new(Cursor::new(self.head)),
            false => {
                Box::new(Cursor::new(self.head).chain(BufReader::with_capacity(HEAD, self.rest)))
            }
        }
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
