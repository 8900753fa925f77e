//! The syntax of namespaces and names.

/// A namespace: `scheme://server/path`, or a bare word, which counts as a scheme.
pub(super) struct Address<'a> {
    /// In lower case.
    pub scheme: String,
    pub server: &'a str,
    pub path: &'a str,
    /// All of it but a password and parameters, which an id must not show.
    pub whole: String,
}

impl<'a> Address<'a> {
    pub fn of(namespace: &'a str) -> Self {
        let Some((scheme, rest)) = namespace.split_once("://") else {
            let scheme = namespace.trim_end_matches([':', '/']).to_ascii_lowercase();
            return Self { scheme, server: "", path: "", whole: namespace.to_owned() };
        };
        // Azure's `container@account` has no colon, and stays.
        let login = rest.rsplit_once('@').filter(|(login, _)| login.contains(':'));
        let rest = login.map_or(rest, |(_, rest)| rest);
        let rest = rest.split(['?', ';']).next().unwrap_or_default().trim_end_matches('/');
        let (server, path) = rest.split_once('/').unwrap_or((rest, ""));
        let whole = format!("{scheme}://{rest}");
        Self { scheme: scheme.to_ascii_lowercase(), server, path, whole }
    }

    /// Spelled as in the place of a database source.
    pub fn server_with_port(&self, default: Option<u16>) -> String {
        let server = self.server.rsplit('@').next().unwrap_or_default().to_lowercase();
        let split =
            server.rsplit_once(':').and_then(|(host, port)| Some((host, port.parse().ok()?)));
        let (host, port) =
            split.map_or((server.as_str(), default), |(host, port)| (host, Some(port)));
        let host = match host.trim_end_matches('.') {
            "" | "127.0.0.1" | "[::1]" => "localhost",
            host => host,
        };
        port.map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"))
    }
}

/// The parts of a name, in which `\.` is a dot and `\\` a backslash.
pub(super) fn dotted(name: &str) -> Vec<String> {
    let (mut parts, mut part, mut chars) = (Vec::new(), String::new(), name.chars().peekable());
    while let Some(c) = chars.next() {
        match c {
            '.' => parts.push(std::mem::take(&mut part)),
            '\\' => part.push(chars.next_if(|next| matches!(next, '.' | '\\')).unwrap_or(c)),
            _ => part.push(c),
        }
    }
    parts.push(part);
    parts
}
