//! Reads JSON Lines in bounded memory.

use std::error::Error;
use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use rayon::prelude::*;

use super::without_bom;

/// Room for the largest body that the engine reads, even with every byte of it escaped.
pub const LONGEST_LINE: usize = 128 << 20;

const BUFFER: usize = 256 << 10;
const LINES_WORTH_A_THREAD: usize = 32;

/// The lines of a stream.
pub struct Lines<R> {
    reader: BufReader<R>,
    line: Vec<u8>,
    number: u64,
    /// The last line was refused before its end was read.
    is_mid_line: bool,
}

pub struct Line<'a> {
    /// Counted from 1.
    pub number: u64,
    /// Without the white space around it, so a blank line is empty.
    pub text: Result<&'a [u8], TooLong>,
}

/// What came of some lines, each with its number.
pub type Answers<T> = Vec<(u64, anyhow::Result<T>)>;

/// Input past [`LONGEST_LINE`].
#[derive(Clone, Copy, Debug)]
pub struct TooLong;

impl<R: Read> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader: BufReader::with_capacity(BUFFER, reader), line: Vec::new(), number: 0, is_mid_line: false }
    }

    /// Whether the next line has to be waited for.
    fn may_block(&self) -> bool {
        self.is_mid_line || !self.reader.buffer().contains(&b'\n')
    }

    /// Works on the next line and on those after it that have already arrived, on every core. Blank ones are left out.
    pub fn map_ready<T: Send>(
        &mut self,
        work: impl Fn(&[u8]) -> anyhow::Result<T> + Sync,
    ) -> io::Result<Option<Answers<T>>> {
        let mut batch = Vec::new();
        while let Some(line) = self.read()? {
            if !line.is_blank() {
                batch.push((line.number, line.text.map(<[u8]>::to_vec)));
            }
            if self.may_block() {
                let lines = batch.par_iter().with_min_len(LINES_WORTH_A_THREAD);
                let answer = |text: &Result<Vec<u8>, TooLong>| work(text.as_ref().map_err(|too_long| *too_long)?);
                return Ok(Some(lines.map(|(number, text)| (*number, answer(text))).collect()));
            }
        }
        Ok(None)
    }

    pub fn read(&mut self) -> io::Result<Option<Line<'_>>> {
        if self.is_mid_line {
            self.reader.skip_until(b'\n')?;
        }
        self.line.clear();
        self.line.shrink_to(4 * BUFFER);
        if (&mut self.reader).take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut self.line)? == 0 {
            return Ok(None);
        }
        self.number += 1;
        self.is_mid_line = self.line.len() > LONGEST_LINE && !self.line.ends_with(b"\n");
        let text = if self.is_mid_line { Err(TooLong) } else { Ok(without_bom(&self.line).trim_ascii()) };
        Ok(Some(Line { number: self.number, text }))
    }
}

impl Line<'_> {
    pub fn is_blank(&self) -> bool {
        self.text.is_ok_and(<[u8]>::is_empty)
    }
}

impl fmt::Display for TooLong {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "longer than the limit of {} MiB", LONGEST_LINE >> 20)
    }
}

impl Error for TooLong {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overlong_line_is_refused_and_the_next_is_read() {
        let mut lines = Lines::new(io::repeat(b'x').take(LONGEST_LINE as u64 + 9).chain(&b"\n{}\r\n"[..]));
        assert!(lines.read().unwrap().unwrap().text.is_err());
        let next = lines.read().unwrap().unwrap();
        assert_eq!((next.number, next.text.unwrap()), (2, &b"{}"[..]));
        assert!(lines.read().unwrap().is_none());
    }
}
