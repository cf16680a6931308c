//! Everything that is written for people. Text is made inert here, so nothing that it quotes can steer a terminal.

mod diagnostic;
mod verdict;

use std::fmt::{self, Display, Write as _};
use std::io::{self, IsTerminal, Write as _};

use anstyle::{AnsiColor, Style};

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// Longer lines are hard to read.
const WIDEST: usize = 110;

/// Styled text on its way to standard output.
#[derive(Default)]
pub struct Page(String);

impl Page {
    pub fn text(&mut self, style: Style, text: impl Display) -> &mut Self {
        _ = write!(self.0, "{style}{}{style:#}", Inert(&text.to_string()));
        self
    }

    pub fn end_line(&mut self) -> &mut Self {
        self.0.push('\n');
        self
    }

    pub fn line(&mut self, style: Style, text: impl Display) -> &mut Self {
        self.text(style, text).end_line()
    }

    /// A label in a column of this width, and beside it text that wraps on a terminal.
    pub fn field(&mut self, label: &str, label_width: usize, style: Style, text: impl Display) -> &mut Self {
        let width = if io::stdout().is_terminal() { textwrap::termwidth().min(WIDEST) } else { usize::MAX };
        let options = textwrap::Options::new(width.saturating_sub(label_width + 4).max(20))
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let lines: Vec<_> = text.to_string().lines().map(|line| Inert(line).to_string()).collect();
        let mut label = label;
        for line in textwrap::wrap(&lines.join("\n"), options) {
            self.text(FAINT, format_args!("  {label:label_width$}  ")).line(style, line);
            label = "";
        }
        self
    }

    /// The line that ends a report on something.
    pub fn conclusion(&mut self, is_good: bool, subject: impl Display, summary: impl Display) -> &mut Self {
        let (style, label) = if is_good { (GOOD, "ok") } else { (BAD, "FAILED") };
        self.text(style, label).line(PLAIN, format_args!(" {subject}: {summary}"))
    }

    pub fn print(&self) -> io::Result<()> {
        anstream::stdout().write_all(self.0.as_bytes())
    }
}

/// Writes one line of JSON. JSON may hold some control characters unescaped, and a terminal would obey them.
pub fn json_line(out: &mut impl io::Write, json: &str, is_terminal: bool) -> io::Result<()> {
    if is_terminal {
        return writeln!(out, "{}", Inert(&json.replace(['\t', '\r', '\n'], " ")));
    }
    out.write_all(json.as_bytes())?;
    out.write_all(b"\n")
}

pub fn error(text: impl Display) {
    to_stderr(BAD, "error", text);
}

pub fn warn(text: impl Display) {
    to_stderr(CAUTION, "warning", text);
}

pub fn note(text: impl Display) {
    to_stderr(STRONG, "note", text);
}

fn to_stderr(style: Style, label: &str, text: impl Display) {
    let line = format!("{style}{label}:{style:#} {}\n", Inert(&text.to_string()));
    _ = anstream::stderr().write_all(line.as_bytes());
}

/// `1 call`, `2 calls`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// At most this many characters of a text, and a mark where there are more.
pub fn clipped(text: &str, longest: usize) -> String {
    text.char_indices().nth(longest).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// Displays text with JSON's escapes for the characters that steer a terminal or reorder a line.
struct Inert<'a>(&'a str);

impl Display for Inert<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '\t' => f.write_char(' '),
            '\0'..'\x20' | '\x7f'..'\u{a0}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                write!(f, "\\u{:04x}", u32::from(c))
            }
            _ => f.write_char(c),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_for_a_terminal_has_no_controls_and_means_the_same() {
        let text = "\u{1b}[2J \u{9b}31m \u{7f} \u{202e}gpj.exe 日本語";
        let mut line = Vec::new();
        json_line(&mut line, &serde_json::to_string(text).unwrap(), true).unwrap();
        let line = String::from_utf8(line).unwrap();
        assert_eq!(line, "\"\\u001b[2J \\u009b31m \\u007f \\u202egpj.exe 日本語\"\n");
        assert_eq!(serde_json::from_str::<String>(&line).unwrap(), text);
    }
}
