use std::fs;
use std::path::Path;

use aggro_pretrained::{Config, Error, ErrorKind, Weights};
use safetensors::Dtype;
use safetensors::tensor::TensorView;

use crate::{IMITATIONS, assert_fails, copy_of, edited, expected, fixture, load, open};

fn read(folder: impl AsRef<Path>) -> Result<Weights, Error> {
    let files = open(folder);
    Weights::open(&files, &Config::read(&files)?)
}

#[test]
fn tensors_equal_those_that_transformers_loads() {
    for name in IMITATIONS {
        let weights = read(fixture(name));
        if !cfg!(feature = "pytorch") && ["beto", "bertin"].contains(&name) {
            assert_fails(weights, ErrorKind::NotBuilt, "`pytorch` feature");
            continue;
        }
        let weights = weights.unwrap();
        let tensors: Vec<(String, [usize; 2], f64)> = expected(name, "tensors");
        assert_eq!(tensors.len(), 37);
        for (tensor, shape, theirs) in tensors {
            let values = weights.tensor(&tensor, shape).unwrap().into_iter();
            let terms = values
                .zip(1..)
                .map(|(x, place)| f64::from(x) * f64::from(place));
            assert!(
                (terms.sum::<f64>() - theirs).abs() < 1e-9,
                "{name}: {tensor}"
            );
        }
    }
}

#[test]
fn a_large_table_is_read_whole_and_holds_only_numbers() {
    let copy = copy_of("e5");
    let table = |dtype, values: &[f32]| {
        let bytes: Vec<_> = values.iter().flat_map(|x| x.to_le_bytes()).collect();
        let view = TensorView::new(dtype, vec![values.len()], &bytes).unwrap();
        let file = safetensors::serialize([("table", view)], None).unwrap();
        fs::write(copy.path().join("model.safetensors"), file).unwrap();
        read(&copy)?.tensor("table", [1, values.len()])
    };
    let values: Vec<_> = (0..200_001).map(|index| index as f32).collect();
    assert_eq!(table(Dtype::F32, &values).unwrap(), values);
    assert_fails(table(Dtype::I32, &[1.0]), ErrorKind::Encoder, "I32");
    let not_finite = table(Dtype::F32, &[1.0, f32::NAN]);
    assert_fails(not_finite, ErrorKind::Encoder, "not a number");
}

#[test]
fn weights_that_do_not_fit_the_configuration_are_refused() {
    let changes = [
        ("num_hidden_layers", 1, "more layers than the 1"),
        ("hidden_size", 1 << 24, "config.json implies"),
    ];
    for (field, value, words) in changes {
        let copy = edited("sharded", "config.json", |all| all[field] = value.into());
        assert_fails(load(&open(&copy)), ErrorKind::Encoder, words);
    }
    let tensor = read(fixture("e5")).unwrap().tensor("other", [1, 4]);
    assert_fails(tensor, ErrorKind::Encoder, "other is missing");
}

#[test]
fn a_file_that_is_not_whole_is_refused() {
    let mut files = vec![("sharded", "model-00002-of-00002.safetensors")];
    if cfg!(feature = "pytorch") {
        files.push(("beto", "pytorch_model.bin"));
        files.push(("bertin", "pytorch_model-00001-of-00002.bin"));
    }
    for (name, file) in files {
        let copy = copy_of(name);
        let path = copy.path().join(file);
        let whole = fs::read(&path).unwrap();
        for length in [0, 5, 100, whole.len() / 2, whole.len() - 1] {
            fs::write(&path, &whole[..length]).unwrap();
            assert_fails(load(&open(&copy)), ErrorKind::Encoder, file);
        }
        fs::write(&path, "version https://git-lfs.github.com/spec/v1\n").unwrap();
        assert_fails(read(&copy), ErrorKind::Encoder, "Git LFS pointer");
        fs::remove_file(&path).unwrap();
        assert_fails(read(&copy), ErrorKind::Encoder, file);
    }
}

#[test]
fn an_index_names_no_file_outside_its_folder() {
    let elsewhere = fixture("e5/model.safetensors");
    for shard in [
        "../a",
        "a/../../b",
        "..",
        "a\\b",
        "C:a",
        "",
        elsewhere.to_str().unwrap(),
    ] {
        let copy = edited("sharded", "model.safetensors.index.json", |index| {
            index["weight_map"]["pooler.dense.bias"] = shard.into();
        });
        assert_fails(read(&copy), ErrorKind::Encoder, "not a plain file name");
    }
}
