//! How the web folder's files are served. Every host takes its answers from here.

/// The app's one page, which answers for every path that is not a file.
pub const INDEX: &str = "index.html";

/// Files in this folder are named by their content, so they never change.
pub const HASHED: &str = "assets/";

/// Each content encoding with the suffix of its precompressed copy, best first.
pub const ENCODINGS: [(&str, &str); 2] = [("br", ".br"), ("gzip", ".gz")];

pub type Header = (&'static str, &'static str);

/// Sent with every file.
pub const SECURITY_HEADERS: [Header; 4] = [
    (
        "content-security-policy",
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data:; \
         object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-opener-policy", "same-origin"),
];

#[derive(Debug, PartialEq, Eq)]
pub struct Reply<B> {
    pub headers: Vec<Header>,
    pub body: B,
}

/// Answers a GET of the URL path `path`; `None` is a 404.
///
/// `read` gives a file of the web folder by its relative name, which never leaves the folder.
pub fn respond<B>(
    path: &str,
    accept_encoding: &str,
    read: impl Fn(&str) -> Option<B>,
) -> Option<Reply<B>> {
    let reply = |file: &str| {
        let mut headers = headers(file);
        let accepted = ENCODINGS.iter().filter(|(name, _)| accepts(accept_encoding, name));
        for (name, suffix) in accepted {
            if let Some(body) = read(&format!("{file}{suffix}")) {
                headers.push(("content-encoding", name));
                return Some(Reply { headers, body });
            }
        }
        read(file).map(|body| Reply { headers, body })
    };
    let file = path.strip_prefix('/')?;
    match is_served(file).then(|| reply(file)).flatten() {
        // A page from before an upgrade asks for scripts that are gone; HTML would not do.
        None if !file.starts_with(HASHED) => reply(INDEX),
        found => found,
    }
}

/// Whether a name may be asked for: plain, not hidden, and not a precompressed copy.
pub fn is_served(file: &str) -> bool {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    file.split('/')
        .all(|part| !part.is_empty() && !part.starts_with('.') && part.chars().all(plain))
        && !ENCODINGS.iter().any(|(_, suffix)| file.ends_with(suffix))
}

/// Every header of a file except its encoding.
pub fn headers(file: &str) -> Vec<Header> {
    let own = [
        ("content-type", content_type(file)),
        ("cache-control", cache_control(file)),
        ("vary", "accept-encoding"),
    ];
    [own.as_slice(), &SECURITY_HEADERS].concat()
}

pub fn cache_control(file: &str) -> &'static str {
    match file {
        INDEX => "no-cache",
        _ if file.starts_with(HASHED) => "public, max-age=31536000, immutable",
        _ => "public, max-age=3600",
    }
}

fn content_type(file: &str) -> &'static str {
    match file.rsplit('.').next().unwrap_or_default() {
        "css" => "text/css; charset=utf-8",
        "html" => "text/html; charset=utf-8",
        "ico" => "image/x-icon",
        "js" => "text/javascript; charset=utf-8",
        "json" => "application/json",
        "png" => "image/png",
        "svg" => "image/svg+xml",
        "txt" => "text/plain; charset=utf-8",
        "wasm" => "application/wasm",
        "webmanifest" => "application/manifest+json",
        "woff2" => "font/woff2",
        _ => "application/octet-stream",
    }
}

fn accepts(accept_encoding: &str, encoding: &str) -> bool {
    accept_encoding.split(',').any(|item| {
        let (name, weight) = item.split_once(';').unwrap_or((item, ""));
        let refused = weight.trim().strip_prefix("q=").is_some_and(|q| q.parse() == Ok(0.0));
        name.trim().eq_ignore_ascii_case(encoding) && !refused
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILES: [&str; 5] =
        ["index.html", "assets/a.js", "assets/a.js.br", "assets/a.js.gz", "../secret"];

    fn served(path: &str, accept_encoding: &str) -> Option<&'static str> {
        let read = |name: &str| FILES.into_iter().find(|file| *file == name);
        respond(path, accept_encoding, read).map(|reply| reply.body)
    }

    #[test]
    fn the_best_accepted_encoding_is_served() {
        assert_eq!(served("/assets/a.js", "gzip, deflate, br"), Some("assets/a.js.br"));
        assert_eq!(served("/assets/a.js", "br;q=0, gzip;q=0.5"), Some("assets/a.js.gz"));
        assert_eq!(served("/assets/a.js", ""), Some("assets/a.js"));
        assert_eq!(served("/", "br"), Some("index.html"));
    }

    #[test]
    fn app_routes_get_the_page_and_missing_assets_do_not() {
        assert_eq!(served("/entries/bigquery%3Ashop.sales", ""), Some("index.html"));
        assert_eq!(served("/assets/old.js", ""), None);
    }

    #[test]
    fn nothing_outside_the_folder_is_read() {
        assert_eq!(served("/../secret", ""), Some("index.html"));
    }
}
