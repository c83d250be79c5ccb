use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use aggro_pretrained::{ErrorKind, Files, HubSettings};
use aggro_progress::{Event, Progress};
use tempfile::TempDir;

use crate::mock::{Reply, Request, Server};
use crate::{assert_fails, fixture, load, open, sha256};

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const OTHER_COMMIT: &str = "ffffffffffffffffffffffffffffffffffffffff";
const WEIGHTS: &str = "model.safetensors";

/// What the hub would say, if each imitation were a model of `owner`.
fn honest(request: &Request) -> Reply {
    let imitation = request.path.split('/').nth(2).unwrap();
    match fs::read(fixture(imitation).join(request.file())) {
        Ok(bytes) => Reply::new(200, bytes.clone()).with("etag", format!("{:?}", sha256(&bytes))),
        Err(_) => Reply::new(404, Vec::new()).with("x-error-code", "EntryNotFound"),
    }
    .with("x-repo-commit", COMMIT)
}

fn weights() -> Vec<u8> {
    fs::read(fixture("e5").join(WEIGHTS)).unwrap()
}

struct Hub {
    server: Server,
    cache: TempDir,
    settings: HubSettings,
}

impl Hub {
    fn new(answer: impl Fn(&Request) -> Reply + Send + 'static) -> Self {
        let (server, cache) = (Server::start(answer), tempfile::tempdir().unwrap());
        let mut settings = HubSettings::new(cache.path());
        settings.endpoint = format!("{}/", server.address);
        Self {
            server,
            cache,
            settings,
        }
    }

    /// One that is honest about all but the weights.
    fn spoiling(spoil: impl Fn(Reply) -> Reply + Send + 'static) -> Self {
        Self::new(move |request| match request.file() {
            WEIGHTS => spoil(honest(request)),
            _ => honest(request),
        })
    }

    fn files(&self, model: &str) -> Files {
        Files::on_hub(model, self.settings.clone(), &Progress::default()).unwrap()
    }

    /// The cache has the three small files of e5, their blobs and the reference, and no more.
    #[track_caller]
    fn assert_no_weights(&self) {
        let kept = files_in(self.cache.path());
        assert_eq!(kept.len(), if cfg!(unix) { 7 } else { 4 }, "{kept:?}");
        assert!(kept.iter().all(|path| !path.ends_with(WEIGHTS)));
    }
}

fn files_in(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .flat_map(|entry| files_in(&entry.unwrap().path()))
            .collect(),
        Err(_) => vec![path.into()],
    }
}

#[test]
fn files_come_once_and_from_one_commit_into_the_usual_layout() {
    let mut hub = Hub::new(honest);
    let table = load(&open(fixture("sharded"))).unwrap();
    assert_eq!(load(&hub.files("owner/sharded")).unwrap(), table);
    let requests = hub.server.requests();
    assert_eq!(requests[0].path, "/owner/sharded/resolve/main/config.json");
    assert!(
        requests[1..]
            .iter()
            .all(|later| later.path.contains(COMMIT))
    );

    let model = hub.cache.path().join("models--owner--sharded");
    assert_eq!(fs::read_to_string(model.join("refs/main")).unwrap(), COMMIT);
    assert!(model.join(".no_exist").join(COMMIT).join(WEIGHTS).exists());
    let snapshot = model.join("snapshots").join(COMMIT);
    assert_eq!(load(&open(&snapshot)).unwrap(), table);
    if cfg!(unix) {
        let hash = sha256(&fs::read(fixture("sharded/config.json")).unwrap());
        let link = fs::read_link(snapshot.join("config.json")).unwrap();
        assert_eq!(link, Path::new("../../blobs").join(hash));
    }

    for offline in [false, true] {
        hub.settings.offline = offline;
        for model in ["owner/sharded", &format!("owner/sharded@{COMMIT}")] {
            assert_eq!(load(&hub.files(model)).unwrap(), table);
        }
    }
    assert_fails(
        load(&hub.files("owner/e5")),
        ErrorKind::Download,
        "HF_HUB_OFFLINE",
    );
    assert!(hub.server.requests().is_empty());
}

