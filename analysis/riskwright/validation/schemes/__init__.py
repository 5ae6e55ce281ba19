"""Ways to split a cohort, and which of them suit a study."""
