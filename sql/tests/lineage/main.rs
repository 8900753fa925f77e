//! Lineage of small pieces of SQL.

mod limits;
mod names;
mod nested;
mod queries;
mod scripts;

use cairn_sql::{Columns, Dialect, Field, Table};

/// From `shop.raw.t a b s.x`: a name, then the paths of its columns.
fn table(description: &str) -> Table {
    let mut words = description.split(' ');
    let name = words.next().unwrap_or_default().split('.').map(str::to_owned).collect();
    let mut fields = Vec::new();
    words.for_each(|path| add(&mut fields, path));
    Table { name, fields }
}

fn add(fields: &mut Vec<Field>, path: &str) {
    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    if fields.last().is_none_or(|last| last.name != name) {
        fields.push(Field { name: name.to_owned(), fields: Vec::new() });
    }
    if let Some(last) = fields.last_mut().filter(|_| !rest.is_empty()) {
        add(&mut last.fields, rest);
    }
}

#[derive(Clone, Copy)]
struct Case {
    dialect: &'static str,
    target: &'static str,
    inputs: &'static [&'static str],
}

const T: Case =
    Case { dialect: "bigquery", target: "shop.marts.out", inputs: &["shop.raw.t a b c"] };
const TU: Case = Case { inputs: &["shop.raw.t a b c", "shop.raw.u a d"], ..T };

impl Case {
    fn of(self, dialect: &'static str) -> Self {
        Self { dialect, ..self }
    }

    fn trace(self, sql: &str) -> Columns {
        let inputs: Vec<_> = self.inputs.iter().map(|input| table(input)).collect();
        cairn_sql::columns(sql, Dialect::named(self.dialect), &table(self.target), &inputs)
    }

    /// `t.a>x` is a link, `t.a` only filters, and `t?word` is unresolved for a reason with that word.
    #[track_caller]
    fn check(self, sql: &str, expected: &str) {
        let Columns { links, unresolved } = self.trace(sql);
        let names: Vec<_> =
            self.inputs.iter().filter_map(|input| table(input).name.pop()).collect();
        let name = |input: usize| names.get(input).cloned().unwrap_or_default();
        let mut expected: Vec<_> = expected.split_whitespace().collect();
        let mut found = Vec::new();
        for link in links {
            let to = link.to.map(|to| format!(">{to}")).unwrap_or_default();
            found.push(format!("{}.{}{to}", name(link.input), link.from));
        }
        for (input, reason) in unresolved {
            let prefix = format!("{}?", name(input));
            let mut words = expected.iter().filter_map(|item| item.strip_prefix(&prefix));
            found
                .push(prefix.clone() + words.find(|word| reason.contains(word)).unwrap_or(&reason));
        }
        found.sort();
        expected.sort_unstable();
        assert_eq!(found, expected, "{sql}");
    }
}
