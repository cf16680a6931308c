//! The client's requests that have no answer yet.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Instant;

use serde_json::value::RawValue;

use super::message::{Id, Message};
use super::tools::Tool;

pub struct Call {
    /// As the client sent it.
    request: String,
    pub client_id: Id,
    /// The same, in the client's own spelling.
    pub raw_id: Box<RawValue>,
    pub method: String,
    /// As it was known when the last try was sent.
    pub tool: Option<Tool>,
    pub arguments: Option<Box<RawValue>>,
    pub protocol_version: Option<String>,
    /// Counted from 1.
    pub attempt: u32,
    pub earlier_outcome: Option<String>,
    /// False while it waits to be sent again.
    pub is_sent: bool,
    /// When it times out, or is to be sent again.
    pub due: Option<Instant>,
}

impl Call {
    /// Nothing, unless the message is a request.
    pub fn of(message: &Message, session_version: Option<&str>) -> Option<Self> {
        let (method, raw_id) = (message.calls()?, message.id?);
        let params = message.params();
        let is_tool_call = method == "tools/call";
        Some(Self {
            request: message.text.into(),
            client_id: Id::of(raw_id)?,
            raw_id: raw_id.to_owned(),
            method: method.into(),
            tool: params.name.filter(|_| is_tool_call).map(Tool::named),
            arguments: if is_tool_call { params.arguments } else { message.raw_params() }.map(ToOwned::to_owned),
            protocol_version: params.meta.and_then(|meta| meta.protocol_version).or(session_version.map(Into::into)),
            attempt: 1,
            earlier_outcome: None,
            is_sent: false,
            due: None,
        })
    }

    /// The request, for the server to know by this id.
    pub fn request_as(&self, id: &Id) -> String {
        if *id == self.client_id {
            return self.request.clone();
        }
        let message = Message::parse(&self.request);
        message.id.map_or_else(|| self.request.clone(), |old| message.with(old, id.as_json()))
    }

    /// The server is meant to keep these open for as long as it likes.
    pub fn is_open_ended(&self) -> bool {
        matches!(self.method.as_str(), "subscriptions/listen" | "tasks/result")
    }
}

/// Calls, by the id that the server knows or will know them by.
#[derive(Default)]
pub struct Calls {
    open: BTreeMap<Id, Call>,
    schedule: BTreeSet<(Instant, Id)>,
    /// The server may still answer these, and nobody is waiting.
    abandoned: HashSet<Id>,
}

impl Calls {
    /// The client's own id where that is free, since the server may quote it in notifications.
    pub fn id_for(&self, call: &Call) -> Id {
        let is_free = !self.open.contains_key(&call.client_id) && !self.abandoned.contains(&call.client_id);
        if call.attempt == 1 && is_free {
            call.client_id.clone()
        } else {
            Id::text(&format!("errwarden-{:032x}", fastrand::u128(..)))
        }
    }

    pub fn insert(&mut self, id: Id, call: Call) {
        self.schedule.extend(call.due.map(|due| (due, id.clone())));
        self.open.insert(id, call);
    }

    pub fn take(&mut self, id: &Id) -> Option<(Id, Call)> {
        let (id, call) = self.open.remove_entry(id)?;
        if let Some(due) = call.due {
            self.schedule.remove(&(due, id.clone()));
        }
        Some((id, call))
    }

    pub fn take_by_client_id(&mut self, client_id: &Id) -> Option<(Id, Call)> {
        let same = self.open.get_key_value(client_id);
        let (id, _) = same.into_iter().chain(&self.open).find(|(_, call)| call.client_id == *client_id)?;
        self.take(&id.clone())
    }

    pub fn take_due(&mut self) -> Option<(Id, Call)> {
        let (_, id) = self.schedule.first().filter(|(due, _)| *due <= Instant::now())?;
        self.take(&id.clone())
    }

    pub fn take_any(&mut self) -> Option<(Id, Call)> {
        self.take(&self.open.keys().next()?.clone())
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.schedule.first().map(|(due, _)| *due)
    }

    pub fn abandon(&mut self, id: Id) {
        self.abandoned.insert(id);
    }

    /// Notes that a reply has come, and says whether it is too late.
    pub fn was_abandoned(&mut self, id: &Id) -> bool {
        self.abandoned.remove(id)
    }
}
