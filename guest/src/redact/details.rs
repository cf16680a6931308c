//! Writes an error's details anew: scrubbed, bounded, and valid JSON whatever came in.

use errwarden_sensitive::Kinds;

use super::keys::Keys;
use super::{Clean, Place, Scrubber, marker};
use crate::json::{self, Json, Member, Writer};
use crate::read::Field;

const MAX_NESTING: u32 = 12;

pub struct Details<'s, 'a> {
    scrubber: &'s mut Scrubber<'a>,
    hidden: Kinds,
}

impl<'s, 'a> Details<'s, 'a> {
    pub fn new(scrubber: &'s mut Scrubber<'a>, hidden: Kinds) -> Self {
        Self { scrubber, hidden }
    }

    /// An object of `fields` and `members`, which stood in `holder`.
    pub fn object(
        mut self,
        fields: &[Field<'a>],
        members: &[Member<'a>],
        holder: Option<Json<'a>>,
    ) -> Option<Clean<'a>> {
        if fields.is_empty() && members.is_empty() {
            return None;
        }
        let (at, mut out) = (Place::Root("details"), Writer::with_capacity(256));
        out.object(|out| {
            if !fields.is_empty() {
                let fields = fields.iter().take(self.most_items("fields")).enumerate();
                out.name("fields").array(fields, |out, (place, field)| {
                    self.field(field, Place::Item(&Place::Root("details/fields"), place), out)
                });
            }
            let members = members.iter().filter(|member| fields.is_empty() || member.key != "fields");
            self.members(holder, members.copied(), at, 0, out);
        });
        Some(Clean(self.scrubber.arena.alloc_str(&out.finish())))
    }

    /// Any JSON value.
    pub fn value(mut self, at: Place, value: Json<'a>) -> Clean<'a> {
        let mut out = Writer::default();
        self.write(value, "", at, 0, &mut out);
        Clean(self.scrubber.arena.alloc_str(&out.finish()))
    }

    fn field(&mut self, field: &Field<'a>, at: Place, out: &mut Writer) {
        if self.has_room(out) {
            out.object(|out| {
                out.name("field").string(self.text(at, field.name).0);
                out.optional("message", field.message.map(|message| self.text(at, message).0));
                self.members(None, field.others.iter().copied(), at, 2, out);
            });
        }
    }

    fn members(
        &mut self,
        holder: Option<Json<'a>>,
        members: impl Iterator<Item = Member<'a>>,
        at: Place,
        depth: u32,
        out: &mut Writer,
    ) {
        let mut keys = None;
        for member in members {
            if !self.has_room(out) {
                break;
            }
            let key = self.text(at, member.key);
            let at = Place::Member(&at, key);
            let keys = keys.get_or_insert_with(|| Keys::of(holder.unwrap_or(member.value), self.scrubber.policy));
            match keys
                .judge(&member, self.hidden)
                .filter(|_| member.value.is_something() && member.value.as_bool().is_none())
            {
                Some((kind, rule)) => {
                    self.scrubber.record(at, kind, rule);
                    out.key(key.0).string(marker(kind));
                }
                None => self.write(member.value, member.key, at, depth + 1, out.key(key.0)),
            }
        }
    }

    fn write(&mut self, value: Json<'a>, key: &str, at: Place, depth: u32, out: &mut Writer) {
        match value.as_text() {
            None if value.is_null() || depth > MAX_NESTING => _ = out.raw("null"),
            None if value.is_object() => {
                _ = out.object(|out| self.members(Some(value), value.entries(), at, depth, out))
            }
            None => {
                out.array(value.items().take(self.most_items(key)).enumerate(), |out, (place, item)| {
                    if self.has_room(out) {
                        self.write(item, key, Place::Item(&at, place), depth + 1, out);
                    }
                });
            }
            Some(text) => {
                // A number can be a card's or a secret, and then becomes a string.
                let clean = self.text(at, text).0;
                if !value.is_string() && clean == text && json::is_valid(text) {
                    out.raw(text)
                } else {
                    out.string(clean)
                };
            }
        }
    }

    fn text(&mut self, at: Place, text: &'a str) -> Clean<'a> {
        let most = self.scrubber.policy.settings().message_bytes;
        self.scrubber.bounded_document(at, text, self.hidden, most)
    }

    fn has_room(&self, out: &Writer) -> bool {
        out.len() < self.scrubber.policy.settings().details_bytes
    }

    fn most_items(&self, key: &str) -> usize {
        let mut limits = self.scrubber.policy.files().flat_map(|file| &file.limits.list_items.0);
        limits.find(|(name, _)| name.matches(key)).map_or(usize::MAX, |(_, most)| *most as usize)
    }
}
