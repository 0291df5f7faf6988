"""Training and fine-tuning: one loop, and the stages that run on it."""

import hrgr_core.model  # noqa: F401 (It prepares the environment that torch reads on import.)
