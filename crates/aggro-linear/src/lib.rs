//! N-gram and handcrafted features, chi-squared selection and a sparse linear SVM.
