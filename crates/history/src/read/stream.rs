//! Cuts text into blocks of whole rows, which can be read on any core.

use std::io::Read;

use bstr::ByteSlice;
use memchr::{memchr, memchr_iter, memrchr_iter};

use super::error::Problem;
use super::limits::MAX_LINE_BYTES;

const BLOCK_BYTES: usize = 256 << 10;

/// Text whose lines end in `\n`, however they ended in the file.
#[derive(Default)]
pub(super) struct Block {
    pub text: Vec<u8>,
    pub first_line: u64,
}

pub(super) struct Stream<'a> {
    input: Box<dyn Read + Send + 'a>,
    buffer: Vec<u8>,
    line: u64,
    ended: bool,
    carriage_returns_only: bool,
}

impl<'a> Stream<'a> {
    pub fn open(input: impl Read + Send + 'a) -> Result<Self, Problem> {
        let input = Box::new(input);
        let mut stream = Self { input, buffer: Vec::new(), line: 1, ended: false, carriage_returns_only: false };
        stream.fill()?;
        if !stream.buffer.contains(&b'\n') {
            stream.carriage_returns_only = true;
            stream.unify_line_ends(0);
        }
        Ok(stream)
    }

    /// What has been read and not yet taken.
    pub fn ahead(&self) -> &[u8] {
        &self.buffer
    }

    /// The line on which the byte at `offset` of [`Self::ahead`] lies.
    pub fn line_at(&self, offset: usize) -> u64 {
        self.line + memchr_iter(b'\n', &self.buffer[..offset]).count() as u64
    }

    /// Reads on. False if there was nothing left.
    pub fn fill(&mut self) -> Result<bool, Problem> {
        if self.ended {
            return Ok(false);
        }
        let known = self.buffer.len();
        self.buffer.reserve(BLOCK_BYTES);
        let added = self.input.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut self.buffer)?;
        self.ended = added < BLOCK_BYTES;
        self.unify_line_ends(known.saturating_sub(1));
        Ok(added > 0)
    }

    fn unify_line_ends(&mut self, from: usize) {
        if memchr(b'\r', &self.buffer[from..]).is_some() {
            let unified = self.buffer[from..].replace(if self.carriage_returns_only { "\r" } else { "\r\n" }, "\n");
            self.buffer.truncate(from);
            self.buffer.extend(unified);
        }
    }

    /// Whether all of the input has been read.
    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// Moves the first `length` bytes into `block`, whose old buffer is used again.
    pub fn take(&mut self, length: usize, block: &mut Block) {
        (block.first_line, self.line) = (self.line, self.line_at(length));
        std::mem::swap(&mut block.text, &mut self.buffer);
        self.buffer.clear();
        self.buffer.extend(block.text.drain(length..));
    }

    /// Takes a block that ends where `is_boundary(line before, line after)` says that no row spans two lines.
    /// False if there was nothing left.
    pub fn next_block(
        &mut self,
        block: &mut Block,
        is_boundary: impl Fn(&[u8], &[u8]) -> bool,
    ) -> Result<bool, Problem> {
        loop {
            self.fill()?;
            let oversized = self.buffer.len() > MAX_LINE_BYTES;
            if oversized && let Some(long) = self.buffer.lines().position(|line| line.len() > MAX_LINE_BYTES) {
                return Err(Problem::LongLine(self.line + long as u64));
            }
            let cut = match self.last_boundary(&is_boundary) {
                _ if self.ended => Some(self.buffer.len()),
                None if oversized => self.buffer.rfind_byte(b'\n').map(|at| at + 1),
                boundary => boundary,
            };
            if let Some(cut) = cut {
                self.take(cut, block);
                return Ok(cut > 0);
            }
        }
    }

    fn last_boundary(&self, is_boundary: impl Fn(&[u8], &[u8]) -> bool) -> Option<usize> {
        // Looking no further back keeps text without boundaries from being searched again and again.
        let from = self.buffer.len().saturating_sub(2 * BLOCK_BYTES);
        let mut breaks = memrchr_iter(b'\n', &self.buffer[from..]).map(|at| from + at);
        let (mut end, mut middle) = (breaks.next()?, breaks.next()?);
        for start in breaks {
            if is_boundary(&self.buffer[start + 1..middle], &self.buffer[middle + 1..end]) {
                return Some(middle + 1);
            }
            (end, middle) = (middle, start);
        }
        None
    }
}

/// Walks over a block by lines, or by rows that span several.
#[derive(Clone)]
pub(super) struct Lines<'a> {
    pub rest: &'a [u8],
    /// The number of the next line.
    pub number: u64,
}

impl<'a> Lines<'a> {
    pub fn of(block: &'a Block) -> Self {
        Self { rest: &block.text, number: block.first_line }
    }

    #[inline]
    pub fn peek(&self) -> Option<&'a [u8]> {
        (!self.rest.is_empty()).then(|| &self.rest[..memchr(b'\n', self.rest).unwrap_or(self.rest.len())])
    }

    /// Moves past one line that [`Self::peek`] gave.
    #[inline]
    pub fn pass(&mut self, line: &[u8]) {
        self.rest = self.rest.get(line.len() + 1..).unwrap_or_default();
        self.number += 1;
    }

    /// Moves past `length` bytes and the line break after them.
    pub fn pass_bytes(&mut self, length: usize) {
        self.number += memchr_iter(b'\n', &self.rest[..length]).count() as u64;
        self.pass(&self.rest[..length]);
    }

    /// The text from `earlier` to here, without the last line break.
    pub fn since(&self, earlier: &Self) -> &'a [u8] {
        let text = &earlier.rest[..earlier.rest.len() - self.rest.len()];
        text.strip_suffix(b"\n").unwrap_or(text)
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = (u64, &'a [u8]);

    fn next(&mut self) -> Option<Self::Item> {
        let (number, line) = (self.number, self.peek()?);
        self.pass(line);
        Some((number, line))
    }
}

/// True for a line that says nothing: spaces, bare separators, or the fence of pasted text.
#[inline]
pub(super) fn is_filler(line: &[u8]) -> bool {
    line.iter().all(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b',' | b';' | b'|' | b'"')) || line.starts_with(b"```")
}
