use super::*;

fn now() -> Time {
    "2026-03-31T12:00:00Z".parse().unwrap()
}

/// Writes a query back with every grouping explicit.
fn show(query: &Query) -> String {
    let list = |parts: &[Query], sign| parts.iter().map(show).collect::<Vec<_>>().join(sign);
    let test = |t: &TextTest| format!("{}{}", if t.whole { '=' } else { '~' }, t.text);
    match query {
        Query::All(parts) => format!("({})", list(parts, " & ")),
        Query::Any(parts) => format!("({})", list(parts, " | ")),
        Query::Not(inner) => format!("!{}", show(inner)),
        Query::Text(text) => text.clone(),
        Query::Phrase(text) => format!("<{text}>"),
        Query::Predicate(Predicate::Text(field, t)) => format!("{field:?}{}", test(t)),
        Query::Predicate(Predicate::Label { key, value }) => {
            format!("Label{}{}", test(key), value.as_ref().map(test).unwrap_or_default())
        }
        Query::Predicate(Predicate::HasAspect(t)) => format!("Aspect{}", test(t)),
        Query::Predicate(Predicate::AspectValue { path, comparison }) => {
            format!("{path} {:?} {}", comparison.operator, comparison.value)
        }
        Query::Predicate(Predicate::Classification(c)) => format!("{:?} {}", c.operator, c.value),
        Query::Predicate(Predicate::Time(field, c)) => {
            format!("{field:?} {:?} {}..{}", c.operator, c.value.start, c.value.end)
        }
    }
}

fn assert_reads(mode: Mode, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(show(&parse(text, mode, now()).unwrap()), *expected, "{text}");
    }
}

#[test]
fn operators_group_as_documented() {
    assert_reads(
        Mode::Hybrid,
        &[
            ("", "()"),
            ("a b OR c AND d", "((a & b) | (c & d))"),
            ("a (b OR c) -d NOT (e f)", "(a & (b | c) & !d & !(e & f))"),
            ("profit and loss", "(profit & and & loss)"),
            ("“net sales” -\"a b\"", "(<net sales> & !<a b>)"),
        ],
    );
    assert_reads(Mode::Keyword, &[("a or not b", "(a | !b)")]);
}

#[test]
fn unfinished_syntax_is_searched_as_words() {
    assert_reads(
        Mode::Hybrid,
        &[
            ("\"net sal", "(\"net & sal)"),
            ("(a OR b", "(a | b)"),
            ("a) b OR", "(a & b)"),
            ("OR", "(OR)"),
            ("a - b --c", "(a & - & b & --c)"),
            ("type=", "type="),
            ("bigquery:shop.`my (old) data`", "bigquery:shop.`my (old) data`"),
            ("\"db\".\"my table\"", "\"db\".\"my table\""),
        ],
    );
}

#[test]
fn predicates_take_each_documented_form() {
    assert_reads(
        Mode::Hybrid,
        &[
            ("NAME:foo type:TABLE", "(Name~foo & Type=TABLE)"),
            ("column:(a|b, c)", "(Column~a | (Column~b & Column~c))"),
            ("description:\"net sales\"", "Description~net sales"),
            ("term=glossary:retail.margin", "Term=glossary:retail.margin"),
            ("label:k label=k label.k", "(Label~k & Label=k & Label=k)"),
            ("label:k:v label=k:v label.k=v", "(Label=k~v & Label=k=v & Label=k=v)"),
            ("aspect:cost has=cost", "(Aspect~cost & Aspect=cost)"),
            ("aspect:keep.days => 90", "keep.days AtLeast 90"),
            ("cost.center=\"a b\"", "cost.center Is a b"),
            ("classification>=internal", "AtLeast Internal"),
            ("createtime:2026/03", "Created Has 2026-03-01 00:00:00 UTC..2026-04-01 00:00:00 UTC"),
            ("updatetime > -30d", "Updated Above 2026-03-01 12:00:00 UTC..2026-03-31 12:00:01 UTC"),
        ],
    );
}

#[test]
fn errors_point_at_the_place() {
    let deep = |levels| format!("{}a{}", "(".repeat(levels), ")".repeat(levels));
    for (text, position) in [
        ("é createtime>2026-13", 14),
        ("a classification=secret", 18),
        ("a name>3", 3),
        (&deep(33), 33),
        (&"NOT ".repeat(40), 129),
        (&"é".repeat(2001), 2001),
    ] {
        assert_eq!(parse(text, Mode::Hybrid, now()).unwrap_err().position, position, "{text}");
    }
    assert!(parse(&deep(32), Mode::Hybrid, now()).is_ok());
    assert!(parse(&"é".repeat(2000), Mode::Hybrid, now()).is_ok());
}
