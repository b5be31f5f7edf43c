"""The models that `compare` fits to a network. `catalogue` lists them, and `interface` says what they share."""
