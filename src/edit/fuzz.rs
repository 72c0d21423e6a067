//! Places and composes seeded edits of every form in awkward files. `GIT_FIX_TEST_FUZZ` sets how often.

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::model::{Counting, Hunk, HunkLine, LineSpan, Linted, Op, Position, Range, RepoPath, Unit};

const PIECES: &[&str] = &[
    "a", "a", "b", "ab", "a\n", "b\n", "\n", "\n", "\r\n", "\r", " ", "\t", "é", "😀", "\u{feff}", "# ...", "\u{2028}",
];

fn words(count: std::ops::Range<usize>) -> impl Strategy<Value = String> {
    vec(select(PIECES), count).prop_map(|pieces| pieces.concat())
}

fn file() -> impl Strategy<Value = Vec<u8>> {
    (words(0..14), 0..8).prop_map(|(text, form)| match form {
        0 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        1 => text.bytes().filter(|&b| b != 0xc3).collect(),
        2 => text.replace('\r', "").replace('\n', "\r\n").into(),
        _ => text.into(),
    })
}

fn number(least: usize) -> impl Strategy<Value = usize> {
    prop_oneof![12 => least..4, 4 => least..20, 1 => select(&[u32::MAX as usize, usize::MAX - 1, usize::MAX][..])]
}

fn span() -> impl Strategy<Value = LineSpan> {
    (number(1), number(1)).prop_map(|(a, b)| LineSpan { first: a.min(b), last: a.max(b) })
}

/// The readers pass on a line or column of 0.
fn position() -> impl Strategy<Value = Position> {
    prop_oneof![
        1 => Just(Position::Start),
        4 => (number(0), number(0)).prop_map(|(line, column)| Position::At { line, column }),
        1 => number(0).prop_map(Position::LineEnd),
        4 => number(0).prop_map(Position::Offset),
    ]
}

fn range() -> impl Strategy<Value = Range> {
    let unit = select(&[Unit::CodePoint, Unit::TabStops, Unit::Utf16, Unit::Utf8, Unit::Byte, Unit::Unknown][..]);
    let counting = (unit, any::<[bool; 3]>()).prop_map(|(unit, [counts_bom, lone_cr, counts_ending])| Counting {
        unit,
        counts_bom,
        lone_cr,
        counts_ending,
    });
    let linted = prop_oneof![
        (words(0..2), words(0..2)).prop_map(|(before, after)| Linted::Around { before, after }),
        (span(), words(0..2)).prop_map(|(lines, text)| Linted::OnLines { lines, text }),
    ];
    (position(), position(), counting, words(0..3), -1..2, option::weighted(0.2, linted))
        .prop_map(|(start, end, counting, new, rank, linted)| Range { start, end, counting, new, rank, linted })
}

fn op() -> impl Strategy<Value = Op> {
    let line = (0..3usize, select(&["a\n", "b\n", "\n", "a\r\n", "ab\n", "a", ""][..]))
        .prop_map(|(kind, text)| [HunkLine::Keep, HunkLine::Remove, HunkLine::Add][kind](text.into()));
    prop_oneof![
        (words(1..3), words(0..3), any::<bool>(), option::of(span())).prop_map(|(old, new, all, near)| Op::Replace {
            old,
            new,
            all,
            near
        }),
        (words(1..2), words(0..2), span()).prop_map(|(old, new, lines)| Op::Token { old, new, lines }),
        (span(), words(0..3)).prop_map(|(lines, new)| Op::Lines { lines, new }),
        (option::of(number(0)), vec(line, 0..4)).prop_map(|(start, lines)| Op::Hunk(Hunk { start, lines })),
        range().prop_map(Op::Range),
    ]
}

fn config() -> Config {
    let cases = std::env::var("GIT_FIX_TEST_FUZZ").map_or(3000, |count| count.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Config::default() }
}

#[test]
fn line_or_column_zero_has_no_place() {
    let (text, at) = (Text::new(b"ab\ncd\n".to_vec()), |line, column| Position::At { line, column });
    for (start, end) in
        [(at(0, 1), at(1, 2)), (at(1, 0), at(1, 2)), (at(1, 1), at(2, 0)), (at(0, 1), Position::LineEnd(0))]
    {
        let range = Range::new(start, end, Counting::with_bom(Unit::CodePoint), "x".into());
        assert!(locate(&text, &Op::Range(range)).is_err(), "{start:?} {end:?}");
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn what_is_placed_composes_and_reads_back(content in file(), later in file(), ops in vec(op(), 1..8)) {
        let (path, text, later) = (RepoPath::new("f.py").unwrap(), Text::new(content.clone()), Text::new(later));
        let (original, carrier) = (text.bytes(), Carrier::new(Text::new(content.clone()), &later));
        prop_assert_eq!(text.encoding().encode(original), Some(content));
        let mut changes = Vec::new();
        for op in &ops {
            let Ok(splices) = locate(&text, op) else { continue };
            for splice in &splices {
                prop_assert!(original.get(splice.range()).is_some(), "{op:?}: {splice:?}");
                let is_whole = |bytes: &[u8]| str::from_utf8(bytes).is_ok();
                prop_assert!(!is_whole(original) || is_whole(&apply(original, [splice])), "{op:?} cuts a character");
                reread::placeholder(&path, original, splice);
                if let Some(carried) = carrier.carry(splice, 0) {
                    prop_assert_eq!(&later.bytes()[carried.range()], &original[splice.range()]);
                }
            }
            let change = Change::new(splices.into_iter().map(|splice| (path.clone(), Atom::Splice(splice))).collect());
            prop_assert!(change.is_ok(), "{op:?} overlaps itself");
            changes.extend(change);
        }

        let mut composition = Composition::default();
        let content_of = |composition: &Composition| composition.render(&path, Some(original)).unwrap().content;
        for (owner, change) in changes.iter().enumerate() {
            if composition.takes(change) {
                let before = content_of(&composition);
                composition.add(owner, change);
                let own = composition.brought_by(|by| by == owner, &path);
                prop_assert!(reread::is_exactly(&before, &own, &content_of(&composition)));
                composition.retract(owner, change);
                prop_assert_eq!(content_of(&composition), before);
                composition.add(owner, change);
            }
        }

        // A fixer may then write anything over the result.
        let version = |content| Some(Version { content, executable: false });
        let (added, taken) = amend(&composition, &path, version(original), version(later.bytes()));
        let on_path = |atoms: Vec<Atom>| atoms.into_iter().map(|atom| (path.clone(), atom)).collect();
        let rewrite = Change::new(on_path(added)).unwrap().replacing(on_path(taken));
        prop_assert!(composition.takes(&rewrite));
        composition.add(changes.len(), &rewrite);
        prop_assert_eq!(content_of(&composition), later.bytes());
    }
}
