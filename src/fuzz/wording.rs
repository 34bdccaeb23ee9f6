//! What a backend's error message says about the cause.

use crate::array::Call;

const GIST_WORDS: usize = 6;

/// Words that change with the case and not with the cause: values, and names of dtypes.
const INCIDENTAL: &str = "bool boolean byte char short int integer long half float double complex \
    complexhalf complexfloat complexdouble nan inf infinity true false none";

/// The first words of a message that do not depend on the case, such as
/// `valueerror-axis-is-out-of-bounds`. Numbers, dtypes and bracketed or quoted text drop out.
pub(super) fn gist(message: &str) -> String {
    let mut depth = 0_usize;
    let outside_brackets = |&character: &char| {
        let before = depth;
        match character {
            '(' | '[' | '{' | '<' => depth += 1,
            ')' | ']' | '}' | '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        before == 0 && depth == 0
    };
    let line = message.trim_start().lines().next().unwrap_or_default().to_lowercase();
    let line: String = line.chars().filter(outside_brackets).collect();
    let words =
        line.split_whitespace().map(|word| word.trim_end_matches([':', ',', '.', ';', '!']));
    let telling = words.filter(|word| {
        !word.is_empty()
            && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
            && !INCIDENTAL.split(' ').any(|incidental| incidental == *word)
    });
    telling.take(GIST_WORDS).collect::<Vec<_>>().join("-")
}

/// The keyword of the call that a message refuses outright, if it refuses one.
pub(super) fn rejected_keyword<'c>(message: &str, call: &'c Call) -> Option<&'c str> {
    const REFUSALS: [&str; 5] =
        ["keyword", "kwarg", "not supported", "not implemented", "notimplemented"];
    let line = message.trim_start().lines().next()?.to_lowercase();
    REFUSALS.iter().find(|refusal| line.contains(*refusal))?;
    let names = call.kwargs.iter().map(|(name, _)| name.as_str());
    if line.contains("takes no keyword") {
        return names.min();
    }
    // Messages say "dtype" and "axis" of much else, so these count only as `'axis'` or `axis=`.
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let place = |name: &str| {
        line.match_indices(name).map(|(at, _)| at).find(|&at| {
            let (before, after) = (&line[..at], &line[at + name.len()..]);
            let marked = after.starts_with(['\'', '"', '`', '=']);
            !before.ends_with(is_word)
                && !after.starts_with(is_word)
                && (marked || name.len() > 1 && !["dtype", "axis", "shape"].contains(&name))
        })
    };
    names.filter_map(|name| Some((place(name)?, name))).min().map(|(_, name)| name)
}
