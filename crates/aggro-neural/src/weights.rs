//! A module's weights as named arrays. The names are field paths, and part of the model format.

use aggro_store::{Reader, Writer};
use burn::module::{ModuleMapper, ModuleVisitor, Param};
use burn::prelude::*;

use crate::{Error, MAX_CLASSES, values};

struct Walk<F> {
    path: Vec<String>,
    at_weights: F,
}

impl<F: FnMut(&str, Tensor<1>)> ModuleVisitor for Walk<F> {
    fn enter_module(&mut self, name: &str, _container: &str) {
        self.path.push(name.to_owned());
    }

    fn exit_module(&mut self, _name: &str, _container: &str) {
        self.path.pop();
    }

    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        (self.at_weights)(
            &self.path.join("."),
            param.val().without_autodiff().reshape([-1]),
        );
    }
}

impl<F: FnMut(&str, usize) -> Option<Vec<f32>>> ModuleMapper for Walk<F> {
    fn enter_module(&mut self, name: &str, _container: &str) {
        self.path.push(name.to_owned());
    }

    fn exit_module(&mut self, _name: &str, _container: &str) {
        self.path.pop();
    }

    fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        let (shape, device) = (param.lazy_shape(), param.lazy_device());
        match (self.at_weights)(&self.path.join("."), shape.num_elements()) {
            Some(values) => {
                Param::from_tensor(Tensor::from_data(TensorData::new(values, shape), &device))
            }
            None => param,
        }
    }
}

/// Shows each weight tensor, flattened, with its name.
pub fn visit_weights(module: &impl Module, at_weights: impl FnMut(&str, Tensor<1>)) {
    module.visit(&mut Walk {
        path: Vec::new(),
        at_weights,
    });
}

/// Replaces each weight tensor for which `at_weights`, given its name and size, gives values.
pub fn assign_weights<M: Module>(
    module: M,
    at_weights: impl FnMut(&str, usize) -> Option<Vec<f32>>,
) -> M {
    module.map(&mut Walk {
        path: Vec::new(),
        at_weights,
    })
}

/// Writes all of a module's weights.
pub fn store_weights(module: &impl Module, out: &mut Writer) {
    visit_weights(module, |name, weights| out.array(name, &values(weights)));
}

/// Fills a module of the right shape with stored weights.
pub fn restore_weights<M: Module>(module: M, from: &Reader<'_>) -> Result<M, aggro_store::Error> {
    let mut failure = None;
    let module = assign_weights(module, |name, size| {
        let read = from.array::<f32>(name).and_then(|values| {
            let fits = values.len() == size && values.iter().all(|value| value.is_finite());
            fits.then_some(values)
                .ok_or_else(|| from.invalid(format!("{name} does not fit the network")))
        });
        read.map_err(|error| failure = Some(error)).ok()
    });
    failure.map_or(Ok(module), Err)
}

/// Reads the number of classes, stored as `classes`, which sizes a network before its weights come.
pub fn restore_class_count(from: &Reader<'_>) -> Result<usize, aggro_store::Error> {
    let count = from.value("classes")?;
    (2..=MAX_CLASSES)
        .contains(&count)
        .then_some(count)
        .ok_or_else(|| from.invalid(Error::Classes))
}

/// The device that a stored network opens on.
pub fn restore_device(from: &Reader<'_>) -> Result<Device, aggro_store::Error> {
    crate::Device::default()
        .open()
        .map_err(|error| from.invalid(error))
}
