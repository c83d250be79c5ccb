//! `aggro inspect`.

use std::io;
use std::path::PathBuf;

use aggro_profile::Role;
use clap::Args;
use serde_json::Value;

use crate::failure::Failure;
use crate::output::{effect_of, write_json, write_table};
use crate::sources::load_model;

#[derive(Debug, Args)]
pub struct Inspect {
    /// A model file [default: the embedded detector]
    model: Option<PathBuf>,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn run(&self) -> Result<(), Failure> {
        let summary = load_model(self.model.as_deref())?.summary();
        let out = &mut io::stdout().lock();
        if self.json {
            return Ok(write_json(out, &summary)?);
        }
        let role = match summary.role {
            Role::Detector => "detector of single tweets".to_owned(),
            Role::Profiler { min_tokens } => {
                format!("profiler of feeds; abstains below {min_tokens} tokens")
            }
        };
        let mut rows = Vec::new();
        let mut add = |name: &str, value: String| rows.push(vec![name.to_owned(), value]);
        let metadata = &summary.metadata;
        for (name, values) in [
            ("name", metadata.name.as_slice()),
            ("language", &metadata.languages),
            ("licence", metadata.licence.as_slice()),
            ("source", &metadata.sources),
        ] {
            values.iter().for_each(|value| add(name, value.clone()));
        }
        add("kind", summary.kind.to_string());
        add("role", role);
        let remark = |name| match summary.aggressive_labels.contains(name) {
            true => ", means aggression",
            false => "",
        };
        for (label, count) in &summary.labels {
            add(
                "label",
                format!("{label} ({count} examples{})", remark(label)),
            );
        }
        if let Some(threshold) = summary.threshold {
            add("threshold", format!("{threshold:.4}"));
        }
        for (label, threshold) in &summary.label_thresholds {
            add("threshold", format!("{threshold:.4} for {label}"));
        }
        for (name, threshold) in &summary.categories {
            add(
                "category",
                format!("{name} (threshold {threshold:.4}{})", remark(name)),
            );
        }
        for rule in &summary.rules {
            add(effect_of(rule), rule.phrase().to_owned());
        }
        if summary.corrections > 0 {
            add("corrections", summary.corrections.to_string());
        }
        add("unmasks", summary.unmasks.to_string());
        add_rows("", &summary.details, &mut rows);
        Ok(write_table(out, &rows)?)
    }
}

/// A row for each value, named by its path.
fn add_rows(name: &str, value: &Value, rows: &mut Vec<Vec<String>>) {
    match value {
        Value::Object(fields) => {
            for (field, value) in fields {
                add_rows(
                    format!("{name}.{field}").trim_start_matches('.'),
                    value,
                    rows,
                );
            }
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            for (number, item) in (1..).zip(items) {
                match item.as_object() {
                    Some(fields) if fields.values().any(Value::is_object) => {
                        add_rows(&format!("{name}.{number}"), item, rows)
                    }
                    _ => rows.push(vec![name.to_owned(), item.to_string()]),
                }
            }
        }
        Value::String(text) => rows.push(vec![name.to_owned(), text.clone()]),
        other => rows.push(vec![name.to_owned(), other.to_string()]),
    }
}
