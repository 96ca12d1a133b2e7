"""The owner's questions and answers: `review`, `decide` and `decisions`."""
