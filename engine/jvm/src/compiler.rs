//! The JVMs that keep javac warm.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail};

use crate::jvm::{Cancel, Jvm, Launch, Launcher, Received, lock};
use crate::toolkit;
use crate::wire::{Message, Reader};

const BUILD: usize = 1;
const COMPILE: usize = 2;
const BATCH: usize = 3;
const BUILD_LIMIT: Duration = Duration::from_secs(3600);
const EDIT_LIMIT: Duration = Duration::from_secs(180);

/// Binary names with their class files.
pub(crate) type Classes = Vec<(String, Vec<u8>)>;
/// A result, or what javac said against it.
pub(crate) type Compiled<T> = Result<T, String>;

/// How one set of sources is compiled.
#[derive(Debug, Clone)]
pub(crate) struct Settings {
    pub(crate) encoding: String,
    pub(crate) options: Vec<String>,
    pub(crate) classpath: Vec<PathBuf>,
}

/// Many versions of one file, compiled as one.
pub(crate) struct Batch {
    pub(crate) classes: Classes,
    pub(crate) members: Vec<Member>,
}

pub(crate) struct Member {
    pub(crate) fate: Fate,
    /// The original lines of the method, if the edit lies within one body.
    pub(crate) method: Option<RangeInclusive<u32>>,
}

pub(crate) enum Fate {
    Rejected(String),
    /// Its method is in the batch's classes, under its position in the batch.
    Copied,
    /// It needs a compilation of its own.
    Alone,
}

/// A few compilers shared by all jobs, since each costs seconds to warm up.
pub(crate) struct Compilers {
    launcher: Arc<Launcher>,
    root: PathBuf,
    /// `None` is a place whose JVM has yet to start.
    idle: Mutex<Vec<Option<Jvm>>>,
    returned: Condvar,
    pub(crate) capacity: usize,
}

impl Compilers {
    pub(crate) fn new(launcher: Arc<Launcher>, root: &Path, capacity: usize) -> Compilers {
        Compilers {
            launcher,
            root: root.to_owned(),
            idle: Mutex::new((0..capacity).map(|_| None).collect()),
            returned: Condvar::new(),
            capacity,
        }
    }

    pub(crate) fn build(
        &self,
        settings: &Settings,
        sources: &[PathBuf],
        output: &Path,
        cancel: &Cancel,
    ) -> Result<Compiled<()>> {
        let mut request = request(BUILD, settings);
        request.text(output).texts(sources);
        Ok(compiled(self.ask(&request, BUILD_LIMIT, cancel)?)?.map(drop))
    }

    pub(crate) fn compile(
        &self,
        settings: &Settings,
        sources: &[(PathBuf, &[u8])],
        cancel: &Cancel,
    ) -> Result<Compiled<Classes>> {
        let mut request = request(COMPILE, settings);
        request.number(sources.len());
        for (path, content) in sources {
            request.text(path).bytes(content);
        }
        compiled(self.ask(&request, EDIT_LIMIT, cancel)?)
    }

    pub(crate) fn batch(
        &self,
        settings: &Settings,
        path: &Path,
        versions: &[&[u8]],
        cancel: &Cancel,
    ) -> Result<Batch> {
        let original = std::fs::read(path)?;
        let mut request = request(BATCH, settings);
        request.text(path).number(versions.len());
        for version in versions {
            let (head, tail) = shared_ends(&original, version);
            request
                .number(head)
                .number(tail)
                .bytes(&version[head..version.len() - tail]);
        }
        let Some(reply) = self.ask(&request, EDIT_LIMIT, cancel)? else {
            let alone = |_| Member {
                fate: Fate::Alone,
                method: None,
            };
            let members = versions.iter().map(alone).collect();
            return Ok(Batch {
                classes: Vec::new(),
                members,
            });
        };
        let mut reply = Reader(&reply);
        let classes = read_classes(&mut reply)?;
        let members = versions
            .iter()
            .map(|_| read_member(&mut reply))
            .collect::<Result<_>>()?;
        Ok(Batch { classes, members })
    }

