"""The paper's encoder and baselines, which only `benchmarks.paper_table` uses."""
