"""Everything that imports torch."""

import os

# What Apple's MPS lacks then runs on the CPU. Torch reads this as it is imported.
os.environ.setdefault("PYTORCH_ENABLE_MPS_FALLBACK", "1")
