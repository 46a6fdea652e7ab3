//! How a client reaches a server.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};

use crate::refusal::{Refusal, read_small, root_cause};
use crate::token::{Pass, Token};

/// How long a peer may be silent, while connecting or after a ping, before it counts as down.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Default)]
pub struct Credentials {
    pub token: Option<Token>,
    /// A PEM certificate to trust in the place of the system's.
    pub authority: Option<PathBuf>,
}

impl Credentials {
    /// Plain `http` is for loopback alone, so neither the token nor the code crosses a network bare.
    pub fn endpoint(&self, url: &str) -> Result<(Endpoint, Pass), Refusal> {
        let malformed = || {
            Refusal::new(
                format!("`{url}` is no server's address"),
                "write http://127.0.0.1:PORT or https://HOST:PORT",
            )
        };
        let mut endpoint = Endpoint::from_shared(url.to_owned()).map_err(|_| malformed())?;
        let host = endpoint
            .uri()
            .host()
            .ok_or_else(malformed)?
            .trim_matches(['[', ']'])
            .to_owned();
        let is_loopback =
            host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        match endpoint.uri().scheme_str() {
            Some("http") if is_loopback => {}
            Some("http") => {
                return Err(Refusal::new(
                    format!("{url} is not loopback, so it needs TLS"),
                    "write https://",
                ));
            }
            Some("https") => {
                let tls = ClientTlsConfig::new().domain_name(host).timeout(PATIENCE);
                let tls = match &self.authority {
                    Some(file) => {
                        tls.ca_certificate(Certificate::from_pem(read_small(file, "--tls-ca")?))
                    }
                    None => tls.with_native_roots(),
                };
                endpoint = endpoint.tls_config(tls).map_err(|error| {
                    Refusal::new(
                        format!("cannot set up TLS for {url}: {}", root_cause(&error)),
                        "give --tls-ca a PEM certificate",
                    )
                })?;
            }
            _ => return Err(malformed()),
        }
        let endpoint = endpoint
            .connect_timeout(PATIENCE)
            .http2_keep_alive_interval(PATIENCE)
            .keep_alive_timeout(PATIENCE);
        Ok((endpoint, Pass(self.token.clone())))
    }
}
