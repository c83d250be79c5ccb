//! From labelled texts to a trained BiGRU.

pub(crate) mod module;
mod objective;
mod start;
mod tuning;

use aggro_learn::{Context, Examples, Fitted, require};
use aggro_neural::{Contents, Device, Error, Random};
use aggro_text::Tokens;
use rayon::prelude::*;

use self::module::BiGru;
use self::objective::{Texts, TweetObjective};
use self::start::starting_lexicon;
use super::lexicon::{Lexicon, Word};
use super::model::{BiGruInputs, BiGruModel, Shared};
use super::profiles::ProfileChannel;
use super::settings::BiGruSettings;
use super::table::Table;
use crate::training::{Networks, fitted, splits};

impl BiGruSettings {
    pub(super) fn train(
        &self,
        examples: &Examples<'_>,
        inputs: BiGruInputs<'_>,
        device: Device,
        context: &Context,
    ) -> Result<Fitted<BiGruModel>, Error> {
        device.check()?;
        self.check_start(examples, inputs)?;
        let BiGruInputs {
            vectors,
            profilers,
            start,
        } = inputs;
        let weights = (
            vectors.map(Contents),
            profilers.iter().map(Contents).collect::<Vec<_>>(),
            start.map(Contents),
        );
        let work = (format!("{self:?}"), examples, weights, device, context.seed);
        let context = &context.with_progress(context.progress.of_work(work));

        let (architecture, targets) = (self.architecture(), examples.targets());
        let splits = splits(targets, self.networks, self.validation_share, context.seed)?;
        let tokenize = |tokens: &mut Tokens, &document| architecture.tokenize(document, tokens);
        let documents = examples.documents().par_iter();
        let tokenized: Vec<String> = documents.clone().map_init(Tokens::new, tokenize).collect();
        if tokenized.iter().all(String::is_empty) {
            return Err(aggro_learn::Error::NoText.into());
        }
        let mut shared = Shared {
            architecture,
            settings: self.clone(),
            outputs: examples.outputs(),
            lexicon: starting_lexicon(self, examples, &tokenized, inputs, context)?,
            profiles: match start {
                Some(start) => start.shared.profiles.clone(),
                None => ProfileChannel::select(profilers, examples, self.profile_features),
            },
        };
        let (lexicon, sizes) = (&shared.lexicon, shared.sizes());
        let texts = Texts {
            sequences: tokenized
                .into_par_iter()
                .map(|text| self.numbers(lexicon, &text))
                .collect(),
            profiles: documents
                .map(|&document| shared.profiles.one_hots(document))
                .collect(),
            words: lexicon.trained.words.words().collect(),
            lexicon,
        };

        let networks = Networks {
            schedule: self.schedule(),
            targets,
            balance: self.class_balance,
            splits: &splits,
            row_width: sizes.gru().gate_width().max(sizes.inputs),
            device,
            context,
        };
        let begin = |place: usize, random: &mut Random, device: &burn::tensor::Device| {
            let mut network = BiGru::new(sizes, random, device);
            if let Some(BiGruModel { members, .. }) = start {
                network = members[place % members.len()]
                    .network
                    .parameters
                    .assign_to(network);
            }
            (
                network,
                TweetObjective::new(self, &texts, place % lexicon.trained.columns()),
            )
        };
        let (parameters, tables) = networks.train(begin, TweetObjective::into_rows)?;
        if self.tune_vectors || self.quantize {
            shared.lexicon.trained = self.joined(lexicon, &tables)?;
        }
        let columns = (0..shared.lexicon.trained.columns()).cycle();
        let model = BiGruModel::new(shared, parameters.into_iter().zip(columns).collect());
        Ok(fitted(model, splits, BiGruModel::alone))
    }

    fn check_start(
        &self,
        examples: &Examples<'_>,
        inputs: BiGruInputs<'_>,
    ) -> Result<(), aggro_learn::Error> {
        let Some(start) = inputs.start else {
            return Ok(());
        };
        require(
            inputs.vectors.is_none() && inputs.profilers.is_empty(),
            "start",
            "given without vectors and profilers, since it has its own",
        )?;
        require(
            start.outputs() == examples.outputs(),
            "start",
            "a model with as many classes and categories as the examples have",
        )?;
        require(
            start.shared.architecture == self.architecture(),
            "start",
            "a model with the same `tokenizer`, `unit` and `hidden` as the settings",
        )
    }

    /// The steps that training reads of a text. All have their row in the lexicon's table.
    fn numbers(&self, lexicon: &Lexicon, text: &str) -> Box<[u32]> {
        let mut numbers = Vec::new();
        lexicon.read(self.unit, text, |word| {
            if let Word::Numbered(number) = word {
                numbers.push(number as u32);
            }
        });
        numbers.truncate(self.training_tokens);
        numbers.into()
    }

    /// Joins each word's vectors from the networks' input rows, the first of which is the unknown's.
    fn joined(&self, lexicon: &Lexicon, tables: &[Vec<f32>]) -> Result<Table, Error> {
        let words: Vec<_> = lexicon.trained.words.words().map(str::to_owned).collect();
        let width = lexicon.width();
        let mut rows = Vec::with_capacity(words.len() * tables.len() * (width - 1));
        for number in 1..=words.len() {
            for table in tables {
                rows.extend_from_slice(&table[number * width..][..width - 1]);
            }
        }
        Ok(Table::new(
            words,
            rows,
            [tables.len(), width - 1],
            self.quantize,
        )?)
    }
}
