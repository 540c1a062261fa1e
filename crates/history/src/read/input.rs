//! Turns a file's bytes into text: decompressed within a limit, and without a byte-order mark.

use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::error::Problem;
use super::limits::{FREE_EXPANSION_BYTES, MAX_EXPANSION};

pub(super) fn text<'a>(mut input: impl Read + Send + 'a) -> Result<impl Read + Send + 'a, Problem> {
    let mut magic = Vec::new();
    input.by_ref().take(4).read_to_end(&mut magic)?;
    let allowance = Arc::new(AtomicU64::new(FREE_EXPANSION_BYTES));
    let raw = Earning { input: Cursor::new(magic.clone()).chain(input), allowance: allowance.clone() };
    let plain: Box<dyn Read + Send> = match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(raw)),
        // The second is a skippable frame, with which pzstd starts.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Box::new(zstd::Decoder::new(raw)?),
        [b'P', b'K', 3, 4] => return Err(Problem::Foreign("a zip archive or a workbook (save a sheet as CSV)")),
        [0xfd, b'7', b'z', b'X'] => return Err(Problem::Foreign("compressed with xz")),
        [b'B', b'Z', b'h', b'1'..=b'9'] => return Err(Problem::Foreign("compressed with bzip2")),
        [b'P', b'A', b'R', b'1'] => return Err(Problem::Foreign("a Parquet file")),
        _ => Box::new(raw),
    };
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(Spending { input: plain, allowance }))
}

/// Each byte read from the file allows [`MAX_EXPANSION`] bytes of text.
struct Earning<R> {
    input: R,
    allowance: Arc<AtomicU64>,
}

impl<R: Read> Read for Earning<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.allowance.fetch_add(length as u64 * MAX_EXPANSION, Relaxed);
        Ok(length)
    }
}

struct Spending<R> {
    input: R,
    allowance: Arc<AtomicU64>,
}

impl<R: Read> Read for Spending<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => io::Error::other("the compressed data is cut short"),
            _ => error,
        })?;
        let left = self.allowance.load(Relaxed).checked_sub(length as u64).ok_or_else(|| {
            io::Error::other(format!(
                "it expands to more than the limit of {MAX_EXPANSION} times its size; if you trust it, decompress it first"
            ))
        })?;
        self.allowance.store(left, Relaxed);
        Ok(length)
    }
}
