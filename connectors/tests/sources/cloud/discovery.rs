//! Checks calls and answers against Google's discovery documents: shapes, not behaviour.

use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::loopback::Call;
use super::run_script;

static DOCUMENTS: LazyLock<[Value; 4]> = LazyLock::new(|| {
    ["bigquery.v2", "datacatalog.v1", "pubsub.v1", "storage.v1"]
        .map(|api| serde_json::from_str(&run_script("discovery_document.py", &[api])).unwrap())
});

fn values(object: &Value) -> impl Iterator<Item = &Value> {
    object.as_object().into_iter().flat_map(|object| object.values())
}

fn methods(resource: &Value) -> Vec<&Value> {
    values(&resource["methods"]).chain(values(&resource["resources"]).flat_map(methods)).collect()
}

fn path_fits(template: &str, path: &str) -> bool {
    let part_fits = |(wanted, given): (&str, &str)| match wanted.split_once('}') {
        Some((_, "")) => !given.is_empty() && !given.contains(':'),
        Some((_, verb)) => given.ends_with(verb),
        None => wanted == given,
    };
    template.split('/').count() == path.split('/').count()
        && template.split('/').zip(path.split('/')).all(part_fits)
}

/// Fails unless the call is a documented one, and a successful `answer` has its method's form.
pub fn check(call: &Call, answer: Option<&Value>) -> Result<()> {
    let path = call.target.split('?').next().unwrap();
    let all = DOCUMENTS.iter().flat_map(|api| methods(api).into_iter().map(move |m| (api, m)));
    let mut fitting = all.filter(|(api, method)| {
        let own = method.get("flatPath").unwrap_or(&method["path"]).as_str().unwrap();
        let template = format!("/{}{own}", api["servicePath"].as_str().unwrap());
        method["httpMethod"] == call.method && path_fits(&template, path)
    });
    let (api, method) = fitting.next().context("no method has this path")?;
    let document = Document(api);

    for (name, value) in &call.query {
        let parameter = method["parameters"].get(name).or(api["parameters"].get(name));
        let parameter = parameter.with_context(|| format!("there is no parameter {name}"))?;
        let value = match parameter["type"].as_str() {
            Some("string") => Value::from(value.as_str()),
            _ => serde_json::from_str(value)?,
        };
        document.check(parameter, &value).context(name.clone())?;
    }
    if let Some(mask) = call.query.get("fields") {
        document.check_mask(&method["response"], mask)?;
    }
    if let Some(request) = method.get("request") {
        document.check(request, &serde_json::from_str(&call.body)?)?;
    }
    answer.map_or(Ok(()), |answer| document.check(&method["response"], answer))
}

struct Document<'a>(&'a Value);

impl<'a> Document<'a> {
    fn resolve(&self, schema: &'a Value) -> &'a Value {
        schema["$ref"].as_str().map_or(schema, |name| &self.0["schemas"][name])
    }

    fn field(&self, schema: &'a Value, name: &str) -> Result<&'a Value> {
        let schema = self.resolve(schema.get("items").unwrap_or(schema));
        let field = schema["properties"].get(name).or(schema.get("additionalProperties"));
        field.with_context(|| format!("there is no field {name}"))
    }

    fn check(&self, schema: &'a Value, value: &Value) -> Result<()> {
        let schema = self.resolve(schema);
        match (schema["type"].as_str().unwrap(), value) {
            ("object", Value::Object(fields)) => fields.iter().try_for_each(|(name, value)| {
                self.check(self.field(schema, name)?, value).context(name.clone())
            }),
            ("array", Value::Array(all)) => {
                all.iter().try_for_each(|item| self.check(&schema["items"], item))
            }
            ("string", Value::String(_)) => {
                let allowed = schema["enum"].as_array();
                ensure!(allowed.is_none_or(|all| all.contains(value)), "{value} is not allowed");
                Ok(())
            }
            ("integer" | "number", Value::Number(_)) | ("boolean", Value::Bool(_)) => Ok(()),
            (wanted, _) => bail!("{value} is no {wanted}"),
        }
    }

    /// A mask such as `a,b/c,d(e,f)`.
    fn check_mask(&self, schema: &'a Value, mask: &str) -> Result<()> {
        let mut scopes = vec![schema];
        for piece in mask.split_inclusive([',', '(', ')']) {
            let mut names = piece.trim_end_matches([',', '(', ')']).split_terminator('/');
            let field = names.try_fold(*scopes.last().unwrap(), |s, name| self.field(s, name))?;
            if piece.ends_with('(') {
                scopes.push(field);
            } else if piece.ends_with(')') {
                scopes.pop();
            }
        }
        ensure!(scopes.len() == 1, "the mask's brackets do not match");
        Ok(())
    }
}

#[test]
fn what_the_document_lacks_is_caught() {
    let fault = |path: &str, query: &[(&str, &str)], answer: Value| {
        let path = format!("/bigquery/v2/projects/shop/{path}");
        let (query, headers) = (crate::emulators::environment(query), Default::default());
        let (method, target, body) = ("GET".into(), path.clone(), String::new());
        let call = Call { method, target, path, query, headers, body };
        format!("{:#}", check(&call, Some(&answer)).unwrap_err())
    };
    let nothing = || serde_json::json!({});
    assert_eq!(fault("tables", &[], nothing()), "no method has this path");
    assert_eq!(fault("jobs", &[("pageSize", "1")], nothing()), "there is no parameter pageSize");
    assert!(fault("jobs", &[("stateFilter", "DONE")], nothing()).contains("not allowed"));
    assert!(fault("jobs", &[("fields", "jobs(userEmail)")], nothing()).contains("userEmail"));
    let rows = serde_json::json!({"numRows": 1});
    assert_eq!(fault("datasets/d/tables/t", &[], rows), "numRows: 1 is no string");
}
