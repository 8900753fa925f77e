//! What the connectors of Google's services share.

mod resource;

use anyhow::{Result, ensure};

pub use self::resource::Resource;

/// Splits `SCHEME://PROJECT/PART`. Gives the project and the part, if the scheme is that one.
pub fn address<'a>(scheme: &str, location: &'a str) -> Result<Option<(&'a str, Option<&'a str>)>> {
    let Some(rest) = location.strip_prefix(scheme).and_then(|rest| rest.strip_prefix("://")) else {
        return Ok(None);
    };
    let rest = rest.trim_end_matches('/');
    let (project, part) = rest.split_once('/').map_or((rest, None), |(a, b)| (a, Some(b)));
    // Old projects have a domain in front: `example.com:shop`.
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.' | ':');
    ensure!(
        project.starts_with(char::is_alphanumeric) && project.chars().all(is_allowed),
        "write the address as {scheme}://PROJECT, with the project's id"
    );
    Ok(Some((project, part)))
}

/// In the largest unit that gives it exactly.
pub fn duration(seconds: u64) -> String {
    let mut units = [(86_400, "day"), (3_600, "hour"), (60, "minute")].into_iter();
    let fits = |(size, _): &(u64, &str)| seconds > 0 && seconds.is_multiple_of(*size);
    let (size, unit) = units.find(fits).unwrap_or((1, "second"));
    format!("{} {unit}{}", seconds / size, if seconds == size { "" } else { "s" })
}
