//! The launches of one forward or backward pass.

use std::ops::Range;

use aggro_kernels::{Batch, Layer};
use aggro_neural::matrix;
use burn::backend::wgpu::CubeTensor;
use burn::cubecl::client::Client;
use burn::cubecl::prelude::{CubeCount, CubeDim};
use burn::prelude::*;
use burn_cubecl::CubeDevice;
use burn_cubecl::ops::numeric::empty_device;

use super::kernels::{self, Blueprint, MemoryLaunch, READ_PLANES, StatesLaunch, each_value};
use super::rows::{Blocks, gather, scatter};
use super::split::{Capacity, Limits, Window};
use super::upload::{buffer, indices, row_major, shards, try_primitive};

/// Bounds the number of partial products in a weight's gradient.
const MAX_TOKENS: usize = 1 << 18;

pub(in crate::scan) struct Pass<'a> {
    layer: Layer,
    batch: &'a Batch,
    source: Tensor<2>,
    recurrent: Tensor<2>,
    pub(super) limits: Limits,
    device: Device,
    cube_device: CubeDevice,
    client: Client,
}

/// A window on the device. See [`kernels::Memory`] for the layouts.
struct Loaded {
    window: Window,
    blocks: Blocks,
    spans: CubeTensor,
    /// The tokens' features after dropout, if the batch has any.
    features: Option<Tensor<2>>,
    gates: Tensor<2>,
    tape: Tensor<4>,
}

/// A group of sequences after its forward pass.
struct Scanned {
    windows: Vec<Loaded>,
    masks: Tensor<2>,
    output: Tensor<2>,
    /// The position at which each maximum was first reached.
    argmax: CubeTensor,
}

impl<'a> Pass<'a> {
    /// From the source and the recurrent weights, unless the kernels cannot take them.
    pub fn new(
        [source, recurrent]: &[Tensor<2>; 2],
        layer: Layer,
        batch: &'a Batch,
    ) -> Option<Self> {
        let CubeTensor {
            client,
            device: cube_device,
            ..
        } = try_primitive(source.clone())?;
        let device = source.device();
        Some(Self {
            layer,
            batch,
            source: row_major(source.clone()),
            recurrent: row_major(recurrent.clone()),
            limits: Limits::of(&client),
            device,
            cube_device,
            client,
        })
    }

    pub fn output(&self) -> Tensor<2> {
        let blueprint = Blueprint::new(&self.layer, false);
        let groups = self.capacity(blueprint).groups(self.batch).into_iter();
        let mut outputs: Vec<_> = groups
            .map(|group| self.forward(group, blueprint).output)
            .collect();
        match outputs.len() {
            0 => Tensor::empty([0, self.layer.output_width()], &self.device),
            1 => outputs.remove(0),
            _ => Tensor::cat(outputs, 0),
        }
    }

    /// Of the source and of the recurrent weights. It repeats the forward pass, so that only one
    /// group's steps are ever in memory.
    pub fn gradients(&self, output_gradient: &Tensor<2>) -> [Tensor<2>; 2] {
        let blueprint = Blueprint::new(&self.layer, true);
        let output_gradient = row_major(output_gradient.clone());
        let transposed = row_major(self.recurrent.clone().transpose());
        let mut source_gradient = Tensor::zeros(self.source.dims(), &self.device);
        let mut recurrent_gradient = Tensor::zeros(self.recurrent.dims(), &self.device);
        for group in self.capacity(blueprint).groups(self.batch) {
            let scanned = self.forward(group.clone(), blueprint);
            self.spread(
                &scanned,
                &output_gradient.clone().slice_dim(0, group),
                blueprint,
            );
            self.sweep(
                &scanned.windows,
                &transposed,
                &scanned.masks,
                blueprint,
                true,
            );
            for loaded in scanned.windows {
                recurrent_gradient = recurrent_gradient + self.recurrent_gradient(&loaded);
                match loaded.features {
                    None => scatter(&loaded.gates, &loaded.window.tokens, &source_gradient),
                    Some(features) => {
                        let product = loaded
                            .blocks
                            .product(features.unsqueeze(), loaded.gates.unsqueeze());
                        source_gradient = source_gradient + product.squeeze_dim(0);
                    }
                }
            }
        }
        [source_gradient, recurrent_gradient]
    }

    pub(super) fn capacity(&self, blueprint: Blueprint) -> Capacity {
        let tape_width = blueprint.planes() * blueprint.directions * blueprint.hidden;
        let widest = tape_width
            .max(self.layer.gate_width())
            .max(self.feature_width());
        // The other half is for the rows that fill up the blocks.
        let mut tokens = (self.limits.buffer_floats / widest / 2).clamp(1, MAX_TOKENS);
        if blueprint.taped && self.batch.features.is_none() {
            // One thread adds up all the occurrences of a token.
            tokens = tokens.min(self.limits.iterations);
        }
        let steps = (self.limits.iterations / blueprint.iterations_a_step()).max(1);
        Capacity {
            sequences: self.limits.workgroups,
            tokens,
            steps,
        }
    }

    fn feature_width(&self) -> usize {
        self.batch
            .features
            .as_ref()
            .map_or(0, |features| features.width)
    }

