import os

from support import run_python

MOST_BYTES = 128 * 2**20


def test_the_cache_folder_loses_its_oldest_programs_and_keeps_tunings(tmp_path):
    folder = tmp_path / "devices"
    folder.mkdir()
    # Tunings and verdicts are told from programs by their size.
    sizes = {"tuning": 400} | {f"program {age}": 2**20 for age in range(200, 0, -1)}
    for second, (name, size) in enumerate(sizes.items()):
        (folder / name).touch()
        os.truncate(folder / name, size)
        os.utime(folder / name, (second, second))
    run_python("assert (-gpula.asarray([1])).tolist() == [-1]", GPULA_CACHE_DIR=tmp_path)
    left = {file.name: file.stat().st_size for file in folder.iterdir()}
    assert MOST_BYTES / 2 < sum(left.values()) < MOST_BYTES
    assert {"tuning", "program 1"} < left.keys() and "program 200" not in left
    assert left.keys() - sizes.keys()
