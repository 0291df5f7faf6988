"""Fine-tuning a model on a site's signed reports, and judging the result."""
