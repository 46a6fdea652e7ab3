//! Options that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use graft_indexer::{missing_shards, problem};
use graft_jvm::Isolation;
use graft_localize::{Report, ReportTechnique};
use graft_proto::{Credentials, Listener, Token};
use graft_repair::Preparation;
use graft_repair::Reported;
use graft_search::{Corpus, Federation, LeakFilter};

use crate::output;
use crate::progress::StatusLine;

const MAX_JOBS: usize = 256;

/// How the project is built and its tests are run.
#[derive(clap::Args)]
#[command(next_help_heading = "Building and testing")]
pub(crate) struct Testing {
    /// A test that exposes the bug; other failing tests are then set aside. May be repeated
    #[arg(long = "test", value_name = "CLASS[#METHOD]")]
    exposing: Vec<String>,

    /// How many JVMs work at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = jobs)]
    jobs: Option<usize>,

    /// An argument for Maven or Gradle, such as -Pfast; may be repeated
    #[arg(long = "build-arg", value_name = "ARG", allow_hyphen_values = true)]
    build_args: Vec<String>,

    /// An option for the tests' JVM, such as -Duser.timezone=UTC; may be repeated
    #[arg(long = "jvm-arg", value_name = "ARG", allow_hyphen_values = true)]
    jvm_args: Vec<String>,

    /// Let the tests, and so the candidate patches, reach the network
    #[arg(long)]
    allow_network: bool,

    /// Run the tests in a private copy but with all your rights
    #[arg(long)]
    no_sandbox: bool,

    /// Run the build and the tests again even if no file has changed since the last run
    #[arg(long)]
    no_cache: bool,
}

impl Testing {
    pub(crate) fn preparation(&self) -> Preparation {
        Preparation {
            jobs: self.jobs.unwrap_or_else(cores),
            cache: !self.no_cache,
            exposing: self.exposing.clone(),
            isolation: match (self.no_sandbox, self.allow_network) {
                (true, _) => Isolation::Off,
                (_, true) => Isolation::Networked,
                _ => Isolation::Closed,
            },
            build_args: self.build_args.clone(),
            jvm_args: self.jvm_args.clone(),
            ..Preparation::default()
        }
    }
}

/// The corpus to search.
#[derive(clap::Args)]
#[command(next_help_heading = "Corpus")]
pub(crate) struct Indexes {
    /// An index to search: its folder, or a server's URL; may be repeated
    #[arg(long = "index", value_name = "FOLDER|URL")]
    pub(crate) locations: Vec<String>,

    /// Which of the corpus's copies of the faulty code to leave out
    #[arg(long, value_name = "FILTER", default_value = "none",
        value_parser = PossibleValuesParser::new(LeakFilter::NAMES).try_map(|name| name.parse::<LeakFilter>()))]
    pub(crate) leak_filter: LeakFilter,

    #[command(flatten)]
    access: Access,
}

/// How servers are reached.
#[derive(clap::Args)]
pub(crate) struct Access {
    /// The file that holds the servers' token [default: the variable GRAFT_TOKEN]
    #[arg(long, value_name = "FILE")]
    pub(crate) token_file: Option<PathBuf>,

    /// The PEM certificate to trust for https [default: the variable GRAFT_TLS_CA, or the system's]
    #[arg(long, value_name = "FILE")]
    tls_ca: Option<PathBuf>,
}

impl Access {
    pub(crate) fn authority(&self) -> Option<PathBuf> {
        let from_environment = || {
            std::env::var_os("GRAFT_TLS_CA")
                .filter(|path| !path.is_empty())
                .map(PathBuf::from)
        };
        self.tls_ca.clone().or_else(from_environment)
    }

    pub(crate) fn credentials(&self) -> Result<Credentials> {
        Ok(Credentials {
            token: Token::find(self.token_file.as_deref()).map_err(problem)?,
            authority: self.authority(),
        })
    }
}

/// How a server proves who it is.
#[derive(clap::Args)]
pub(crate) struct Serving {
    /// The server's PEM certificate chain
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// The certificate's PEM key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
}

impl Serving {
    pub(crate) fn bind(&self, address: &str, token: Option<Token>) -> Result<Listener> {
        Ok(Listener::bind(
            address,
            token,
            self.tls_cert.clone().zip(self.tls_key.clone()),
        )
        .map_err(problem)?)
    }
}

impl Indexes {
    pub(crate) fn open(&self, status: &StatusLine) -> Result<Federation> {
        if self.locations.is_empty() {
            return Ok(Federation(Vec::new()));
        }
        status.set("Opening the index");
        let credentials = self.access.credentials()?;
        let corpus = graft_indexer::open(&self.locations, &credentials, &|note| status.note(note))?;
        if let Some(missing) = missing_shards(corpus.describe().iter().map(|shard| shard.share)) {
            status.note(&missing);
        }
        Ok(corpus)
    }
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

pub(crate) fn count(text: &str) -> Result<usize, &'static str> {
    text.parse()
        .ok()
        .filter(|&count| count > 0)
        .ok_or("give a whole number from 1 up")
}

pub(crate) fn jobs(text: &str) -> Result<usize, String> {
    let jobs = count(text).ok().filter(|&jobs| jobs <= MAX_JOBS);
    jobs.ok_or(format!("give a whole number from 1 to {MAX_JOBS}"))
}

pub(crate) fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = humantime::parse_duration(text)
        .ok()
        .filter(|duration| !duration.is_zero());
    duration.ok_or("give a time above zero with its unit, such as 30s, 5m or 2h")
}

/// A bug report, and the earlier ones.
#[derive(clap::Args)]
pub(crate) struct Reports {
    /// A bug report: text, Markdown, or an export of GitHub, Jira or Bench4BL; - reads standard input
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// Earlier reports, whose fixes count where they are alike: an export, or a folder or zip of them
    #[arg(long, value_name = "PATH", requires = "report")]
    earlier: Option<PathBuf>,
}

impl Reports {
    pub(crate) fn read(&self, technique: ReportTechnique) -> anyhow::Result<Option<Reported>> {
        let Some(report) = self.report.as_deref().map(Report::read).transpose()? else {
            return Ok(None);
        };
        let archives = self.earlier.iter().flat_map(|it| Report::archives_in(it));
        let archives = Vec::from_iter(archives.map(|it| it.display().to_string()));
        if !archives.is_empty() {
            let note = format!(
                "a zip in a folder is not read; unpack it if it holds exports: {}",
                output::first_of(&archives)
            );
            output::say(output::labelled("note:", &note));
        }
        let earlier = self
            .earlier
            .as_deref()
            .map(Report::read_all)
            .transpose()?
            .unwrap_or_default();
        Ok(Some(Reported {
            report,
            earlier,
            technique,
        }))
    }
}
