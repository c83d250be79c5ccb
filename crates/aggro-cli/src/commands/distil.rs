//! `aggro distil`.

use std::path::PathBuf;

use aggro_profile::{BestConfig, Detector};
use clap::Args;

use crate::context::Context;
use crate::failure::Failure;
use crate::interrupt;
use crate::sources::{UnlabelledData, load_model};

#[derive(Debug, Args)]
pub struct Distil {
    #[command(flatten)]
    data: UnlabelledData,
    /// The slow detector, whose answers are to be learned
    #[arg(long, value_name = "MODEL")]
    teacher: PathBuf,
    /// The fast detector to start from [default: the embedded detector]
    #[arg(long, value_name = "MODEL")]
    from: Option<PathBuf>,
    /// Train its network on too, and not only heads on it
    #[arg(long)]
    fine_tune: bool,
    /// Seeds all randomness
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Where to save the model
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
}

impl Distil {
    pub fn run(&self, context: &Context) -> Result<(), Failure> {
        let Self {
            data,
            teacher,
            from,
            out,
            ..
        } = self;
        data.inputs().and([teacher]).and(from).check_output(out)?;
        let device = context.device.unwrap_or_default();
        let teacher = Detector::load(teacher)?.on(device)?;
        let config = BestConfig::new()
            .start_from(load_model(from.as_deref())?)
            .fine_tune(self.fine_tune)
            .seed(self.seed)
            .device(device)
            .progress(context.reporter.progress());
        let (_, texts) = data.read(context)?;
        let student = config.distil(&teacher, &texts)?;
        interrupt::saving(out, || student.save(out))?;
        let reporter = &context.reporter;
        reporter.finish(&format!(
            "saved {}: taught on {} messages",
            out.display(),
            texts.len()
        ));
        if let Some(gain) = student.gain() {
            reporter.finish(&format!(
                "by the teacher's verdicts on held-out messages, beside the model that it started from: {gain}"
            ));
        }
        Ok(())
    }
}
