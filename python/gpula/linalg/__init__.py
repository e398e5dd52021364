"""Linear algebra under the names of the Array API standard, NumPy and SciPy.

Matrices are the last two axes, and leading axes are a stack. `eig` and `eigvals` run in NumPy's
LAPACK on the host. Everything else runs on the device, where a CPU may use that LAPACK too.
"""

from numpy.linalg import LinAlgError as LinAlgError

from gpula._covariance import *
from gpula.linalg._basic import *
from gpula.linalg._decompositions import *
from gpula.linalg._eigen import *
from gpula.linalg._factors import *
from gpula.linalg._lent_lapack import lend_lapack as _lend_lapack
from gpula.linalg._norms import *
from gpula.linalg._solvers import *
from gpula.linalg._tensors import *

_lend_lapack()
