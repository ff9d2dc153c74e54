"""Writes a fuzz target's first inputs to a folder: fixtures, built files, and all that once made it fail."""

import argparse
import gzip
import struct
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
FIXTURES = HERE.parents[1] / "fixtures"
sys.path.append(str(HERE.parent / "e2e"))

import perf_data as pd  # noqa: E402
import simpleperf  # noqa: E402


def fixtures(*patterns):
    return [path.read_bytes() for pattern in patterns for path in sorted(FIXTURES.glob(pattern))
            if path.is_file()]


def shortened(content, samples=12, trace_bytes=512):
    """A little-endian recording without its later samples and trace, which would only slow the fuzzer."""
    if not content.startswith(b"PERFILE2h"):
        return content
    start, size = struct.unpack_from("<QQ", content, 40)
    kept, at = b"", start
    while at < start + size:
        kind, _, length = struct.unpack_from("<IHH", content, at)
        record = content[at:at + length]
        if kind == 71:
            trace = content[at + length:][:struct.unpack_from("<Q", record, 8)[0]]
            length += len(trace)
            trace = trace[:trace_bytes]
            record = record[:8] + struct.pack("<Q", len(trace)) + record[16:] + trace
        samples -= {9: 1, 71: 3, 81: 6}.get(kind, 0)
        kept += record if kind not in (9, 71, 81) or samples >= 0 else b""
        at += length
    count = int.from_bytes(content[72:104], "little").bit_count()
    table = b"".join(struct.pack("<QQ", offset - size + len(kept), length)
                     for offset, length in struct.iter_unpack("<QQ", content[at:at + 16 * count]))
    return content[:48] + struct.pack("<Q", len(kept)) + content[56:start] + kept + table + content[
        at + len(table):]


def built_recording(big_endian):
    leader = pd.Event(fields=pd.USUAL_FIELDS | pd.READ, read_format=pd.READ_GROUP | pd.READ_ID)
    member = pd.Event("cpu_core/cycles/ppu", pd.HARDWARE, period=0)
    rich = pd.Event("sched:sched_switch", pd.TRACEPOINT, 300, 2**17 - 1, read_format=pd.READ_ID,
                    regs_mask=0x1c0, branch_type=pd.BRANCH_CALL_STACK,
                    flags=("sample_id_all", "context_switch"))
    off_cpu = pd.Event("offcpu-time", config=10, fields=pd.USUAL_FIELDS | pd.RAW)
    recording = pd.Recording(leader, member, rich, off_cpu, big_endian=big_endian)
    recording.build_id("/opt/app", bytes(range(20)))
    recording.group(leader, 2)
    recording.formats({rich: [("char prev_comm[4]", 8, 4, True), ("pid_t prev_pid", 12, 4, True),
                              ("long prev_state", 16, 8, True), ("pid_t next_pid", 24, 4, True),
                              ("__data_loc char[] path", 28, 4, False), ("u16 bits[2]", 32, 4, False)]})
    recording.kernel_mmap(2**63, 0x10000)
    recording.comm("app", is_exec=True)
    recording.mmap(0x1000, 0x1000, "/opt/app", build_id=bytes(range(20)))
    recording.fork(101)
    recording.ksymbol(2**63 + 0x20000, 64, "bpf_prog")
    recording.sample([pd.KERNEL, 2**63 + 8, pd.USER_DEFERRED, 7], counters=[(leader, 5), (member, 9)])
    recording.switch(out=True)
    recording.finish_round()
    recording.deferred_chain(7, [0x1100, 0x1200])
    recording.sample([pd.USER, 0x1100], event=rich, counters=[(rich, 3)], branches=[(0x1200, 0x1100)],
                     regs=[0x7010, 0x7000, 0x1100], stack=bytes(32), pid=101, addr=0x1800,
                     raw=recording.pack("H6x4siqiI2H", 300, b"app", 101, 1, 0, 4 << 16 | 8, 1, 2))
    recording.sample(event=off_cpu, raw=recording.pack("IIQQQQQ", 100, 100, 50, 2, pd.USER, 0x1100, 0))
    recording.lost(3)
    recording.exit(101)
    return recording


