//! Reads an error object of any shape, by what its members are called.

use errwarden_lanes::{before, contains};

use super::evidence::{Candidate, Evidence, MOST};
use super::headers::aws_code;
use super::keys::{Rank, Role, role};
use super::{fields, wait};
use crate::json::{Document, Json, Member};
use crate::names::Named;
use crate::types::{Outcome, Source};

/// How deep inside one another errors are followed.
const MAX_NESTING: u8 = 6;

/// How much an object's members count for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Voice {
    /// The error itself: what is not evidence is a detail.
    Main,
    /// Its details, whose `name`, `type` and `status` describe the resource and not the error.
    Details,
    /// A cause or a quoted error: evidence only, ranked behind the main error's.
    Behind,
}

struct Reader<'a, 'e> {
    found: &'e mut Evidence<'a>,
    voice: Voice,
    nesting: u8,
}

pub fn gather<'a>(payload: Json<'a>, found: &mut Evidence<'a>) {
    let mut reader = Reader { found, voice: Voice::Main, nesting: 0 };
    if payload.is_object() {
        reader.object(payload);
        fields::gather_bare_map(found);
    } else {
        reader.errors(payload, None);
    }
}

/// Reads an error that a sentence quotes.
pub fn gather_quoted<'a>(payload: Json<'a>, found: &mut Evidence<'a>) {
    Reader { found, voice: Voice::Behind, nesting: 1 }.object(payload);
}

/// Notes a message, which may itself be an error as JSON.
pub fn note_text<'a>(text: &'a str, rank: Rank, member: Option<Member<'a>>, found: &mut Evidence<'a>) {
    Reader { found, voice: Voice::Main, nesting: 1 }.text(text, rank, member);
}

