"""What networks are like: their measures, and what is built on those."""