def android_recordings():
    for packed in (False, True):
        recording = simpleperf.android(packed=packed, off_cpu=packed)
        simpleperf.add_split(recording, simpleperf.kernel_symbols(b"ffffffffffffff00 T f\n"), piece_size=16)
        recording.add(32774, recording.words([1, 1, 4711]))
        for event in recording.events * 2:
            recording.sample(simpleperf.CHAIN, event=event)
        yield recording


def simpleperf_parts():
    plain, packed = android_recordings()
    return [b"\0" + plain.features[128], b"\1" + packed.features[132], b"\2" + plain.features[129],
            b"\3" + simpleperf.kernel_symbols(b"1000 T f\n"), b"\3" + plain.framed(32774,
                                                                                   plain.words([1, 0, 7]))]


def recordings():
    built = [built_recording(big_endian) for big_endian in (False, True)]
    compressed = built_recording(False)
    compressed.compress(chunk_size=300)
    return [*(recording.as_file() for recording in built), *(recording.as_pipe() for recording in built),
            *(recording.as_file() for recording in android_recordings()),
            compressed.as_pipe(), gzip.compress(built[0].as_pipe(), mtime=0),
            *(shortened(content) for content in fixtures("**/*.data"))]


def jitdumps():
    def record(kind, time, body):
        return struct.pack("<IIQ", kind, 16 + len(body), time) + body

    cie = b"\x14\0\0\0\0\0\0\0\1zR\0\1\x78\x10\1\x1b\x0c\7\x08\x90\1\0\0"
    eh_frame = cie + struct.pack("<IIiIB3s", 16, 28, -48, 16, 0, b"\x44\x0e\x10")
    return [struct.pack("<IIIIIIQQ", 0x4A695444, 1, 40, 62, padding, 100, 1, 0)
            + record(4, 5, struct.pack("<QQQ", len(eh_frame), 0, 0) + eh_frame)
            + record(2, 10, struct.pack("<QQQII", 0x1000, 1, 0x1002, 7, 0) + b"a.js\0")
            + record(0, 20, struct.pack("<IIQQQQ", 100, 100, 0x1000, 0x1000, 16, 1) + b"f\0" + bytes(16))
            + record(1, 30, struct.pack("<IIQQQQQ", 100, 100, 0x2000, 0x1000, 0x2000, 16, 1))
            for padding in (0, 0xDEADBEEF)]


def profiles():
    def message(*fields):
        """Of (number, small integer or short bytes)."""
        return b"".join(bytes([number << 3, value]) if isinstance(value, int)
                        else bytes([number << 3 | 2, len(value)]) + value for number, value in fields)

    strings = [b"", b"samples", b"count", b"cpu", b"nanoseconds", b"main", b"tid", b"comm", b"timestamp_ns"]
    labels = [(3, message((1, 6), (3, 100))), (3, message((1, 7), (2, 5))), (3, message((1, 8), (3, 99)))]
    profile = message(
        (1, message((1, 1), (2, 2))), (1, message((1, 3), (2, 4))),
        (2, message((1, b"\1\2"), (2, b"\1\x20"), *labels)),
        (3, message((1, 1), (2, 16), (3, 96), (5, 5))),
        (4, message((1, 1), (2, 1), (3, 32), (4, message((1, 1), (2, 3))))), (4, message((1, 2), (3, 40))),
        (5, message((1, 1), (2, 5), (3, 5))), *((6, text) for text in strings), (13, 5), (14, 3))
    routine = b"9\tmain\nfunction\tmain\tmain\ta.c\n1\t0\tnop\t\t0 3\n2\t1\tjmp\t\t\n"
    code = b"#code\tmain\t\t16\t3\t" + routine.replace(b"\t", b"\\t")
    with_code = profile + message((6, b"#perfconv\t1"), (6, code), (13, 9), (13, 10), (12, 1))
    return [profile, with_code, gzip.compress(profile, mtime=0),
            *(gzip.decompress(content) for content in fixtures("**/*.pb.gz"))]