impl<'a> Reader<'a, '_> {
    fn inside(&mut self, voice: Voice, read: impl FnOnce(&mut Reader<'a, '_>)) {
        if self.nesting < MAX_NESTING {
            let voice = if self.voice == Voice::Behind { Voice::Behind } else { voice };
            read(&mut Reader { found: self.found, voice, nesting: self.nesting + 1 });
        }
    }

    fn object(&mut self, object: Json<'a>) {
        for &member in object.members().iter().filter(|member| !member.value.is_null()) {
            let is_spent = role(member.key).is_some_and(|role| self.member(role, member));
            if !is_spent {
                self.detail(member);
            }
        }
    }

    fn detail(&mut self, member: Member<'a>) {
        self.found.note_doubt(member.value);
        let is_empty = !member.value.is_something() && member.value.as_text().is_none_or(str::is_empty);
        if self.voice != Voice::Behind && !is_empty {
            self.found.note_detail(member);
        }
    }

    /// Whether the member is dealt with. If not, it is a detail.
    fn member(&mut self, role: Role, member: Member<'a>) -> bool {
        let value = member.value;
        match (role, value.as_text()) {
            (Role::Noise, _) => {}
            (Role::Code(_) | Role::Error | Role::Reason | Role::Message(_), None) if value.is_object() => {
                self.inside(self.voice, |it| it.object(value));
            }
            (Role::Error | Role::Errors | Role::Message(_), None) => self.errors(value, Some(member)),
            (Role::Details, None) if value.is_object() => self.inside(Voice::Details, |it| it.object(value)),
            (Role::Details, None) => self.detail_list(member),
            (Role::Cause, None) => {
                self.inside(Voice::Behind, |it| it.object(super::reply::first_message(value)));
                return member.key == "response";
            }
            (Role::NextSteps, None) => self.found.next_steps.extend(value.items().filter_map(Json::as_str).take(5)),
            (_, Some(text)) => return self.scalar(role, text, member),
            (_, None) => return false,
        }
        true
    }

    fn scalar(&mut self, role: Role, text: &'a str, member: Member<'a>) -> bool {
        let is_sentence = contains(text, " ") || !text.is_ascii();
        let status = text.parse().ok().filter(|status| (400..600).contains(status));
        let of_resource = self.voice == Voice::Details;
        match role {
            // A quotation may break off anywhere, and the start of a secret is no code or id.
            _ if self.voice == Voice::Behind
                && !is_sentence
                && member.value.is_string()
                && !member.value.raw().ends_with('"') => {}
            Role::Error if member.value.as_bool().is_some() => {}
            Role::Status | Role::Type | Role::Name if of_resource => return false,
            Role::Code(_) | Role::Status if let Some(status) = status => self.found.note_quoted_status(status),
            Role::Status | Role::Type if is_bare_flag(text) => {}
            Role::Status if !is_sentence && contains(text, "_") => return self.code(text, 3, member),
            Role::Status | Role::Name if is_shouted(text) => return self.code(text, 3, member),
            Role::Name if text.ends_with("Error") || text.ends_with("Exception") => {
                return self.code(text.rsplit(['.', '\\']).next().unwrap_or(text), 6, member);
            }
            Role::Type if member.key == "__type" => return self.code(aws_code(text), 1, member),
            Role::Type if contains(text, "://") => self.problem_type(text),
            Role::Type if !is_sentence => return self.code(text.rsplit('/').next().unwrap_or(text), 4, member),
            Role::Code(rank) => return self.code(text, rank, member),
            Role::Error | Role::Errors | Role::Reason if !is_sentence => return self.code(text, 2, member),
            Role::Error | Role::Errors | Role::Reason | Role::Details => self.text(text, 3, Some(member)),
            Role::Message(rank) => {
                // Some APIs put their code where the message belongs.
                let code = Some(before(text, " : ")).filter(|code| is_shouted(code) && code.contains('_'));
                code.into_iter().for_each(|code| self.found.note_code(Candidate::part(code, text, 5)));
                self.text(text, rank, Some(member));
            }
            Role::Cause => self.text(text, 6, Some(member)),
            Role::Outcome => return self.outcome(text),
            Role::Retryable => self.found.note_retryable(text != "false"),
            Role::Wait(unit) => wait::duration(text, unit).into_iter().for_each(|wait| self.found.note_wait(wait)),
            Role::RequestId(rank) => self.found.note_request_id(text, rank),
            Role::Source if let Some(source) = Source::from_name(text) => self.found.stated.source = Some(source),
            Role::NextSteps => self.found.next_steps.push(text),
            _ => return false,
        }
        true
    }

    /// Places what is found here behind what the main error says, and keeps it as a detail if it may be.
    fn standing(&self, rank: Rank, member: Option<Member<'a>>) -> (Rank, Option<Member<'a>>) {
        match self.voice {
            Voice::Main => (rank, member),
            Voice::Details => (rank + 3, member),
            Voice::Behind => (rank + 4, None),
        }
    }

    fn code(&mut self, text: &'a str, rank: Rank, member: Member<'a>) -> bool {
        let within = member.value.as_text().unwrap_or(text);
        let (rank, member) = self.standing(rank, Some(member));
        self.found.note_code(Candidate { text, within, rank, member });
        self.voice != Voice::Details
    }

    fn text(&mut self, text: &'a str, rank: Rank, member: Option<Member<'a>>) {
        let said = (self.found.messages.len(), self.found.fields.len());
        if let Some(inner) = Document::parse_container(text, self.found.arena).filter(|it| it.is_whole()) {
            let root = inner.root;
            self.inside(self.voice, |it| if root.is_object() { it.object(root) } else { it.errors(root, None) });
        }
        if said == (self.found.messages.len(), self.found.fields.len()) {
            let (rank, member) = self.standing(rank, member);
            self.found.note_message(text, rank, member);
        }
    }

    /// The end of a problem's URI often names it, unless it only points into a specification.
    fn problem_type(&mut self, uri: &'a str) {
        let name = uri.trim_end_matches('/').rsplit(['/', '#']).next().unwrap_or_default();
        if !name.contains('.') {
            self.found.note_code(Candidate::part(name, uri, self.standing(4, None).0));
        }
    }

    fn outcome(&mut self, text: &str) -> bool {
        let Some(outcome) = Outcome::from_any_case(text) else { return false };
        // A quoted error speaks for one step of a call at most, so only its doubt counts.
        if self.voice != Voice::Behind || outcome != Outcome::Failed {
            self.found.note_outcome(outcome);
        }
        true
    }

    /// Errors by field, or a list of errors or of sentences.
    fn errors(&mut self, errors: Json<'a>, member: Option<Member<'a>>) {
        let mut others = 0;
        if errors.is_object() && self.voice != Voice::Behind {
            fields::gather_map(errors, self.found);
        }
        for (place, item) in errors.items().opened(MOST).enumerate() {
            let is_field = self.voice != Voice::Behind && fields::gather_item(item, self.found);
            others += usize::from(!is_field);
            match item.as_str() {
                Some(text) if contains(text, " ") => self.text(text, 2, None),
                Some(_) => others += 1,
                None if place > 3 => self.found.note_doubt(item),
                None if is_field || self.found.message().is_some() => {
                    self.inside(Voice::Behind, |it| it.object(item));
                    others += usize::from(!is_field);
                }
                None => self.inside(self.voice, |it| it.object(item)),
            }
        }
        if let Some(member) = member.filter(|_| others > 1) {
            self.detail(member);
        }
    }

    /// google.rpc's typed details, or a list of errors under another name.
    fn detail_list(&mut self, member: Member<'a>) {
        let mut is_typed = false;
        for item in member.value.items().opened(MOST) {
            let Some(kind) = item.text("@type") else { break };
            is_typed = true;
            if !kind.ends_with("DebugInfo") {
                self.inside(Voice::Details, |it| it.object(item));
            }
        }
        if !is_typed {
            self.errors(member.value, Some(member));
        }
    }
}

fn is_bare_flag(text: &str) -> bool {
    ["error", "fail", "failed", "failure", "about:blank"].iter().any(|flag| text.eq_ignore_ascii_case(flag))
}

fn is_shouted(text: &str) -> bool {
    text.len() > 3 && text.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
}
