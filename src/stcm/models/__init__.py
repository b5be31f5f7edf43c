"""What a model is, its file, and the built-in ones."""
