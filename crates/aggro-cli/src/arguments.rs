//! The commands, and the options that all of them take.

use aggro_profile::Device;
use clap::{Args, Parser, Subcommand, value_parser};

use crate::commands::{
    Cv, Distil, Download, Eval, Inspect, Pick, Predict, Rules, Summarize, Train, VectorsCommand,
};
use crate::reading::DataOptions;
use crate::values::device;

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
    /// Score a model on labelled data, or compare two
    Eval(Eval),
    /// Classify tweets or feeds: one JSON line for each, in order
    Predict(Predict),
    /// Sum up messages by author and by target
    Summarize(Summarize),
    /// Choose the messages most worth labelling, as a table that `train` reads
    Pick(Pick),
    /// Teach a fast detector to answer as a slow one does, on unlabelled messages
    Distil(Distil),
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
