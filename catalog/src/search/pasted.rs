//! Names as they are pasted from SQL, consoles and URLs.

/// In `projects/p/datasets/d/tables/t`, every other part only says what the next one is.
const COLLECTIONS: &[&str] =
    &["projects", "datasets", "tables", "topics", "models", "routines", "locations", "buckets"];

/// The parts of a dotted or slashed name that have a letter or digit in them.
pub(super) fn parts(text: &str) -> Vec<&str> {
    let resource = text
        .find("projects/")
        .filter(|&at| text.get(..at).is_some_and(|s| s.is_empty() || s.ends_with('/')));
    let path: Vec<&str> =
        resource.and_then(|at| text.get(at..)).map_or(Vec::new(), |rest| rest.split('/').collect());
    let is_resource =
        path.len() >= 4 && path.iter().step_by(2).all(|part| COLLECTIONS.contains(part));
    let names =
        if is_resource { path.into_iter().skip(1).step_by(2).collect() } else { vec![text] };
    let parts = names.into_iter().flat_map(|name| name.split(['.', '/', ':', '\\']));
    parts.filter(|part| part.contains(char::is_alphanumeric)).collect()
}

/// A name without the marks that SQL puts around it.
pub(super) fn unquoted(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || "`\"'[];“”".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_of_pasting_gives_the_same_parts() {
        for text in [
            "shop.curated.sales",
            "`shop.curated.sales`",
            "[shop:curated.sales]",
            "\"shop\".\"curated\".\"sales\"",
            "/shop/curated/sales/",
            "projects/shop/datasets/curated/tables/sales",
            "//bigquery.googleapis.com/projects/shop/datasets/curated/tables/sales",
        ] {
            let parts: Vec<&str> = parts(text).into_iter().map(unquoted).collect();
            assert_eq!(parts, ["shop", "curated", "sales"], "{text}");
        }
        assert_eq!(parts("projects/tasks"), ["projects", "tasks"]);
    }
}
