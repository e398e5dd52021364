import os
import threading

import pytest
from machines import (
    AMD,
    CLOVER,
    INTEL,
    NVIDIA,
    OCLGRIND,
    POCL,
    RUSTICL,
    RUSTICL_AS_GPU,
    card,
    needs_mesa,
)

import gpula


@pytest.fixture
def four_platforms(machine):
    machine.register(CLOVER, POCL, OCLGRIND, RUSTICL)
    machine.variables.update(RUSTICL_AS_GPU)
    return machine


@needs_mesa
def test_the_gpu_is_found_among_several_platforms(four_platforms):
    four_platforms.run("""
        ids = {device.id for device in gpula.devices()}
        assert ids == {"pocl:cpu:0", "oclgrind:simulator:0", "rusticl:gpu:0"}
        assert (gpula.detect_platforms(), gpula.detectGPUs(), gpula.detect_cpus()) == (4, 1, 1)
        assert gpula.detect_gpus("clover") == gpula.detect_gpus("pocl") == 0
        assert gpula.current_device().id == "rusticl:gpu:0"
        assert gpula.platformInfo()["platformName"] == "rusticl"
        for selector in ("POCL", "cpu", "pocl:cpu", "pocl:cpu:0", "portable comp"):
            assert gpula.find_device(selector).id == "pocl:cpu:0"
        gpula.setPlatform(gpula.find_device("pocl").platform)
        assert gpula.empty(1).device.id == "pocl:cpu:0"
        with gpula.use_device("gpu"):
            assert gpula.empty(1).device.id == "rusticl:gpu:0"
    """)
    assert four_platforms.evaluate("gpula.current_device().id", GPULA_DEVICE="cpu") == "pocl:cpu:0"


@needs_mesa
def test_mistakes_across_devices(four_platforms):
    four_platforms.run("""
        import pytest
        with pytest.warns(RuntimeWarning, match='no double.*RUSTICL_FEATURES=fp64.*"pocl:cpu:0"'):
            on_gpu = gpula.gpuMatrix(np.eye(2))
        assert on_gpu.dtype == np.float32
        with pytest.raises(TypeError, match="RUSTICL_FEATURES=fp64.*pocl:cpu:0"):
            gpula.asarray([1.0], "float64")
        on_cpu = on_gpu.to_device("cpu")
        with pytest.raises(ValueError, match="rusticl:gpu:0.*pocl:cpu:0.*to_device"):
            on_gpu @ on_cpu
        with pytest.raises(ValueError, match="Clover cannot be chosen"):
            gpula.set_platform("clover")
        assert (on_gpu @ on_cpu.to_device("gpu")).tolist() == [[1, 0], [0, 1]]
    """)


def test_cards_of_different_vendors_are_ranked_by_their_lanes(machine):
    # The lanes are the "cores" or "shaders" of each card's data sheet.
    cards = [
        (4096, card("Arc A770", INTEL, units=512, intel_sub_groups=(8, 16))),
        (2560, card("Arc B580", INTEL, units=160, intel_sub_groups=(16, 32))),
        (6144, card("gfx1100", AMD, units=48)),
        (4096, card("gfx900", AMD, units=64)),
        (6656, card("gfx90a", AMD, units=104)),
        (2560, card("Tesla T4", NVIDIA, units=40, nv_major=7, nv_minor=5)),
        (6912, card("A100", NVIDIA, units=108, nv_major=8, nv_minor=0)),
        (7168, card("RTX 4070 Super", NVIDIA, units=56, nv_major=8, nv_minor=9)),
    ]
    machine.add_cards(*(answers for _, answers in cards))
    lanes, fast_doubles, best = machine.evaluate("""[
        [device.float_lanes for device in gpula.devices()],
        [device.name for device in gpula.devices() if not device.has_slow_double],
        [gpula.current_device().name, gpula.find_device("gfx").name],
    ]""")
    assert lanes == [expected for expected, _ in cards]
    assert fast_doubles == ["gfx90a", "A100"]
    assert best == ["RTX 4070 Super", "gfx90a"]


def test_a_gpu_with_doubles_is_preferred(machine):
    machine.add_cards(
        card("Arc A770", INTEL, units=512, doubles=False),
        card("gfx1036", AMD, units=1, integrated=1),
    )
    machine.run("""
        import pytest
        assert gpula.current_device().name == "gfx1036"
        assert gpula.current_device_reason() == "it is the best GPU that has doubles"
        advice = 'OverrideDefaultFP64Settings=1 IGC_EnableDPEmulation=1.*set_device."pocl:gpu:1"'
        with pytest.warns(RuntimeWarning, match=advice):
            gpula.asarray([1.0], device="arc")
    """)


def test_two_identical_devices(machine):
    machine.register(POCL)
    machine.variables["POCL_DEVICES"] = "pthread pthread"
    machine.run("""
        first, second = gpula.devices()
        assert first.name == second.name and (first.id, second.id) == ("pocl:cpu:0", "pocl:cpu:1")
        assert gpula.current_device() == first
        x = gpula.asarray([1, 2], device="pocl:cpu:1")
        assert x.tolist() == [1, 2] and gpula.stats(first)["bytes_in_use"] == 0
    """)


@needs_mesa
@pytest.mark.skipif("GPULA_TEST_INTEL" not in os.environ, reason="needs Intel's CPU runtime")
def test_intels_platform_first(machine):
    """GPULA_TEST_INTEL is a conda prefix that holds intel-opencl-rt and cuda-opencl."""
    prefix = os.environ["GPULA_TEST_INTEL"]
    machine.variables.update(
        RUSTICL_AS_GPU,
        LD_PRELOAD=f"{prefix}/lib/libstdc++.so.6:{prefix}/targets/x86_64-linux/lib/libOpenCL.so.1",
        OCL_ICD_FILENAMES=f"{prefix}/lib/intel-ocl-cpu/libintelocl.so:{RUSTICL}",
    )
    machine.run("""
        assert [device.id for device in gpula.devices()] == ["intel:cpu:0", "rusticl:gpu:0"]
        assert (gpula.detectGPUs(), gpula.current_device().id) == (1, "rusticl:gpu:0")
        for device in gpula.devices():
            a = gpula.asarray([[1, 2], [3, 4]], "float32", device=device)
            assert (a @ a).tolist() == [[7, 10], [15, 22]]
    """)


def test_bad_choices_list_the_good_ones():
    with pytest.raises(IndexError, match=r"platform 99 is out of range\. Choose from: 0"):
        gpula.platform_info(99)
    with pytest.raises(ValueError, match=gpula.current_device().id):
        gpula.set_device("no such thing")
    with pytest.raises(ValueError, match="1 to 256 characters"):
        gpula.find_device("x" * 10**6)
    with pytest.raises(ValueError, match=gpula.current_device().id):
        gpula.find_device("x\0y")


def test_use_device_holds_for_one_thread():
    reasons = []
    with gpula.use_device(gpula.current_device()):
        thread = threading.Thread(target=lambda: reasons.append(gpula.current_device_reason()))
        thread.start()
        thread.join()
        assert gpula.current_device_reason() != reasons[0]


def test_apples_framework_is_called_and_first_use_says_it_has_no_doubles(machine):
    machine.compile("libOpenCL.so.1", source="framework.cpp")
    code = """
        try:
            gpula.ones(3)
        except gpula.DeviceError as error:
            print(error)
    """
    done = machine.run(code, LD_LIBRARY_PATH=machine.root)
    assert "apple:gpu:0" in done.stdout
    assert "use NumPy: Apple silicon's GPU has none" in done.stderr
