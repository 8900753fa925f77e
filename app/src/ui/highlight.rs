use leptos::prelude::*;

/// Shorter words are marked only where a word starts; inside words they would be noise.
const SHORTEST_INFIX: usize = 3;

/// `text` with each of the lower-case `words` marked.
pub fn highlighted(text: &str, words: &[String]) -> AnyView {
    let run = |(text, marked): (String, bool)| match marked {
        true => view! { <mark>{text}</mark> }.into_any(),
        false => text.into_any(),
    };
    runs(text, words).into_iter().map(run).collect_view().into_any()
}

/// Splits text into runs that are marked or not.
fn runs(text: &str, words: &[String]) -> Vec<(String, bool)> {
    let lower: Vec<char> = text.chars().map(|c| c.to_lowercase().next().unwrap_or(c)).collect();
    let mut marked = vec![false; lower.len()];
    for word in words.iter().filter(|word| !word.is_empty()) {
        let word: Vec<char> = word.chars().collect();
        for (at, _) in lower.windows(word.len()).enumerate().filter(|(_, here)| *here == word) {
            let before = at.checked_sub(1).and_then(|before| lower.get(before));
            if word.len() >= SHORTEST_INFIX || !before.is_some_and(char::is_ascii_alphanumeric) {
                marked.iter_mut().skip(at).take(word.len()).for_each(|mark| *mark = true);
            }
        }
    }
    let mut runs: Vec<(String, bool)> = Vec::new();
    for (c, mark) in text.chars().zip(marked) {
        match runs.last_mut() {
            Some((run, marked)) if *marked == mark => run.push(c),
            _ => runs.push((c.to_string(), mark)),
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::runs;

    fn bracketed(text: &str, words: &[&str]) -> String {
        let words: Vec<String> = words.iter().map(|word| word.to_string()).collect();
        let show = |(run, marked)| if marked { format!("[{run}]") } else { run };
        runs(text, &words).into_iter().map(show).collect()
    }

    #[test]
    fn words_are_marked_in_any_case_and_overlaps_join() {
        assert_eq!(bracketed("NetSales_ÉTÉ", &["sale", "ales", "été"]), "Net[Sales]_[ÉTÉ]");
    }

    #[test]
    fn short_words_are_marked_only_at_the_start_of_a_word() {
        assert_eq!(bracketed("paid_id", &["id", ""]), "paid_[id]");
        assert_eq!(bracketed("月次売上", &["売上"]), "月次[売上]");
    }
}
