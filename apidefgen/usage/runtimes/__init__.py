"""What each TensorFlow release has: its ops, CPU kernels and graph version.

`runtime` describes one runtime, and `table` reads the built-in releases.
"""
