use std::process::Child;
use std::sync::mpsc;
use std::time::Duration;

use super::*;
use crate::crawls::counts;

on_both_hosts!(
    a_runner_killed_in_the_middle_is_taken_over,
    a_runner_keeps_to_its_schedule_and_sends_email
);

/// Killed when it is dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

fn start_runner(shell: &Shell, token: &str) -> Running {
    Running(
        shell
            .command("runner")
            .env("CAIRN_TOKEN", token.trim())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    )
}

/// A runner's file and token, for the folder `lake`, in which it may write.
fn prepare(shell: &Shell, admin: &Caller, file: &str) -> String {
    fs::create_dir(shell.folder.path().join("lake")).unwrap();
    shell.write("lake/orders.csv", "id\n1\n");
    shell.write("runner.toml", file);
    let token = shell.run("runner add eu --mail");
    let _first = start_runner(shell, &token);
    wait_until("it asks to be set up", || {
        admin.get("sources/lake").json()["wanted"] == json!(["files:lake"])
    });
    token
}

fn a_runner_killed_in_the_middle_is_taken_over(host: Host) {
    const TABLES: u64 = 2_500;
    let server = host.start();
    let (shell, admin) = (Shell::new(server.url()), server.admin());
    let token = prepare(
        &shell,
        &admin,
        "lease_seconds = 4\n[sources.lake]\nlocation = 'lake'\nschedule = 'never'",
    );
    let name = |number: u64| {
        number.to_string().bytes().map(|digit| char::from(digit + 49)).collect::<String>()
    };
    (2..TABLES).for_each(|number| shell.write(&format!("lake/t_{}.csv", name(number)), "id\n1\n"));
    shell.run("source setup lake --viewers everyone");
    let last = || admin.get("sources/lake").ok()["last"].clone();

    let doomed = start_runner(&shell, &token);
    wait_until("a part has arrived", || counts(&last())[0] > 0);
    drop(doomed);
    let cut_short = last();
    assert!(cut_short["state"] == "running" && counts(&cut_short)[0] < TABLES, "{cut_short}");

    let _next = start_runner(&shell, &token);
    wait_until("the crawl is done", || last()["state"] == "done");
    assert_eq!((&last()["id"], &last()["attempt"]), (&cut_short["id"], &json!(2)));
    assert_eq!((counts(&last()), &admin.search("")["total"]), ([TABLES, 0, 0, 0], &json!(TABLES)));
    let history = admin.get(&format!("{}/history", entry_path("files:lake.orders"))).ok();
    assert_eq!(each(&history["events"], "what"), ["created"]);
}

/// aiosmtpd, which prints each message that it takes.
fn mail_server() -> (Running, u16, mpsc::Receiver<String>) {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut python = program("CAIRN_PYTHON");
    python.args(["-u", "-m", "aiosmtpd", "--nosetuid", "--listen", &format!("127.0.0.1:{port}")]);
    let mut child = python.stdout(Stdio::piped()).spawn().unwrap();
    let (lines, (sender, printed)) =
        (BufReader::new(child.stdout.take().unwrap()).lines(), mpsc::channel());
    thread::spawn(move || lines.map_while(Result::ok).for_each(|line| drop(sender.send(line))));
    wait_until("the mail server listens", || {
        std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()
    });
    (Running(child), port, printed)
}

fn a_runner_keeps_to_its_schedule_and_sends_email(host: Host) {
    let (server, (_mail, port, printed)) =
        (host.start_with(&[user("olga@example.com")]), mail_server());
    let (shell, admin) = (Shell::new(server.url()), server.admin());
    let file = format!(
        "[sources.lake]\nlocation = 'lake'\nschedule = '*/2 * * * * *'\n\
         [mail]\nserver = 'smtp://127.0.0.1:{port}'\nfrom = 'Cairn <cairn@example.com>'"
    );
    let token = prepare(&shell, &admin, &file);
    shell.run("source setup lake --owners olga@example.com");
    let _runner = start_runner(&shell, &token);
    wait_until("the table is there", || admin.found("type=table") == ["orders"]);
    server.user("olga@example.com").put("notifications/read").ok();

    shell.write("next.csv", "id,\"x\r\nBcc: eve@example.com\"\n1,2\n");
    fs::rename(shell.folder.path().join("next.csv"), shell.folder.path().join("lake/orders.csv"))
        .unwrap();
    let lines = std::iter::repeat_with(|| printed.recv_timeout(Duration::from_secs(60)).unwrap());
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let has = |start: &str| head.iter().any(|line| line.starts_with(start));
    assert!(
        has("To: olga@example.com") && has("Subject: The schema of orders changed: added x"),
        "{head:?}"
    );
    assert!(!has("Bcc"), "{head:?}");
    assert!(shell.run("source crawl lake --dry-run").contains("would add 0"));
}

#[test]
fn the_server_has_a_runner_built_in() {
    let shell = Shell::new("");
    fs::create_dir(shell.folder.path().join("my files")).unwrap();
    shell.write("my files/customers.csv", "id,name\n1,Ana\n");
    let mut serve = Host::Native.command(&shell.folder.path().join("data"));
    serve
        .args(["--source", "lake=my files"])
        .current_dir(&shell.folder)
        .env("CAIRN_ADMIN_TOKEN", ADMIN_TOKEN);
    for tables in [&["customers"][..], &["customers", "orders"]] {
        let mut server = Running(serve.stdout(Stdio::piped()).spawn().unwrap());
        let greeting =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let admin = Caller::new(greeting.rsplit(' ').next().unwrap()).with_token(ADMIN_TOKEN);
        wait_until("the folder is crawled", || admin.found("type=table") == tables);
        assert!(admin.sees("files:lake.customers"));
        shell.write("my files/orders.csv", "order\n1\n");
    }
}

#[test]
fn a_faulty_file_is_named_without_its_secrets() {
    let shell = Shell::new("http://127.0.0.1:9");
    for (file, cause) in [
        ("[sources.erp]\nlocation = 'postgres://u:sesame@db/erp", "line 2"),
        ("[sources.erp]\nlocation = 'x'\nshedule = '@daily'", "line 3: unknown field `shedule`"),
        ("[sources.erp]\nlocation = 'x'\nschedule = 'daily'", "`daily` is no cron expression"),
        ("[sources.erp]\nlocation = { env = 'CAIRN_UNSET' }", "`erp`: CAIRN_UNSET is not set"),
        (
            "[mail]\nserver = 'smtp://u:sesame@mail.example.com'\nfrom = 'a@example.com'",
            "unencrypted",
        ),
        ("", "names no source"),
    ] {
        shell.write("runner.toml", file);
        let said = String::from_utf8(shell.command("runner").output().unwrap().stderr).unwrap();
        assert!(
            said.contains("runner.toml") && said.contains(cause) && !said.contains("sesame"),
            "{said}"
        );
    }
}
