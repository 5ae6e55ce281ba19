"""Tables. Each function with `@exhibit` in this folder is found without being listed."""
