//! A network's weights as named arrays: what training gives, and what a model file holds.

use std::collections::BTreeMap;

use aggro_neural::restore_weights;
use aggro_store::{Reader, Writer};

/// The name and length of each array. The names are part of the model format.
pub(crate) type Layout = Vec<(String, usize)>;

#[derive(Clone, Debug)]
pub(crate) struct Parameters(pub BTreeMap<String, Vec<f32>>);

impl Parameters {
    /// One of a layer's arrays, which the layout has promised.
    pub fn get(&self, layer: &str, array: &str) -> &[f32] {
        &self.0[&format!("{layer}.{array}")]
    }

    pub fn store(&self, network: usize, out: &mut Writer) {
        for (name, values) in &self.0 {
            out.array(&format!("{network}.{name}"), values);
        }
    }

    pub fn restore(
        from: &Reader<'_>,
        network: usize,
        layout: Layout,
    ) -> Result<Self, aggro_store::Error> {
        let read = |(name, length)| {
            let values = restore_weights(from, &format!("{network}.{name}"), length)?;
            Ok((name, values))
        };
        layout
            .into_iter()
            .map(read)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

/// A module's field paths spell the names of its layout.
#[cfg(feature = "burn")]
impl Parameters {
    pub fn of(module: &impl burn::module::Module) -> Self {
        let mut arrays = BTreeMap::new();
        aggro_neural::visit_weights(module, |name, weights| {
            arrays.insert(name.to_owned(), aggro_neural::values(weights));
        });
        Self(arrays)
    }

    pub fn assign_to<M: burn::module::Module>(&self, module: M) -> M {
        aggro_neural::assign_weights(module, |name, _| Some(self.0[name].clone()))
    }
}
