"""The five sequence networks on one target region, with and without transfer from regions like it."""
