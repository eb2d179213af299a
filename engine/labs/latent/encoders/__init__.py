"""From the word vectors of a batch of sentences to one vector for each."""
