"""What the steps of one cell share: the model, the calls and the reference."""
