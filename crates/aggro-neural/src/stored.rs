//! What every network's model file holds.

use aggro_learn::{Outputs, all_moderate};
use aggro_store::{Error, Reader, Writer};

/// Writes the numbers of classes and of categories.
pub fn store_outputs(outputs: Outputs, out: &mut Writer) {
    out.value("classes", &outputs.classes);
    out.value("categories", &outputs.categories);
}

/// Reads them. A file that names no categories has none.
pub fn restore_outputs(from: &Reader<'_>) -> Result<Outputs, Error> {
    let outputs = Outputs {
        classes: from.value("classes")?,
        categories: from.optional("categories")?.unwrap_or(0),
    };
    let invalid = || from.invalid("its number of classes or of categories is out of range");
    outputs.is_valid().then_some(outputs).ok_or_else(invalid)
}

/// Reads an array of `count` weights, none of which is large enough to overflow a score.
pub fn restore_weights(from: &Reader<'_>, name: &str, count: usize) -> Result<Vec<f32>, Error> {
    let weights = from.array(name)?;
    let fits = weights.len() == count && all_moderate(&weights);
    let invalid = || from.invalid(format_args!("`{name}` does not fit the network"));
    fits.then_some(weights).ok_or_else(invalid)
}
