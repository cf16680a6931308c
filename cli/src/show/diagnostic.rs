//! A mistake in a policy, with its place marked.

use anstyle::Style;
use errwarden::Diagnostic;
use textwrap::core::display_width;

use super::{BAD, CAUTION, FAINT, Inert, PLAIN, Page, STRONG};

/// How many characters of a long line are shown on either side of the place.
const MARGIN: usize = 60;

impl Page {
    pub fn mistake(&mut self, diagnostic: &Diagnostic) -> &mut Self {
        self.diagnostic(BAD, "error", diagnostic)
    }

    pub fn warning(&mut self, diagnostic: &Diagnostic) -> &mut Self {
        self.diagnostic(CAUTION, "warning", diagnostic)
    }

    fn diagnostic(&mut self, style: Style, label: &str, it: &Diagnostic) -> &mut Self {
        self.text(style, label).line(STRONG, format_args!(": {}", it.message));
        let gutter = " ".repeat(it.line.to_string().len());
        if it.line > 0 {
            self.text(FAINT, format_args!("{gutter}--> "));
            self.line(PLAIN, format_args!("{}:{}:{}", it.file, it.line, it.column));
            self.excerpt(style, &gutter, it);
        } else if !it.file.is_empty() {
            self.text(FAINT, format_args!("{gutter}--> ")).line(PLAIN, &it.file);
        }
        if let Some(help) = &it.help {
            self.text(FAINT, format_args!("{gutter} = ")).text(STRONG, "help: ").line(PLAIN, help);
        }
        self.end_line()
    }

    fn excerpt(&mut self, style: Style, gutter: &str, it: &Diagnostic) {
        let start = (it.column as usize).saturating_sub(1);
        let mut rest = it.excerpt.chars().skip(start.saturating_sub(MARGIN));
        let [before, marked, after] = [start.min(MARGIN), (it.width as usize).min(MARGIN), MARGIN]
            .map(|length| rest.by_ref().take(length).collect::<String>());
        let [indent, width] = [&before, &marked].map(|text| display_width(&Inert(text).to_string()));
        self.text(FAINT, format_args!("{} | ", it.line)).line(PLAIN, format_args!("{before}{marked}{after}"));
        self.text(FAINT, format_args!("{gutter} | {:indent$}", "")).line(style, "^".repeat(width.max(1)));
    }
}
