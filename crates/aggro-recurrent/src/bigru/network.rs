//! One trained network, on the SIMD kernels.

use aggro_learn::Scores;

use super::architecture::{DENSE_UNITS, PROFILE_UNITS, Sizes};
use crate::layers::{Dense, Recurrent};
use crate::parameters::{Layout, Parameters};

#[derive(Debug)]
pub(crate) struct Network {
    pub parameters: Parameters,
    pub gru: Recurrent,
    profile: Option<Dense>,
    dense: Dense,
    output: Dense,
    sizes: Sizes,
}

impl Network {
    pub fn layout(sizes: Sizes) -> Layout {
        let mut layout = Recurrent::layout("gru", sizes.gru(), sizes.inputs);
        if sizes.has_profile() {
            layout.extend(Dense::layout(
                "profile",
                sizes.profile_features,
                PROFILE_UNITS,
            ));
        }
        layout.extend(Dense::layout("dense", sizes.joined(), DENSE_UNITS));
        layout.extend(Dense::layout("output", DENSE_UNITS, sizes.outputs));
        layout
    }

    pub fn new(sizes: Sizes, parameters: Parameters) -> Self {
        Self {
            gru: Recurrent::new(&parameters, "gru", sizes.gru()),
            profile: sizes
                .has_profile()
                .then(|| Dense::new(&parameters, "profile")),
            dense: Dense::new(&parameters, "dense"),
            output: Dense::new(&parameters, "output"),
            parameters,
            sizes,
        }
    }

    /// From the GRU's output and the profile's one-hots, a row of each for each text.
    pub fn logits(&self, mut joined: Vec<f32>, profiles: &[f32]) -> Scores {
        if let Some(profile) = &self.profile {
            let parts = [
                Scores::new(self.gru.layer.output_width(), joined),
                Scores::new(PROFILE_UNITS, profile.forward(profiles)),
            ];
            joined = Scores::side_by_side(&parts).as_ref().to_vec();
        }
        let mut dense = self.dense.forward(&joined);
        dense.iter_mut().for_each(|value| *value = value.max(0.0));
        Scores::new(self.sizes.outputs, self.output.forward(&dense))
    }
}
