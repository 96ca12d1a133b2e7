import importlib.util
import sys


def _defer_unused_parts_of_numpy() -> None:
    """scipy imports every part of numpy by name, which takes longer than the rest of scipy.sparse."""
    numpy = importlib.import_module("numpy")
    for part in ("f2py", "testing", "ma", "polynomial", "ctypeslib"):
        name = f"numpy.{part}"
        if name not in sys.modules and (spec := importlib.util.find_spec(name)) and spec.loader:
            spec.loader = importlib.util.LazyLoader(spec.loader)
            sys.modules[name] = module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, part, module)


_defer_unused_parts_of_numpy()
