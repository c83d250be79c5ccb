//! Loads a forged model file, and predicts and explains with it.
#![no_main]

use aggro_fuzz::TWEET;
use aggro_profile::{Detector, Feed, Model, Profiler};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use safetensors::SafeTensors;
use safetensors::tensor::TensorView;
use xxhash_rust::xxh3::xxh3_128;

const EDGES: [&str; 10] = [
    "0",
    "1",
    "2",
    "7",
    "-1",
    "65536",
    "4294967295",
    "18446744073709551615",
    "3e38",
    "1e300",
];

/// The file with a good checksum, without which no mutation would get past the container.
fn signed(bytes: &[u8]) -> Option<Vec<u8>> {
    let (header_len, header) = SafeTensors::read_metadata(bytes).ok()?;
    let (start, end) = header.info("__checksum__")?.data_offsets;
    let data_start = size_of::<u64>() + header_len;
    let (before, after) = (&bytes[..data_start + start], &bytes[data_start + end..]);
    let checksum = xxh3_128(&[before, after].concat()).to_le_bytes();
    Some([before, &checksum, after].concat())
}

/// The file with one number or one array changed, and a header that agrees with the change.
fn edited(bytes: &[u8], seed: usize) -> Option<Vec<u8>> {
    let (_, header) = SafeTensors::read_metadata(bytes).ok()?;
    let mut metadata = header.metadata().clone()?;
    let mut tensors = SafeTensors::deserialize(bytes).ok()?.tensors();
    tensors.sort_by(|one, other| one.0.cmp(&other.0));
    let mut array;
    let (edits_number, edge, place) = (seed & 1 == 0, (seed >> 1) % EDGES.len(), seed >> 8);
    if edits_number {
        let json = metadata.values_mut().next()?;
        let starts: Vec<_> = (json.match_indices([':', '[', ',']))
            .map(|(before, _)| before + 1)
            .filter(|&start| json[start..].starts_with(|first: char| first.is_ascii_digit()))
            .collect();
        let start = starts[place.checked_rem(starts.len())?];
        let end = start + json[start..].find([',', ']', '}'])?;
        json.replace_range(start..end, EDGES[edge]);
    } else {
        let place = place.checked_rem(tensors.len())?;
        let tensor = &mut tensors[place].1;
        let (width, size) = (tensor.dtype().bitsize().div_ceil(8), tensor.data().len());
        array = [tensor.data(), &[0; 8]].concat();
        let mutated_size = fuzzer_mutate(&mut array, size, size + 8);
        // Most arrays must match another's length, so most edits keep it.
        let len = if edge < 2 { mutated_size } else { size } / width;
        *tensor = TensorView::new(tensor.dtype(), vec![len], &array[..len * width]).ok()?;
    }
    safetensors::serialize(tensors, Some(metadata)).ok()
}

fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    let is_blind = seed.is_multiple_of(5);
    match (!is_blind).then(|| edited(&bytes[..size], seed as usize / 5)) {
        Some(Some(file)) if file.len() <= most => {
            bytes[..file.len()].copy_from_slice(&file);
            file.len()
        }
        _ => fuzzer_mutate(bytes, size, most),
    }
});

fuzz_target!(|bytes: &[u8]| {
    let Ok(model) = Model::from_bytes(signed(bytes).as_deref().unwrap_or(bytes)) else {
        return;
    };
    model.summary();
    if let Ok(detector) = Detector::try_from(model.clone()) {
        detector.detect("").label();
        detector.detect(TWEET).label();
        detector
            .detect(&TWEET.repeat(2))
            .flagged_categories()
            .count();
        detector.explain(TWEET, 3);
        detector.spans("qué 1d10t4");
    }
    if let Ok(profiler) = Profiler::try_from(model) {
        let feed = Feed::new("someone", [TWEET, "hola"]);
        profiler.profile(&Feed::new("nobody", [""])).label();
        profiler.profile(&feed).label();
        profiler.explain(&feed, 3);
    }
});
