//! Finds the layer of a reply that reports a failure.

use super::envelope::{is_error_envelope, is_graphql, is_partial_graphql};
use super::evidence::Form;
use super::markup;
use super::reply::{Reply, ToolResult, first_message};
use crate::json::{Document, Json};
use crate::types::Source;

/// Where a failure stands.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub form: Form,
    pub json: Option<Json<'a>>,
}

/// The JSON-RPC error that asks the user to open a page. It is a step of the call, not its end.
const URL_ELICITATION: &str = "-32042";

/// `None` for a success. `is_unflagged` says whether this server reports errors as ordinary results.
pub fn locate<'a>(reply: &Reply<'a>, is_unflagged: &dyn Fn() -> bool) -> Option<Site<'a>> {
    let failure = &reply.call.failure;
    let at = |form| Some(Site { form, json: reply.json() });
    let rpc_error = reply.json().filter(|_| reply.is_rpc).and_then(|root| first_message(root).get("error"));

    if failure.exception.is_some() {
        at(Form::Exception)
    } else if failure.transport.is_some() && reply.failing_status().is_none() {
        at(Form::Transport)
    } else if rpc_error.is_some_and(|error| error.text("code") == Some(URL_ELICITATION)) || declines_a_stream(reply) {
        None
    } else if reply.failing_status().is_some() || reply.headers.grpc_failure.is_some() {
        in_rpc(reply, &|| false).or_else(|| at(if markup::is_page(reply.text) { Form::Page } else { Form::Body }))
    } else if failure.status.is_some_and(|status| !(200..300).contains(&status)) || reply.is_download() {
        None
    } else if reply.limit.is_some() {
        at(Form::TooLarge).filter(|_| reply.should_be_rpc())
    } else if reply.is_rpc || reply.tool_result().is_some() {
        in_rpc(reply, is_unflagged)
    } else if reply.event.is_some() {
        at(Form::Event)
    } else {
        at(in_plain_body(reply, is_unflagged)?)
    }
}

/// An MCP server need not offer a standalone stream, nor let a client end its session.
fn declines_a_stream(reply: &Reply) -> bool {
    let context = &reply.call.context;
    reply.call.failure.status == Some(405)
        && reply.should_be_rpc()
        && context.rpc.as_ref().is_some_and(|rpc| rpc.id.is_none())
        && context.method.as_ref().is_some_and(|it| it.eq_ignore_ascii_case("GET") || it.eq_ignore_ascii_case("DELETE"))
}

fn in_rpc<'a>(reply: &Reply<'a>, is_unflagged: &dyn Fn() -> bool) -> Option<Site<'a>> {
    let document = reply.document?;
    let error = |message: Json<'a>| message.get("error").filter(|error| !error.is_null() && reply.is_rpc);
    let site = |form, json| Some(Site { form, json: Some(json) });
    let message = first_message(document.root);

    if document.root.items().nth(1).is_some() {
        let fails = |it: Json<'a>| error(it).is_some() || it.get("result").is_some_and(|it| ToolResult(it).is_error());
        site(Form::Partial, document.root).filter(|_| reply.is_rpc && document.root.items().any(fails))
    } else if let Some(error) = error(message) {
        site(Form::RpcError, error)
    } else if let Some(result) =
        reply.tool_result().filter(|it| it.is_error() || is_unflagged() && forgot_flag(*it, reply))
    {
        site(Form::ToolResult, result.0)
    } else {
        let is_answer = message.get("result").is_some() && document.is_whole();
        let is_garbled = reply.is_rpc && !is_answer && message.get("method").is_none();
        site(Form::Garbled, message).filter(|_| is_garbled && reply.failing_status().is_none())
    }
}

fn forgot_flag(result: ToolResult, reply: &Reply) -> bool {
    let text = result.texts().next().and_then(Json::as_str).unwrap_or_default();
    let inside = Document::parse_container(text, reply.arena).map(|document| document.root);
    starts_with_error(text) || result.structured().into_iter().chain(inside).any(is_error_envelope)
}

fn starts_with_error(text: &str) -> bool {
    let first_word = text.trim_ascii_start().split(|letter: char| !letter.is_ascii_alphanumeric()).next();
    first_word.is_some_and(|word| word.eq_ignore_ascii_case("error"))
}

fn in_plain_body(reply: &Reply, is_unflagged: &dyn Fn() -> bool) -> Option<Form> {
    let failure = &reply.call.failure;
    let Some(root) = reply.json() else {
        let is_stream = reply.headers.is_event_stream() || super::stream::looks_like_stream(reply.text);
        return if is_stream {
            None
        } else if failure.status.is_none()
            || markup::is_fault(reply.text)
            || starts_with_error(reply.text) && is_unflagged()
        {
            // With neither a status nor a message, nothing says that the call went well.
            Some(Form::Body)
        } else {
            let is_answer = reply.call.context.rpc.as_ref().is_some_and(|rpc| rpc.id.is_some());
            // The oldest transport does answer with 202, and sends the reply on a stream. It has no session header.
            let is_streamable = reply.mcp.is_some_and(|mcp| mcp.has_session || mcp.is_stateless());
            let is_due = failure.status == Some(200) || failure.status == Some(202) && is_streamable;
            (is_answer && reply.should_be_rpc() && is_due).then_some(Form::Garbled)
        };
    };
    let refused_by_host = failure.source == Source::Gateway && failure.status.is_none();
    if is_partial_graphql(root) {
        Some(Form::Partial)
    } else {
        let has_graphql_errors = || root.get("errors").is_some_and(|it| it.is_array() && it.is_something());
        (refused_by_host || is_error_envelope(root) || has_graphql_errors() && is_graphql(root)).then_some(Form::Body)
    }
}
