//! Fits the handcrafted model.

use super::columns::{Columns, Encoding, Standardizer, weighted};
use super::extraction::{EDGE, Extractor, Finding, push_characters};
use super::layout::Alphabet;
use super::resources::left_out;
use super::{Family, HandcraftedModel, HandcraftedSettings, Resources};
use crate::{Block, DenseBlock, Error, NgramBlock, NgramShape, Sequences, SparseRow};
use crate::{SvmSettings, Task, Vocabulary};
use aggro_learn::{Context, Examples, Fitted, require};
use aggro_progress::Progress;
use aggro_text::Document;
use rayon::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Documents are read in this many batches, each with a vocabulary of its own until they are
/// merged in order. The numbers of the words then do not depend on the number of threads.
const BATCHES: usize = 64;

/// The features of a training set, read and selected once, on which any choice of their families
/// can be fitted. [`HandcraftedSettings::extract`] makes them.
#[derive(Debug, Clone)]
pub struct HandcraftedFeatures {
    settings: HandcraftedSettings,
    svm: SvmSettings,
    task: Task,
    resources: Resources,
    vocabulary: Vocabulary,
    blocks: Vec<FamilyBlock>,
}

#[derive(Debug, Clone)]
struct FamilyBlock {
    family: Family,

    values: Values,
}

#[derive(Debug, Clone)]
enum Values {
    Ngrams(NgramBlock),
    Numbers(DenseBlock, Standardizer),
}

impl HandcraftedSettings {
    /// Learns from tweets or feeds. Each class needs at least two.
    ///
    /// The listener gets a notice of the families that are left out for want of a resource.
    pub fn fit(
        &self,
        examples: &Examples<'_>,
        resources: &Resources,
        context: &Context,
    ) -> Result<Fitted<HandcraftedModel>, Error> {
        self.extract(examples, resources, context)?
            .fit(&self.families, context)
    }

    /// The first half of [`fit`](Self::fit), for comparing choices of families.
    pub fn extract(
        &self,
        examples: &Examples<'_>,
        resources: &Resources,
        context: &Context,
    ) -> Result<HandcraftedFeatures, Error> {
        let (documents, progress) = (examples.documents(), &context.progress);
        let task = Task::new(examples.targets(), self.folds, context.seed)?;
        self.svm.check()?;
        let mut families = resources.allowed(&self.families, |notice| progress.notice(notice));
        require_some(&families)?;
        let mut tweets = documents.iter().flat_map(|document| document.tweets());
        if tweets.all(|tweet| aggro_text::normalize(tweet).trim().is_empty()) {
            return Err(aggro_learn::Error::NoText.into());
        }
        let mut resources = resources.clone();
        if families.contains(&Family::MeanVectors) {
            match resources.vectors_for(documents, &self.vector_training(context.seed), progress) {
                Err(Error::Vectors(aggro_embeddings::Error::NothingToLearn { .. })) => {
                    progress.notice(&left_out(
                        "the text is too little to learn vectors from",
                        &[Family::MeanVectors],
                    ));
                    families.retain(|&family| family != Family::MeanVectors);
                    require_some(&families)?;
                }
                vectors => resources.vectors = Some(Arc::new(vectors?)),
            }
        }
        let resources = resources.used_by(&families);

        let (findings, vocabulary) = read(documents, &families, &resources, progress)?;
        let (done, total) = (AtomicU64::new(0), families.len() as u64);
        let select = |(family, findings): (Family, Vec<Finding>)| {
            let blocks = self.select(family, &findings, documents, &task);
            progress.step(
                "selecting features",
                done.fetch_add(1, Ordering::Relaxed) + 1,
                total,
                "",
            )?;
            Ok(blocks)
        };
        let blocks = families
            .into_par_iter()
            .zip(findings)
            .with_max_len(1)
            .map(select);
        let blocks: Vec<Vec<FamilyBlock>> = blocks.collect::<Result<_, aggro_learn::Error>>()?;
        Ok(HandcraftedFeatures {
            settings: self.clone(),
            svm: self.svm.for_documents(documents),
            task,
            resources,
            vocabulary,
            blocks: blocks.into_iter().flatten().collect(),
        })
    }

    fn select(
        &self,
        family: Family,
        findings: &[Finding],
        documents: &[Document<'_>],
        task: &Task,
    ) -> Vec<FamilyBlock> {
        let block = |values| FamilyBlock { family, values };
        let Some(layout) = family.ngrams() else {
            let standardizer = Standardizer::fit(findings);
            let values = findings
                .iter()
                .flat_map(|finding| standardizer.apply(&finding.numbers));
            let dense = DenseBlock::new(standardizer.width(), values.collect());
            return vec![block(Values::Numbers(dense, standardizer))];
        };
        let select = |&(order, keep): &(usize, usize)| {
            let shape = NgramShape::new(order, keep, self.frequency);
            let ngrams = NgramBlock::select(task, shape, |document, out| match layout.alphabet {
                Alphabet::Characters => {
                    (documents[document].tweets()).for_each(|tweet| push_characters(tweet, out))
                }
                _ => out.clone_from(&findings[document].symbols),
            });
            block(Values::Ngrams(ngrams))
        };
        layout.orders.par_iter().map(select).collect()
    }
}

impl HandcraftedFeatures {
    /// The families that were read: those of the settings that the resources allowed.
    pub fn families(&self) -> Vec<Family> {
        let mut families: Vec<Family> = self.blocks.iter().map(|block| block.family).collect();
        families.dedup();
        families
    }

