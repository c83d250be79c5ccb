//! Attention as plain tensor operations, which need sequences of one length.

use std::ops::Range;

use aggro_kernels::transformer::Dropout;
use burn::prelude::*;
use burn::tensor::activation::softmax;

/// Tokens in one product, padding included. The weights of 16 heads over sequences of 512 then take
/// 64 MiB, half of the least buffer that an adapter may have.
const PADDED_TOKENS: usize = 2048;

/// Self-attention within each sequence, of its tokens' queries, keys and values side by side.
pub(super) struct Attention<'a> {
    pub heads: usize,
    pub lengths: &'a [usize],
    pub dropout: Option<Dropout>,
}

impl Attention<'_> {
    pub fn forward(&self, inputs: Tensor<2>) -> Tensor<2> {
        let mut first_token = 0;
        let mut reads = Vec::new();
        for group in groups(self.lengths) {
            let lengths = &self.lengths[group];
            reads.push(self.padded(inputs.clone(), first_token, lengths));
            first_token += lengths.iter().sum::<usize>();
        }
        match reads.len() {
            1 => reads.remove(0),
            _ => Tensor::cat(reads, 0),
        }
    }
}

/// Keeps one long text from padding hundreds of short ones to its length.
fn groups(lengths: &[usize]) -> Vec<Range<usize>> {
    let mut groups: Vec<Range<usize>> = Vec::new();
    let mut longest = 0;
    for (index, &length) in lengths.iter().enumerate() {
        longest = length.max(longest);
        match groups.last_mut() {
            Some(group) if (group.len() + 1) * longest <= PADDED_TOKENS => group.end += 1,
            _ => {
                groups.push(index..index + 1);
                longest = length;
            }
        }
    }
    groups
}

impl Attention<'_> {
    /// Pads every sequence to the longest with copies of its last token, which get no weight.
    fn padded(&self, inputs: Tensor<2>, first_token: usize, lengths: &[usize]) -> Tensor<2> {
        let (device, width) = (inputs.device(), inputs.dims()[1] / 3);
        let (count, heads, size) = (lengths.len(), self.heads, width / self.heads);
        let longest = lengths.iter().copied().max().unwrap_or(0);
        let (mut padded, mut real, mut barred) = (Vec::new(), Vec::new(), Vec::new());
        for &length in lengths {
            let (first, first_padded) = (first_token + real.len(), padded.len());
            padded.extend((0..longest).map(|place| first + place.min(length - 1)));
            real.extend(first_padded..first_padded + length);
            barred.extend((0..longest).map(|place| if place < length { 0f32 } else { -1e30 }));
        }
        let indices = |rows: &[usize]| {
            let rows: Vec<_> = rows.iter().map(|&row| row as i32).collect();
            Tensor::<1, Int>::from_ints(rows.as_slice(), &device)
        };

        let inputs = inputs.select(0, indices(&padded));
        let [queries, keys, values] = [0, 1, 2].map(|part| {
            let part = inputs.clone().narrow(1, part * width, width);
            part.reshape([count, longest, heads, size]).swap_dims(1, 2)
        });
        let barred =
            Tensor::<4>::from_data(TensorData::new(barred, [count, 1, 1, longest]), &device);
        let mut weights = softmax(
            queries.matmul(keys.transpose()) / (size as f32).sqrt() + barred,
            3,
        );
        if let Some(dropout) = self.dropout {
            let mut kept = vec![1.0; count * heads * longest * longest];
            for (row, kept) in kept.chunks_mut(longest).enumerate() {
                let (sequence, head, place) =
                    (row / longest / heads, row / longest % heads, row % longest);
                dropout.apply(padded[sequence * longest + place], head, kept);
            }
            let kept = TensorData::new(kept, weights.shape());
            weights = weights * Tensor::from_data(kept, &device);
        }
        let read = weights
            .matmul(values)
            .swap_dims(1, 2)
            .reshape([count * longest, width]);
        read.select(0, indices(&real))
    }
}

#[cfg(test)]
mod tests {
    use aggro_kernels::{InstructionSet, transformer};
    use aggro_neural::{Device, matrix, values};

    use super::*;

    #[test]
    fn a_long_sequence_does_not_pad_all_the_short_ones() {
        let lengths = [&[3; 170][..], &[512], &[3; 5]].concat();
        assert_eq!(groups(&lengths), [0..170, 170..174, 174..176]);
    }

    #[test]
    fn groups_agree_with_the_kernel_on_every_device() {
        let attention = Attention {
            heads: 2,
            lengths: &[&[2; 50][..], &[60], &[3; 40]].concat(),
            dropout: Some(Dropout { rate: 0.3, seed: 4 }),
        };
        let Attention {
            heads,
            lengths,
            dropout,
        } = attention;
        assert_eq!(groups(lengths).len(), 3);
        let tokens: usize = lengths.iter().sum();
        let waves: Vec<_> = (0..tokens * 12).map(|index| (index as f32).sin()).collect();
        let kernel = transformer::Attention {
            set: InstructionSet::best(),
            width: 4,
            heads,
            lengths,
            dropout,
        };
        let read = kernel.forward(&waves);
        let expected = [&read[..], &kernel.backward(&waves, &read)].concat();
        for &device in Device::ALL.iter().filter(|device| device.is_built()) {
            let inputs =
                matrix(waves.clone(), 12, &device.open().unwrap().autodiff()).require_grad();
            let read = attention.forward(inputs.clone());
            let gradient = inputs.grad(&(read.clone().square().sum() / 2.0).backward());
            let found = [values(read), values(gradient.unwrap())].concat();
            assert_eq!(found.len(), expected.len());
            for (found, expected) in found.iter().zip(&expected) {
                assert!(
                    (found - expected).abs() <= 1e-4,
                    "{device}: {found} is not {expected}"
                );
            }
        }
    }
}
