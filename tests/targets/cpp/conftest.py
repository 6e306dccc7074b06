from tests.extract.conftest import blend_library

__all__ = ["blend_library"]
