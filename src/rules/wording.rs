//! Phrases that many messages need.

use std::fmt::Display;

/// The most letters in which a misspelling differs from what was meant.
const MAX_SLIPS: usize = 3;

/// `a`, `a and b`, `a, b and c`; or the same with `or`.
pub fn listed(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match &items[..] {
        [rest @ .., last] if !rest.is_empty() => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        _ => items.concat(),
    }
}

/// As [`listed`], with each item in backquotes.
pub fn quoted(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    listed(items.into_iter().map(|item| format!("`{item}`")), conjunction)
}

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let word = word.to_lowercase();
    let is_near = |candidate: &&str| {
        word.len().abs_diff(candidate.len()) <= MAX_SLIPS
            && unmatched_letters(&word, candidate) <= MAX_SLIPS
    };
    let distance = |candidate: &str| strsim::osa_distance(&word, &candidate.to_lowercase());
    let near = candidates.into_iter().filter(is_near);
    let scored = near.map(|candidate| (distance(candidate), candidate));
    scored
        .filter(|(distance, candidate)| *distance <= (candidate.len() / 4).clamp(1, MAX_SLIPS))
        .min()
        .map(|(_, best)| best)
}

/// Each takes a slip of its own, and counting them is far quicker than measuring the distance.
fn unmatched_letters(word: &str, other: &str) -> usize {
    let place = |letter: u8| usize::from(letter.to_ascii_lowercase() - b'a');
    let mut counts = [0_usize; 26];
    word.bytes().filter(u8::is_ascii_alphabetic).for_each(|letter| counts[place(letter)] += 1);
    for letter in other.bytes().filter(u8::is_ascii_alphabetic) {
        counts[place(letter)] = counts[place(letter)].saturating_sub(1);
    }
    counts.iter().sum()
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn a_name_is_recognised_despite_three_slips_but_not_four() {
        let meant = |word| closest(word, ["NodeGroupName", "NodeGroupSize"]);
        for word in ["nodegroupname", "NodeGruopName", "XodeXroupXame", "NodeGroupNameXYZ"] {
            assert_eq!(meant(word), Some("NodeGroupName"), "{word}");
        }
        assert_eq!(meant("XodeXroupXamX"), None);
    }
}
