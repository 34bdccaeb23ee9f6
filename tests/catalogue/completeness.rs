//! The catalogue against the standard's list of names, and the page that lists it.

use std::{collections::HashSet, fmt::Write, path::Path};

use xpcheck::{
    DTypeSet,
    ops::{self, Op, Scope, Version},
};

/// Parts of the standard that have no result of their own to judge, and the op that uses each.
const CHECKED_THROUGH: [(&str, &str); 4] = [
    ("__dlpack__", "from_dlpack"),
    ("__dlpack_device__", "from_dlpack"),
    ("device", "to_device"),
    ("__array_namespace__", "asarray"),
];

/// Each name in the standard, with the version that added it.
fn standard() -> Vec<(&'static str, Version)> {
    let sections =
        include_str!("standard.txt").split("\n\n").map(|text| text.split_once('\n').unwrap());
    let names = |(version, names): (&str, &'static str)| {
        let version = version.parse().unwrap();
        names.split_whitespace().map(move |name| (name, version))
    };
    sections.flat_map(names).collect()
}

#[test]
fn every_name_in_the_standard_has_an_op_of_the_right_version() {
    let wrong = standard().into_iter().filter(|&(name, version)| {
        match CHECKED_THROUGH.iter().find(|(indirect, _)| *indirect == name) {
            Some((_, through)) => ops::find(through).is_none(),
            None => ops::find(name).is_none_or(|op| op.name != name || op.since != Some(version)),
        }
    });
    assert_eq!(wrong.collect::<Vec<_>>(), []);
}

#[test]
fn every_arithmetic_operator_has_its_reflected_and_in_place_form() {
    for name in "add sub mul truediv floordiv pow mod matmul and or xor lshift rshift".split(' ') {
        assert!(!ops::find(&format!("__r{name}__")).unwrap().in_place);
        assert!(ops::find(&format!("__i{name}__")).unwrap().in_place);
    }
}

#[test]
fn an_older_version_leaves_out_what_came_later() {
    for year in 2021..=2025 {
        let scope = Scope { api_version: Version(year), ..Scope::default() };
        for (name, version) in standard() {
            let fits = ops::find(name).map(|op| op.fits(&scope));
            assert_ne!(fits, Some(version.0 > year), "{name} in {year}");
        }
    }
    let error = "2019.12".parse::<Version>().unwrap_err().to_string();
    assert_eq!(
        error,
        "\"2019.12\" is not a version of the standard; use one from 2021.12 to 2025.12"
    );
}

#[test]
fn no_name_is_taken_twice() {
    let mut seen = HashSet::new();
    for name in ops::catalogue().iter().flat_map(|op| op.aliases.iter().chain([&op.name])) {
        assert!(seen.insert(name), "{name}");
    }
    assert_eq!(ops::find("arccos").unwrap().name, "acos");
}

fn kinds(dtypes: DTypeSet) -> String {
    let groups = [
        ("all", DTypeSet::ALL),
        ("bool", DTypeSet::BOOL),
        ("integer", DTypeSet::INTEGER),
        ("float", DTypeSet::FLOAT),
        ("half", DTypeSet::HALF),
        ("complex", DTypeSet::COMPLEX),
    ];
    let (mut left, mut names) = (dtypes, Vec::new());
    for (name, group) in groups {
        if left.intersection(group) == group {
            left = left.without(group);
            names.push(name);
        }
    }
    names.extend(left.iter().map(|dtype| dtype.name()));
    names.join(", ")
}

fn row(op: &Op) -> String {
    let since = op.since.map_or("NumPy".into(), |version| version.to_string());
    let extras = [("gradient", op.has_gradient()), ("bench", op.has_bench())];
    let extras: Vec<_> = extras.iter().filter(|extra| extra.1).map(|extra| extra.0).collect();
    let (dtypes, aliases) = (kinds(op.dtypes), op.aliases.join(", "));
    format!("| `{op}` | {since} | {dtypes} | {} | {aliases} |", extras.join(", "))
}

fn page() -> String {
    let mut page = format!(
        "# The ops\n\n\
         The catalogue has {} ops. `--ops` takes these names. [How results are judged](verdicts.md)\n\
         gives the rule for each family. \"Since\" is the version of the standard that added the op, or\n\
         NumPy for one outside it. \"half\" is `float16` and `bfloat16`. `out` is NumPy's keyword, and is\n\
         checked on the backends that offer it.\n\n\
         This page is generated: `UPDATE_DOCS=1 cargo test --features check --test catalogue`.\n",
        ops::catalogue().len()
    );
    for chapter in ops::catalogue().chunk_by(|a, b| a.chapter == b.chapter) {
        let head = "| Op | Since | Dtypes | Also has | Other names |\n|---|---|---|---|---|";
        writeln!(page, "\n## {}\n\n{head}", chapter[0].chapter).unwrap();
        chapter.iter().for_each(|op| writeln!(page, "{}", row(op)).unwrap());
    }
    page
}

#[test]
fn the_page_of_ops_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/ops.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, page()).unwrap();
    }
    let current = std::fs::read_to_string(path).unwrap() == page();
    assert!(current, "docs/ops.md is stale; run this test with UPDATE_DOCS=1");
}
