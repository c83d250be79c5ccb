//! A module's weights as named arrays. The names are field paths.

use burn::module::{ModuleMapper, ModuleVisitor, Param};
use burn::prelude::*;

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
