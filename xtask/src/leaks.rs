//! `cargo xtask leaks`: proves that the twin test can fail. It puts one leak at a time into a copy
//! of the catalog's code, and expects the test to find each.

use std::path::Path;
use std::process::Output;

use anyhow::{Result, bail, ensure};
use fs_err as fs;

use crate::process::{self, cargo};
use crate::project;

struct Leak {
    what: &'static str,
    /// In `catalog/src`.
    file: &'static str,
    sound: &'static str,
    leaky: &'static str,
    test: &'static str,
}

const ENTRIES: &str = "twin::a_caller_cannot_tell_the_catalog_from_its_twin::native";
const TASKS: &str = "twin::governance::tasks_and_products_tell_nothing_hidden::native";

const LEAKS: &[Leak] = &[
    Leak {
        what: "scores count hidden entries",
        file: "search/scores.rs",
        sound: "self.view.sight.entry_count as f64",
        leaky: "self.view.outline.entries.count_ones(..) as f64",
        test: ENTRIES,
    },
    Leak {
        what: "facets list hidden terms",
        file: "search/facets.rs",
        sound: "if self.sight.sees(key) =>",
        leaky: "=>",
        test: ENTRIES,
    },
    Leak {
        what: "spelling help knows hidden words",
        file: "search/words.rs",
        sound: "!matches!(counted, Ok((_, 0)))",
        leaky: "counted.is_ok()",
        test: ENTRIES,
    },
    Leak {
        what: "entries show restricted aspects",
        file: "entries/read.rs",
        sound: "|kind| sight.aspect_types.contains(kind)",
        leaky: "|_| true",
        test: ENTRIES,
    },
    Leak {
        what: "the tree counts hidden children",
        file: "entries/browse.rs",
        sound: "children: self.shown_children(key).count()",
        leaky: "children: tree.children(key).len()",
        test: ENTRIES,
    },
    Leak {
        what: "lineage passes through hidden entries",
        file: "lineage/steps.rs",
        sound: "if self.sight.sees(far) {",
        leaky: "if self.state.tree.node(far).is_entry() {",
        test: ENTRIES,
    },
    Leak {
        what: "history names hidden terms",
        file: "editing/history.rs",
        sound: "&|key| self.sight.sees(key)",
        leaky: "&|_| true",
        test: ENTRIES,
    },
    Leak {
        what: "listings name hidden tables",
        file: "products/listings.rs",
        sound: "self.briefs(self.visible_in_order(tables))",
        leaky: "self.briefs(tables)",
        test: TASKS,
    },
];

pub fn run() -> Result<()> {
    let scratch = project::target().join("leaks");
    copy_sources(&scratch.join("sources"))?;
    let untouched = twin_test(&scratch, &[ENTRIES, TASKS])?;
    ensure!(
        untouched.status.success(),
        "the twin test fails with no leak put in:\n{}",
        String::from_utf8_lossy(&untouched.stdout)
    );
    let mut missed = 0;
    for leak in LEAKS {
        let file = scratch.join("sources/catalog/src").join(leak.file);
        let sound = fs::read_to_string(&file)?;
        fs::write(&file, sound.replacen(leak.sound, leak.leaky, 1))?;
        let is_found = !twin_test(&scratch, &[leak.test])?.status.success();
        fs::write(&file, sound)?;
        println!("{:<8}{}", if is_found { "found" } else { "MISSED" }, leak.what);
        missed += usize::from(!is_found);
    }
    if missed > 0 {
        bail!("the twin test missed {missed} of {} leaks", LEAKS.len());
    }
    Ok(())
}

fn copy_sources(to: &Path) -> Result<()> {
    let mut git = std::process::Command::new("git");
    let listed = git
        .args(["ls-files", "-z", "-co", "--exclude-standard"])
        .current_dir(project::root())
        .output()?;
    ensure!(listed.status.success(), "git could not list the sources");
    for name in String::from_utf8(listed.stdout)?.split_terminator('\0') {
        let copy = to.join(name);
        copy.parent().map(fs::create_dir_all).transpose()?;
        fs::copy(project::root().join(name), copy)?;
    }
    Ok(())
}

/// A leak that does not compile is an error, not a leak that was found.
fn twin_test(scratch: &Path, tests: &[&str]) -> Result<Output> {
    let (sources, target) = (scratch.join("sources"), scratch.join("target"));
    let in_copy = |args: &[&str]| {
        let mut command = cargo(args);
        command
            .current_dir(&sources)
            .env("CARGO_TARGET_DIR", &target)
            .env("CAIRN_WEB_DIR", sources.join("public"));
        command.env("CAIRN_BIN", target.join("debug/cairn"));
        command
    };
    process::run(&mut in_copy(&["build", "--quiet", "--package", "cairn-cli"]))?;
    Ok(in_copy(&["test", "--package", "cairn-tests", "--", "--exact"]).args(tests).output()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_leak_still_has_its_place_in_the_code() {
        for leak in LEAKS {
            let code =
                fs::read_to_string(project::root().join("catalog/src").join(leak.file)).unwrap();
            assert_eq!(code.matches(leak.sound).count(), 1, "{}", leak.what);
        }
    }
}
