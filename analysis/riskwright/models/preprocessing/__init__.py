"""From a cohort's variables to a model's terms: coding, imputation, scaling and selection."""
