"""From pixels to feature maps, finding probabilities and the kind of picture."""
