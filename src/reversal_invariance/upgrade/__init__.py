"""The one place that knows earlier releases. `reversal-invariance upgrade` migrates their work."""
