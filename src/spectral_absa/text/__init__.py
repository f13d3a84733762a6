"""From raw text to model inputs. Training and inference share this code."""
