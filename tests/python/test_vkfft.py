import subprocess

from machines import POCL
from support import needs_linux, run_python


@needs_linux
def test_vkfft_plans_under_a_decimal_comma(vkfft, tmp_path):
    (tmp_path / "comma").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    )
    # It complains of the categories that are left out, and writes the locale all the same.
    subprocess.run(
        ["localedef", "-c", "-i", tmp_path / "comma", tmp_path / "xx"],
        capture_output=True,
        check=False,
    )
    run_python(
        """
import locale, warnings
warnings.simplefilter("error")
locale.setlocale(locale.LC_NUMERIC, "xx")
assert locale.str(0.5) == "0,5"
x = np.random.default_rng(0).standard_normal((3, 12), np.float32)
found = gpula.fft.rfft2(gpula.asarray(x))
np.testing.assert_allclose(found.to_numpy(), np.fft.rfft2(x), atol=1e-5)
np.testing.assert_allclose(gpula.fft.irfft2(found).to_numpy(), x, atol=1e-5)
""",
        LOCPATH=tmp_path,
    )


def test_a_miscompiled_plan_gives_way_to_the_portable_kernels(vkfft, machine):
    machine.register(POCL)
    machine.add_layer()
    code = """
        import pytest
        x = np.random.default_rng(0).standard_normal(16, np.float32)
        with pytest.warns(RuntimeWarning, match="VkFFT's transform of length 16 failed"):
            found = gpula.fft.fft(gpula.asarray(x))
        np.testing.assert_allclose(found.to_numpy(), np.fft.fft(x), atol=1e-5)
    """
    machine.run(code, GPULA_FFT="vkfft", FAULT_ONLY_IN="VkFFT_main", FAULT_REPLACE=".y + =>.y - ")
