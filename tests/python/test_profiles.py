"""GPULA_PROFILE reports a family's limits, and holds users' kernels to them."""

import pytest
from machines import POCL

KIB, GIB = 2**10, 2**30
LIMITS = {
    # work-group, local memory, arguments, buffer, doubles
    "geforce": (1024, 48 * KIB, 4352, 2 * GIB, True),
    "radeon": (256, 64 * KIB, 1024, int(0.85 * 8 * GIB), True),
    "arc": (1024, 64 * KIB, 2048, 4294959104, False),
    "apple": (256, 32 * KIB, 4096, GIB, False),
}

CHECKS = """
    import pytest
    device = gpula.current_device()
    assert (device.id, device.type) == ("pocl:cpu:0", "gpu")
    assert limits == (device.max_group_size, device.local_memory_bytes, device.max_argument_bytes,
                      device.max_buffer_bytes, device.has_double)
    group, local, arguments, buffer, has_double = limits

    x = gpula.asarray(np.zeros(1, "int32"))
    def run(items, words, numbers, *, kind="int"):
        parameters = "".join(f", long n{i}" for i in range(numbers))
        gpula.Kernel(f'''kernel void use(global int* x{parameters}) {{
            volatile local {kind} scratch[{words}];
            if (get_local_id(0) > 0) return;
            scratch[x[0] % {words}] = get_local_size(0);
            x[0] = scratch[x[0] % {words}];
        }}''')(x, *range(numbers), global_size=items, local_size=items)

    words, numbers = local // 4, arguments // 8 - 1
    run(group, words, numbers)
    assert x.tolist() == [group]
    for excess, cause in [
        ((group + 1, words, numbers), f"{group + 1} work-items.* allows {group} under GPULA_PROF"),
        ((1, words + 1, 0), f"bytes of local memory.* allows {local} under GPULA_PROFILE"),
        ((1, 1, numbers + 1), f"bytes of arguments.* allows {arguments} under GPULA_PROFILE"),
    ]:
        with pytest.raises(gpula.DeviceError, match=cause):
            run(*excess)
    with pytest.raises(MemoryError, match="where the largest is"):
        gpula.empty(buffer + 1, dtype="uint8")
    if has_double:
        assert gpula.asarray([0.1]).tolist() == [0.1]
    else:
        with pytest.raises(gpula.DeviceError, match="no_double_under_GPULA_PROFILE"):
            run(1, 1, 0, kind="double")
        with pytest.raises(TypeError, match="unset GPULA_PROFILE"):
            gpula.asarray([0.1], dtype="float64")
    assert x.tolist() == [group]
"""


@pytest.mark.parametrize("profile", LIMITS)
def test_a_profile_reports_and_enforces_its_limits(machine, profile):
    # A device keeps any lower limit of its own, so this one claims high ones.
    high = {"arguments": 8192, "local_memory": 256 * KIB, "buffer": 64 * GIB, "memory": 64 * GIB}
    machine.add_cards(high)
    code = f"    limits = {LIMITS[profile]}{CHECKS}"
    machine.run(code, GPULA_PROFILE=profile, GPULA_MEMORY_LIMIT=None)


def test_the_doctor_says_that_a_profile_is_on(machine):
    machine.register(POCL)
    findings = {f["cause"]: f for f in machine.diagnose(GPULA_PROFILE=" Apple")["findings"]}
    assert "GPULA_PROFILE=apple: work-groups of 256, 32 KiB" in findings["profile"]["message"]
    assert "no-gpu-on-bus" in findings
    error = machine.run("gpula.devices()", status=1, GPULA_PROFILE="voodoo").stderr
    assert "set it to geforce, radeon, arc or apple" in error
