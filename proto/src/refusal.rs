//! Why a server or a connection could not be set up.

use std::error::Error;
use std::path::Path;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refusal {
    pub cause: String,
    pub advice: String,
}

impl Refusal {
    pub fn new(cause: impl Into<String>, advice: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            advice: advice.into(),
        }
    }
}

/// Advice on a certificate that was refused.
pub const UNTRUSTED: &str = "give --tls-ca the certificate that signed the server's; a self-signed one must name \
                             the host and have basicConstraints=CA:FALSE (docs/index.md has the command)";

/// tonic wraps what went wrong in layers that say only "transport error".
pub fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// Reads a token, key or certificate; `option` is what the user named it with.
pub(crate) fn read_small(path: &Path, option: &str) -> Result<Vec<u8>, Refusal> {
    use std::io::Read;
    const LIMIT: u64 = 1 << 20;
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(LIMIT).read_to_end(&mut bytes));
    let refusal = |error| {
        Refusal::new(
            format!("cannot read {}: {error}", path.display()),
            format!("check {option}"),
        )
    };
    read.map(|_| bytes).map_err(refusal)
}
