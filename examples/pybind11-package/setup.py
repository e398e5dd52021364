from pybind11.setup_helpers import Pybind11Extension
from setuptools import setup

import gpula

extension = Pybind11Extension(
    "gpula_example", ["example.cpp"], include_dirs=[gpula.get_include()], cxx_std=17
)
setup(ext_modules=[extension])
