"""GPU linear algebra on any OpenCL device, as a namespace of the Python Array API standard.

>>> import gpula
>>> a = gpula.gpuMatrix([[1.0, 2.0], [3.0, 4.0]])
>>> (a @ a).to_numpy()
array([[ 7., 10.],
       [15., 22.]])

`devices()` lists what there is to run on, and `doctor()` says why a GPU is missing.
"""

from gpula import _core, _from_numpy, _methods, _storage
from gpula import emath as emath
from gpula import fft as fft
from gpula import lib as lib
from gpula import linalg as linalg
from gpula import random as random
from gpula import sparse as sparse
from gpula import special as special
from gpula import streamed as streamed
from gpula._applying import *
from gpula._array import *
from gpula._benchmark import *
from gpula._calculus import *
from gpula._conversion import *
from gpula._convolution import *
from gpula._covariance import *
from gpula._creation import *
from gpula._devices import *
from gpula._doctor import *
from gpula._dtypes import *
from gpula._einsum import *
from gpula._elementwise import *
from gpula._exchange import *
from gpula._files import *
from gpula._flat import *
from gpula._from_numpy import *
from gpula._grids import *
from gpula._histograms import *
from gpula._info import *
from gpula._joining import *
from gpula._kernel import *
from gpula._manipulation import *
from gpula._matrices import *
from gpula._more_ufuncs import *
from gpula._nan_reductions import *
from gpula._padding import *
from gpula._placing import *
from gpula._polynomials import *
from gpula._products import *
from gpula._quantiles import *
from gpula._resources import *
from gpula._searching import *
from gpula._sets import *
from gpula._sorting import *
from gpula._statistics import *
from gpula._ufunc import *
from gpula._vectorize import *
from gpula._windows import *

__version__: str = _core.version
__getattr__ = _from_numpy.missing_name

_from_numpy.allow_labels(globals())
_methods.complete_array_class()
_storage.forward_moved_names()
