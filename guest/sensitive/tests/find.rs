//! `find` on the samples, and what must hold for any text.

mod support;

use errwarden_sensitive::{Kind, Kinds, Span};
use fastrand::Rng;
use support::{expand, replace, samples, scrub, spans};

#[test]
fn samples_come_out_as_marked() {
    for seed in 0..8 {
        let wrong: Vec<String> = samples(seed)
            .iter()
            .filter(|sample| scrub(&sample.input) != sample.expected)
            .map(|sample| {
                format!("  in {:?}\n got {:?}\nwant {:?}", sample.input, scrub(&sample.input), sample.expected)
            })
            .collect();
        assert!(wrong.is_empty(), "seed {seed}:\n{}", wrong.join("\n\n"));
    }
}

#[test]
fn scrubbed_text_holds_nothing_more() {
    let again: Vec<String> = samples(0)
        .iter()
        .filter(|sample| !spans(&sample.expected, usize::MAX, Kinds::ALL).is_empty())
        .map(|sample| format!("{:?} became {:?}", sample.expected, scrub(&sample.expected)))
        .collect();
    assert!(again.is_empty(), "{}", again.join("\n"));
}

#[test]
fn a_credential_inside_another_kind_has_its_own_span() {
    let token = expand("ghp_‹alnum 36›", &mut Rng::with_seed(1));
    for template in [
        "open /srv/app/cache/{}/data.json",
        "INSERT INTO keys (v) VALUES ('{}')",
        "  File \"/srv/a.py\", line 1, in f\n    login('{}')",
        "http://billing.internal:8080/v1/{}",
        "arn:aws:ssm:eu-west-1:123456789012:parameter/{}",
    ] {
        let text = template.replace("{}", &token);
        let only = Kinds::NONE.with(Kind::Credential);
        assert_eq!(replace(&text, spans(&text, text.len(), only)), template.replace("{}", "[credential]"));
    }
    let text = "CREATE USER app IDENTIFIED BY 'sunshine'";
    let shown = replace(text, spans(text, text.len(), Kinds::ALL.without(Kind::Sql)));
    assert_eq!(shown, "CREATE USER app IDENTIFIED BY '[credential]'");
}

#[test]
fn a_token_is_found_wherever_it_is_planted() {
    let mut rng = Rng::with_seed(2);
    for sample in samples(2) {
        let secret = expand("‹alnum 36›", &mut rng);
        let (head, tail) = sample.input.split_at(sample.input.floor_char_boundary(rng.usize(..=sample.input.len())));
        for gap in [" ", ""] {
            let text = format!("{head}{gap}ghp_{secret}{gap}{tail}");
            assert!(!scrub(&text).contains(&secret[20..]), "{text:?}");
        }
    }
}

#[test]
fn spliced_samples_give_well_formed_spans() {
    let (samples, mut rng) = (samples(3), Rng::with_seed(3));
    for _ in 0..5000 {
        let mut text = String::new();
        for _ in 0..rng.usize(1..6) {
            let input = &rng.choice(&samples).unwrap().input;
            let start = input.floor_char_boundary(rng.usize(..=input.len()));
            text += &input[start..input.floor_char_boundary(start + rng.usize(..80))];
        }
        for Span { range, .. } in spans(&text, text.len(), Kinds::ALL) {
            assert!(text.get(range.clone()).is_some_and(|span| !span.is_empty()), "{range:?} in {text:?}");
        }
    }
}

#[test]
fn a_horizon_agrees_with_a_full_scan() {
    let (mut samples, mut rng) = (samples(4), Rng::with_seed(4));
    rng.shuffle(&mut samples);
    let text = samples.iter().map(|sample| sample.input.as_str()).collect::<Vec<_>>().join("\n");
    let found = |horizon, before| {
        let spans = spans(&text, horizon, Kinds::ALL).into_iter().filter(|span| span.range.start < before);
        replace(&text, spans.collect())
    };
    for _ in 0..20 {
        let horizon = rng.usize(..text.len());
        assert!(found(horizon, usize::MAX) == found(text.len(), horizon), "horizon {horizon}");
    }
}

#[test]
fn a_span_runs_past_the_horizon_to_its_end() {
    for template in ["token=‹alnum 50000›", "‹armour BEGIN PRIVATE›⏎‹b64 50000›", "SELECT a FROM t WHERE b=‹hex 50000›"]
    {
        let text = expand(template, &mut Rng::with_seed(5));
        let longer = format!("{text}\nAsk pat@example.com");
        let ends = spans(&longer, 10, Kinds::ALL).into_iter().map(|span| span.range.end);
        assert_eq!(ends.max(), Some(text.len()), "{template}");
    }
}

#[test]
fn the_examples_of_the_manual_hold() {
    let manual = include_str!("../../../docs/redaction.md");
    let rows: Vec<&str> = manual
        .lines()
        .skip_while(|line| !line.starts_with("|---"))
        .skip(1)
        .take_while(|line| !line.is_empty())
        .collect();
    assert!(!rows.is_empty());
    for row in rows {
        let (said, read) = row.trim_matches(['|', ' ', '`']).split_once("` | `").unwrap();
        assert_eq!(scrub(said), read);
    }
}
