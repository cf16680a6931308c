//! Stack traces. Frames and their source lines go, as one span for each run of them; the message lines between stay.
//!
//! A frame is known by its own form, so traces are found when cut off, split into a list, or flattened to one line.

use crate::scan::Scan;
use crate::text::class::{
    ALNUM, BLANK, Class, DIGIT, DOTTED, GRAPHIC, HEX, IDENTIFIER, INK, INLINE, LETTER, SPACE, UPPER,
};
use crate::text::{Cursor, Word};
use crate::{Kind, path};

/// Reads one frame from its first character, and returns its end.
type Frame = for<'a> fn(Cursor<'a>) -> Option<Cursor<'a>>;

/// Frames that prove a trace wherever they stand.
const CERTAIN: [Frame; 6] = [heading, python, at_location, php, ruby, rust_symbol];
/// Frames that prove one at the start of a line.
const LEADING: [Frame; 7] = [at_call, go, perl, elixir, browser, source_excerpt, numbered_source];
/// What belongs to a trace only after a frame.
const FOLLOWING: [Frame; 3] = [omission, bare_symbol, indented_location];

/// The shortest that a frame can be.
const SHORTEST: usize = 12;
/// The longest that one part of a frame can be.
const LONGEST: usize = 400;
/// What indents a frame. Python's exception groups draw a border.
const MARGIN: &Class = &BLANK.plus("|");

/// A trace that starts on this line.
pub fn line(scan: &mut Scan, line: Cursor) -> Option<()> {
    const CODE: &Class = &Class::of(".:/(@#");
    let start = line.only_if(line.at >= scan.read.trace && line.rest().len() >= SHORTEST)?.skip_up_to(64, MARGIN);
    // Frames that are not indented begin with code, unless they begin with a cue word.
    let head = start.word(INK).text();
    // A frame of one word has a line number, unlike the dotted name of a field or a file.
    start.only_if(head.len() < start.rest().len() || const { &Class::of(":") }.any(head))?;
    let is_code = CODE.any(head.strip_suffix(b":").unwrap_or(head)) && !start.starts_with("http");
    start.only_if(start.at > line.at || is_code || head == b"at")?;
    hide(scan, start, first_of(&CERTAIN, start).or_else(|| first_of(&LEADING, start))?)
}

/// A trace that starts at this word, in the middle of a line.
pub fn inline(scan: &mut Scan, word: Word) -> Option<()> {
    let start = word.start.only_if(word.start.at >= scan.read.trace)?;
    match word.text() {
        b"at" => {
            let flattened =
                || at_call(start).filter(|end| start.to(*end).iter().filter(|&&byte| byte == b'.').count() > 1);
            hide(scan, start, at_location(start).or_else(flattened)?)
        }
        b"in" => {
            let start = start.only_if(start.before() == b':')?.back_up_to(LONGEST, const { &INK.minus("\"'`[(") });
            hide(scan, start, ruby(start)?)
        }
        _ => hide(scan, start, heading(start).or_else(|| python(start))?),
    }
}

/// A trace that starts at this `#`.
pub fn numbered(scan: &mut Scan, start: Cursor) -> Option<()> {
    hide(scan, start, php(start.only_if(start.at >= scan.read.trace)?)?)
}

/// A Java frame with no `at`, as a printed array of them has it.
pub fn unintroduced(scan: &mut Scan, method: Word) -> Option<()> {
    let end = location(method.end.step(1).only_if(method.start.at >= scan.read.trace)?)?.literal(")")?;
    hide(scan, method.start.back_up_to(LONGEST, const { &DOTTED.plus("$/") }), end)
}

fn first_of<'a>(frames: &[Frame], start: Cursor<'a>) -> Option<Cursor<'a>> {
    frames.iter().find_map(|frame| frame(start))
}

/// Hides a frame and all that follow it.
fn hide<'a>(scan: &mut Scan, start: Cursor<'a>, mut end: Cursor<'a>) -> Option<()> {
    while let next = end.skip_up_to(128, const { &SPACE.plus("|") })
        && let Some(frame_end) = [&CERTAIN[..], &LEADING, &FOLLOWING].iter().find_map(|frames| first_of(frames, next))
    {
        end = frame_end;
    }
    scan.read.trace = end.at;
    scan.hide(start, end, Kind::Trace, "stack_frames")
}