#[test]
fn a_revision_is_asked_for_and_held_to() {
    let hub = Hub::new(honest);
    load(&hub.files("owner/e5@refs/pr/3")).unwrap();
    let first = &hub.server.requests()[0];
    assert_eq!(first.path, "/owner/e5/resolve/refs%2Fpr%2F3/config.json");
    let other = load(&hub.files(&format!("owner/e5@{OTHER_COMMIT}")));
    assert_fails(other, ErrorKind::Download, "another commit");
}

#[test]
fn a_mirror_may_describe_files_in_answer_to_head_alone() {
    let hub = Hub::new(|request| match honest(request) {
        reply if request.is_head => reply,
        reply => reply.without("etag").without("x-repo-commit"),
    });
    assert_eq!(
        load(&hub.files("owner/e5")).unwrap(),
        load(&open(fixture("e5"))).unwrap()
    );
}

#[test]
fn old_layouts_come_from_the_hub_too() {
    let hub = Hub::new(honest);
    let table = load(&hub.files("owner/beto"));
    if cfg!(feature = "pytorch") {
        assert_eq!(table.unwrap(), load(&open(fixture("beto"))).unwrap());
    } else {
        assert_fails(table, ErrorKind::NotBuilt, "`pytorch` feature");
        let kept = files_in(hub.cache.path());
        assert!(kept.iter().all(|path| !path.ends_with("pytorch_model.bin")));
    }
}

#[test]
fn a_spoiled_download_is_an_error_and_leaves_nothing() {
    type Spoil = fn(Reply) -> Reply;
    let spoils: [(Spoil, &str); 10] = [
        (Reply::cut, "cut short"),
        (|reply| reply.cut().without("etag"), "cut short"),
        (|reply| reply.cut().without("content-length"), "altered"),
        (
            |reply| reply.without("content-length").without("etag"),
            "neither",
        ),
        (
            |reply| Reply {
                body: vec![0; reply.body.len()],
                ..reply
            },
            "altered",
        ),
        (|reply| reply.with("x-linked-size", 10), "longer"),
        (|reply| reply.with("x-linked-size", 1 << 30), "cut short"),
        (
            |reply| Reply {
                status: 503,
                ..reply
            },
            "503",
        ),
        (
            |reply| {
                Reply {
                    status: 302,
                    ..reply
                }
                .with("location", "/owner/e5/model.safetensors")
            },
            "without end",
        ),
        (
            |reply| {
                Reply {
                    status: 302,
                    ..reply
                }
                .with("location", "file:weights")
            },
            "not an http",
        ),
    ];
    for (spoil, words) in spoils {
        let mut hub = Hub::spoiling(spoil);
        assert_fails(load(&hub.files("owner/e5")), ErrorKind::Download, words);
        hub.assert_no_weights();

        let mended = Server::start(honest);
        hub.settings.endpoint = mended.address.clone();
        load(&hub.files("owner/e5")).unwrap();
        assert!(mended.requests().iter().all(|to| to.file() == WEIGHTS));
    }
}

#[test]
fn a_silent_server_times_out() {
    let mut hub = Hub::spoiling(|reply| Reply {
        stalls: true,
        ..reply.cut()
    });
    hub.settings.timeout = Duration::from_secs(2);
    assert_fails(load(&hub.files("owner/e5")), ErrorKind::Download, "timeout");
    hub.assert_no_weights();
}

#[test]
fn a_connection_that_drops_is_a_failed_download() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut hub = Hub::new(honest);
    hub.settings.endpoint = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    assert_fails(
        load(&hub.files("owner/e5")),
        ErrorKind::Download,
        "config.json of owner/e5",
    );
    assert!(files_in(hub.cache.path()).is_empty());
}

#[test]
fn a_model_that_cannot_be_had_is_named() {
    let replies = [
        (404, "EntryNotFound", "no such model"),
        (404, "RevisionNotFound", "or revision"),
        (401, "GatedRepo", "HF_TOKEN"),
    ];
    for (status, code, words) in replies {
        let hub = Hub::new(move |_| Reply::new(status, Vec::new()).with("x-error-code", code));
        assert_fails(load(&hub.files("owner/e5")), ErrorKind::Download, words);
    }
}

