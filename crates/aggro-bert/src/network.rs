//! What fine-tuning changes: the upper layers, and the classifier on top.

use std::sync::Arc;

use crate::checkpoint::Checkpoint;
use crate::layers::{Dense, Layer, Loader, Names, Visitor, visit_layers};
use crate::linear::Linear;

pub(crate) struct Network<D = Linear> {
    pub layers: Vec<Arc<Layer<D>>>,
    pub classifier: Arc<Linear>,
}

impl<C: Checkpoint> Loader<'_, C> {
    /// `dense` is as for [`layers`](Self::layers).
    pub fn networks<D>(
        &self,
        count: usize,
        layers: usize,
        outputs: usize,
        dense: impl Fn(&str, [usize; 2]) -> Result<D, C::Error>,
    ) -> Result<Arc<[Network<D>]>, C::Error> {
        let network = |place| {
            let name = format!("{place}.{}", self.names.classifier);
            Ok(Network {
                layers: self.layers(&format!("{place}."), layers, &dense)?,
                classifier: self
                    .linear(&name, [outputs, self.config.hidden_size])?
                    .into(),
            })
        };
        (0..count).map(network).collect()
    }
}

/// Shows what [`Loader::networks`] reads.
pub(crate) fn visit_networks<D: Dense>(networks: &[Network<D>], visitor: Visitor<'_>) {
    for (place, network) in networks.iter().enumerate() {
        visit_layers(&network.layers, &format!("{place}."), visitor);
        let name = format!("{place}.{}", Names::CURRENT.classifier);
        network.classifier.visit(&name, visitor);
    }
}
