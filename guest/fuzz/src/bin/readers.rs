//! Any reply gets a sound verdict. The input is a policy, a status, flags, header lines, a blank line and a body.
#![no_main]

use errwarden_engine::types::{Call, Exception, Outcome, Rpc, Source};
use errwarden_fuzz::{checked_verdict, policy};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&[choice, high, low, flags], reply)) = input.split_first_chunk() else { return };
    let (head, body) = reply.split_at(memchr::memmem::find(reply, b"\n\n").map_or(0, |end| end + 2));
    let (head, has) = (String::from_utf8_lossy(head), |bit: u8| flags >> bit & 1 == 1);

    let mut call = Call::default();
    let Call { failure, context, .. } = &mut call;
    failure.status = Some(u16::from_be_bytes([high, low]) % 600).filter(|status| *status >= 100);
    failure.headers = head.lines().filter_map(|it| it.split_once(':')).map(|(k, v)| (k.into(), v.into())).collect();
    failure.body = body.to_vec();
    failure.source = if has(0) { Source::Target } else { Source::Server };
    failure.exception =
        has(1).then(|| Exception { message: String::from_utf8_lossy(body).into(), public: true, ..Default::default() });
    context.rpc = has(2).then(|| Rpc { id: Some("7".into()), ..Rpc::default() });
    context.method = has(3).then(|| "GET".into());
    context.idempotency_key = has(4).then(|| "order-7".into());
    context.earlier_outcome = has(5).then_some(Outcome::Indeterminate);
    (context.delivered, context.audit, context.attempt) = (has(6), has(7), Some(1));

    let verdict = checked_verdict(policy(choice), &call);
    assert_eq!(verdict, policy(choice).decide(&call), "the same call gave another verdict");
});
