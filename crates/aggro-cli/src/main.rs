//! The `aggro` command: arguments, progress and printing over `aggro-profile`.

mod arguments;
mod batches;
mod commands;
mod context;
mod failure;
mod hints;
mod inputs;
mod interrupt;
mod output;
mod reading;
mod recipes;
mod report;
mod reporter;
mod sources;
mod values;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use arguments::{Arguments, Command};
use context::Context;
use failure::Failure;
use output::printable;
use reporter::Reporter;

fn main() -> ExitCode {
    let failure = match Arguments::try_parse() {
        Ok(arguments) => match run(&arguments) {
            Ok(()) => return ExitCode::SUCCESS,
            Err(failure) if failure.is_closed_pipe() => return ExitCode::SUCCESS,
            Err(failure) => failure,
        },
        Err(help) if !help.use_stderr() => help.exit(),
        Err(misuse) => Failure::Arguments(misuse),
    };
    // Nothing more can be done if standard error is closed too.
    let _ = match &failure {
        Failure::Arguments(misuse) => (misuse.to_string().lines())
            .try_for_each(|line| writeln!(io::stderr(), "{}", printable(line))),
        _ => writeln!(io::stderr(), "error: {}", printable(&failure.to_string())),
    };
    failure.exit_code()
}

fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments {
        command,
        data,
        machine,
    } = arguments;
    // These save nothing that could be left half written.
    if !matches!(command, Command::Predict(_) | Command::Inspect(_)) {
        interrupt::listen();
    }
    if let Some(threads) = machine.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()?;
    }
    let context = Context {
        reading: data.read_options(),
        reporter: Reporter::new(machine.quiet),
        device: machine.device,
    };
    context.check_device()?;
    let outcome = match command {
        Command::Train(train) => train.run(&context),
        Command::Cv(cv) => cv.run(&context),
        Command::Eval(eval) => eval.run(&context),
        Command::Predict(predict) => predict.run(&context),
        Command::Summarize(summarize) => summarize.run(&context),
        Command::Pick(pick) => pick.run(&context),
        Command::Distil(distil) => distil.run(&context),
        Command::Vectors(vectors) => vectors.run(&context),
        Command::Inspect(inspect) => inspect.run(),
        Command::Rules(rules) => rules.run(&context),
        Command::Download(download) => download.run(&context),
    };
    context.reporter.clear();
    outcome
}
