"""Which soil properties go with yield within one field."""
