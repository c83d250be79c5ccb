//! Low-rank adapters, and training that goes on from a model.

use std::ops::ControlFlow;

use aggro_bert::{Adapter, BertModel, BertSettings, Device, Error, Start};
use aggro_learn::{Context, Examples, Targets};
use aggro_progress::{Event, Progress};
use aggro_store::{from_bytes, to_bytes};
use aggro_text::Document;

use crate::training::{feed, fit_feeds};
use crate::{answers, documents, encoder, fit, largest_gap, settings, tweets};

fn adapting(frozen_layers: usize) -> BertSettings {
    let mut settings = settings();
    (settings.adapter_rank, settings.frozen_layers) = (Some(4), frozen_layers);
    settings
}

fn fit_from<'a>(
    start: impl Into<Start<'a>>,
    settings: &BertSettings,
    context: &Context,
) -> Result<BertModel, Error> {
    let (texts, classes) = tweets();
    let examples = Examples::new(documents(&texts), classes, 2)?;
    Ok(settings
        .fit(&examples, start, Device::default(), context)?
        .model)
}

/// Too slow to change anything, so that the result shows where training started.
fn still(mut settings: BertSettings) -> BertSettings {
    (settings.epochs, settings.learning_rate) = (1, Some(1e-12));
    settings
}

#[test]
fn an_adapter_learns_and_gives_its_very_model_back() {
    let (texts, classes) = tweets();
    let documents = documents(&texts);
    for frozen_layers in [0, 1, 2] {
        let model = fit(&adapting(frozen_layers));
        assert!(frozen_layers == 2 || answers(&model, &documents) == classes);
        let bytes = to_bytes(&model.adapter().unwrap()).unwrap();
        let applied = from_bytes::<Adapter>(&bytes)
            .unwrap()
            .apply(&encoder())
            .unwrap();
        assert_eq!(applied.scores(&documents), model.scores(&documents));

        let reloaded: BertModel = from_bytes(&to_bytes(&model).unwrap()).unwrap();
        assert_eq!(reloaded.scores(&documents), model.scores(&documents));
        assert!(to_bytes(&reloaded.adapter().unwrap()).unwrap() == bytes);
    }
    assert!(fit(&settings()).adapter().is_none());
}

#[test]
fn an_adapter_refuses_another_encoder() {
    let on_tuned_layers = fit_from(&fit(&settings()), &adapting(0), &Context::default()).unwrap();
    let outcome = on_tuned_layers.adapter().unwrap().apply(&encoder());
    assert!(matches!(outcome, Err(Error::OtherEncoder { .. })));
}

#[test]
fn training_goes_on_from_a_saved_model_with_or_without_an_adapter() {
    let probe = documents(&["que idiota", "hace sol"]);
    for before in [settings(), adapting(1)] {
        let start: BertModel = from_bytes(&to_bytes(&fit(&before)).unwrap()).unwrap();
        for after in [settings(), adapting(1)] {
            let model = fit_from(&start, &still(after.clone()), &Context::default()).unwrap();
            assert!(
                largest_gap(model.scores(&probe).as_ref(), start.scores(&probe).as_ref()) < 1e-2
            );
            if before.adapter_rank.and(after.adapter_rank).is_some() {
                let applied = model.adapter().unwrap().apply(&encoder()).unwrap();
                assert_eq!(applied.scores(&probe), start.scores(&probe));
            }
        }
    }
    let mut other_rank = adapting(1);
    other_rank.adapter_rank = Some(2);
    for (settings, name) in [(other_rank, "adapter_rank"), (adapting(0), "frozen_layers")] {
        let error = fit_from(&fit(&adapting(1)), &settings, &Context::default()).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
    }
}

#[test]
fn a_new_category_starts_beside_the_learnt_classes() {
    let (start, (texts, classes)) = (fit(&adapting(0)), tweets());
    let targets = Targets::new(classes, 2)
        .unwrap()
        .with_category(vec![Some(1.0); texts.len()]);
    let examples = Examples::of(documents(&texts), targets.unwrap()).unwrap();
    let fitted = still(adapting(0)).fit(&examples, &start, Device::default(), &Context::default());
    let probe = documents(&["que idiota"]);
    let scores = fitted.unwrap().model.scores(&probe);
    assert_eq!(scores[0][..2], start.scores(&probe)[0]);
    // Its prior, as 16 bits keep it.
    let prior = aggro_neural::Loss::new(examples.targets(), 0.0).priors()[2];
    assert!((scores[0][2] - prior).abs() < 2e-3 && prior > 1.0);
}

#[test]
fn each_network_of_feeds_goes_on_from_its_own() {
    let start = fit_feeds(5, 1, &Progress::default());
    let feeds = [feed(&[0; 5]), feed(&[1; 5])];
    let examples =
        Examples::new(feeds.each_ref().map(|feed| Document::Feed(feed)), [0, 1], 2).unwrap();
    let fitted = still(start.settings().clone()).fit(
        &examples,
        &start,
        Device::default(),
        &Context::default(),
    );
    let [before, after] =
        [start, fitted.unwrap().model].map(|model| model.embed(examples.documents()));
    assert!(largest_gap(before.as_ref(), after.as_ref()) < 1e-4);
}

#[test]
fn a_checkpoint_resumes_its_own_work_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let context = |seed, stop_at| {
        let progress = Progress::new(move |event| match event {
            Event::Step(step) if step.done == stop_at => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        });
        Context::seeded(seed).with_progress(progress.with_checkpoints(folder.path()))
    };
    let bytes = |start: &BertModel, context: &Context| {
        to_bytes(&fit_from(start, &adapting(0), context).unwrap()).unwrap()
    };
    let (start, other) = (fit(&still(adapting(0))), fit(&adapting(0)));
    assert!(fit_from(&start, &adapting(0), &context(0, 7)).is_err());
    // Only a resumed run skips step 3.
    assert!(bytes(&start, &context(0, 3)) == bytes(&start, &Context::seeded(0)));
    assert!(fit_from(&other, &adapting(0), &context(0, 3)).is_err());
    assert!(fit_from(&start, &adapting(0), &context(1, 3)).is_err());
}
