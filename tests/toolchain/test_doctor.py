import os
import subprocess
import sys

COMMAND = [sys.executable, "-c", "from opgain.cli import main; main()", "doctor"]


def doctor(**environment):
    return subprocess.run(COMMAND, env=os.environ | environment, capture_output=True, text=True)


def test_a_working_installation_passes_without_gem5():
    done = doctor(OPGAIN_GEM5="")
    assert done.returncode == 0
    assert "MISSING" not in done.stdout
    assert "optional gem5" in done.stdout


def test_everything_missing_is_named_with_its_command(tmp_path):
    (tmp_path / "file").touch()
    done = doctor(PATH=str(tmp_path), OPGAIN_CACHE=str(tmp_path / "file" / "store"))
    assert done.returncode == 2
    for mend in (
        "install gcc-arm-none-eabi libnewlib-arm-none-eabi",
        "install g++",
        "OPGAIN_CACHE",
    ):
        assert mend in done.stdout
