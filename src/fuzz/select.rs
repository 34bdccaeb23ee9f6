//! Ops by name or pattern.

use crate::{Error, Result, ops::Op};

/// The ops that patterns name, in the order of `all`.
///
/// `*` stands for any text, and a leading `!` leaves ops out. With nothing else to go by, all
/// are taken. A pattern that matches nothing is an error.
pub fn select_ops(all: &[Op], patterns: &[String]) -> Result<Vec<Op>> {
    let patterns: Vec<_> = patterns.iter().map(|pattern| pattern.trim()).collect();
    let names = |pattern: &str, op: &Op| {
        let is_exact = all.iter().any(|op| op.name == pattern);
        matches(pattern, &op.name) || !is_exact && op.is_named(pattern)
    };
    for pattern in patterns.iter().map(|pattern| pattern.trim_start_matches('!')) {
        if !all.iter().any(|op| names(pattern, op)) {
            let likeness = |op: &&Op| {
                let bare = op.name.rsplit('.').next().unwrap_or_default();
                (1000.0 * strsim::jaro(pattern, &op.name).max(strsim::jaro(pattern, bare))) as u32
            };
            let nearest = all.iter().rev().max_by_key(likeness).map_or("", |op| &op.name);
            return Err(Error::invalid(format_args!(
                "no op matches {pattern:?}; the nearest is {nearest:?}. Ops have the standard's \
                 names, such as add, __add__ and linalg.solve, and * stands for any text"
            )));
        }
    }
    let (unwanted, wanted): (Vec<&str>, Vec<&str>) =
        patterns.iter().partition(|it| it.starts_with('!'));
    let is_selected = |op: &&Op| {
        (wanted.is_empty() || wanted.iter().any(|pattern| names(pattern, op)))
            && !unwanted.iter().any(|pattern| names(pattern.trim_start_matches('!'), op))
    };
    Ok(all.iter().filter(is_selected).cloned().collect())
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    middle.split('*').fold(between, |name, part| Some(name?.split_once(part)?.1)).is_some()
}
