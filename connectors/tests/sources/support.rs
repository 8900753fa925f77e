use std::path::{Path, PathBuf};

use anyhow::Result;
use cairn_connectors::{Config, Root, Sink};
use cairn_shared::crawled::{CrawlProblem, Crawled, Listed};

#[derive(Debug, Default)]
pub struct Crawl {
    pub found: Vec<Crawled>,
    pub problems: Vec<CrawlProblem>,
    pub listed: Option<Listed>,
}

impl Sink for Crawl {
    fn found(&mut self, found: Crawled) -> Result<()> {
        let id = &found.entry.id;
        let earlier = self.found.iter().find(|earlier| earlier.entry.id.is_within(id));
        assert!(earlier.is_none(), "`{id}` comes twice, or after something that it holds");
        self.found.push(found);
        Ok(())
    }

    fn problem(&mut self, problem: CrawlProblem) -> Result<()> {
        self.problems.push(problem);
        Ok(())
    }
}

impl Crawl {
    /// Crawls a source that gets the name and the root that it asks for.
    pub fn of(config: &Config) -> Result<Self> {
        let connector = cairn_connectors::open(config)?;
        let about = connector.about();
        let root = match &about.root {
            Root::Wish(id) => id.last_segment(),
            Root::None | Root::Name(_) => &about.name,
        };
        let mut crawl = Self::default();
        crawl.listed = Some(connector.crawl(root, &mut crawl)?);
        Ok(crawl)
    }

    pub fn ids(&self) -> Vec<String> {
        self.found.iter().map(|found| found.entry.id.to_string()).collect()
    }

    pub fn get(&self, id: &str) -> &Crawled {
        let found = self.found.iter().find(|found| found.entry.id.to_string() == id);
        found.unwrap_or_else(|| panic!("no `{id}` in {:?}; {:?}", self.ids(), self.problems))
    }

    /// Each top-level column as `name type`.
    pub fn columns(&self, id: &str) -> Vec<String> {
        let columns = self.get(id).entry.columns.iter();
        columns.map(|c| format!("{} {}", c.name, c.kind.value().map_or("", |k| k))).collect()
    }

    pub fn fact(&self, id: &str, name: &str) -> Option<&str> {
        let fact = self.get(id).details.facts.iter().find(|fact| fact.name == name);
        fact.map(|fact| fact.value.as_str())
    }
}

pub fn at(location: impl AsRef<Path>) -> Config {
    Config { location: location.as_ref().to_string_lossy().into_owned(), ..Config::default() }
}

/// A folder of the public test files, or `None` where they are absent.
pub fn corpus(folder: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus").join(folder);
    if !path.exists() {
        eprintln!("skipped: the public test files are absent");
    }
    path.exists().then_some(path)
}

/// A program of the tests' Python environment, such as `python`.
pub fn python_program(name: &str) -> PathBuf {
    let python = std::env::var_os("CAIRN_PYTHON").expect("run this through `cargo xtask test`");
    Path::new(&python).with_file_name(name)
}
