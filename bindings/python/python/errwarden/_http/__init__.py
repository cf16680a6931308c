"""The HTTP adapter, written once for httpx and its successor httpx2, whose classes are alike but not the same."""
