//! Routes messages between the client and the server, and obeys the verdict on each.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::Result;
use errwarden::Transport;
use serde::Deserialize;

use super::Settings;
use super::calls::{Call, Calls};
use super::judge::{Ending, Judge};
use super::message::{Id, Message};
use super::server::Server;
use super::tools::Tools;
use crate::show;
use crate::verdict::Verdict;

const CANCELLED: &str = "notifications/cancelled";

pub struct Session {
    pub server: Server,
    judge: Judge,
    calls: Calls,
    tools: Tools,
    timeout: Option<Duration>,
    /// What `initialize` agreed on. In later revisions each request names its own.
    protocol_version: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Initialized {
    protocol_version: String,
}

impl Session {
    pub fn new(server: Server, judge: Judge, Settings { trust_hints, timeout }: Settings) -> Self {
        Self { server, judge, calls: Calls::default(), tools: Tools::new(trust_hints), timeout, protocol_version: None }
    }

    pub fn hear_client(&mut self, line: &str) -> Result<()> {
        for message in Message::all_in(line) {
            match Call::of(&message, self.protocol_version.as_deref()) {
                Some(call) => self.send(self.calls.id_for(&call), call)?,
                None if message.calls() == Some(CANCELLED) => self.cancel(&message)?,
                None => _ = self.server.send(message.text),
            }
        }
        Ok(())
    }

    pub fn hear_server(&mut self, line: &str) -> Result<()> {
        for message in Message::all_in(line) {
            if message.is_reply() {
                self.reply(&message)?;
            } else if message.is_well_formed_call() {
                self.pass_on(&message)?;
            } else {
                // A banner or a stray print is the operator's, like the rest of the server's log.
                _ = writeln!(io::stderr(), "{}", message.text);
            }
        }
        Ok(())
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.calls.next_due()
    }

    /// Resends the calls whose wait is over, and times out those whose time is.
    pub fn act_on_due_calls(&mut self) -> Result<()> {
        while let Some((id, call)) = self.calls.take_due() {
            if !call.is_sent {
                self.send(id, call)?;
                continue;
            }
            // The protocol does not let `initialize` be cancelled.
            if call.method != "initialize" {
                let params = format!(r#"{{"requestId":{},"reason":"timed out"}}"#, id.as_json());
                self.server.send(&format!(r#"{{"jsonrpc":"2.0","method":"{CANCELLED}","params":{params}}}"#));
            }
            self.calls.abandon(id);
            self.settle(call, Ending::without_reply(Transport::Timeout))?;
        }
        Ok(())
    }

    /// No more replies will come.
    pub fn lose_server(&mut self) -> Result<()> {
        self.server.close_input();
        while let Some((_, call)) = self.calls.take_any() {
            let transport = if call.is_sent { Transport::Reset } else { Transport::Connect };
            self.settle(call, Ending::without_reply(transport))?;
        }
        Ok(())
    }

    fn send(&mut self, id: Id, mut call: Call) -> Result<()> {
        call.tool = call.tool.map(|tool| self.tools.get(&tool.name));
        if !self.server.send(&call.request_as(&id)) {
            self.server.close_input();
            return self.settle(call, Ending::without_reply(Transport::Connect));
        }
        call.is_sent = true;
        call.due = self.timeout.filter(|_| !call.is_open_ended()).map(|timeout| Instant::now() + timeout);
        self.calls.insert(id, call);
        Ok(())
    }

    fn cancel(&mut self, message: &Message) -> Result<()> {
        let named = message.params().request_id;
        let Some((named, (id, call))) = named.zip(named.and_then(|it| self.calls.take_by_client_id(&Id::of(it)?)))
        else {
            self.server.send(message.text);
            return Ok(());
        };
        if call.is_sent {
            self.server.send(&message.with(named, id.as_json()));
            self.calls.abandon(id);
        }
        // The client expects no answer, but the operator may want to know that a write was left in doubt.
        if call.is_sent && !call.is_open_ended() {
            self.judge.call(&call, Ending::without_reply(Transport::Cancelled), false)?;
        }
        Ok(())
    }

    fn reply(&mut self, message: &Message) -> Result<()> {
        let id = message.id.and_then(Id::of);
        let Some((raw_id, (id, call))) = message.id.zip(id.as_ref().and_then(|id| self.calls.take(id))) else {
            if !id.is_some_and(|id| self.calls.was_abandoned(&id)) {
                forward(&self.judge.other(message.text)?, message.text);
            }
            return Ok(());
        };
        match call.method.as_str() {
            "initialize" => self.protocol_version = message.result().map(|it: Initialized| it.protocol_version),
            "tools/list" => match message.result() {
                Some(listing) => self.tools.learn(listing),
                None => self.tools.forget(),
            },
            _ => {}
        }
        let renamed = (id != call.client_id).then(|| message.with(raw_id, call.raw_id.get()));
        let reply = Some(renamed.as_deref().unwrap_or(message.text));
        self.settle(call, Ending { reply, transport: message.is_cut_off.then_some(Transport::Reset) })
    }

    /// A request or a notification of the server's own.
    fn pass_on(&mut self, message: &Message) -> Result<()> {
        if message.calls() == Some("notifications/tools/list_changed") {
            self.tools.forget();
        }
        let verdict = self.judge.other(message.text)?;
        let Some(code) = verdict.code() else {
            forward(&verdict, message.text);
            return Ok(());
        };
        show::warn(format_args!("errwarden held back a message that the server sent unasked: {code}"));
        if let Some(response) = verdict.response.filter(|_| message.id.is_some()) {
            self.server.send(&one_line(&response.body));
        }
        Ok(())
    }

    /// Answers the client, or has the call wait for its next try.
    fn settle(&mut self, mut call: Call, ending: Ending) -> Result<()> {
        let verdict = self.judge.call(&call, ending, self.server.is_listening())?;
        let Some(retry) = verdict.retry.as_ref().filter(|retry| retry.automatic) else {
            forward(&verdict, ending.reply.unwrap_or_default());
            return Ok(());
        };
        call.attempt += 1;
        call.earlier_outcome = verdict.outcome().map(Into::into);
        call.is_sent = false;
        call.due = Some(Instant::now() + Duration::from_millis(retry.after_ms.unwrap_or_default()));
        self.calls.insert(self.calls.id_for(&call), call);
        Ok(())
    }
}

/// Sends the client the verdict's response, or else the original.
fn forward(verdict: &Verdict, original: &str) {
    let response = verdict.response.as_ref().map(|response| one_line(&response.body));
    // A client that has gone has closed our input too, and the server is left to finish its work.
    _ = io::stdout().write_all([response.as_deref().unwrap_or(original), "\n"].concat().as_bytes());
}

/// In JSON a raw line end can only be spacing, and here it would end the message.
fn one_line(json: &str) -> String {
    json.replace(['\n', '\r'], " ")
}
