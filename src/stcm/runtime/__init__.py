"""What every part runs on: compilation, random streams, threads, progress and safe output."""
