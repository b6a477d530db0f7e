use tuplewire_config::Settings;
use tuplewire_config::internal::{pairs, settings_from_text, settings_to_text};

use crate::{get, refusal};

#[test]
fn values_and_keys_stay_as_they_were_typed() {
    let texts = "007 1.10 y No off 1e3 0x1F 1_000 +5 -0 True 12:30 .inf -.inf .nan 12345678901234567890123 1e999";
    for text in texts.split(' ') {
        let launchers = Settings::from_yaml(&format!("a: {text}\nb: [{text}]\nc:\n  {text}: 1")).unwrap();
        let settings = settings_from_text(&settings_to_text(&launchers)).unwrap();
        assert_eq!(settings.get::<String>("a").unwrap().unwrap(), text);
        assert_eq!(settings.list("b").unwrap(), [text]);
        assert_eq!(settings.get(&format!("c.{text}")).unwrap(), Some(1));
    }
    for (text, value) in [("~", None), ("NULL", None), ("", None), ("'null'", Some("null")), ("!!str ~", Some("~"))] {
        assert_eq!(get::<String>(&format!("a: {text}"), "a").as_deref(), value);
    }
}

#[test]
fn numbers_and_switches_have_their_meaning_in_yaml() {
    for (text, number) in [("007", 7), ("0x1F", 31), ("-0x10", -16), ("0o17", 15), ("0b11", 3), ("1_000", 1000)] {
        assert_eq!(get(&format!("a: {text}"), "a"), Some(number));
    }
    assert_eq!(get("a: 12345678901234567890123", "a"), Some(12345678901234567890123u128));
    assert_eq!([get("a: -.inf", "a"), get("a: 1_0.5", "a")], [Some(f64::NEG_INFINITY), Some(10.5)]);
    for (text, switch) in [("y", true), ("Yes", true), ("ON", true), ("n", false), ("no", false), ("Off", false)] {
        assert_eq!(get(&format!("a: {text}"), "a"), Some(switch));
    }
}

#[test]
fn aliases_and_merges_are_followed_within_bounds() {
    let yaml = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}\nd: *b";
    assert_eq!(["c.x", "c.y", "c.z", "d.z"].map(|key| get::<u8>(yaml, key).unwrap()), [3, 1, 2, 2]);
    let chain = |aliases: usize| {
        let links = (1..100).map(|at| format!("k{at}: &k{at} [{}]\n", format!("*k{},", at - 1).repeat(aliases)));
        format!("k0: &k0 x\n{}", links.collect::<String>())
    };
    refusal(&chain(9), "too large");
    refusal(&chain(1), "levels deep");
    refusal(&format!("a: {}{}", "[".repeat(100), "]".repeat(100)), "levels deep");
    refusal("a: &a [*a]", "line 1");
}

#[test]
fn a_mistake_gets_its_place_and_a_fix_that_works() {
    let nested = "tuplewire:\n  workers: 2";
    let cases = [
        ("a: 1\ntuplewire.workers: 2\na: 2", "line 3: `a` is set twice, here and in line 1", nested),
        ("a: 1\n---\ntuplewire.workers: 2", "line 2: a second document", "a: 1\ntuplewire.workers: 2"),
        ("tuplewire:\nworkers: 2", "indent `workers`", nested),
        ("topology:\nworkers: 2", "indent `workers`", "topology:\n  workers: 2"),
        ("tuplewire:\n\u{a0}\u{a0}workers: 2", "line 2: it has U+00A0", nested),
        ("topology:\n\u{3000}workers: 2", "line 2: it has U+3000", nested),
        ("tuplewire:\n\u{200b}workers: 2", "line 2: it has U+200B", nested),
        ("a: 1\ntuplewire.workers:\u{a0}2\nb: 1", "it has U+00A0", nested),
        ("tuplewire:\n  workers:2", "a space after each colon", nested),
        ("tuplewire:\n  workers=2", "a space after each colon", nested),
        ("topology:\n  workers:2", "a space after each colon", "topology:\n  workers: 2"),
        ("tuplewire:\n  - workers: 2", "`key: value`", nested),
        ("tuplewire:\n\tworkers: 2", "line 2", nested),
        ("TUPLEWIRE_WORKERS: 2", "`tuplewire.workers`", "tuplewire.workers: 2"),
        ("a: !hunter2", "in quotes", "a: '!hunter2'\ntuplewire.workers: 2"),
        ("a: *hunter2", "in quotes", "a: '*hunter2'\ntuplewire.workers: 2"),
    ];
    let missed = cases.iter().filter(|(mistake, advice, _)| {
        !Settings::from_yaml(mistake)
            .is_err_and(|it| it.to_string().contains(advice) && !it.to_string().contains("hunter2"))
    });
    assert_eq!(
        Vec::from_iter(missed.map(|(mistake, ..)| format!("{mistake:?}: {:?}", Settings::from_yaml(mistake)))),
        [""; 0]
    );
    cases.iter().for_each(|(.., fix)| assert_eq!(get(fix, "tuplewire.workers"), Some(2)));
}

#[test]
fn what_only_resembles_a_mistake_loads() {
    for rest in ["tuplewire:\n#  threads: 2\nshop: 1", "topology: words", "workers: 9", "---\n# more", "a: b\u{a0}c"] {
        assert_eq!(get(&format!("---\ntuplewire.workers: 2\n{rest}"), "tuplewire.workers"), Some(2));
    }
    assert_eq!(Settings::from_yaml("# nothing").unwrap(), Settings::new());
}

#[test]
fn parallelism_is_a_map_or_a_text_or_dotted_keys() {
    let parallelism = |settings: &Settings| pairs(settings, "tuplewire.parallelism").unwrap();
    let expected = [("Split-1.a", "4"), ("count", "2")].map(|(name, tasks)| (name.to_owned(), tasks.to_owned()));
    for yaml in [
        "tuplewire.parallelism: {Split-1.a: 4, count: 2}",
        "tuplewire.parallelism: Split-1.a=4,count=2",
        "tuplewire.parallelism.Split-1.a: 4\nTuplewire.Parallelism.count: 2",
        "tuplewire:\n  parallelism.Split-1.a: 4\n  parallelism: count=2",
    ] {
        let settings = Settings::from_yaml(yaml).unwrap();
        assert_eq!(parallelism(&settings), expected, "{yaml}");
        let changed = settings.set("tuplewire.parallelism.count", 3).unwrap();
        let tasks = |name: &str| changed.get::<u8>(&format!("tuplewire.parallelism.{name}")).unwrap();
        assert_eq!(["Split-1.a", "count", "Count"].map(tasks), [Some(4), Some(3), None]);
    }
    refusal("tuplewire.parallelism: {a: 1}\ntuplewire.parallelism.a: 2", "`tuplewire.parallelism.a` is set twice");
}
