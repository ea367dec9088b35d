"""Yields from any office's layout: what each figure is, where and when it belongs, and its unit."""
