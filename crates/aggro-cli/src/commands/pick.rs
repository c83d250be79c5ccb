//! `aggro pick`.

use std::io::{self, Write};
use std::path::PathBuf;

use aggro_profile::Detector;
use aggro_profile::store::write_atomically;
use clap::Args;

use super::predict::csv::{BYTE_ORDER_MARK, cell, write_cells};
use crate::context::Context;
use crate::failure::Failure;
use crate::interrupt;
use crate::sources::{UnlabelledData, load_model};
use crate::values::within;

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
    /// Save the table there [default: print it]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Pick {
    pub fn run(&self, context: &Context) -> Result<(), Failure> {
        if let Some(out) = &self.out {
            self.data.inputs().and(&self.model).check_output(out)?;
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
            Some(out) => {
                interrupt::saving(out, || write_atomically(out, |file| file.write_all(&table)))
                    .map_err(Failure::unwritable(out))?
            }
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
