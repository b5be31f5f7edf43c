"""Results for people to read: tables, plots and pages. Only drawing a plot imports Matplotlib."""