    /// Fits a model on those of [`families`](Self::families) that are `wanted`.
    pub fn fit(
        &self,
        wanted: &[Family],
        context: &Context,
    ) -> Result<Fitted<HandcraftedModel>, Error> {
        let mut settings = self.settings.clone();
        settings.families = self.families();
        settings.families.retain(|family| wanted.contains(family));
        require_some(&settings.families)?;
        let blocks = self
            .blocks
            .iter()
            .filter(|block| wanted.contains(&block.family));
        let as_blocks: Vec<&dyn Block> = blocks.clone().map(|block| block as _).collect();
        let linear = self
            .svm
            .fit_views(&self.task, &as_blocks, &context.progress)?;
        Ok(self.task.fitted(context.wants_held_out, |view| {
            let mut vocabulary = Vocabulary::default();
            let columns = blocks
                .clone()
                .map(|block| self.columns(block, view, &mut vocabulary));
            HandcraftedModel {
                columns: columns.collect(),
                settings: settings.clone(),
                resources: self.resources.used_by(&settings.families),
                vocabulary,
                linear: linear[view].clone(),
            }
        }))
    }

    /// A block's columns, with the strings that they use moved into `kept`.
    fn columns(&self, block: &FamilyBlock, view: usize, kept: &mut Vocabulary) -> Columns {
        let encoding = match &block.values {
            Values::Ngrams(ngrams) if has_strings(block.family) => {
                let renumber = |id| {
                    if id == EDGE {
                        id
                    } else {
                        kept.intern(self.vocabulary.word(id))
                    }
                };
                Encoding::Ngrams(ngrams.table_of(view).renumbered(renumber))
            }
            Values::Ngrams(ngrams) => Encoding::Ngrams(ngrams.table_of(view)),
            Values::Numbers(_, standardizer) => Encoding::Numbers(standardizer.clone()),
        };
        Columns {
            family: block.family,
            weight: block.family.weight(),
            encoding,
        }
    }
}

fn require_some(families: &[Family]) -> Result<(), aggro_learn::Error> {
    let expected = "a list with at least one family whose resources are given";
    require(!families.is_empty(), "families", expected)
}

fn has_strings(family: Family) -> bool {
    family
        .ngrams()
        .is_some_and(|layout| layout.alphabet == Alphabet::Strings)
}

/// For each family, what it found in each document; and the strings behind the symbols.
fn read(
    documents: &[Document<'_>],
    families: &[Family],
    resources: &Resources,
    progress: &Progress,
) -> Result<(Vec<Vec<Finding>>, Vocabulary), aggro_learn::Error> {
    // Characters are quicker to read again than to keep.
    let mut kept = families.to_vec();
    kept.retain(|&family| family != Family::CharacterNgrams);
    let done = AtomicU64::new(0);
    let read_batch = |batch: &[Document<'_>]| {
        let (mut extractor, mut strings) = (Extractor::default(), Vocabulary::default());
        let mut findings = vec![Vec::new(); families.len()];
        for &document in batch {
            extractor.read(document, &kept, resources, |text| strings.intern(text));
            for (findings, &family) in findings.iter_mut().zip(families) {
                findings.push(extractor.finding(family).clone());
            }
        }
        let done = done.fetch_add(batch.len() as u64, Ordering::Relaxed) + batch.len() as u64;
        progress.step("reading features", done, documents.len() as u64, "")?;
        Ok((findings, strings))
    };
    let batches = documents
        .par_chunks(documents.len().div_ceil(BATCHES))
        .map(read_batch);

    let (mut all, mut vocabulary) = (vec![Vec::new(); families.len()], Vocabulary::default());
    for (findings, strings) in batches.collect::<Result<Vec<_>, aggro_learn::Error>>()? {
        let ids = 0..strings.len() as u32;
        let numbers: Vec<u32> = ids.map(|id| vocabulary.intern(strings.word(id))).collect();
        for ((all, mut findings), &family) in all.iter_mut().zip(findings).zip(families) {
            for finding in findings.iter_mut().filter(|_| has_strings(family)) {
                finding.symbols = renumbered(&finding.symbols, &numbers);
            }
            all.extend(findings);
        }
    }
    Ok((all, vocabulary))
}

fn renumbered(symbols: &Sequences, numbers: &[u32]) -> Sequences {
    // A cleared clone has exactly the room that is needed.
    let mut renumbered = symbols.clone();
    renumbered.clear();
    for sequence in symbols.iter() {
        renumbered.extend(
            sequence
                .iter()
                .map(|&id| if id == EDGE { id } else { numbers[id as usize] }),
        );
        renumbered.end_sequence();
    }
    renumbered
}

impl FamilyBlock {
    fn unweighted(&self) -> &dyn Block {
        match &self.values {
            Values::Ngrams(block) => block,
            Values::Numbers(block, _) => block,
        }
    }
}

impl Block for FamilyBlock {
    fn documents(&self) -> usize {
        self.unweighted().documents()
    }

    fn width(&self, view: usize) -> usize {
        self.unweighted().width(view)
    }

    fn append(&self, view: usize, document: usize, offset: usize, row: &mut SparseRow) {
        weighted(self.family.weight(), row, |row| {
            self.unweighted().append(view, document, offset, row)
        });
    }
}