def script_texts():
    chain = (b"\tffffffff81000010 read+0x4 ([kernel.kallsyms])\n"
             b"\t            11a7 inner\n  a.c:5 (inlined)\n"
             b"\t            11a7 f(int) const+0x17 (/bin/app)\n  app[11a7]\n"
             b"\t    7f0000001000 JS:~ (a.js) (/tmp/perf-7.map)\n"
             b"\t               0 [unknown] ([unknown])\n\n")
    headings = [b"a b: 1 7/8 [001] U 2026-01-31 09:30:00.000001 51.250000:    2500 cpu-clock:u: \n",
                b"app     7 cycles: \n", b"app     7 \n", b"\n",
                b"app 7 51.250000123: 90 offcpu-time: \n",
                b"app 7 [000] 51.250000: sched:sched_switch: prev_comm=app prev_pid=7 prev_state=S ==> "
                b"next_comm=b next_pid=8\n"]
    return [*((heading + chain) * 2 for heading in headings),
            b"# captured on: x\r\n# cmdline : perf record\r\n# event : name = cs, size = 1\r\n"
            b"  app     7  1.000000:          1      55ec9e981a7 work+0x17 (/bin/app)\r\nWarning:\r\n"
            b"  app     7  1.000001: PERF_RECORD_LOST lost 3\r\n",
            gzip.compress(headings[0] + chain, mtime=0)]


SEEDS = {
    "fuzz_recording": recordings,
    "fuzz_resolve": recordings,
    "fuzz_pprof": profiles,
    "fuzz_folded": lambda: [b"app;main;f_[i];sys_[k] 12\napp;JS:g a.js:1_[j];[unknown] 3\n 4\n",
                            b"\xef\xbb\xbf# two counts\r\n\r\na_[i];;b\t1.5 2\r\n[truncated];c 0 7.25\r\n",
                            gzip.compress(b"a;b 1\n", mtime=0)],
    "fuzz_perf_script": script_texts,
    "fuzz_simpleperf": simpleperf_parts,
    "fuzz_jitdump": jitdumps,
    "fuzz_binary": lambda: fixtures("*/symfs/opt/demo/*", "emulated/arm", "emulated/*64", "emulated/*-clang"),
    "fuzz_kallsyms": lambda: [*fixtures("*/kallsyms"), b"c000 t a\t[ext4]\nc100 T b\t[ext4]\n0 A c\n"],
    "fuzz_perf_map": lambda: [b"1000 20 JS:*f a.js:1\n0x1010 0x2000 g\r\n8000 0 h\n"],
    "fuzz_demangle": lambda: [b"_ZNSt6vectorIiSaIiEE9push_backERKi.cold", b"_ZltIiEbT_S0_@plt",
                              b"_ZN3foo3bar17h0123456789abcdefE.llvm.12", b"_RNvCs123_3foo3bar",
                              b"_D3foo3barFiZv", b"a<b<c>>::operator<< <d>(e)::{lambda(f<g>)#1}.isra.0"],
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=SEEDS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--replay", metavar="PROGRAM", help="then run this on them")
    arguments = parser.parse_args()
    finds = [path.read_bytes() for path in sorted((HERE / "finds" / arguments.target).glob("*"))]
    arguments.folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for index, content in enumerate(SEEDS[arguments.target]() + finds):
        paths.append(arguments.folder / f"seed-{index}")
        paths[-1].write_bytes(content)
    if arguments.replay:
        subprocess.run([arguments.replay, *paths], check=True, timeout=120)


if __name__ == "__main__":
    main()
