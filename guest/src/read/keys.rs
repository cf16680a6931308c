//! What the members of an error object mean, whichever API wrote it.

use errwarden_lanes::{lane, lower_case, positions};

/// Where several members have one role, the lowest rank wins.
pub type Rank = u8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Code(Rank),
    Message(Rank),
    /// A code or a sentence, or the object that holds both.
    Error,
    /// A code or a sentence.
    Reason,
    /// A code, a problem's URI or just the word `error`.
    Type,
    /// A code only when it is spelt like one.
    Name,
    /// An HTTP status, a gRPC code or just the word `error`.
    Status,
    /// Several errors, perhaps by field.
    Errors,
    /// Further facts, some of which are evidence.
    Details,
    /// Another error behind this one.
    Cause,
    Outcome,
    Retryable,
    /// A wait, in units of so many milliseconds.
    Wait(u16),
    RequestId(Rank),
    Source,
    NextSteps,
    /// Part of an error, and worth showing.
    Remark,
    /// Part of an error, and of no use to a caller.
    Noise,
}

/// Passes on `key` in lower case and without separators, so that one spelling stands for all.
pub fn folded<T>(key: &str, look_up: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
    let mut letters = [0; 24];
    let length = fold(key.as_bytes(), &mut letters)?;
    look_up(letters.get(..length)?)
}

#[inline(never)]
fn fold(key: &[u8], letters: &mut [u8; 24]) -> Option<usize> {
    let first = lane(key, 0);
    if key.len() <= 16 && positions(first, b'_') | positions(first, b'-') == 0 {
        letters[..16].copy_from_slice(&lower_case(first).to_array());
        return Some(key.len());
    }
    key.iter().filter(|byte| !matches!(byte, b'_' | b'-')).try_fold(0, |length, byte| {
        *letters.get_mut(length)? = byte.to_ascii_lowercase();
        Some(length + 1)
    })
}

pub fn role(key: &str) -> Option<Role> {
    folded(key, |key| {
        Some(match key {
            b"upstreamcode" => Role::Code(0),
            b"code" | b"errorcode" | b"errcode" | b"faultcode" | b"sqlstate" => Role::Code(1),
            b"errortype" | b"errorsummary" | b"errorname" | b"apicode" | b"declinecode" | b"exceptionname"
            | b"exctype" => Role::Code(3),
            b"category" | b"subcategory" | b"errorsubcode" | b"policyname" | b"quotaid" | b"issue" => Role::Code(5),
            b"message" | b"msg" | b"errormessage" | b"errormsg" | b"errmsg" | b"faultstring" => Role::Message(1),
            b"detail" | b"errordescription" | b"errortext" | b"errorinfo" | b"info" => Role::Message(1),
            b"description" | b"developermessage" | b"usermessage" | b"longmessage" | b"statusmessage" => {
                Role::Message(2)
            }
            b"title" | b"statustext" => Role::Message(5),
            b"error" | b"err" | b"fault" | b"odata.error" => Role::Error,
            b"reason" => Role::Reason,
            b"type" | b".tag" => Role::Type,
            b"name" | b"exception" => Role::Name,
            b"status" | b"statuscode" | b"httpstatus" | b"httpstatuscode" | b"httpcode" => Role::Status,
            b"errors" | b"errormessages" | b"fielderrors" | b"validationerrors" | b"usererrors" | b"modelstate"
            | b"violations" | b"fieldviolations" | b"invalidparams" | b"issues" | b"causes" | b"fields" => Role::Errors,
            b"details" | b"errordetails" | b"extensions" | b"parameters" => Role::Details,
            b"innererror" | b"cause" | b"causedby" | b"rootcause" | b"body" | b"response" => Role::Cause,
            b"outcome" => Role::Outcome,
            b"retryable" | b"retriable" | b"isretryable" | b"istransient" | b"shouldretry" => Role::Retryable,
            b"retryafterms" | b"retryaftermillis" | b"retryinms" | b"retrydelayms" => Role::Wait(1),
            b"retryafter" | b"retryafterseconds" | b"retryaftersec" | b"retryaftersecs" | b"retrydelay"
            | b"retryin" | b"waitseconds" | b"backoff" => Role::Wait(1000),
            b"requestid" => Role::RequestId(2),
            b"correlationid" | b"transactionid" | b"traceid" | b"fbtraceid" | b"rayid" => Role::RequestId(3),
            b"source" => Role::Source,
            b"nextsteps" => Role::NextSteps,
            b"executionid" | b"failureclass" | b"remediation" | b"hint" | b"param" | b"path" | b"instance"
            | b"docurl" | b"documentationurl" | b"moreinfo" | b"erroruri" | b"errorid" | b"links" | b"meta" => {
                Role::Remark
            }
            b"ok" | b"success" | b"object" | b"kind" | b"apiversion" | b"@type" | b"timestamp" | b"time" | b"stack"
            | b"stacktrace" | b"stackentries" | b"trace" | b"traceback" | b"backtrace" | b"servingdata"
            | b"attemptsspent" | b"jsonrpc" => Role::Noise,
            _ => return None,
        })
    })
}