fn heading(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let goroutine = || start.literal("goroutine ")?.number()?.literal(" ")?.bracketed(80)?.literal(":");
    let titled = || {
        let end = start.any_of(&["stack backtrace:", "Stack backtrace:", "Stack trace:", "stack traceback:"])?;
        end.only_if(end.ends_line() && !end.is_end() || end.blanks().any_of(&["#0 ", "0: "]).is_some())
    };
    start.literal("Traceback (most recent call last)").map(|end| end.optional(":")).or_else(goroutine).or_else(titled)
}

/// `File "app.py", line 4, in handle`, and the source lines under it.
fn python(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let file = start.literal("File \"")?.skip_up_to(LONGEST, const { &INLINE.minus("\"") });
    let line = file.literal("\", line ")?.number()?;
    let function = line.literal(", in ").map(|name| name.skip_up_to(LONGEST, const { &INK.minus("\\\"") }));
    let mut end = function.unwrap_or(line);
    if end.peek() == b' ' && function.is_some() {
        let next = end.until(LONGEST, |it| {
            it.ends_line() || it.follows(BLANK) && (it.starts_with("File \"") || names_exception(it))
        });
        return Some(next.trim(end, BLANK));
    }
    let indent = start.at - start.back_up_to(64, MARGIN).at;
    while let Some(line) = end.newline() {
        let source = line.skip(MARGIN);
        // With the indentation stripped, all up to the exception is source.
        let is_source = if source.at == line.at && indent == 0 {
            end.at == function?.at || source.any_of(&["^", "~"]).is_some()
        } else {
            source.at - line.at > indent
        };
        if !is_source || source.ends_line() || source.starts_with("File \"") || names_exception(source) {
            break;
        }
        end = source.skip(INLINE);
    }
    Some(end)
}

/// `ValueError: ` or `shop.errors.OutOfStock: `.
fn names_exception(start: Cursor) -> bool {
    let name = start.word(DOTTED);
    let class = name.end.trim(start, IDENTIFIER);
    class.sees(UPPER) && name.len() > 5 && name.end.starts_with(": ") && !UPPER.all(class.to(name.end))
}

/// `at` and a place in a source file, as Node, Java and Rust print it.
fn at_location(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let callee = start.literal("at ")?.optional("async ").optional("new ");
    let name = callee.only_if(!callee.sees(DIGIT))?.skip_up_to(LONGEST, const { &INK.minus("(\"") });
    let open =
        name.literal(" [as ").map_or(name, |alias| alias.word(const { &INK.minus("]") }).end.step(1)).optional(" ");
    let Some(close) = open.only_if(open.peek() == b'(').and_then(|open| open.bracketed(LONGEST)) else {
        // In a sentence, the path of "failed at /srv/app.js:3" is all there is to hide.
        let end = location(callee)?;
        return end.only_if(
            start.starts_line()
                || start.comes_after("  ")
                || callee.any_of(&["/", "[path]"]).is_none()
                || callee.at > start.at + 3,
        );
    };
    let inside = open.step(1);
    let is_place = is_location(inside.to(close.step_back(1)))
        || inside
            .any_of(&["native)", "<anonymous>", "index ", "Native Method", "Unknown Source", "eval at", "[path]"])
            .is_some()
        || open.at == name.at && path::is_source_file(inside.to(close.step_back(1)));
    // Logback names the jar.
    let jar = close
        .any_of(&[" ~", " "])
        .filter(|it| it.peek() == b'[' && it.marker().is_none())
        .and_then(|it| it.bracketed(120));
    jar.filter(|_| open.at == name.at).unwrap_or(close).only_if(is_place).or_else(|| dotnet_source(close))
}

