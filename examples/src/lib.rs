//! Small data for the examples and the tests, so that they run with no download.
//!
//! The tweets are the model-written ones in `data/starter`, and the feeds are generated from them.
//! Figures on them show that the code runs, not how well it does on real tweets.

pub mod disguises;
pub mod padding;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use aggro_profile::progress::Event;
use aggro_profile::{Feed, Feeds, Progress, Result, Tweets};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

const TWEETS_IN_A_FEED: usize = 12;
const OFFERS: [&str; 4] = ["OFERTA", "Solo hoy", "Precio especial", "Últimas piezas"];
const GOODS: [&str; 5] = ["audífonos", "tenis", "licuadora", "colchón", "pantalla"];

/// The file of one topic of the starter data, such as `sport`.
pub fn starter_file(topic: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../data/starter/{topic}.tsv"))
}

/// The starter tweets of these topics, labelled `aggressive` or `not-aggressive`.
pub fn starter_tweets(topics: &[&str]) -> Result<Tweets> {
    let mut rows = Vec::new();
    for topic in topics {
        let tweets = Tweets::read(starter_file(topic))?;
        rows.extend(
            tweets
                .texts()
                .iter()
                .cloned()
                .zip(tweets.labels().iter().cloned()),
        );
    }
    Ok(Tweets::new(rows))
}

/// `each` invented authors for each of three labels: a `bot` posts offers, and the others tweet
/// about `politics` or `sport`.
pub fn generated_feeds(each: usize, seed: u64) -> Result<Feeds> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let offers = (0..200).map(|_| offer(&mut random)).collect();
    let pools = [
        ("bot", offers),
        ("politics", starter_tweets(&["politics"])?.texts().to_vec()),
        ("sport", starter_tweets(&["sport"])?.texts().to_vec()),
    ];
    let authors = (0..each).flat_map(|_| &pools).enumerate();
    Ok(Feeds::new(authors.map(|(number, (label, pool))| {
        let tweets = pool.sample(&mut random, TWEETS_IN_A_FEED);
        (Feed::new(format!("author{number:03}"), tweets), *label)
    })))
}

/// Prints each notice, and the end of each stage, to standard error.
pub fn printed_progress() -> Progress {
    Progress::new(|event| {
        match event {
            Event::Notice(message) => eprintln!("note: {message}"),
            Event::Step(step) if step.done == step.total => {
                eprintln!("{} {}", step.stage, step.detail)
            }
            Event::Step(_) => {}
        }
        ControlFlow::Continue(())
    })
}

fn offer(random: &mut Pcg64Mcg) -> String {
    format!(
        "{}: {} a ${} https://example.com/{} #ofertas",
        OFFERS[random.random_range(0..OFFERS.len())],
        GOODS[random.random_range(0..GOODS.len())],
        random.random_range(99..3000),
        random.random_range(0..100_000),
    )
}