#[test]
fn pins_hold_for_downloads_and_for_the_cache() {
    let (right, wrong) = (sha256(&weights()), sha256(b"other"));
    for hub in [
        Hub::new(honest),
        Hub::spoiling(|reply| reply.without("etag")),
    ] {
        let pinned = |hash| load(&hub.files("owner/e5").pinned(&[(WEIGHTS, hash)]));
        assert_fails(pinned(&wrong), ErrorKind::Download, &wrong);
        hub.assert_no_weights();
        pinned(&right).unwrap();

        let cached = format!("models--owner--e5/snapshots/{COMMIT}/{WEIGHTS}");
        fs::write(hub.cache.path().join(cached), "other").unwrap();
        assert_fails(pinned(&right), ErrorKind::Encoder, "delete it");
    }
}

#[test]
fn progress_is_heard_and_can_cancel() {
    let hub = Hub::new(honest);
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&heard);
    let progress = Progress::new(move |event| match event {
        Event::Step(step) if step.stage == "downloading model.safetensors" && step.done > 0 => {
            log.lock().unwrap().push(step.total);
            ControlFlow::Break(())
        }
        _ => ControlFlow::Continue(()),
    });
    let files = Files::on_hub("owner/e5", hub.settings.clone(), &progress).unwrap();
    assert_fails(load(&files), ErrorKind::Cancelled, "cancelled");
    assert_eq!(*heard.lock().unwrap(), [weights().len() as u64]);
    hub.assert_no_weights();
}

#[test]
fn the_token_goes_to_the_endpoint_alone() {
    // A store's own tag looks like a SHA-256, and is not one.
    let store = Server::start(|_| Reply::new(200, weights()).with("etag", sha256(b"other")));
    let in_store = format!("{}/blob?signature=1", store.address);
    let mut hub = Hub::new(move |request| {
        let moved = |to: &str| Reply::new(307, Vec::new()).with("location", to);
        match request.file() {
            _ if request.path.starts_with("/old/") => moved(&request.path.replace("old", "owner")),
            WEIGHTS => moved(&in_store).with("x-linked-etag", sha256(&weights())),
            _ => honest(request),
        }
    });
    hub.settings.token = Some("secret".into());
    load(&hub.files("old/e5")).unwrap();
    for request in hub.server.requests() {
        assert_eq!(request.authorization.as_deref(), Some("Bearer secret"));
    }
    let tokens: Vec<_> = store
        .requests()
        .into_iter()
        .map(|to| to.authorization)
        .collect();
    assert_eq!(tokens, [None]);
}

#[test]
fn no_name_leads_out_of_the_cache() {
    let mut hub = Hub::new(|request| honest(request).with("etag", "../../../escaped"));
    hub.settings.cache = hub.cache.path().join("hub");
    load(&hub.files("owner/e5")).unwrap();
    let model = hub.settings.cache.join("models--owner--e5");
    assert!(
        files_in(hub.cache.path())
            .iter()
            .all(|path| path.starts_with(&model))
    );

    let hub = Hub::new(|request| honest(request).with("x-repo-commit", "../../escaped"));
    assert_fails(load(&hub.files("owner/e5")), ErrorKind::Download, "commit");
    assert!(files_in(hub.cache.path()).is_empty());
    for model in ["../e5", "owner/..", "owner/e5@../../a", "owner/e5@/a", "e5"] {
        let files = Files::on_hub(model, hub.settings.clone(), &Progress::default());
        assert_fails(files, ErrorKind::Download, "not owner/name");
    }
}

#[test]
fn a_cache_that_cannot_be_written_to_is_named() {
    let mut hub = Hub::new(honest);
    hub.settings.cache = hub.cache.path().join("file");
    fs::write(&hub.settings.cache, "").unwrap();
    assert_fails(load(&hub.files("owner/e5")), ErrorKind::Io, "HF_HOME");
}
