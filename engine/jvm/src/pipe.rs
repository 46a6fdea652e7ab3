//! Frames from a pipe whose writer may stop in the middle of one, or write anything at all.

use std::io::{PipeReader, Read};
use std::os::fd::AsRawFd;

const LARGEST_FRAME: usize = 512 << 20;
const LENGTH_BYTES: usize = 4;

pub(crate) struct Frames {
    pipe: PipeReader,
    /// What has come of the next frame, its length included.
    partial: Vec<u8>,
}

pub(crate) enum Next {
    Frame(Vec<u8>),
    Nothing,
    /// The pipe is closed, or holds no frame.
    End,
}

impl Frames {
    pub(crate) fn new(pipe: PipeReader) -> Self {
        Frames {
            pipe,
            partial: Vec::new(),
        }
    }

    /// Gives up for now once nothing has come for `millis`.
    pub(crate) fn next(&mut self, millis: i32) -> Next {
        let mut chunk = [0; 16 << 10];
        loop {
            let length = self
                .partial
                .first_chunk()
                .map(|it| u32::from_be_bytes(*it) as usize);
            let missing = LENGTH_BYTES + length.unwrap_or(0) - self.partial.len();
            if missing == 0 {
                return Next::Frame(std::mem::take(&mut self.partial).split_off(LENGTH_BYTES));
            } else if missing > LARGEST_FRAME {
                return Next::End;
            }
            let mut pipe = libc::pollfd {
                fd: self.pipe.as_raw_fd(),
                events: libc::POLLIN,
                revents: 0,
            };
            // SAFETY: the pointer is to one live `pollfd`.
            if unsafe { libc::poll(&mut pipe, 1, millis) } <= 0 {
                return Next::Nothing;
            }
            let wanted = missing.min(chunk.len());
            match self.pipe.read(&mut chunk[..wanted]) {
                Ok(count @ 1..) => self.partial.extend(&chunk[..count]),
                _ => return Next::End,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn half_a_frame_does_not_block_and_a_huge_one_is_refused() {
        let (reader, mut writer) = std::io::pipe().unwrap();
        let mut frames = Frames::new(reader);
        writer.write_all(b"\0\0\0\x02a").unwrap();
        assert!(matches!(frames.next(0), Next::Nothing));
        writer.write_all(b"b\0\0\0\0text").unwrap();
        assert!(matches!(frames.next(0), Next::Frame(it) if it == b"ab"));
        assert!(matches!(frames.next(0), Next::Frame(it) if it.is_empty()));
        assert!(matches!(frames.next(0), Next::End));
    }
}
