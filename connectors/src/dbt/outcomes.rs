//! Tests, each on the entry that it checks, with the outcome of the last run.

use std::collections::{BTreeSet, HashMap};

use cairn_shared::crawled::{SourceTest, TestOutcome};

use super::Graph;
use super::artifacts::{Manifest, Node, RunResults};
use super::columns::is_same_but_for_case;
use super::nodes::unquoted;

/// The nodes that a test checks. One written in SQL checks all that it reads.
fn subjects<'a>(test: &'a Node, manifest: &Manifest) -> Vec<&'a String> {
    let read = &test.depends_on.nodes;
    if let Some(attached) = &test.attached_node {
        return vec![attached];
    }
    let Some(generic) = &test.test_metadata else { return read.iter().collect() };
    // Such as `{{ get_where_subquery(ref('orders')) }}`.
    let model = generic.pointer("/kwargs/model").and_then(|model| model.as_str());
    let name = model.and_then(|model| model.rsplit(['\'', '"']).nth(1));
    let is_named = |key: &&String| {
        let node = manifest.nodes.get(*key).or(manifest.sources.get(*key));
        node.is_some_and(|node| Some(node.name.as_str()) == name)
    };
    read.iter().rfind(is_named).or(read.last()).into_iter().collect()
}

fn outcome(status: &str) -> TestOutcome {
    match status {
        "pass" => TestOutcome::Passed,
        "warn" => TestOutcome::Warned,
        "fail" => TestOutcome::Failed,
        "error" | "runtime error" => TestOutcome::Error,
        _ => TestOutcome::NotRun,
    }
}

pub fn add(graph: &mut Graph, manifest: &Manifest, run: Option<RunResults>) {
    // Other commands, such as `docs generate`, list the tests that they merely compiled.
    let run = run.filter(|run| {
        run.args.which.as_deref().is_none_or(|which| ["test", "build", "retry"].contains(&which))
    });
    let at = run.as_ref().and_then(|run| run.metadata.generated_at);
    let results = run.iter().flat_map(|run| &run.results);
    let results: HashMap<_, _> = results.map(|result| (&result.unique_id, result)).collect();
    let is_test = |node: &Node| node.resource_type == "test" && node.is_enabled();
    for (key, test) in manifest.nodes.iter().filter(|(_, node)| is_test(node)) {
        let result = results.get(key);
        let outcome = result.map_or(TestOutcome::NotRun, |result| outcome(&result.status));
        let result = result.filter(|_| outcome != TestOutcome::NotRun);
        let subjects = subjects(test, manifest).into_iter();
        let ids: BTreeSet<_> = subjects.filter_map(|key| graph.ids.get(key.as_str())).collect();
        for id in ids {
            let Some(found) = graph.entries.get_mut(id) else { continue };
            let column = test.column_name.as_deref().map(unquoted).map(|name| {
                let names = || found.entry.columns.iter().map(|column| &column.name);
                let same = names().find(|known| **known == name);
                let spelled = same.or_else(|| names().find(|it| is_same_but_for_case(it, &name)));
                spelled.cloned().unwrap_or(name)
            });
            found.details.figures.tests.push(SourceTest {
                name: test.name.clone(),
                column,
                outcome,
                failures: result.and_then(|result| result.failures.as_u64()),
                at: result.and(at),
            });
        }
    }
}
