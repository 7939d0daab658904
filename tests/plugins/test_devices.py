import pytest
from support.plugins import PROBE, write_main

import opgain
from opgain.base.errors import InputError, RunError
from opgain.plugins import load_plugins


def test_a_users_device_has_an_address_keys_and_counters(tmp_path):
    body = """
        opgain_begin(0);
        opgain_write32(OPGAIN_PROBE_BASE, 0x11223344);
        const uint32_t byte = *(volatile uint8_t *)(OPGAIN_PROBE_BASE + 2);
        opgain_end(0);
        printf("%lx", byte);"""
    program = write_main(tmp_path / "main.c", body)
    quick, slow = (
        opgain.run(program, extensions=[PROBE], settings={"coprocessor.probe.delay": delay})
        for delay in (100, 150)
    )
    assert quick.stdout == "22"
    assert quick.counters["device.probe.writes"] == 1
    assert slow.cycles - quick.cycles == 2 * 50


def test_a_devices_exception_fails_the_run_with_its_text(tmp_path):
    program = write_main(tmp_path / "main.c", "opgain_write32(OPGAIN_PROBE_BASE + 64, 0);")
    with pytest.raises(RunError, match="nothing can be written at offset 64"):
        opgain.run(program, extensions=[PROBE])


def test_parameters_are_text_and_a_file_is_its_content(tmp_path):
    (tmp_path / "rom.txt").write_bytes(b"one\r\ntwo")
    (tmp_path / "device.toml").write_text(
        f"""name = "mine"
        sources = ["{PROBE / "probe.cpp"}"]
        keys.fast = true
        keys.size = {{ kind = "bytes", default = "2K" }}
        keys.optional = {{ kind = "integer" }}
        keys.rom = {{ kind = "file", default = "rom.txt" }}"""
    )
    plugin = load_plugins([tmp_path]).for_job({}, {"mine": {"extra": "1"}})[-1]
    assert plugin.parameters == {"fast": "true", "size": "2048", "rom": "one\ntwo", "extra": "1"}


def test_a_device_without_its_last_line_is_told_so(tmp_path):
    (tmp_path / "device.toml").write_text("name = 'mine'")
    (tmp_path / "mine.cpp").touch()
    with pytest.raises(InputError, match=r"must end with OPGAIN_DEVICE\("):
        load_plugins([tmp_path]).for_job({})
