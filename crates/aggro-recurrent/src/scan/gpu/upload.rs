//! Tensors as kernel arguments, and feature tables that stay on the device.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use aggro_kernels::Features;
use aggro_neural::matrix;
use burn::backend::Wgpu;
use burn::backend::ops::IntTensorOps;
use burn::backend::wgpu::{CubeBackend, CubeTensor};
use burn::cubecl::prelude::BufferArg;
use burn::prelude::*;
use burn_cubecl::CubeDevice;
use burn_cubecl::kernel::into_contiguous;

/// Row-major, if the kernels can take the tensor at all.
///
/// An application may turn on burn's `fusion`, which makes the backend's tensors handles of another
/// type. No `cfg` tells of that, so the type is asked for at run time.
pub(super) fn try_primitive<const D: usize>(tensor: Tensor<D>) -> Option<CubeTensor> {
    cast(tensor.try_into_primitive::<Wgpu>().ok()?).map(into_contiguous)
}

fn cast<T: Any>(value: impl Any) -> Option<T> {
    let boxed: Box<dyn Any> = Box::new(value);
    boxed.downcast().ok().map(|value| *value)
}

/// Row-major. It shares the tensor's memory if that is row-major too, so a kernel can write to it.
pub(super) fn primitive<const D: usize>(tensor: Tensor<D>) -> CubeTensor {
    try_primitive(tensor).expect("a scan's tensors share one device")
}

pub(super) fn row_major(matrix: Tensor<2>) -> Tensor<2> {
    Tensor::from_primitive::<Wgpu>(cast(primitive(matrix)).expect("it came from this type"))
}

pub(super) fn buffer<const D: usize>(tensor: &Tensor<D>) -> BufferArg {
    primitive(tensor.clone()).into_buffer_arg()
}

pub(super) fn indices(values: Vec<u32>, device: &CubeDevice) -> CubeTensor {
    let shape = [values.len()];
    CubeBackend::int_from_data(TensorData::new(values, shape), device)
}

struct Resident {
    /// While this exists, no other table can have its address and nothing can change its values.
    table: Weak<Vec<f32>>,
    shards: Vec<Tensor<2>>,
}

/// A feature table in consecutive shards of at most `buffer_floats` values.
///
/// Training reads one table in every batch, so it is uploaded once. It is freed by the first call
/// after its owner has dropped it.
pub(super) fn shards(features: &Features, buffer_floats: usize, device: &Device) -> Vec<Tensor<2>> {
    static RESIDENTS: Mutex<Vec<Resident>> = Mutex::new(Vec::new());

    let table = Arc::downgrade(&features.table);
    let mut residents = RESIDENTS.lock().unwrap_or_else(PoisonError::into_inner);
    residents.retain(|resident| resident.table.strong_count() > 0);
    if let Some(resident) = residents
        .iter()
        .find(|resident| resident.table.ptr_eq(&table))
    {
        return resident.shards.clone();
    }
    let shard_rows = (buffer_floats / features.width).max(1);
    let upload = |values: &[f32]| matrix(values.to_vec(), features.width, device);
    let shards: Vec<_> = features
        .table
        .chunks(shard_rows * features.width)
        .map(upload)
        .collect();
    residents.push(Resident {
        table,
        shards: shards.clone(),
    });
    shards
}