    /// `None` if javac died or hung on the request.
    fn ask(&self, request: &Message, limit: Duration, cancel: &Cancel) -> Result<Option<Vec<u8>>> {
        let mut place = self.borrow(cancel)?;
        let reply = (|| {
            let mut jvm = match place.take() {
                Some(jvm) => jvm,
                None => self
                    .launcher
                    .start("CompilerMain", &self.launch(), cancel)?,
            };
            jvm.send(request);
            let Received::Reply(reply) = jvm.receive(limit, cancel)? else {
                return Ok(None);
            };
            place = Some(jvm);
            Ok(Some(reply))
        })();
        let mut idle = lock(&self.idle);
        idle.push(place);
        // The last is taken first, and should be a warm one.
        idle.sort_by_key(Option::is_some);
        self.returned.notify_one();
        reply
    }

    fn borrow(&self, cancel: &Cancel) -> Result<Option<Jvm>> {
        let mut idle = lock(&self.idle);
        loop {
            cancel.check()?;
            if let Some(place) = idle.pop() {
                return Ok(place);
            }
            let woken = self.returned.wait_timeout(idle, Duration::from_millis(20));
            idle = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    fn launch(&self) -> Launch {
        let options = [
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Xms128m",
            "-Xmn64m",
            "-Xss16m",
        ];
        Launch {
            directory: self.root.clone(),
            options: options.map(String::from).into(),
            classpath: toolkit::tools_jar(&self.launcher.jdk).into_iter().collect(),
            ..Launch::default()
        }
    }
}

/// How many bytes two versions share at the start, and how many more at the end.
pub(crate) fn shared_ends(one: &[u8], other: &[u8]) -> (usize, usize) {
    const BLOCK: usize = 256;
    let blocks = one.chunks_exact(BLOCK).zip(other.chunks_exact(BLOCK));
    let mut head = BLOCK * blocks.take_while(|(a, b)| a == b).count();
    head += one[head..]
        .iter()
        .zip(&other[head..])
        .take_while(|(a, b)| a == b)
        .count();
    let (one, other) = (&one[head..], &other[head..]);
    let blocks = one.rchunks_exact(BLOCK).zip(other.rchunks_exact(BLOCK));
    let tail = BLOCK * blocks.take_while(|(a, b)| a == b).count();
    let rest = one
        .iter()
        .rev()
        .skip(tail)
        .zip(other.iter().rev().skip(tail));
    (head, tail + rest.take_while(|(a, b)| a == b).count())
}

fn request(kind: usize, settings: &Settings) -> Message {
    let mut request = Message::new(kind);
    request
        .text(&settings.encoding)
        .texts(&settings.options)
        .texts(&settings.classpath);
    request
}

fn compiled(reply: Option<Vec<u8>>) -> Result<Compiled<Classes>> {
    let Some(reply) = reply else {
        return Ok(Err("javac crashed or did not finish".to_owned()));
    };
    let mut reply = Reader(&reply);
    Ok(if reply.flag()? {
        Ok(read_classes(&mut reply)?)
    } else {
        Err(reply.text()?)
    })
}

fn read_classes(reply: &mut Reader) -> Result<Classes> {
    (0..reply.number()?)
        .map(|_| Ok((reply.text()?, reply.bytes()?.to_vec())))
        .collect()
}

fn read_member(reply: &mut Reader) -> Result<Member> {
    let fate = match (reply.number()?, reply.text()?) {
        (0, message) => Fate::Rejected(message),
        (1, _) => Fate::Copied,
        (2, _) => Fate::Alone,
        (other, _) => bail!("the compiler sent the unknown state {other}"),
    };
    let (first, last) = (reply.number()?, reply.number()?);
    Ok(Member {
        fate,
        method: (first > 0).then_some(first..=last),
    })
}
