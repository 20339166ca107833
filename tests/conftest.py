import os

from hypothesis import settings

# Workers, kernels and browsers share the cores, and BLAS threads that wait for one stall.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")
