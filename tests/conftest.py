from hypothesis import HealthCheck, settings

# Seeded, and without deadlines: the first example may compile kernels.
settings.register_profile(
    "stcm", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("stcm")
