//! File paths. On Unix they look like routes and JSON pointers, which the caller needs, so a path has to show more than
//! its slashes: a root that only file systems have, a telling extension or folder, or words about files beside it.

use crate::Kind;
use crate::scan::Scan;
use crate::text::class::{ALNUM, Class, DIGIT, DOTTED, INK, LABEL, LETTER, QUOTE, UPPER};
use crate::text::looks::{is_common_word, is_opaque};
use crate::text::{Cursor, Lexicon, Word, Words, words};

/// What the first folder says.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Root {
    /// No API has it.
    System,
    /// Servers keep files under it, and sites have such routes too.
    Shared,
    /// Routes live under it, even those that end like files.
    Api,
}

static ROOTS: Lexicon<Root, 256> = Lexicon::new(&[
    (Root::System, "etc usr var opt srv mnt tmp proc sbin lib64 nix rustc volumes cygdrive nfs efs"),
    (
        Root::Shared,
        "home root app apps data media code src go lib bin dev run sys boot snap private library build builds",
    ),
    (
        Root::Shared,
        "workspace workspaces work storage config conf secrets vault logs log www uploads backup backups cache",
    ),
    (Root::Shared, "applications system project repo runner scratch share shared export certs keys deploy function"),
    (Root::Api, "api v1 v2 v3 rest graphql repos static assets docs .well-known wp-json wp-admin"),
]);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extension {
    /// Code, settings and keys, which no route serves.
    Private,
    Served,
}

static EXTENSIONS: Lexicon<Extension, 256> = Lexicon::new(&[
    (
        Extension::Private,
        "py pyc rb go rs java kt scala class jar war cs dll exe so dylib s c cc cpp h ts tsx jsx mjs cjs",
    ),
    (Extension::Private, "pl pm ex exs erl lua swift sh env ini conf cfg toml properties pem key crt p12 pfx jks sock"),
    (Extension::Private, "db sqlite sqlite3 log pid lock tmp bak sql parquet pkl hbs erb ejs tpl j2"),
    (
        Extension::Served,
        "js php json jsonl yaml yml xml html htm css txt md csv tsv pdf png jpg jpeg gif svg webp zip gz",
    ),
    (Extension::Served, "tar tgz xls xlsx doc docx pptx mp3 mp4 wav bin dat"),
]);

static TELLING_FOLDERS: Words = words!(
    "node_modules site-packages dist-packages __pycache__ public_html htdocs venv .venv .ssh .aws .config .cache .git
     .env"
);

static SERVER_FOLDERS: Words =
    words!("storage logs log src lib tmp dist vendor cache secrets tenants var bin releases");

static FILE_WORDS: Words<128> = words!(
    "enoent eacces eperm eisdir enotdir eexist erofs enospc errno filenotfounderror filenotfoundexception
     nosuchfileexception permissionerror ioerror oserror directory directories mkdir scandir lstat stat chdir unlink
     chmod fopen cwd disk symlink mounted filesystem"
);

static ROUTE_WORDS: Words =
    words!("get post put patch delete head options route routes endpoint endpoints url uri pointer ref resource");

const SEGMENT: &Class = &INK.minus("/\\\"'`<>|:;,()[]{}?");
const TRAILING: &Class = &Class::of(".!");

pub fn is_extension(text: &[u8]) -> bool {
    EXTENSIONS.get(text).is_some()
}

/// Whether a name ends in the extension of source code.
pub fn is_source_file(name: &[u8]) -> bool {
    extension(name) == Some(Extension::Private) || name.ends_with(b".js") || name.ends_with(b".php")
}

fn extension(path: &[u8]) -> Option<Extension> {
    let start = Cursor::new(&path, path.len()).back_up_to(10, ALNUM);
    EXTENSIONS.get(start.only_if(start.before() == b'.')?.rest())
}

