use fastrand::Rng;

use crate::{Class, before, contains, find, first, lane, lower_case, split_once};

#[test]
fn a_lane_is_the_text_and_then_zeros() {
    let text: Vec<u8> = (1..=40).collect();
    for length in 0..=text.len() {
        for at in 0..length + 3 {
            let padded = std::array::from_fn(|place| text[..length].get(at + place).copied().unwrap_or(0));
            assert_eq!(lane(&text[..length], at).to_array(), padded, "{length} {at}");
        }
        assert_eq!(first(lane(&text, 0), length).to_array(), lane(&text[..length], 0).to_array());
    }
}

#[test]
fn only_ascii_capitals_are_lowered() {
    let bytes: Vec<u8> = (0..=255).collect();
    for some in bytes.chunks(16) {
        assert_eq!(lower_case(lane(some, 0)).to_array(), *some.to_ascii_lowercase());
    }
}

#[test]
fn a_class_agrees_with_its_members() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..20_000 {
        let (low, high) = (rng.choice([0, 1, 60, 130]).unwrap(), rng.u8(130..));
        let class = Class::of("é ").span(low, high).minus("az").plus("zz");
        let is_member = |byte: &u8| *byte != b'a' && ((low..=high).contains(byte) || "é z".as_bytes().contains(byte));
        let byte = |_| if rng.u8(..20) == 0 { rng.u8(..) } else { rng.u8(low..=high) };
        let text: Vec<u8> = (0..low as usize / 3 + high as usize % 40).map(byte).collect();
        let (at, most) = (rng.usize(..=text.len()), rng.usize(..50));
        assert_eq!(
            class.run_after(&text, at, most),
            text[at..].iter().take(most).take_while(|it| is_member(it)).count()
        );
        let trailing = text[..at].iter().rev().take(most).take_while(|it| is_member(it)).count();
        assert_eq!(class.run_before(&text, at, most), trailing);
        assert_eq!(class.find(&text), text.iter().position(is_member));
        let longest_run = text.split(|it| !is_member(it)).map(<[u8]>::len).max().unwrap();
        assert_eq!(class.has_run(&text, most), longest_run >= most);
        assert_eq!(class.all(&text), text.iter().all(is_member));
        assert_eq!(class.any(&text[at..]), text[at..].iter().any(is_member));
        assert_eq!(class.count(&text), text.iter().filter(|it| is_member(it)).count());
    }
}

#[test]
fn searches_agree_with_the_standard_library() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..20_000 {
        let text: String = (0..rng.usize(..50)).map(|_| rng.choice(['a', 'a', 'b', 'c', 'é', '\0']).unwrap()).collect();
        let literal = rng.choice(["", "b", "\0", "aab", "éc", "abca"]).unwrap();
        assert_eq!(find(&text, literal), text.find(literal), "{text:?} {literal:?}");
        assert_eq!(contains(&text, literal), text.contains(literal));
        assert_eq!(split_once(&text, literal), text.split_once(literal));
        assert_eq!(Some(before(&text, literal)), text.split(literal).next());
    }
}
