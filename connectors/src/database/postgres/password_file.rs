//! `~/.pgpass`: lines of `host:port:database:user:password`, where `*` matches anything.

use std::path::Path;

use crate::database::address::Address;

fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field) = (Vec::new(), String::new());
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => field.push(characters.next().unwrap_or('\\')),
            ':' => fields.push(std::mem::take(&mut field)),
            _ => field.push(character),
        }
    }
    fields.push(field);
    fields
}

pub fn look_up(file: &Path, address: &Address, user: &str) -> Option<String> {
    let port = address.port.to_string();
    let fits = |field: &str, value: &str| field == "*" || field == value;
    std::fs::read_to_string(file).ok()?.lines().find_map(|line| {
        let fields = fields(line);
        let [host, its_port, database, its_user, password] = fields.first_chunk()?;
        let is_for_it = (fits(host, &address.host) || address.is_socket() && host == "localhost")
            && fits(its_port, &port)
            && fits(database, &address.database)
            && fits(its_user, user);
        is_for_it.then(|| password.clone())
    })
}
