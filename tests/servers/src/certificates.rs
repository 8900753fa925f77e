//! An authority of the server's own, and a certificate from it for `localhost` alone.

use crate::process::{Home, run};

pub const AUTHORITY: &str = "authority.crt";
pub const CERTIFICATE: &str = "server.crt";
pub const KEY: &str = "server.key";

pub fn issue(home: &Home) {
    let request = |arguments: &str| {
        let common = "req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1";
        run(home.command("openssl").args(common.split(' ')).args(arguments.split(' ')), "")
    };
    request(&format!("-subj /CN=authority -keyout authority.key -out {AUTHORITY}"));
    request(&format!(
        "-subj /CN=localhost -keyout {KEY} -out {CERTIFICATE} -CA {AUTHORITY} -CAkey authority.key \
         -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE"
    ));
}