    fn forward(&self, group: Range<usize>, blueprint: Blueprint) -> Scanned {
        let (sequences, hidden) = (group.len(), self.layer.hidden);
        let upload = |masks: &Vec<f32>, width: usize| {
            matrix(
                masks[group.start * width..group.end * width].to_vec(),
                width,
                &self.device,
            )
        };
        let masks = match &self.batch.state_masks {
            Some(masks) => upload(masks, hidden),
            None => Tensor::ones([sequences, hidden], &self.device),
        };
        let features = self.batch.features.as_ref();
        let input_masks =
            features.and_then(|features| Some(upload(features.masks.as_ref()?, features.width)));
        let windows = self.capacity(blueprint).windows(self.batch, group.clone());
        let load = |window| self.load(window, input_masks.as_ref(), blueprint);
        let windows: Vec<_> = windows.into_iter().map(load).collect();

        self.sweep(&windows, &self.recurrent, &masks, blueprint, false);

        let output = Tensor::zeros([sequences, self.layer.output_width()], &self.device);
        let argmax = empty_device::<u32>(
            self.client.clone(),
            self.cube_device.clone(),
            [sequences * hidden].into(),
        );
        let (count, dim) = each_value(&self.client, sequences * hidden);
        for loaded in &windows {
            let (states, argmax) = (loaded.states(), argmax.clone().into_buffer_arg());
            kernels::read_out::launch(
                &self.client,
                count.clone(),
                dim,
                states,
                argmax,
                buffer(&output),
                blueprint,
            );
        }
        Scanned {
            windows,
            masks,
            output,
            argmax,
        }
    }

    fn load(
        &self,
        window: Window,
        input_masks: Option<&Tensor<2>>,
        blueprint: Blueprint,
    ) -> Loaded {
        let blocks = Blocks::new(
            window.tokens.len(),
            self.layer.hidden.max(self.feature_width()),
        );
        let features = self.batch.features.as_ref().map(|features| {
            let rows = gather(
                &shards(features, self.limits.buffer_floats, &self.device),
                &window.tokens,
                blocks,
            );
            match input_masks {
                Some(masks) => rows * gather(std::slice::from_ref(masks), &window.owners, blocks),
                None => rows,
            }
        });
        let gates = match &features {
            Some(features) => row_major(features.clone().matmul(self.source.clone())),
            None => gather(std::slice::from_ref(&self.source), &window.tokens, blocks),
        };
        let tape = [
            blueprint.planes(),
            blueprint.directions,
            blocks.rows(),
            blueprint.hidden,
        ];
        Loaded {
            spans: indices(window.spans.as_flattened().to_vec(), &self.cube_device),
            tape: Tensor::zeros(tape, &self.device),
            window,
            blocks,
            features,
            gates,
        }
    }

    /// Runs the recurrence, or walks back through it, over all of a group's windows.
    fn sweep(
        &self,
        windows: &[Loaded],
        weights: &Tensor<2>,
        masks: &Tensor<2>,
        blueprint: Blueprint,
        backward: bool,
    ) {
        let [sequences, hidden] = masks.dims();
        let carried =
            Tensor::<4>::zeros([sequences, blueprint.directions, 2, hidden], &self.device);
        let launch = |loaded: &Loaded, directions: Range<usize>| {
            let memory = MemoryLaunch::new(
                buffer(weights),
                loaded.spans.clone().into_buffer_arg(),
                buffer(masks),
                buffer(&loaded.gates),
                buffer(&loaded.tape),
                buffer(&carried),
                loaded.blocks.rows(),
                directions.start,
            );
            let count = CubeCount::Static(sequences as u32, directions.len() as u32, 1);
            let dim = CubeDim::new_1d(blueprint.threads as u32);
            kernels::sweep::launch(&self.client, count, dim, memory, blueprint, backward);
        };
        if let [only] = windows {
            return launch(only, 0..blueprint.directions);
        }
        for direction in 0..blueprint.directions {
            let launch = |loaded| launch(loaded, direction..direction + 1);
            if (direction == 1) == backward {
                windows.iter().for_each(launch);
            } else {
                windows.iter().rev().for_each(launch);
            }
        }
    }

    /// Replaces the states on the tapes by what the readout passes back to them.
    fn spread(&self, scanned: &Scanned, output_gradient: &Tensor<2>, blueprint: Blueprint) {
        let (count, dim) = each_value(&self.client, scanned.masks.shape().num_elements());
        for loaded in &scanned.windows {
            let (states, argmax) = (loaded.states(), scanned.argmax.clone().into_buffer_arg());
            kernels::spread::launch(
                &self.client,
                count.clone(),
                dim,
                states,
                argmax,
                buffer(output_gradient),
                blueprint,
            );
        }
    }

    fn recurrent_gradient(&self, loaded: &Loaded) -> Tensor<2> {
        let [_, directions, rows, hidden] = loaded.tape.dims();
        let gates = self.layer.gates();
        let stacked = [gates * directions, rows, hidden];
        let read = loaded
            .tape
            .clone()
            .slice_dim(0, READ_PLANES..)
            .reshape(stacked);
        let gate_gradients = loaded
            .gates
            .clone()
            .reshape([rows, directions, gates, hidden])
            .permute([2, 1, 0, 3]);
        let product = loaded.blocks.product(read, gate_gradients.reshape(stacked));
        let by_gate = product.reshape([gates, directions, hidden, hidden]);
        by_gate.permute([2, 1, 0, 3]).reshape(self.recurrent.dims())
    }
}

impl Loaded {
    fn states(&self) -> StatesLaunch {
        let spans = self.spans.clone().into_buffer_arg();
        StatesLaunch::new(
            spans,
            buffer(&self.tape),
            self.blocks.rows(),
            self.window.position,
        )
    }
}
