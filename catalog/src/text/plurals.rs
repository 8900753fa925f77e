//! English plurals. The index holds words as written and a query asks for each form, which keeps
//! `customer` apart from `custom`, as a stemmer would not.

/// Endings of a singular and its plural.
const ENDINGS: &[(&str, &str)] = &[
    ("", "s"),
    ("s", "ses"),
    ("x", "xes"),
    ("z", "zes"),
    ("ch", "ches"),
    ("sh", "shes"),
    ("o", "oes"),
    ("y", "ies"),
    ("sis", "ses"),
    ("lf", "lves"),
    ("dex", "dices"),
    ("trix", "trices"),
    ("person", "people"),
    ("child", "children"),
    ("woman", "women"),
    ("terion", "teria"),
];

/// Words whose last `s` is no plural, though a word without it exists.
const NOT_PLURAL: &[&str] =
    &["news", "has", "his", "its", "was", "yes", "gas", "aws", "ios", "does"];

/// The other forms that a lower-case word may have. Some are no words, and so match nothing.
pub(crate) fn number_forms(word: &str) -> Vec<String> {
    let mut forms = Vec::new();
    let is_pair = |singular: &str, plural: &str| {
        singular.len() >= 2 && !NOT_PLURAL.contains(&plural) && !plural.ends_with("ss")
    };
    if word.ends_with(|c: char| c.is_ascii_lowercase()) {
        for (one, many) in ENDINGS {
            let plural = word.strip_suffix(one).map(|stem| format!("{stem}{many}"));
            let singular = word.strip_suffix(many).map(|stem| format!("{stem}{one}"));
            forms.extend(plural.filter(|plural| is_pair(word, plural)));
            forms.extend(singular.filter(|singular| is_pair(singular, word)));
        }
    }
    forms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn singular_and_plural_find_each_other() {
        let pairs = "order orders, category categories, address addresses, status statuses, \
                     batch batches, movie movies, sku skus, id ids, analysis analyses, \
                     shelf shelves, index indices, person people";
        for (one, many) in pairs.split(", ").filter_map(|pair| pair.split_once(' ')) {
            assert!(number_forms(one).iter().any(|form| form == many), "{one}");
            assert!(number_forms(many).iter().any(|form| form == one), "{many}");
        }
    }

    #[test]
    fn lookalikes_stay_apart() {
        for (word, other) in [("news", "new"), ("new", "news"), ("loss", "los"), ("a", "as")] {
            assert!(!number_forms(word).iter().any(|form| form == other), "{word}");
        }
    }
}
