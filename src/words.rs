//! Small pieces of English for messages and reasons.

/// "1 item", "2,985 items".
pub(crate) fn count(n: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(n), if n == 1 { "" } else { "s" })
}

/// "35,000".
pub(crate) fn thousands(n: usize) -> String {
    let digits = n.to_string();
    let mut out = String::new();
    for (at, digit) in digits.chars().enumerate() {
        if at > 0 && (digits.len() - at).is_multiple_of(3) {
            out.push(',');
        }
        out.push(digit);
    }
    out
}

/// A share as a whole percentage: "70%".
pub(crate) fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// A probability, which is never said to be certain: "87%", "over 99%".
pub(crate) fn chance(probability: f64) -> String {
    if probability > 0.99 { "over 99%".into() } else { percent(probability) }
}

/// A subset's name, after its benchmark's unless it already starts with that.
pub(crate) fn subset_label(benchmark: &str, subset: &str) -> String {
    if subset.starts_with(benchmark) { subset.into() } else { format!("{benchmark}/{subset}") }
}

/// "a, b and c", or "a, b and 5 more" when there are more than `most` names.
pub(crate) fn list<S: AsRef<str>>(names: impl IntoIterator<Item = S>, most: usize) -> String {
    let mut names: Vec<String> = names.into_iter().map(|n| n.as_ref().to_owned()).collect();
    if names.len() > most {
        let rest = names.len() - most;
        names.truncate(most);
        names.push(format!("{} more", thousands(rest)));
    }
    match names.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
        None => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_as_english() {
        assert_eq!(count(1, "item"), "1 item");
        assert_eq!(count(1_234_567, "cell"), "1,234,567 cells");
        assert_eq!(list(["a", "b", "c"], 3), "a, b and c");
        assert_eq!(list(["a", "b", "c", "d"], 2), "a, b and 2 more");
    }
}
