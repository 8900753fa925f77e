//! A last guard: whatever a driver or a service puts into an error, no credential gets through.

use std::cmp::Reverse;

use cairn_connectors::Config;
use percent_encoding::percent_decode_str;

const SECRET_NAMES: [&str; 5] = ["PASSWORD", "_PWD", "SECRET", "TOKEN", "CREDENTIAL"];
/// Hiding a shorter one wherever its letters stand would spell it out.
const SHORTEST: usize = 4;

pub struct Secrets(Vec<String>);

/// It needs no well-formed URL, since a malformed one is the likeliest to be quoted.
fn password(location: &str) -> Option<&str> {
    Some(location.split_once("://")?.1.rsplit_once('@')?.0.split_once(':')?.1)
}

impl Secrets {
    pub fn of(config: &Config) -> Self {
        let is_secret = |name: &str| SECRET_NAMES.iter().any(|it| name.to_uppercase().contains(it));
        let query = config.location.split(['?', '&']).skip(1).filter_map(|it| it.split_once('='));
        // A variable such as GOOGLE_APPLICATION_CREDENTIALS names a file, which errors should too.
        let variables =
            config.env.iter().filter(|(_, value)| !std::path::Path::new(value).is_file());
        let named = query.chain(variables.map(|(name, value)| (name.as_str(), value.as_str())));
        let written = named.filter(|(name, _)| is_secret(name)).map(|(_, value)| value);
        let spellings =
            |it: &str| [it.to_owned(), percent_decode_str(it).decode_utf8_lossy().into()];
        let mut all = Vec::from_iter(written.chain(password(&config.location)).flat_map(spellings));
        all.retain(|secret| secret.len() >= SHORTEST);
        all.sort_by_key(|secret| Reverse(secret.len()));
        Self(all)
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passwords_and_tokens_are_hidden_in_every_spelling() {
        let location =
            "postgres://ana:p%40ss/word@db/erp?sslmode=require&sslpassword=sesame".into();
        let env = [("LOOKERSDK_CLIENT_SECRET", "hush-hush"), ("PWD", "/srv")];
        let env = env.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        let secrets = Secrets::of(&Config { location, env, ..Config::default() });
        let hidden = secrets.hide("ana p%40ss/word p@ss/word sesame hush-hush require /srv");
        assert_eq!(hidden, "ana *** *** *** *** require /srv");
    }
}
