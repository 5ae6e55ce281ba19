"""Finding Quarto and R, and fetching them on request. Securing a Dask cluster."""
