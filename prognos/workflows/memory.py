"""Gives freed memory back to the system. Allocators would keep it, while the workers need it."""

import ctypes
import gc

import pyarrow


def release_memory() -> None:
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    # Only glibc has this.
    if trim := getattr(ctypes.pythonapi, "malloc_trim", None):
        trim(0)
