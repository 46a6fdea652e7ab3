//! Big-endian fields, as the workers' messages and class files both hold them.

use anyhow::{Context, Result};

/// A message being written.
#[derive(Debug, Default)]
pub(crate) struct Message(pub(crate) Vec<u8>);

impl Message {
    pub(crate) fn new(kind: usize) -> Message {
        let mut message = Message::default();
        message.number(kind);
        message
    }

    /// Saturates at the largest Java `int`.
    pub(crate) fn number(&mut self, value: usize) -> &mut Message {
        let value = i32::try_from(value).unwrap_or(i32::MAX);
        self.0.extend(value.to_be_bytes());
        self
    }

    pub(crate) fn flag(&mut self, value: bool) -> &mut Message {
        self.number(value.into())
    }

    pub(crate) fn bytes(&mut self, value: &[u8]) -> &mut Message {
        self.number(value.len()).0.extend_from_slice(value);
        self
    }

    pub(crate) fn text(&mut self, value: impl AsRef<std::ffi::OsStr>) -> &mut Message {
        self.bytes(value.as_ref().as_encoded_bytes())
    }

    pub(crate) fn texts(&mut self, values: &[impl AsRef<std::ffi::OsStr>]) -> &mut Message {
        self.number(values.len());
        for value in values {
            self.text(value);
        }
        self
    }
}

/// Bytes being read.
#[derive(Debug)]
pub(crate) struct Reader<'a>(pub(crate) &'a [u8]);

impl<'a> Reader<'a> {
    pub(crate) fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.0.split_off(..length).context("the data ends early")
    }

    pub(crate) fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    pub(crate) fn short(&mut self) -> Result<u16> {
        Ok(u16::from_be_bytes(self.take(2)?.try_into()?))
    }

    pub(crate) fn number(&mut self) -> Result<u32> {
        Ok(u32::from_be_bytes(self.take(4)?.try_into()?))
    }

    pub(crate) fn flag(&mut self) -> Result<bool> {
        Ok(self.number()? != 0)
    }

    pub(crate) fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.number()?;
        self.take(length as usize)
    }

    pub(crate) fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.bytes()?).into_owned())
    }
}
