"""Reports, notebooks and files of tables."""
