//! The `cairn` command, end to end.

mod governance;
mod ingest;
mod lineage;
mod runner;

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::thread;

use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use tempfile::TempDir;

use crate::harness::*;

on_both_hosts!(
    import_search_get_and_export,
    a_large_file_loads_with_its_definitions_last,
    terms_that_link_to_each_other_load_in_any_order,
    editing_and_files,
    tokens_and_links,
);

/// Runs client commands in a scratch folder.
struct Shell {
    url: String,
    token: String,
    folder: TempDir,
}

impl Shell {
    fn new(url: &str) -> Self {
        Self { url: url.to_owned(), token: ADMIN_TOKEN.to_owned(), folder: TempDir::new().unwrap() }
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.folder.path().join(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.folder.path().join(name)).unwrap()
    }

    fn command(&self, words: &str) -> Command {
        let mut command = program("CAIRN_BIN");
        command.args(words.split(' ')).current_dir(&self.folder).env("NO_PROXY", "*");
        command.env("CAIRN_URL", &self.url).env("CAIRN_TOKEN", &self.token);
        command
    }

    /// The output of a command that must succeed.
    #[track_caller]
    fn run(&self, words: &str) -> String {
        let output = self.command(words).output().unwrap();
        assert!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, words: &str) -> Value {
        self.run(&format!("{words} --json")).parse().unwrap()
    }

    #[track_caller]
    fn fails(&self, words: &str, code: i32, saying: &[&str]) {
        let output = self.command(words).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(code), 0), "{message}");
        assert!(saying.iter().all(|part| message.contains(part)), "{message}");
    }
}

fn terms_that_link_to_each_other_load_in_any_order(host: Host) {
    let server = host.start();
    let shell = Shell::new(server.url());
    // Each names the next, and there is too much text for one request.
    let linked = |n: usize| {
        let next = format!("glossary:g.t{}", (n + 1) % 6);
        let link = [
            json!({ "related": [next] }),
            json!({ "replaced_by": next }),
            json!({ "terms": [next] }),
        ];
        let term = with(term(&format!("glossary:g.t{n}"), "T", &[]), link[n % 3].clone());
        with(term, json!({ "description": " ".repeat(3 * MIB) }))
    };
    let mut records = vec![
        json!({ "kind": "entry_type", "id": "api", "required_aspects": ["sla"] }),
        json!({ "kind": "aspect_type", "id": "sla", "fields": [{ "name": "tier", "type": "int" }] }),
        edit("apis:older.than_its_type", json!({ "type": "api" })),
    ];
    records.extend((0..6).map(linked));
    shell.write("terms.jsonl", lines(&records));

    let first = shell.json("import terms.jsonl");
    assert_eq!((&first["records"], &first["created"]), (&json!(9), &json!(9)));
    assert_eq!(server.admin().entry("glossary:g.t1")["replaced_by"], "glossary:g.t2");
    assert_eq!(server.admin().entry("glossary:g.t5")["terms"], json!(["glossary:g.t0"]));
    assert_eq!(shell.json("import terms.jsonl")["unchanged"], 9);
}