/// A path whose first slash this is.
pub fn unix(scan: &mut Scan, slash: Cursor) -> Option<()> {
    const INSIDE: &Class = &LABEL.plus("/#*)]}<%+\\");
    let start = slash.back_up_to(2, const { &Class::of(".~") });
    let is_inside = start.follows(INSIDE) && !start.step_back(1).comes_after("-");
    start.only_if(!is_inside && slash.at >= scan.read.path.max(scan.read.url) && slash.step(1).sees(SEGMENT))?;
    let path = Word { start, end: extent(start, slash) };
    scan.read.path = path.end.at;
    let is_file = match start.peek() {
        b'~' => true,
        b'.' => extension(path.text()).is_some() || is_in_telling_folder(path),
        _ => is_absolute_file(path),
    };
    hide(scan, path.start.only_if(is_file)?, path.end)
}

fn is_absolute_file(path: Word) -> bool {
    let first = path.start.step(1).word(SEGMENT);
    let second = first.end.optional("/").word(SEGMENT);
    let depth = path.text().split(|&byte| byte == b'/').filter(|segment| !segment.is_empty()).count();
    let root = ROOTS.get(first.text());
    let previous = path.start.previous_word().text();
    let is_request = ROUTE_WORDS.has(previous)
        || path.end.starts_with(" HTTP/")
        || path.end.starts_with("/{")
        || path.end.starts_with("/:");
    let is_pointer = first.is("data") && (second.is("attributes") || second.is("relationships"));
    if is_request || is_pointer || root == Some(Root::Api) {
        return root == Some(Root::System) && depth > 2;
    }
    // SCIM has `/Users/{id}`.
    let is_home = first.text() == b"Users" && second.start.sees(LETTER) && !is_opaque(second.text())
        || (first.is("home") || first.is("root")) && depth > 2;
    let is_nested = root == Some(Root::Shared) && depth > 2 && SERVER_FOLDERS.has(second.text());
    let has_line = path.end.before().is_ascii_digit() && path.text().contains(&b':');
    let is_called_file = || {
        static VERBS: Words = words!("file folder open exec write writing read reading save mount load loading");
        root.is_some() && path.start.previous_words(2).any(|word| VERBS.has(word))
            || path
                .end
                .skip_up_to(3, const { &QUOTE.plus(": ") })
                .any_of(&["permission denied", "Permission denied"])
                .is_some()
            || [path.start, path.end].iter().any(|edge| edge.words_around(64).any(|word| FILE_WORDS.has(word)))
    };
    match (root, extension(path.text())) {
        (Some(Root::System), _) => depth > 1 || is_called_file(),
        (Some(Root::Shared), Some(_)) | (_, Some(Extension::Private)) => true,
        _ => {
            is_home
                || is_nested
                || has_line
                || is_in_telling_folder(path)
                || (depth > 1 || root.is_some()) && is_called_file()
        }
    }
}

fn is_in_telling_folder(path: Word) -> bool {
    path.text().split(|&byte| byte == b'/').any(|segment| TELLING_FOLDERS.has(segment))
}

/// `C:\…` or `C:/…`, from its colon.
pub fn drive(scan: &mut Scan, colon: Cursor) -> Option<()> {
    let (start, separator) = (colon.step_back(1), colon.step(1));
    separator.only_if(matches!(separator.peek(), b'\\' | b'/') && start.sees(LETTER) && !start.follows(ALNUM))?;
    let first = separator.skip_up_to(8, const { &Class::of("\\") }).optional("/");
    // `a:\n` is a label and an escaped line break.
    first.only_if(
        start.at >= scan.read.path
            && first.sees(SEGMENT)
            && (start.sees(UPPER) || first.word(SEGMENT).end.peek() == b'\\'),
    )?;
    hide(scan, start, extent(start, separator))
}

