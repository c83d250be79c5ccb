//! The commands, and the options that all of them take.

use aggro_profile::corpus::{Encoding, Format};
use aggro_profile::{Device, ReadOptions};
use clap::{Args, Parser, Subcommand, value_parser};

use crate::commands::{Cv, Download, Eval, Inspect, Predict, Rules, Train, VectorsCommand};
use crate::values::{device, separator};

const MAX_THREADS: i64 = 1024;

/// Detect aggressive tweets and profile their authors, offline.
#[derive(Debug, Parser)]
#[command(
    name = "aggro",
    version,
    after_help = "Try: echo 'cállate, nadie te preguntó' | aggro predict -"
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub data: DataOptions,
    #[command(flatten)]
    pub machine: MachineOptions,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Train a model on labelled tweets or feeds, and save it
    Train(Train),
    /// Score a kind of model by cross-validation
    Cv(Cv),
    /// Score a model on labelled data
    Eval(Eval),
    /// Classify tweets or feeds: one JSON line for each, in order
    Predict(Predict),
    /// Train word vectors, or look into them
    #[command(subcommand)]
    Vectors(VectorsCommand),
    /// Show a model's kind, labels, categories, rules, origin and settings
    Inspect(Inspect),
    /// Save a copy of a detector that allows or denies some phrases
    Rules(Rules),
    /// Get the large detector, which is more accurate than the embedded one and far slower
    Download(Download),
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading data")]
pub struct DataOptions {
    /// The column or JSON key that holds the text
    #[arg(long, global = true, value_name = "NAME")]
    text_column: Option<String>,
    /// The column that holds the label
    #[arg(long, global = true, value_name = "NAME")]
    label_column: Option<String>,
    /// A column that holds one category, as 0, 1 or a probability; repeat, or put commas between
    #[arg(long, global = true, value_name = "NAME", value_delimiter = ',')]
    category_column: Vec<String>,
    /// The column whose cells list categories, such as insult,threat
    #[arg(long, global = true, value_name = "NAME")]
    categories_column: Option<String>,
    /// The column, such as an author or a thread, whose groups are held out whole
    #[arg(long, global = true, value_name = "NAME")]
    group_column: Option<String>,
    /// The column that says how much each example counts in training
    #[arg(long, global = true, value_name = "NAME")]
    weight_column: Option<String>,
    /// The column that holds the author; it groups the rows into feeds
    #[arg(long, global = true, value_name = "NAME")]
    author_column: Option<String>,
    /// The column that holds a tweet's id
    #[arg(long, global = true, value_name = "NAME")]
    id_column: Option<String>,
    /// Which trait of a PAN truth file is the label, from 1 after the id [default: the last]
    #[arg(long = "trait", global = true, value_name = "N")]
    trait_column: Option<usize>,
    /// The layout, where the name does not tell: text, csv, tsv or jsonl
    #[arg(long, global = true)]
    format: Option<Format>,
    /// What separates a table's cells [default: found from the header]
    #[arg(long, global = true, value_name = "CHARACTER", value_parser = separator)]
    separator: Option<char>,
    /// The encoding of data with no byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, global = true, value_name = "NAME")]
    encoding: Option<Encoding>,
}

impl DataOptions {
    pub fn read_options(&self) -> ReadOptions {
        let mut options = ReadOptions::new();
        options.text_column = self.text_column.clone();
        options.label_column = self.label_column.clone();
        options.category_columns = self.category_column.clone();
        options.categories_column = self.categories_column.clone();
        options.group_column = self.group_column.clone();
        options.weight_column = self.weight_column.clone();
        options.author_column = self.author_column.clone();
        options.id_column = self.id_column.clone();
        options.trait_column = self.trait_column;
        options.format = self.format;
        options.separator = self.separator;
        options.encoding = self.encoding;
        options
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Running")]
pub struct MachineOptions {
    /// How many threads compute [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=MAX_THREADS))]
    pub threads: Option<u16>,
    /// Where networks run; other models always use the processor [default: cpu]
    #[arg(long, global = true, value_parser = device())]
    pub device: Option<Device>,
    /// Show no progress; notes and errors still go to standard error
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_options_do_not_clash() {
        <super::Arguments as clap::CommandFactory>::command().debug_assert();
    }
}
