"""Tables, graph files and other libraries' objects, in and out."""