fn editing_and_files(host: Host) {
    let server = host.start_with(&[table("pg:db.sales", json!({ "description": "Old" }))]);
    let shell = Shell::new(server.url());
    shell.write("terms.csv", "Term,Definition,Synonyms\nNet sales,What is left,takings\n");
    let preview = shell.run("glossary import terms.csv --into Retail --dry-run");
    assert!(preview.contains("created glossary:retail.net_sales"), "{preview}");
    assert_eq!(shell.json("glossary list"), json!([]));
    shell.run("glossary import terms.csv --into Retail");
    shell.run("move glossary:retail.net_sales glossary:retail.net");
    assert!(shell.run("glossary export retail").ends_with("\"net\"\r\n"));

    shell.run("set pg:db.sales term:glossary:retail.net yes");
    let found = shell.run("search takings");
    assert!(found.starts_with("Net sales") && found.contains("[term Net sales] Old"), "{found}");

    shell.run("sheet export type=table --output sheet.csv");
    shell.write(
        "sheet.csv",
        String::from_utf8(shell.read("sheet.csv")).unwrap().replace("\"Old", "\"Mine"),
    );
    shell.run("set pg:db.sales description Theirs");
    assert!(shell.run("sheet import sheet.csv --dry-run").contains("catalog: Theirs"));
    shell.fails("sheet import sheet.csv", 1, &["sheet.csv: line 2: description"]);
    shell.run("sheet import sheet.csv --on-conflict overwrite");
    assert!(shell.run("history pg:db.sales").contains(r#"description: "Theirs" → "Mine""#));
    shell.fails("set pg:db.sales classification secret", 1, &["`secret` is not a classification"]);
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn import_search_get_and_export(host: Host) {
    let server = host.start();
    let shell = Shell::new(&format!("{}/", server.url()));
    shell.write("example.gz", gzip(EXAMPLE));
    let piped = fs::File::open(shell.folder.path().join("example.gz")).unwrap();
    let output = shell.command("import").stdin(piped).output().unwrap();
    assert!(output.stdout.starts_with(b"Imported 13 records"), "{output:?}");
    let utf16 = format!("\u{feff}{EXAMPLE}").replace('\n', "\r\n");
    shell.write("windows", Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)));
    assert_eq!(shell.json("import windows")["unchanged"], 13);

    let found = shell.run("search email --filter system:bigquery");
    let rows: Vec<Vec<_>> = found.lines().map(|row| row.split_whitespace().collect()).collect();
    assert_eq!(rows.len(), 2);
    assert_eq!(rows[1][..3], ["bigquery:shop.curated.sales", "table", "Unclassified"]);
    assert!(found.contains("[column buyer.email]"), "{found}");
    assert_eq!(shell.run("search xylophone"), "");

    let sales = "bigquery:shop.curated.sales";
    assert_eq!(shell.json(&format!("get {sales}")), server.admin().entry(sales));
    let shown = shell.run(&format!("get {sales}"));
    assert!(
        ["From a person", "Net sales", "\n  email  STRING"].iter().all(|it| shown.contains(it))
    );
    shell.fails("get pg:not.there", 1, &["pg:not.there"]);
    shell.fails("get nonsense", 2, &["system and a colon"]);

    let export = server.admin().export();
    assert_eq!(shell.run("export"), export);
    shell.run("export --output all.gz");
    assert_eq!(std::io::read_to_string(GzDecoder::new(&*shell.read("all.gz"))).unwrap(), export);
}

fn a_large_file_loads_with_its_definitions_last(host: Host) {
    let server = host.start();
    let shell = Shell::new(server.url());
    let linked = json!({ "terms": ["glossary:g.net"] });
    let mut records = vec![grant("user:ana", "viewer", "pg:db.t10049")];
    records.extend((0..10_050).map(|n| table(&format!("pg:db.t{n}"), linked.clone())));
    records.extend([term("glossary:g.net", "Net", &[]), user("ana")]);
    records[10_020]["colour"] = json!("red");
    shell.write("big", lines(&records));
    shell.fails("import big", 1, &["big, line 10021: ", "colour", "10000 of 10053 records were"]);

    records[10_020].as_object_mut().unwrap().remove("colour");
    shell.write("big", lines(&records));
    let summary = shell.json("import big");
    assert_eq!((&summary["unchanged"], &summary["created"]), (&json!(10_000), &json!(53)));
    assert_eq!(server.user("ana").found(""), ["t10049"]);

    assert_eq!(each(&shell.json("search type=table -n 1001")["hits"], "id").len(), 1_001);
    assert_eq!(shell.run("search type=table --all --sort name").lines().count(), 1 + 10_050);
    for words in ["search --limit 1000 --json", "search --all", "export"] {
        let mut command = shell.command(words);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{words}: {output:?}");
    }
}

fn tokens_and_links(host: Host) {
    let server = host.start_with(&[user("ana")]);
    let shell = Shell::new(server.url());
    let mut ana = Shell::new(server.url());
    ana.token = shell.run("token create ana --name laptop --days 2");
    assert!(ana.run("token list").contains("laptop"));
    ana.fails("sign-in-link admin", 1, &["admin"]);
    assert!(shell.run("sign-in-link ana").starts_with(&format!("{}/sign-in#", server.url())));

    let id = &each(&shell.json("token list")["tokens"], "id")[0];
    shell.run(&format!("token revoke {id}"));
    ana.fails("search", 1, &["CAIRN_TOKEN was refused"]);
    ana.token.clear();
    ana.fails("search", 1, &["set CAIRN_TOKEN"]);
}

#[test]
fn bad_files_name_their_own_line_and_change_nothing() {
    let server = Host::Native.start();
    let shell = Shell::new(server.url());
    shell.write("good", EXAMPLE);
    let compressed = gzip(EXAMPLE);
    for (content, saying) in [
        (&b"\n\n{\"kind\":\"user\",\"id\":5}"[..], "bad, line 3: id"),
        (b"\n{\"kind\":\"user\",}", "bad, line 2: not a valid record"),
        (b"{\n\"kind\":\"user\"\n}", "bad, line 1: the record is not complete"),
        (b"[{\"kind\":\"user\"}]", "no array"),
        (b"{\"id\":\"caf\xe9\"}", "not UTF-8"),
        (&compressed[..compressed.len() - 20], "bad, line"),
    ] {
        shell.write("bad", content);
        shell.fails("import good bad", 1, &[saying, "Nothing was applied"]);
    }
    shell.fails("import good missing", 1, &["cannot read missing"]);
    assert_eq!(server.admin().found(""), NOTHING);
}

#[test]
fn catalog_text_cannot_command_the_terminal() {
    let text = "odd \u{1b}[2J\u{9b}\u{7}\r\u{202e}";
    let fields = json!({ "description": text, "columns": [{ "name": "c", "description": text }] });
    let server = Host::Native.start_with(&[table("pg:db.t", fields)]);
    let shell = Shell::new(server.url());
    for shown in [shell.run("search odd"), shell.run("get pg:db.t")] {
        assert!(shown.contains("odd �[2J"), "{shown}");
        assert!(!shown.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'));
    }
}

#[test]
fn an_export_that_breaks_off_leaves_the_old_file() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let shell = Shell::new(&format!("http://{}", listener.local_addr().unwrap()));
    thread::spawn(move || {
        for mut stream in listener.incoming().take(2).map(Result::unwrap) {
            BufReader::new(&stream).lines().map(Result::unwrap).find(String::is_empty);
            let reply = "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n3\r\n{}\n\r\n";
            stream.write_all(reply.as_bytes()).unwrap();
        }
    });
    shell.write("backup", "old");
    shell.fails("export --output backup", 1, &["backup was not written", "broke off"]);
    shell.fails("export", 1, &["broke off"]);
    assert_eq!(shell.read("backup"), b"old");
    assert_eq!(fs::read_dir(&shell.folder).unwrap().count(), 1);
}

#[test]
fn serve_keeps_its_folder_to_itself_and_stops_cleanly() {
    let mut server = Host::Native.start_with(&[user("ana")]);
    let second = Host::Native.command(&server.data()).output().unwrap();
    assert_eq!(second.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&second.stderr).contains("another `cairn serve`"));
    for path in server.files().into_iter().chain([server.data()]) {
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
    assert!(server.url().starts_with("http://127.0.0.1:"));
    assert!(server.stop().success());
    assert!(!server.data().join("catalog.sqlite-wal").exists(), "the log was not folded in");
}
