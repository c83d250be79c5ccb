//! `aggro pick`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use aggro_profile::corpus::Message;
use aggro_profile::{Detector, ReadOptions};
use clap::Args;

use super::predict::csv::{BYTE_ORDER_MARK, cell, write_cells};
use crate::context::Context;
use crate::failure::Failure;
use crate::sources::{UnlabelledData, load_model};
use crate::values::within;

/// CSV under one of these names would not be read back.
#[rustfmt::skip]
const OTHER_FORMATS: [&str; 7] = ["json", "jsonl", "ndjson", "ods", "parquet", "xls", "xlsx"];

#[derive(Debug, Args)]
pub struct Pick {
    #[command(flatten)]
    data: UnlabelledData,
    /// How many to choose
    #[arg(long, value_name = "N", value_parser = within(1..=u32::MAX as usize))]
    rows: usize,
    /// The detector that is to learn from them [default: the embedded detector]
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    /// Save the table there, as CSV [default: print it]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Pick {
    pub fn run(&self, context: &Context) -> Result<(), Failure> {
        if let Some(out) = &self.out {
            self.data.inputs().and(&self.model).check_output(out)?;
            check_table(out)?;
        }
        let detector = Detector::try_from(load_model(self.model.as_deref())?)?;
        let detector = detector.on(context.device.unwrap_or_default())?;
        let (ids, texts) = self.data.read(context)?;
        let picked = detector.pick(&texts, self.rows)?;
        // The label is left blank, since a guess there would sway whoever fills it in.
        let mut table = BYTE_ORDER_MARK.as_bytes().to_vec();
        write_cells(&mut table, ["id", "text", "label"].map(cell))?;
        for &row in &picked {
            write_cells(&mut table, [&ids[row], &texts[row], ""].map(cell))?;
        }
        match &self.out {
            Some(out) => context.save(out, &table)?,
            None => io::stdout().write_all(&table)?,
        }
        context.reporter.finish(&format!(
            "picked {} of {} messages; fill in the column `label`, with 1 for aggressive and 0 for not, and give the table to `aggro train best`",
            picked.len(),
            texts.len()
        ));
        Ok(())
    }
}

/// Refuses a misleading name, and an earlier round's table that someone has begun to fill in.
fn check_table(out: &Path) -> Result<(), Failure> {
    let refuse = |problem| Err(Failure::Usage(format!("{}: {problem}", out.display())));
    let extension = out.extension().unwrap_or_default();
    if OTHER_FORMATS
        .iter()
        .any(|other| extension.eq_ignore_ascii_case(other))
    {
        return refuse("the table is CSV; give it a name that ends in .csv");
    }
    // In this encoding any bytes are text, however a spreadsheet saved them.
    let reading = ReadOptions::new()
        .encoding("latin1".parse()?)
        .kept_column("label");
    let is_at_stake =
        |row: Result<Message, _>| !row.is_ok_and(|row| row.kept.concat().trim().is_empty());
    if out.is_file()
        && reading
            .messages(out)
            .is_ok_and(|mut rows| rows.any(is_at_stake))
    {
        return refuse("writing there would replace labels; choose another name");
    }
    Ok(())
}
