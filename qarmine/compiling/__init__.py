"""All that touches numba's insides. The decorators that use it are in `core/compile.py`."""
