use graft_proto::Credentials;
use graft_search::{Bag, Corpus, Variant};
use graft_testkit::{TempDir, checkout, folder, write};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::harness::{Run, Server, command, graft};

const SEARCH: &str = "search --at Invoice.java:25 --top 50 --json";

/// The examples, indexed whole and in three shards.
fn indexes() -> TempDir {
    let work = folder(&[(
        "Invoice.java",
        include_str!("../../examples/invoice/src/main/java/invoice/Invoice.java"),
    )]);
    for options in [
        "whole",
        "split --shard 1/3",
        "split --shard 2/3",
        "split --shard 3/3",
    ] {
        Run::of(
            command(&work, &format!("index build --out {options}"))
                .arg(checkout().join("examples")),
        )
        .exits(0);
    }
    work
}

#[test]
fn served_shards_give_the_hits_of_one_local_index() {
    let work = indexes();
    let expected = graft(&work, &format!("{SEARCH} --index whole"))
        .exits(0)
        .json();
    assert!(expected["hits"].as_array().unwrap().len() > 3);
    let [first, second] = [1, 2].map(|number| {
        Server::start(
            &work,
            &format!("index serve split/shard-{number}-of-3 --listen 127.0.0.1:0"),
        )
    });
    let mixed = format!(
        "{SEARCH} --index {} --index {} --index split/shard-3-of-3",
        first.url, second.url
    );
    // While the servers hold two of the shards open, others read the same folders.
    let searches = [
        mixed.clone(),
        format!("{SEARCH} --index split"),
        format!("{SEARCH} --index split --index {}", first.url),
    ];
    std::thread::scope(|scope| {
        for words in &searches {
            scope.spawn(|| assert_eq!(graft(&work, words).exits(0).json(), expected));
        }
    });
    let down = format!("the index at {} is down", second.url);
    drop(second);
    graft(&work, &mixed).refuses(&down);
}

#[test]
fn a_server_that_dies_or_changes_during_a_run_is_named() {
    let work = indexes();
    let server = Server::start(&work, "index serve split/shard-2-of-3 --listen 127.0.0.1:0");
    let url = server.url.clone();
    let corpus =
        graft_indexer::open(std::slice::from_ref(&url), &Credentials::default(), &|_| {}).unwrap();
    let search = || {
        corpus
            .search(Variant::K3WMD, &Bag::default(), 5)
            .map_err(|error| error.to_string())
    };
    let restart = |shard: &str| {
        Server::start(
            &work,
            &format!(
                "index serve {shard} --listen {}",
                url.trim_start_matches("http://")
            ),
        )
    };
    drop(server);
    assert!(
        search()
            .unwrap_err()
            .contains(&format!("shard 2/3 at {url} is down"))
    );
    let server = restart("split/shard-2-of-3");
    assert_eq!(search(), Ok(Vec::new()));
    drop(server);
    let _server = restart("whole");
    assert!(search().unwrap_err().contains("other shards"));
}

#[test]
fn a_token_and_tls_guard_searches_but_not_the_health_check() {
    let work = indexes();
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    write(work.path(), "host.pem", identity.cert.pem());
    write(
        work.path(),
        "host.key",
        identity.signing_key.serialize_pem(),
    );
    write(work.path(), "token", "\u{feff}open-sesame\r\n");
    let server = Server::start(
        &work,
        "index serve whole --listen 127.0.0.1:0 --token-file token --tls-cert host.pem --tls-key host.key",
    );
    let search = |token: &str, words: &str| {
        Run::of(
            command(&work, &format!("{SEARCH} --index {} {words}", server.url))
                .env("GRAFT_TOKEN", token),
        )
    };
    assert_eq!(
        search("open-sesame", "--tls-ca host.pem").exits(0).json(),
        graft(&work, &format!("{SEARCH} --index whole")).json()
    );
    search("guess", "--tls-ca host.pem").refuses("token is missing or wrong");
    search("", "--tls-ca host.pem").refuses("token is missing or wrong");
    search("open-sesame", "").refuses("--tls-ca");

    let credentials = Credentials {
        token: None,
        authority: Some(work.path().join("host.pem")),
    };
    let status = tokio::runtime::Runtime::new().unwrap().block_on(async {
        let channel = credentials
            .endpoint(&server.url)
            .unwrap()
            .0
            .connect()
            .await
            .unwrap();
        let request = HealthCheckRequest {
            service: "graft.index.v1.Index".to_owned(),
        };
        HealthClient::new(channel)
            .check(request)
            .await
            .unwrap()
            .into_inner()
            .status()
    });
    assert_eq!(status, ServingStatus::Serving);
}

/// Both refusals come before any socket is opened.
#[test]
fn beyond_loopback_nothing_is_served_or_sent_in_the_clear() {
    let work = indexes();
    Run::of(command(&work, "index serve whole --listen 0.0.0.0:0").env("GRAFT_TOKEN", "secret"))
        .refuses("needs a token and TLS");
    let refusal = Credentials::default()
        .endpoint("http://index.invalid:7341")
        .err()
        .unwrap();
    assert!(refusal.cause.contains("needs TLS"));
}
