"""From the logits of the pair table to scored triplets, in numpy."""
