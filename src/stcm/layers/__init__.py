"""Populations whose contacts fall into layers, such as home and school. Each layer is wired by `generation`."""
