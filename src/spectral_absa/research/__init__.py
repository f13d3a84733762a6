"""Looking inside the models: their matrices, pictures of them, and measures on them."""
