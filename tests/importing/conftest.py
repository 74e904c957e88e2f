import shutil
from functools import cache

import pytest

from graphwright.importing import import_program
from tests.importing.compare import SAMPLES


@pytest.fixture(scope="session")
def importer(project):
    """Gives what `module:graph` imports to. The project has the samples."""
    shutil.copytree(SAMPLES, project.path, dirs_exist_ok=True)
    code = project.code()
    imported = cache(lambda module, whole: import_program(code, f"{module}:graph", whole=whole))
    return lambda module, whole=False: imported(module, whole).model_copy(deep=True)
