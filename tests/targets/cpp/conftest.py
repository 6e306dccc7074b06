from tests.extract.conftest import blend_library, compile_library

__all__ = ["blend_library", "compile_library"]
