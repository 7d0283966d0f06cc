"""Why two words are linked: their sentences, contexts and pictures, and each layer's part in their score."""
