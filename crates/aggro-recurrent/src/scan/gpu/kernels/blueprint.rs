//! The sizes that the kernels are compiled and launched for.

use aggro_kernels::{Cell, Layer, Readout};
use burn::cubecl::calculate_cube_count_elemwise;
use burn::cubecl::client::Client;
use burn::cubecl::prelude::{CubeCount, CubeDim};

const MAX_THREADS: usize = 256;

/// Terms of a dot product in one iteration of its loop.
pub const UNROLL: usize = 16;

/// The tape's plane for the states after each step, and later for the readout's gradient.
pub const STATE_PLANE: usize = 0;

/// The tape's plane for what each step updated: a GRU's state, an LSTM's memory.
pub const BEFORE_PLANE: usize = 1;

/// The first of the tape's planes, one a gate, for the state as that gate read it.
pub const READ_PLANES: usize = 2;

/// What a kernel is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blueprint {
    pub hidden: usize,
    pub directions: usize,
    /// In a workgroup.
    pub threads: usize,
    /// Whether the forward pass keeps what a backward one needs.
    pub taped: bool,
    pub gates: usize,
    /// Units that each thread computes.
    pub slots: usize,
    pub is_lstm: bool,
    pub is_pooled: bool,
}

impl Blueprint {
    pub fn new(layer: &Layer, taped: bool) -> Self {
        let slots = layer.hidden.div_ceil(MAX_THREADS);
        Self {
            hidden: layer.hidden,
            directions: layer.directions(),
            threads: layer.hidden.div_ceil(slots),
            taped,
            gates: layer.gates(),
            slots,
            is_lstm: layer.cell == Cell::Lstm,
            is_pooled: layer.readout == Readout::MaxAndMean,
        }
    }

    pub fn planes(&self) -> usize {
        if self.taped {
            READ_PLANES + self.gates
        } else {
            1
        }
    }

    /// A bound on one thread's loop iterations, each loop's last test included.
    pub fn iterations_a_step(&self) -> usize {
        1 + self.slots * self.gates * (self.hidden / UNROLL + 1)
    }

    pub fn gate_width(&self) -> usize {
        self.directions * self.gates * self.hidden
    }

    /// The largest GRU, of 2,048 units, and the largest LSTM, of 1,024, both need 16 KiB.
    pub fn shared_floats(&self) -> usize {
        self.hidden * if self.is_lstm { 4 } else { 2 }
    }
}

/// A launch with a thread for each of `values`, and some to spare.
pub fn each_value(client: &Client, values: usize) -> (CubeCount, CubeDim) {
    let dim = CubeDim::new_1d(MAX_THREADS as u32);
    (calculate_cube_count_elemwise(client, values, dim), dim)
}
