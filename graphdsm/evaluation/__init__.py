"""How well a network agrees with people: ratings, the paper's study and control, and retrieval's measures."""