/// `\\server\share` or `%APPDATA%\…`.
pub fn windows(scan: &mut Scan, start: Cursor) -> Option<()> {
    start.only_if(start.at >= scan.read.path && !start.follows(const { &LABEL.plus("\\") }))?;
    let separator = if let Some(variable) = start.literal("%") {
        variable.run(4, 20, LETTER)?.literal("%").filter(|end| end.peek() == b'\\')?
    } else {
        // Each round of escaping doubles both the two backslashes in front and the one after the server.
        let server = start.run(2, 8, const { &Class::of("\\") })?;
        let separator = server.run(2, 255, DOTTED)?;
        let share = separator.run(1, 4, const { &Class::of("\\") })?;
        separator.only_if(server.at - start.at == 2 * (share.at - separator.at) && share.sees(SEGMENT))?
    };
    hide(scan, start, extent(start, separator))
}

/// `file:///…`, `unix:/…` and the like.
pub fn file_url(scan: &mut Scan, scheme: Word) -> Option<()> {
    scheme.start.only_if(scheme.start.at >= scan.read.path)?;
    let first = scheme.end.step(1).skip_up_to(4, const { &Class::of("/") });
    let separator = first.one(LETTER).and_then(|drive| drive.literal(":")).unwrap_or(first.step_back(1));
    hide(scan, scheme.start.only_if(first.sees(SEGMENT))?, extent(scheme.start, separator))
}

fn hide(scan: &mut Scan, start: Cursor, end: Cursor) -> Option<()> {
    scan.read.path = end.at;
    scan.hide(start, end, Kind::Path, "file_path")
}

/// The end of the path that begins at `start`, with its line and column. `separator` is the first one in it.
fn extent<'a>(start: Cursor<'a>, separator: Cursor<'a>) -> Cursor<'a> {
    let separators = if separator.peek() == b'\\' { const { &Class::of("\\/") } } else { const { &Class::of("/") } };
    let is_quoted = start.follows(QUOTE);
    let mut end = separator;
    while let Some(segment) = end.some(separators) {
        if !segment.sees(SEGMENT) && !segment.starts_with("[") && !segment.starts_with("(")
            || segment.marker().is_some()
        {
            return if end.peek() == b'/' && !matches!(segment.peek(), b'{' | b':') { segment } else { end };
        }
        end = segment.bracketed(40).unwrap_or(segment).skip(SEGMENT);
        if extension(segment.to(end.trim(segment, TRAILING))).is_some() && end.any_of(&["\\n", "\\r"]).is_some() {
            break;
        }
        end = past_spaces(segment, end, separators, is_quoted.then_some(start.before())).unwrap_or(end);
        if !end.sees(separators) {
            end = before_unspaced_prose(segment, end).trim(segment, TRAILING);
            break;
        }
    }
    let line = |at: Cursor<'a>| at.literal(":")?.run(1, 6, DIGIT);
    line(end).map_or(end, |end| line(end).unwrap_or(end))
}

/// The end of a name with spaces in it, if the words after its first lead to a separator, extension or closing quote.
fn past_spaces<'a>(
    name: Cursor<'a>,
    first_end: Cursor<'a>,
    separators: &Class,
    quote: Option<u8>,
) -> Option<Cursor<'a>> {
    const WORD: &Class = &SEGMENT.plus("()");
    let mut end = first_end.only_if(extension(name.to(first_end)).is_none() && !first_end.follows(TRAILING))?;
    for _ in 0..5 {
        let word = end.literal(" ")?.word(WORD);
        end = word.end.only_if(word.len() > 0)?;
        let has_extension = extension(word.trim(TRAILING).text()).is_some();
        if quote == Some(end.peek()) || has_extension || end.sees(separators) && !is_common_word(word.text()) {
            return Some(end);
        }
        end.only_if(quote.is_some() || !is_common_word(word.text()) && !end.follows(TRAILING))?;
    }
    None
}

/// Chinese and Japanese go on after a file name without a space.
fn before_unspaced_prose<'a>(name: Cursor<'a>, end: Cursor<'a>) -> Cursor<'a> {
    let is_prose = |it: Cursor| {
        it.peek() >= 0xe0 && it.follows(ALNUM) || it.any_of(&["。", "、", "，", "」", "）", "”", "’"]).is_some()
    };
    match name.to(end).is_ascii() || extension(name.to(end)).is_some() {
        true => end,
        false => name.until(end.at - name.at, is_prose),
    }
}
