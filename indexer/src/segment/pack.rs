//! `methods.pack`: the methods' text, in zstd frames small enough to unpack one for each hit.

use std::cell::RefCell;
use std::io;
use std::path::Path;

use graft_search::StoredMethod;
use memmap2::Mmap;
use zstd::bulk::{Compressor, Decompressor};

use super::bytes::map;

pub(super) const FILE_NAME: &str = "methods.pack";
const FRAME_BYTES: usize = 12 << 10;
const LEVEL: i32 = 3;
/// Well above a full frame plus the largest method; only damage gives more.
const MAX_UNPACKED_BYTES: usize = 4 << 20;

/// Where a method lies: its frame's offset, its own offset in the frame, and the lengths of its
/// text and of its name codes.
pub(super) type Place = [u32; 4];

pub(super) struct PackWriter {
    compressor: Compressor<'static>,
    file: Vec<u8>,
    frame: Vec<u8>,
}

impl PackWriter {
    pub(super) fn new() -> io::Result<Self> {
        let mut compressor = Compressor::new(LEVEL)?;
        compressor.include_checksum(true)?;
        Ok(Self {
            compressor,
            file: Vec::new(),
            frame: Vec::new(),
        })
    }

    pub(super) fn add(&mut self, method: &StoredMethod) -> io::Result<Place> {
        if self.frame.len() >= FRAME_BYTES {
            self.close_frame()?;
        }
        let place = [
            self.file.len(),
            self.frame.len(),
            method.text.len(),
            method.name_codes.len(),
        ];
        self.frame.extend(method.text.as_bytes());
        self.frame.extend(&method.name_codes);
        Ok(place.map(|number| number as u32))
    }

    fn close_frame(&mut self) -> io::Result<()> {
        self.file.extend(self.compressor.compress(&self.frame)?);
        self.frame.clear();
        Ok(())
    }

    pub(super) fn finish(mut self) -> io::Result<Vec<u8>> {
        self.close_frame()?;
        Ok(self.file)
    }
}

thread_local! {
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

pub(super) struct Pack(Mmap);

impl Pack {
    pub(super) fn open(segment: &Path) -> io::Result<Self> {
        map(&segment.join(FILE_NAME)).map(Self)
    }

    pub(super) fn method(&self, place: Place) -> Option<StoredMethod> {
        let [frame, offset, text, codes] = place.map(|number| number as usize);
        let packed = self.0.get(frame..)?;
        let packed = packed.get(..zstd::zstd_safe::find_frame_compressed_size(packed).ok()?)?;
        let size = zstd::zstd_safe::get_frame_content_size(packed).ok()?? as usize;
        let frame = DECOMPRESSOR
            .with_borrow_mut(|it| it.decompress(packed, size.min(MAX_UNPACKED_BYTES)))
            .ok()?;
        let (text, codes) = frame.get(offset..offset + text + codes)?.split_at(text);
        Some(StoredMethod {
            text: String::from_utf8(text.to_vec()).ok()?,
            name_codes: codes.to_vec(),
        })
    }
}
