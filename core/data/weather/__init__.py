"""Daily and monthly weather: reading, checking, estimating what is absent, and fetching."""
