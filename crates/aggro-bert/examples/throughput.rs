//! Times an adapter's training on short texts.
//!
//!     throughput <file of texts, one a line> <encoder> <steps> <rank, or 0 for whole layers>

use std::error::Error;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use aggro_bert::{BertSettings, Device, Encoder, Source};
use aggro_learn::{Context, Examples};
use aggro_progress::{Event, Progress};
use aggro_text::{Document, normalize};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [file, encoder, steps, rank] = &arguments[..] else {
        return Err("see the head of examples/throughput.rs for the arguments".into());
    };
    let mut settings = BertSettings::default();
    (settings.epochs, settings.adapter_rank) = (1, Some(rank.parse()?).filter(|&rank| rank > 0));
    let encoder = Encoder::load(&Source::parse(encoder), &Progress::default())?;
    let file = std::fs::read_to_string(file)?;
    let texts: Vec<_> = file
        .lines()
        .take(steps.parse::<usize>()? * settings.batch_size)
        .collect();
    let mut tokens = 0.0;
    for text in &texts {
        let ids = encoder.token_ids(&normalize(text))?;
        tokens += ids.len().min(settings.window_tokens + 2) as f64;
    }
    let documents: Vec<_> = texts.iter().map(|text| Document::Tweet(text)).collect();
    let classes: Vec<_> = (0..texts.len()).map(|row| row % 2).collect();

    let times = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&times);
    let context = Context::default().with_progress(Progress::new(move |event| {
        if !matches!(event, Event::Notice(_)) {
            heard
                .lock()
                .unwrap()
                .push((Instant::now(), processor_seconds()));
        }
        ControlFlow::Continue(())
    }));
    settings.fit(
        &Examples::new(documents, classes, 2)?,
        &encoder,
        Device::default(),
        &context,
    )?;

    let times = times.lock().unwrap();
    let (first, last) = (times[0], times[times.len() - 1]);
    let seconds = (last.0 - first.0).as_secs_f64();
    println!(
        "{tokens} tokens in {seconds:.1} s: {:.0} a second",
        tokens / seconds
    );
    if let (Some(before), Some(after)) = (first.1, last.1) {
        let seconds = after - before;
        println!(
            "{seconds:.1} processor seconds: {:.0} tokens in each",
            tokens / seconds
        );
    }
    Ok(())
}

/// On Linux, which counts them in hundredths.
fn processor_seconds() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/stat").ok()?;
    let user_and_system = status.rsplit_once(") ")?.1.split(' ').skip(11).take(2);
    user_and_system
        .map(|ticks| Some(ticks.parse::<f64>().ok()? / 100.0))
        .sum()
}