/// `at Shop.Cart.Add(Item item)` as .NET prints it, in the language of the server.
fn at_call(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let callee =
        start.any_of(&["at ", "bei ", "à ", "en ", "em ", "in ", "в ", "w ", "在 ", "於 ", "場所 ", "위치: "])?;
    let name = Word { start: callee, end: callee.skip_up_to(LONGEST, const { &INK.minus("(\"") }) };
    let is_method = name.start.sees(LETTER) && (name.text().contains(&b'.') || name.start.starts_with("lambda_"));
    let end = name.end.only_if(is_method).and_then(|open| open.bracketed(2 * LONGEST));
    end.map(|end| dotnet_source(end).unwrap_or(end)).or_else(|| location(callee))
}

/// ` in C:\src\Cart.cs:line 42`
fn dotnet_source(call_end: Cursor<'_>) -> Option<Cursor<'_>> {
    let file = call_end.literal(" ")?.run(1, 8, INK)?.literal(" ")?;
    let extension = file.until(LONGEST, |it| {
        it.peek() == b'\n' || it.peek() == b':' && it.step_back(3).any_of(&[".cs", ".vb", ".fs", "tml"]).is_some()
    });
    Some(extension.literal(":")?.run(1, 16, INK)?.literal(" ")?.number()?.optional("."))
}

/// Past `file:line` or `file:line:column`.
fn location(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let end = start.skip_up_to(LONGEST, const { &INK.minus("\"'(),") });
    end.only_if(const { &Class::of(":") }.any(start.to(end)))?;
    let end = start
        .until(end.at - start.at, |it| it.follows(DIGIT) && it.ends_line())
        .trim(start, const { &Class::of(":.") });
    end.only_if(is_location(start.to(end)))
}

fn is_location(text: &[u8]) -> bool {
    fn strip_number(end: Cursor<'_>) -> Option<Cursor<'_>> {
        let digits = end.back_up_to(7, DIGIT);
        digits.step_back(1).only_if(digits.at < end.at && digits.before() == b':')
    }
    let Some(line) = strip_number(Cursor::new(&text, text.len())) else { return false };
    let file = strip_number(line).unwrap_or(line).passed();
    let is_module =
        file.len() < line.at && (file.contains(&b'/') || Cursor::new(&file, 0).any_of(&["node:", "<", "["]).is_some());
    is_module || path::is_source_file(file) && !file.starts_with(b"http")
}

/// `#0 /app/Cart.php(3): Cart->add()`, and the numbered frames of Dart and gdb.
fn php(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let frame = start.literal("#")?.run(1, 3, DIGIT)?.some(BLANK)?;
    if let Some(end) = frame.literal("{main}") {
        return Some(end);
    }
    let file_end = frame.skip_up_to(LONGEST, const { &INLINE.minus("(#") });
    let is_frame = file_end.literal("(").and_then(Cursor::number).is_some_and(|line| line.starts_with("): "))
        && frame.to(file_end).contains(&b'.')
        || frame.any_of(&["[internal function]", "0x0", "0x7"]).is_some()
        || file_end.any_of(&["(package:", "(dart:", "(file:"]).is_some();
    let starts_next = |it: Cursor| it.literal(" #").and_then(Cursor::number).is_some_and(|it| it.peek() == b' ');
    is_frame.then(|| {
        file_end.until(usize::MAX, |it| {
            it.ends_line() && !it.follows(ALNUM) || it.peek() == b'\n' || starts_next(it) || it.starts_with("<br")
        })
    })
}

/// `from app/cart.rb:2:in 'Cart#add'`
fn ruby(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let file = start.optional("from ").skip_up_to(LONGEST, const { &INK.minus("\"'`") });
    let method = file.only_if(file.comes_after(":in") && file.step_back(3).follows(DIGIT))?.any_of(&[" `", " '"])?;
    method.skip_up_to(LONGEST, const { &INLINE.minus("'") }).literal("'")
}

/// `4: shop::cart::add`
fn rust_symbol(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let end = bare_symbol(start)?;
    end.only_if(start.to(end).windows(2).any(|pair| pair == b"::") && start.comes_after("  "))
}

/// `7: main`, or `7: 0x55d0 - <T as Trait>::call`
fn bare_symbol(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let symbol = start.run(1, 3, DIGIT)?.literal(":")?.some(BLANK)?;
    let symbol = symbol.literal("0x").and_then(|address| address.some(HEX)?.literal(" - ")).unwrap_or(symbol);
    let mut end = symbol.run(1, LONGEST, const { &GRAPHIC.minus("\\\"") })?;
    if symbol.to(end).contains(&b'<') && end.peek() == b' ' {
        end = end.until(LONGEST, |it| it.ends_line() || it.starts_with(" at "));
    }
    end.only_if(end.ends_line() || end.blanks().starts_with("at ") || end.blanks().number().is_some())
}

/// `main.(*Cart).Add(0x1)`, then `/app/cart.go:4 +0x3f`
fn go(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let name = start.optional("created by ").one(LETTER)?.skip_up_to(LONGEST, const { &INK.minus("(") });
    let receiver = name.bracketed(LONGEST).unwrap_or(name).skip_up_to(LONGEST, const { &INK.minus("(") });
    let call = receiver.bracketed(LONGEST).unwrap_or(receiver);
    let file = call.literal(" in goroutine ").and_then(Cursor::number).unwrap_or(call).run(1, 16, SPACE)?;
    let end = location(file)?;
    let colon = end.back_up_to(7, DIGIT);
    end.only_if(colon.comes_after(".go:") || colon.comes_after(".s:"))?;
    end.only_if(name.peek() == b'(' || file.before() == b'\t' || end.starts_with(" +0x"))?;
    Some(end.literal(" +0x").map_or(end, |offset| offset.skip(HEX)))
}

/// `main::add("x") called at /app/cart.pl line 3`
fn perl(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let name = start.run(1, LONGEST, const { &IDENTIFIER.plus(":") })?;
    let file = name.bracketed(LONGEST).unwrap_or(name).optional(" {...}").literal(" called at ")?;
    file.run(1, LONGEST, INK)?.literal(" line ")?.number()
}

/// `(shop 1.0.0) lib/cart.ex:12: Cart.add/2`
fn elixir(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let file = start.only_if(start.peek() == b'(')?.bracketed(64)?.literal(" ")?;
    Some(location(file)?.literal(": ")?.line_end())
}

/// `add@https://shop.example/cart.js:1:2`, as Firefox and Safari print it.
fn browser(start: Cursor<'_>) -> Option<Cursor<'_>> {
    location(start.skip_up_to(128, const { &DOTTED.plus("$<>/*") }).literal("@")?)
}

/// Node's `file:line`, the source line, and a caret under it.
fn source_excerpt(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let caret = location(start)?.newline()?.skip_up_to(4 * LONGEST, INLINE).newline()?.skip_up_to(4 * LONGEST, BLANK);
    caret.some(const { &Class::of("^") })
}

/// Prisma's `/app/file:line:column`, and the numbered source lines under it.
fn numbered_source(start: Cursor<'_>) -> Option<Cursor<'_>> {
    fn next_line(previous: Cursor<'_>) -> Option<Cursor<'_>> {
        let source = previous.newline()?.skip_up_to(16, SPACE).optional("→").blanks().number()?;
        Some(source.only_if(source.peek() == b' ' || source.ends_line())?.skip(INLINE))
    }
    let place = location(start.only_if(start.peek() == b'/')?)?;
    std::iter::successors(next_line(place.only_if(place.starts_with("\n\n"))?), |&line| next_line(line)).last()
}

/// `... 12 more`, `--- End of inner exception stack trace ---`, `[Previous line repeated 9 more times]`
fn omission(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let counted = || start.literal("... ")?.number()?.any_of(&[" more", " common frames omitted", " levels..."]);
    let ruled = || start.literal("--- ")?.until(100, |it| it.ends_line() || it.starts_with(" ---")).literal(" ---");
    counted().or_else(ruled).or_else(|| start.only_if(start.starts_with("[Previous line"))?.bracketed(64))
}

/// Any indented line that begins with a place in a source file, as in the traces of Lua and others.
fn indented_location(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let end = start.only_if(start.follows(BLANK) && start.starts_line())?;
    location(end).or(end.literal("[C]:")).map(Cursor::line_end)
}
