"""The paper's four image-captioning baselines, which write a report as one run of words."""
