//! Where a server may listen: on loopback freely, and anywhere else only with a token and TLS.

use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::path::PathBuf;

use tonic::transport::{Identity, Server, ServerTlsConfig};

use crate::refusal::{Refusal, read_small, root_cause};
use crate::token::{Gate, Token};

/// A bound socket, and a server set up for it.
pub struct Listener {
    pub socket: TcpListener,
    /// What clients connect to.
    pub url: String,
    pub server: Server,
    /// To be put in front of every service but the health check.
    pub gate: Gate,
}

impl Listener {
    /// `tls` names the PEM files of a certificate chain and of its key.
    pub fn bind(
        address: &str,
        token: Option<Token>,
        tls: Option<(PathBuf, PathBuf)>,
    ) -> Result<Self, Refusal> {
        let resolved = address
            .to_socket_addrs()
            .ok()
            .and_then(|mut found| found.next());
        let resolved: SocketAddr = resolved.ok_or_else(|| {
            Refusal::new(
                format!("cannot listen on `{address}`"),
                "write ADDRESS:PORT, such as 127.0.0.1:7341",
            )
        })?;
        if !resolved.ip().is_loopback() && (token.is_none() || tls.is_none()) {
            return Err(Refusal::new(
                format!("{address} is not loopback, so it needs a token and TLS"),
                "add --token-file (or GRAFT_TOKEN), --tls-cert and --tls-key",
            ));
        }
        let mut server = Server::builder();
        if let Some((certificate, key)) = &tls {
            let identity = Identity::from_pem(
                read_small(certificate, "--tls-cert")?,
                read_small(key, "--tls-key")?,
            );
            server = server
                .tls_config(ServerTlsConfig::new().identity(identity))
                .map_err(|error| {
                    Refusal::new(
                        format!(
                            "cannot use {} with {}: {}",
                            certificate.display(),
                            key.display(),
                            root_cause(&error)
                        ),
                        "give a PEM certificate and its unencrypted PEM key",
                    )
                })?;
        }
        let bound = TcpListener::bind(resolved).and_then(|socket| {
            socket.set_nonblocking(true)?;
            Ok((socket.local_addr()?, socket))
        });
        let (local, socket) = bound.map_err(|error| {
            Refusal::new(
                format!("cannot listen on {address}: {error}"),
                "choose another with --listen; port 0 takes any free one",
            )
        })?;
        Ok(Self {
            socket,
            url: format!("{}://{local}", if tls.is_some() { "https" } else { "http" }),
            server,
            gate: Gate(token),
        })
    }
}
