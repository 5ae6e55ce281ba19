"""Finding Quarto and R, and fetching them on request. Nothing else touches the network."""
