//! The shared secret that clients show and servers check.

use std::path::Path;

use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::{Request, Status};

use crate::refusal::{Refusal, read_small};

const VARIABLE: &str = "GRAFT_TOKEN";
const HEADER: &str = "authorization";
const MAX_LENGTH: usize = 4096;

/// Has no `Debug`, so that it cannot reach a log.
#[derive(Clone)]
pub struct Token(AsciiMetadataValue);

impl Token {
    /// From `file`, or else from `GRAFT_TOKEN`; never from an argument, which others could see.
    pub fn find(file: Option<&Path>) -> Result<Option<Self>, Refusal> {
        match file {
            Some(file) => {
                Self::new(&String::from_utf8_lossy(&read_small(file, "--token-file")?)).map(Some)
            }
            None => std::env::var(VARIABLE)
                .ok()
                .filter(|text| !text.is_empty())
                .map(|text| Self::new(&text))
                .transpose(),
        }
    }

    /// For a server whose only clients are in the same process.
    pub fn random() -> Result<Self, Refusal> {
        let mut secret = [0; 32];
        let read = std::fs::File::open("/dev/urandom")
            .and_then(|mut source| std::io::Read::read_exact(&mut source, &mut secret));
        read.map_err(|error| {
            Refusal::new(format!("cannot read /dev/urandom: {error}"), "mount /dev")
        })?;
        Self::new(&blake3::Hash::from(secret).to_hex())
    }

    pub fn new(text: &str) -> Result<Self, Refusal> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let is_plain = (1..=MAX_LENGTH).contains(&text.len())
            && text.bytes().all(|byte| byte.is_ascii_graphic());
        let value = format!("Bearer {text}")
            .parse::<AsciiMetadataValue>()
            .ok()
            .filter(|_| is_plain);
        let mut value = value.ok_or_else(|| {
            Refusal::new(
                format!(
                    "the token must be one word of 1 to {MAX_LENGTH} printable ASCII characters"
                ),
                "make one with `openssl rand -hex 32`",
            )
        })?;
        value.set_sensitive(true);
        Ok(Self(value))
    }
}

/// A client's side: shows the token, if there is one.
#[derive(Clone)]
pub struct Pass(pub(crate) Option<Token>);

impl Interceptor for Pass {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(Token(value)) = &self.0 {
            request.metadata_mut().insert(HEADER, value.clone());
        }
        Ok(request)
    }
}

/// A server's side: demands the token, if there is one.
#[derive(Clone)]
pub struct Gate(pub(crate) Option<Token>);

impl Interceptor for Gate {
    fn call(&mut self, request: Request<()>) -> Result<Request<()>, Status> {
        let shown = request
            .metadata()
            .get(HEADER)
            .map(|value| value.as_bytes())
            .unwrap_or_default();
        match &self.0 {
            // blake3's hashes compare in constant time.
            Some(Token(wanted)) if blake3::hash(shown) != blake3::hash(wanted.as_bytes()) => {
                Err(Status::unauthenticated("the token is missing or wrong"))
            }
            _ => Ok(request),
        }
    }
}
