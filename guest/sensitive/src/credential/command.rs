//! Passwords behind the one-letter flags of well-known commands. Long flags are names like any other.

use crate::Kind;
use crate::scan::Scan;
use crate::text::class::{Class, INK, QUOTE};
use crate::text::looks::{is_common_word, is_placeholder};
use crate::text::{Cursor, Lexicon, Word};

/// How a command takes its password.
#[derive(Clone, Copy)]
enum Takes {
    /// `-u user:password`
    Pair(&'static [&'static str]),
    /// `-ppassword`; after a space comes the database.
    Attached(&'static [&'static str]),
    /// `-p password`
    Next(&'static [&'static str]),
}

static COMMANDS: Lexicon<Takes, 32> = Lexicon::new(&[
    (Takes::Pair(&["--user", "--proxy-user", "-u", "-U", "-su"]), "curl"),
    (Takes::Attached(&["-p"]), "mysql mysqldump mysqladmin mariadb"),
    (Takes::Next(&["-p"]), "sshpass login mongo mongosh"),
    (Takes::Next(&["-a"]), "redis-cli"),
    (Takes::Next(&["-P"]), "sqlcmd"),
    (Takes::Next(&["-w"]), "ldapsearch"),
]);

/// Between two arguments, in a shell or in a printed list.
const BETWEEN: &Class = &Class::of(" \t,='\"");

/// Looks through the rest of a command's line.
pub fn arguments(scan: &mut Scan, command: Word) -> Option<()> {
    let takes = COMMANDS.get(command.text())?;
    let mut next = command.end.only_if(command.end.sees(BETWEEN))?;
    next.only_if(next.at >= scan.read.command)?;
    let ends_command = |it: Cursor| it.is_end() || it.ends_line() && it.before() != b'\\';
    while !ends_command(next) {
        next = next.step(1).until(usize::MAX, |it| ends_command(it) || it.peek() == b'-' && it.follows(BETWEEN));
        // Another command on the same line has other flags, so the last of the line may be read again.
        scan.read.command = next.at.saturating_sub(256);
        if let Some(password) =
            password(takes, next).filter(|it| !is_placeholder(it.text()) && !is_common_word(it.text()))
        {
            return scan.hide(password.start, password.end, Kind::Credential, "command_line");
        }
    }
    None
}

fn password(takes: Takes, flag: Cursor<'_>) -> Option<Word<'_>> {
    match takes {
        Takes::Attached(flags) => flag.any_of(flags).filter(|it| !it.starts_with("',")).map(argument),
        Takes::Next(flags) => Some(argument(after_gap(flag.any_of(flags)?))),
        Takes::Pair(flags) => {
            let pair = argument(after_gap(flag.any_of(flags)?));
            let colon = pair.start.step(pair.text().iter().position(|&byte| byte == b':')?);
            // `-u key:` is how some APIs take their key.
            Some(if colon.at + 1 == pair.end.at {
                Word { end: colon, ..pair }
            } else {
                Word { start: colon.step(1), ..pair }
            })
        }
    }
}

/// The start of the next argument, or of the quote that opens it.
fn after_gap(flag_end: Cursor<'_>) -> Cursor<'_> {
    flag_end.skip_up_to(5, BETWEEN).trim(flag_end.step(1), QUOTE)
}

fn argument(start: Cursor<'_>) -> Word<'_> {
    const BARE: &Class = &INK.minus("\"'`\\");
    start.quoted(256).unwrap_or(start.word(BARE))
}
