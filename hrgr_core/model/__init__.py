"""What drafts: the image model, the input check, the agent, and the folder that holds them."""

import os

# What Apple's MPS lacks then runs on the CPU. Torch reads this as it is imported.
os.environ.setdefault("PYTORCH_ENABLE_MPS_FALLBACK", "1")
